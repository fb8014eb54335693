package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"prunectl/prune/internal/paths"
	"prunectl/prune/transcript"
)

const foundTwice = "found twice"

func relativePath(path, base string) string {
	if relative, err := filepath.Rel(base, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (s *scanner) add(session *Session, home *folder, path, base string) {
	session.home, session.Agent, session.Installation = home, home.agentFor(session.Key), home.installation
	session.Path, session.RelativePath = path, withoutKey(relativePath(path, base))
	if session.Place == InDatabase {
		session.RelativePath += "#" + session.ID
	}
	if session.hasDamagedInfo {
		session.Flaws = []string{session.Location() +
			": its record is damaged, so its model and window may be wrong; restore the record from a backup"}
	}
	s.listing.Sessions = append(s.listing.Sessions, session)
}

func fileSession(path string) *Session {
	open := func() (transcript.Source, error) { return transcript.Open(path) }
	return &Session{Path: path, Place: InFile, read: readFrom(open)}
}

// addFile returns the file's session, which may have been found before.
func (s *scanner) addFile(path, base string, info fs.FileInfo) *Session {
	session := fileSession(path)
	if first := s.remember(info, session); first != session {
		s.skip(path, foundTwice)
		return first
	}
	home, name := s.homeOf(path)
	if isImported(name) {
		_, name = splitImported(name)
	}
	id, suffix, _ := splitName(name)
	session.ID, session.modified = id, info.ModTime().UnixMilli()
	session.bytes.Store(info.Size())
	if isArchiveSuffix(suffix) {
		session.Place, session.Ended = InArchive, true
	} else {
		home.load()
		if r, ok := home.byStem[id]; ok {
			r.describe(session)
		} else {
			session.Flaws = slices.Clip(home.flaws)
		}
	}
	s.add(session, home, path, base)
	return session
}

// addDatabase takes a SQLite file. isAgents says that it must be an agent's, and not some other program's.
func (s *scanner) addDatabase(path, base string, info fs.FileInfo, isAgents bool) {
	d, err := s.finder.pool.database(path, info)
	if err != nil {
		s.unreadable(path, err)
		return
	}
	if s.databases[d] {
		s.skip(path, foundTwice)
		return
	}
	s.databases[d] = true
	found, err := d.catalog(path)
	switch {
	case err != nil:
		s.unreadable(path, err)
	case found.schema.hasTable(eventsTable):
		home, _ := s.homeOf(path)
		for _, session := range found.sessions() {
			s.add(session, home, path, base)
		}
		s.expected = append(s.expected, expectation{home, path, InDatabase, found.orphans})
	case !isAgents:
		s.skip(path, otherFile)
	case found.schema.userVersion >= firstReleases[0].userVersion:
		// Its release keeps no transcript anywhere else.
		s.unreadable(path, found.schema.need(eventsTable, "session_id"))
	}
}

// isDatabase judges a file by its first bytes.
func (s *scanner) isDatabase(path string, info fs.FileInfo) bool {
	// To open and close a known one would drop SQLite's locks on it.
	if s.finder.pool.find(info) != nil {
		return true
	}
	head, err := readHead(path)
	isCutShort := head != "" && head == transcript.SQLiteMagic[:min(len(head), len(transcript.SQLiteMagic))]
	if strings.HasSuffix(path, ".sqlite") && (err != nil || isCutShort) {
		return true // Opening it will say what is wrong.
	}
	return strings.HasPrefix(head, transcript.SQLiteMagic)
}

// addNamedFile takes a file that the user gave, which is read whatever it is called.
// isOneOfMany allows for a shell pattern, which takes in the files that OpenClaw keeps beside transcripts.
func (s *scanner) addNamedFile(path string, info fs.FileInfo, isOneOfMany bool) error {
	name, base := filepath.Base(path), filepath.Dir(path)
	database, isSidecar := databaseOf(path)
	if isSidecar && (paths.Exists(database) || !fileSession(path).isTranscript()) {
		if !isOneOfMany || !paths.Exists(database) {
			return fmt.Errorf("it is part of a database; give the %s beside it", filepath.Base(database))
		}
		s.skip(path, "part of a database")
		return nil
	}
	if s.isDatabase(path, info) || strings.HasSuffix(name, ".sqlite") && !fileSession(path).isTranscript() {
		s.addDatabase(path, base, info, true)
		return nil
	}
	reason := whyNotASession(name)
	isCompanion := companions[name] != "" || reason != "" && reason != otherFile
	switch {
	case isOneOfMany && isCompanion && isOtherJSON(path):
		s.skip(path, reason)
	case companions[name] != "" && !fileSession(path).isTranscript():
		return errors.New(companions[name])
	default:
		s.addFile(path, base, info).Named = true
	}
	return nil
}

// isOtherJSON reports whether a file's content shows it to be another log, or one JSON object such as an index
// or a lock.
func isOtherJSON(path string) bool {
	err := fileSession(path).tryRead()
	if err == nil || isNotASession(err) {
		return err != nil
	}
	_, err = readIndex(path)
	return err == nil
}

func (s *scanner) addStream(path string, open func() (transcript.Source, error)) {
	if slices.ContainsFunc(s.listing.Sessions, func(other *Session) bool { return other.Path == path }) {
		s.skip(path, foundTwice)
		return
	}
	s.listing.Sessions = append(s.listing.Sessions,
		&Session{Path: path, RelativePath: path, Place: InStream, Named: true, read: readFrom(sync.OnceValues(open))})
}

// addChosen takes a session that was looked up in the installation.
func (s *scanner) addChosen(chosen *Session) {
	isSame := func(other *Session) bool { return other.ID == chosen.ID && other.Path == chosen.Path }
	if !slices.ContainsFunc(s.listing.Sessions, isSame) {
		s.listing.Sessions = append(s.listing.Sessions, chosen)
	}
}
