package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"prunectl/prune/transcript"
)

const databaseName = "openclaw-agent.sqlite"

// A scanner gathers the sessions of one search.
type scanner struct {
	finder  *Finder
	listing Listing
	// installation is the user's own, listed when an argument is first looked up.
	installation *Listing
	// isOneOfMany: the search has several arguments.
	isOneOfMany bool

	seen    map[fileStamp][]fs.FileInfo
	folders map[string]*folder
}

// fileStamp narrows down which files can be the same file.
type fileStamp struct{ size, modified int64 }

func newScanner(f *Finder) *scanner {
	return &scanner{finder: f, seen: map[fileStamp][]fs.FileInfo{}, folders: map[string]*folder{}}
}

// firstVisit reports whether a file or folder is new, by whatever path or link it was reached.
func (s *scanner) firstVisit(info fs.FileInfo) bool {
	stamp := fileStamp{info.Size(), info.ModTime().UnixNano()}
	if slices.ContainsFunc(s.seen[stamp], func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return false
	}
	s.seen[stamp] = append(s.seen[stamp], info)
	return true
}

func (s *scanner) skip(path, reason string) {
	s.listing.Skipped = append(s.listing.Skipped, Skip{Path: path, Reason: reason})
}

func (s *scanner) unreadable(path string, err error) {
	s.listing.Skipped = append(s.listing.Skipped, Skip{path, Explain(err).Error(), true})
}

// scanInstallation looks only where sessions are kept, and not in workspaces.
func (s *scanner) scanInstallation(path, base string) {
	agents, err := os.ReadDir(filepath.Join(path, "agents"))
	if err != nil && !os.IsNotExist(err) {
		s.unreadable(filepath.Join(path, "agents"), err)
	}
	for _, agent := range agents {
		if agent.Type().IsRegular() {
			continue
		}
		for _, kept := range []string{filepath.Join("agent", databaseName), "sessions"} {
			kept = filepath.Join(path, "agents", agent.Name(), kept)
			if _, err := os.Lstat(kept); !os.IsNotExist(err) {
				s.scanEntry(kept, base, true)
			}
		}
	}
}

func (s *scanner) scanFolder(path, base string) {
	info, err := os.Stat(path)
	if err == nil && !s.firstVisit(info) {
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		s.unreadable(path, err)
		return
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if has("openclaw.json") && has("agents") {
		s.scanInstallation(path, base)
		return
	}
	for _, entry := range entries {
		s.scanEntry(filepath.Join(path, entry.Name()), base, entry.IsDir())
	}
}

// scanEntry takes one name in a folder. needed says that it is a failure if it cannot be read.
func (s *scanner) scanEntry(path, base string, needed bool) {
	name := filepath.Base(path)
	reason := whyNotASession(name)
	info, err := os.Stat(path)
	switch {
	case err != nil && (needed || reason == ""):
		s.unreadable(path, err)
	case err != nil:
		s.skip(path, "a broken link")
	case info.IsDir():
		isCold := name == "cold" && filepath.Base(filepath.Dir(path)) == "sessions"
		if name != ".git" && name != "node_modules" && !isCold {
			s.scanFolder(path, base)
		}
	case name == indexName || strings.HasPrefix(name, databaseName+"-"):
	case !info.Mode().IsRegular():
		s.skip(path, "not a regular file")
	case name == databaseName:
		s.addDatabase(path, base, info)
	case reason != "":
		s.skip(path, reason)
	case info.Size() == 0:
		s.skip(path, "empty")
	default:
		s.addFile(path, base, info)
	}
}

func relativePath(path, base string) string {
	if relative, err := filepath.Rel(base, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

const foundTwice = "found twice"

// addFile returns nil for a file that was already found.
func (s *scanner) addFile(path, base string, info fs.FileInfo) *Session {
	if !s.firstVisit(info) {
		s.skip(path, foundTwice)
		return nil
	}
	home, name := s.homeOf(path)
	id, suffix, _ := strings.Cut(name, ".jsonl")
	session := &Session{
		ID: id, Agent: home.agent, Installation: home.installation, Path: path, RelativePath: relativePath(path, base),
		Warnings: home.warnings, home: home, Place: InFile, modified: info.ModTime().UnixMilli(),
		read: readFrom(func() (transcript.Source, error) { return transcript.Open(path) }),
	}
	if isArchiveSuffix(suffix) {
		session.Place = InArchive
	} else if record, ok := home.index[id]; ok {
		record.describe(session)
	}
	s.listing.Sessions = append(s.listing.Sessions, session)
	return session
}

func (s *scanner) addDatabase(path, base string, info fs.FileInfo) {
	if !s.firstVisit(info) {
		s.skip(path, foundTwice)
		return
	}
	if info.Size() == 0 && !exists(path+"-wal") {
		s.unreadable(path, errors.New("the database is empty, so it was damaged or cut short; restore it from a backup"))
		return
	}
	sessions, err := s.finder.database(path).sessions()
	if err != nil {
		s.unreadable(path, err)
	}
	home, _ := s.homeOf(path)
	for _, session := range sessions {
		session.Agent, session.Installation, session.Path = home.agent, home.installation, path
		session.home = home
		session.RelativePath = relativePath(path, base) + "#" + session.ID
	}
	s.listing.Sessions = append(s.listing.Sessions, sessions...)
}

func (s *scanner) addStream(path string, open func() (transcript.Source, error)) {
	if slices.ContainsFunc(s.listing.Sessions, func(other *Session) bool { return other.Path == path }) {
		s.skip(path, foundTwice)
		return
	}
	s.listing.Sessions = append(s.listing.Sessions, &Session{Path: path, RelativePath: path, Place: InStream, Named: true, read: readFrom(sync.OnceValues(open))})
}

// finish keeps one copy of each id that an agent holds twice.
func (s *scanner) finish() *Listing {
	type identity struct{ installation, agent, id string }
	identify := func(session *Session) identity {
		return identity{session.home.realInstallation, session.Agent, session.ID}
	}
	best := map[identity]*Session{}
	for _, session := range s.listing.Sessions {
		if session.Agent == "" {
			continue
		}
		// Archives are named by their time, so the later name is the later copy.
		other := best[identify(session)]
		if other == nil || session.Place < other.Place || session.Place == InArchive && other.Place == InArchive && session.Path > other.Path {
			best[identify(session)] = session
		}
	}
	s.listing.Sessions = slices.DeleteFunc(s.listing.Sessions, func(session *Session) bool {
		isCopy := session.Agent != "" && best[identify(session)] != session
		if isCopy {
			s.skip(session.Path, foundTwice)
		}
		return isCopy
	})
	slices.SortStableFunc(s.listing.Skipped, func(a, b Skip) int { return cmp.Compare(a.Path, b.Path) })
	return &s.listing
}
