package store

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"prunectl/prune/transcript"
)

const indexName = "sessions.json"

// record is what an installation keeps about the session that a key stands for.
type record struct {
	SessionID     string  `json:"sessionId"`
	SessionFile   string  `json:"sessionFile"`
	UpdatedAt     float64 `json:"updatedAt"`
	Provider      string  `json:"modelProvider"`
	Harness       string  `json:"agentHarnessId"`
	Model         string  `json:"model"`
	ContextTokens float64 `json:"contextTokens"`

	key string
}

// parseRecord keeps the fields that have the expected type.
func parseRecord(key string, text []byte) record {
	r := record{key: key}
	_ = json.Unmarshal(text, &r)
	return r
}

func (r record) describe(s *Session) {
	s.Key, s.Current, s.Provider, s.Harness = r.key, true, r.Provider, r.Harness
	s.Updated, s.Model, s.ContextTokens = int64(r.UpdatedAt), r.Model, int(min(r.ContextTokens, 1e12))
}

// folder is what the folder of a transcript or database tells about it.
type folder struct {
	installation, realInstallation, agent string
	// index is sessions.json, by session id and by file name.
	index    map[string]record
	warnings []string
}

// homeOf returns a file's folder and name. A link from outside any installation takes its target's.
func (s *scanner) homeOf(path string) (home *folder, name string) {
	home = s.folderAt(filepath.Dir(path))
	if home.agent == "" {
		if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
			if other := s.folderAt(filepath.Dir(target)); other.agent != "" {
				return other, filepath.Base(target)
			}
		}
	}
	return home, filepath.Base(path)
}

func (s *scanner) folderAt(dir string) *folder {
	if known := s.folders[dir]; known != nil {
		return known
	}
	f := &folder{}
	s.folders[dir] = f
	absolute, _ := filepath.Abs(dir) // It fails only without a working folder, and then nothing opens.
	agent := filepath.Dir(absolute)
	if name := filepath.Base(absolute); (name == "sessions" || name == "agent") && filepath.Base(filepath.Dir(agent)) == "agents" {
		f.agent, f.installation = filepath.Base(agent), filepath.Join(dir, "..", "..", "..")
		f.realInstallation, _ = filepath.EvalSymlinks(filepath.Dir(filepath.Dir(agent)))
	}
	var err error
	if f.index, err = readIndex(filepath.Join(dir, indexName)); err != nil && !os.IsNotExist(err) {
		f.warnings = append(f.warnings,
			filepath.Join(dir, indexName)+" cannot be read, so its sessions have no key or recorded window; give --window if theirs differs")
	}
	return f
}

func readIndex(path string) (map[string]record, error) {
	var byKey map[string]json.RawMessage
	err := withFile(path, func(file *os.File) error {
		return json.NewDecoder(transcript.AsUTF8(file)).Decode(&byKey)
	})
	if err != nil {
		return nil, err
	}
	index := make(map[string]record, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		r := parseRecord(key, byKey[key])
		// The path is the gateway's, which may be on another system.
		file := r.SessionFile[strings.LastIndexAny(r.SessionFile, `/\`)+1:]
		for _, name := range []string{r.SessionID, strings.TrimSuffix(file, ".jsonl")} {
			if other, taken := index[name]; name != "" && (!taken || r.UpdatedAt > other.UpdatedAt) {
				index[name] = r
			}
		}
	}
	return index, nil
}
