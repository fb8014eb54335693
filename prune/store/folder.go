package store

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"prunectl/prune/internal/paths"
)

// folder is what the folder of a transcript or database tells about it.
type folder struct {
	installation, realInstallation, agent string
	// isShared: several agents keep their sessions here, so a session's key tells its agent.
	isShared bool
	// indexes are the paths of its sessions.json, or of the files that stand in for it.
	indexes []string

	// The rest is from the indexes, once they are loaded.
	isLoaded bool
	infos    []sessionInfo
	byStem   map[string]sessionInfo
	// flaws are those of a session that has no record, as it may have lost it.
	flaws []string
}

// homeOf returns a file's folder and name. A link from outside any installation takes its target's.
func (s *scanner) homeOf(path string) (home *folder, name string) {
	home = s.folderAt(filepath.Dir(path))
	if home.agent == "" {
		if target := linkTarget(path); target != "" {
			if other := s.folderAt(filepath.Dir(target)); other.agent != "" {
				return other, filepath.Base(target)
			}
		}
	}
	return home, filepath.Base(path)
}

// linkTarget returns where a path leads through links, or "" if it has none.
func linkTarget(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		return target
	}
	return ""
}

func (s *scanner) folderAt(dir string) *folder {
	if known := s.folders[dir]; known != nil {
		return known
	}
	f := &folder{indexes: []string{filepath.Join(dir, indexName)}}
	if f.agent = agentOf(dir); f.agent != "" {
		f.installation = filepath.Join(dir, "..", "..", "..")
		f.realInstallation = paths.Real(f.installation)
	}
	if f.installation == "" || !hasConfig(f.installation) {
		f = cmp.Or(s.movedTo(dir), f)
	}
	s.folders[dir] = f
	return f
}

// agentOf returns the ID of a folder under agents/ID that holds sessions, and "" for any other folder.
func agentOf(dir string) string {
	absolute, _ := filepath.Abs(dir) // It fails only without a working folder, and then nothing opens.
	agent := filepath.Dir(absolute)
	holdsSessions := slices.Contains([]string{"sessions", "agent", importFolder}, filepath.Base(absolute))
	if holdsSessions && filepath.Base(filepath.Dir(agent)) == "agents" {
		return filepath.Base(agent)
	}
	return ""
}

func (f *folder) load() {
	if f.isLoaded {
		return
	}
	f.isLoaded, f.byStem = true, map[string]sessionInfo{}
	for _, path := range f.indexes {
		infos, err := readIndex(path)
		isDamaged := err != nil && (!errors.Is(err, fs.ErrNotExist) || paths.Exists(path))
		for _, r := range infos {
			isDamaged = isDamaged || r.damaged && r.id == ""
			f.add(r)
		}
		if isDamaged {
			f.flaws = append(f.flaws, path+" cannot be read whole, so sessions may lack their key, model and window; "+
				"mend it, or move it away and give --window")
		}
	}
}

func (f *folder) add(r sessionInfo) {
	f.infos = append(f.infos, r)
	for _, stem := range r.stems() {
		other, taken := f.byStem[stem]
		if stem != "" && (!taken || r.updated > other.updated || r.updated == other.updated && r.key < other.key) {
			f.byStem[stem] = r
		}
	}
}

// agentFor returns the agent of a session with that key.
func (f *folder) agentFor(key string) string {
	if agent, _, ok := splitKey(key); ok && f.isShared {
		return agent
	}
	return f.agent
}
