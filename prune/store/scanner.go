package store

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"prunectl/prune/internal/paths"
)

// A scanner gathers the sessions of one search. This file walks folders; add.go takes what they hold.
type scanner struct {
	finder  *Finder
	listing Listing
	// agent is the one whose folders are being scanned, if that is known.
	agent string
	// expected are the sessions that a record names.
	expected []expectation

	seen      map[fileStamp][]seenFile
	isVisited map[string]bool
	databases map[*database]bool
	folders   map[string]*folder
	// moved has the folders that session.store names, by their real paths.
	moved          map[string]*folder
	knowsOwnStores bool
}

// fileStamp narrows down which files can be the same file.
type fileStamp struct{ size, modified int64 }

type seenFile struct {
	info    fs.FileInfo
	session *Session
}

func newScanner(f *Finder) *scanner {
	return &scanner{
		finder: f, seen: map[fileStamp][]seenFile{}, isVisited: map[string]bool{}, databases: map[*database]bool{},
		folders: map[string]*folder{}, moved: map[string]*folder{},
	}
}

// remember returns the session that a file gave first, by whatever path or link it was reached.
func (s *scanner) remember(info fs.FileInfo, session *Session) (first *Session) {
	stamp := fileStamp{info.Size(), info.ModTime().UnixNano()}
	for _, other := range s.seen[stamp] {
		if os.SameFile(info, other.info) {
			return other.session
		}
	}
	s.seen[stamp] = append(s.seen[stamp], seenFile{info, session})
	return session
}

func (s *scanner) skip(path, reason string) {
	s.listing.Skipped = append(s.listing.Skipped, Skip{Path: withoutKey(path), Reason: reason, agent: s.agent})
}

func (s *scanner) unreadable(path string, err error) {
	skip := Skip{Path: withoutKey(path), Reason: Explain(err).Error(), Unreadable: true, agent: s.agent,
		hidesUntil: math.MaxInt64}
	if !slices.Contains(s.listing.Skipped, skip) {
		s.listing.Skipped = append(s.listing.Skipped, skip)
	}
}

var errBrokenLink = errors.New("it is a broken link, and may stand for sessions; mend it, or remove it")

// isBroken reports a path that failed to open as unreadable, unless nothing is there.
func (s *scanner) isBroken(path string, err error) bool {
	if errors.Is(err, fs.ErrNotExist) {
		if !paths.Exists(path) {
			return false
		}
		err = errBrokenLink
	}
	s.unreadable(path, err)
	return true
}

// hasFolder is for a folder that need not be there, but must open if it is.
func (s *scanner) hasFolder(path string) bool {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		s.isBroken(path, err)
	case !info.IsDir():
		s.unreadable(path, errors.New("it is not a folder, and should be one; put the folder back, or remove it"))
	}
	return err == nil && info.IsDir()
}

// list returns nothing for a folder that was listed before.
func (s *scanner) list(path string) []fs.DirEntry {
	target := paths.Real(path)
	if s.isVisited[target] {
		return nil
	}
	s.isVisited[target] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		s.unreadable(path, err)
	}
	return entries
}

// scanInstallation looks only where sessions are kept, and not in workspaces.
func (s *scanner) scanInstallation(path, base string) {
	stores, isMoved := s.finder.movedStores(path)
	s.adopt(path, stores)
	s.knowsOwnStores = s.knowsOwnStores || path == s.finder.Installation
	if agents := filepath.Join(path, "agents"); s.hasFolder(agents) {
		for _, agent := range s.list(agents) {
			switch path := filepath.Join(agents, agent.Name()); {
			case !agent.Type().IsRegular():
				s.scanAgent(path, base)
			case mayBeAgentID(agent.Name()):
				s.listing.Skipped = append(s.listing.Skipped,
					Skip{Path: path, Reason: fileForAgent, Unreadable: true, IsLost: true, agent: agent.Name()})
			}
		}
	}
	if isMoved {
		s.scanMoved(path, stores)
	}
}

const fileForAgent = "it is a file where an agent's folder may have been, as when git cannot check out a link; " +
	"put the folder back, or move the file"

func mayBeAgentID(name string) bool { return filepath.Ext(name) == "" && name == strings.ToLower(name) }

func (s *scanner) scanAgent(path, base string) {
	s.agent = filepath.Base(path)
	defer func() { s.agent = "" }()
	s.listing.agents = append(s.listing.agents, s.agent)
	if !s.hasFolder(path) {
		return
	}
	if own := filepath.Join(path, "agent"); s.hasFolder(own) || !paths.Exists(own) {
		s.scanDatabase(filepath.Join(own, databaseName), base)
	}
	for _, name := range []string{"sessions", importFolder} {
		if folder := filepath.Join(path, name); s.hasFolder(folder) {
			s.scanFolder(folder, base)
		}
	}
}

// scanDatabase takes the place where a database would be, and reports whether there is or was one.
func (s *scanner) scanDatabase(path, base string) bool {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		s.addDatabase(path, base, info, true)
	case err == nil:
		s.unreadable(path, errNotAFile)
	case s.isBroken(path, err):
	case paths.Exists(path+walSuffix) || hasEntries(coldFolder(path)):
		s.unreadable(path, errors.New("the database is missing, though its -wal file or cold archives are there; "+
			"put it back, or remove those"))
	default:
		return false
	}
	return true
}

func hasEntries(folder string) bool {
	entries, _ := os.ReadDir(folder) // One that is not there has none.
	return len(entries) > 0
}

func (s *scanner) scanFolder(path, base string) {
	entries := s.list(path)
	if len(entries) > 0 && s.isInstallation(path) {
		s.scanInstallation(path, base)
		return
	}
	for _, entry := range entries {
		s.scanEntry(filepath.Join(path, entry.Name()), base)
	}
}

func (s *scanner) isInstallation(path string) bool {
	if !hasConfig(path) {
		return false
	}
	_, isMoved := s.finder.movedStores(path)
	return isMoved || paths.Exists(filepath.Join(path, "agents"))
}

// scanEntry takes one name in a folder.
func (s *scanner) scanEntry(path, base string) {
	name := filepath.Base(path)
	if database, isSidecar := databaseOf(path); isSidecar {
		if filepath.Base(database) == databaseName && !paths.Exists(database) {
			s.scanDatabase(database, base)
		}
		return
	}
	switch name {
	case ".git", "node_modules":
		return
	case indexName:
		s.scanIndex(path)
		return
	case databaseName:
		s.scanDatabase(path, base)
		return
	}
	reason := whyNotASession(name)
	info, err := os.Stat(path)
	switch {
	case err != nil && (reason == "" || mayHoldSessions(path) || !errors.Is(err, fs.ErrNotExist)):
		// A live file may have been renamed since the folder was listed, and then it is in no list.
		if !s.isBroken(path, err) {
			s.unreadable(path, errors.New("it went away while its folder was read; run the command again"))
		}
	case err != nil:
		s.skip(path, "a broken link")
	case info.IsDir():
		if name != "cold" || filepath.Base(filepath.Dir(path)) != "sessions" {
			s.scanFolder(path, base)
		}
	case !info.Mode().IsRegular() && reason == "":
		s.unreadable(path, errNotAFile)
	case !info.Mode().IsRegular():
		s.skip(path, "not a regular file")
	case strings.HasSuffix(name, ".sqlite") && s.isDatabase(path, info):
		s.addDatabase(path, base, info, false)
	case reason != "":
		s.skip(path, reason)
	case info.Size() == 0:
		s.skipEmpty(path, info)
	default:
		s.addFile(path, base, info)
	}
}

func (s *scanner) skipEmpty(path string, info fs.FileInfo) {
	home, name := s.homeOf(path)
	home.load()
	s.listing.Skipped = append(s.listing.Skipped, Skip{
		Path: withoutKey(path), Reason: "empty", IsEmpty: true, agent: s.agent,
		key: home.byStem[strings.TrimSuffix(name, ".jsonl")].key, hidesUntil: info.ModTime().UnixMilli(),
	})
}

// mayHoldSessions judges by its name whether a link that leads nowhere stood for a folder or a database.
func mayHoldSessions(path string) bool {
	extension := filepath.Ext(path)
	return extension == "" || extension == ".sqlite" || filepath.Base(filepath.Dir(path)) == "agents"
}

// scanIndex expects a transcript for each record of the index at a path.
func (s *scanner) scanIndex(path string) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// The transcripts are found without it, so it hides none.
		s.listing.Skipped = append(s.listing.Skipped,
			Skip{Path: path, Reason: errNotAFile.Error(), Unreadable: true, agent: s.agent})
	}
	home := s.folderAt(filepath.Dir(path))
	if slices.ContainsFunc(s.expected, func(e expectation) bool { return e.home == home && e.place == InFile }) {
		return
	}
	home.load()
	s.expected = append(s.expected, expectation{home, path, InFile, home.infos})
}

func (s *scanner) finish() *Listing {
	s.reportLost()
	s.listing.sortSkipped()
	return &s.listing
}

func (l *Listing) sortSkipped() {
	slices.SortStableFunc(l.Skipped, func(a, b Skip) int { return cmp.Compare(a.Path, b.Path) })
}
