package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"prunectl/prune/transcript"
)

// Finder finds sessions.
type Finder struct {
	// Installation is the user's own, where ids and keys are looked up.
	Installation string
	// Selector is --session: an id, id prefix or key.
	Selector string
	Stdin    io.Reader
	// BeforeCopy, if set, is called before a private copy is made, which only Close removes.
	BeforeCopy func()

	mutex     sync.Mutex
	databases []*database
}

// DefaultInstallation returns where OpenClaw keeps its state.
func DefaultInstallation(getenv func(string) string) string {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	expand := func(path string) string {
		if path == "~" || strings.HasPrefix(path, "~/") {
			return home + path[1:]
		}
		return path
	}
	return cmp.Or(expand(getenv("OPENCLAW_STATE_DIR")), filepath.Join(cmp.Or(expand(getenv("OPENCLAW_HOME")), home), ".openclaw"))
}

// Close closes databases and removes their private copies. It may be called at any time, from any goroutine.
func (f *Finder) Close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, d := range f.databases {
		d.close()
	}
}

func (f *Finder) database(path string) *database {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	d := &database{path: path, beforeCopy: f.BeforeCopy}
	f.databases = append(f.databases, d)
	return d
}

// ErrNoSessions is wrapped by the error for a search that found none.
var ErrNoSessions = errors.New("no sessions")

const tryInstead = "give a transcript, point --state-dir at the installation, or try --demo"

// All returns every session that the arguments lead to, or with none, those of the installation.
func (f *Finder) All(args []string) (*Listing, error) {
	s := newScanner(f)
	s.isOneOfMany = len(args) > 1
	if len(args) == 0 {
		if _, err := os.Stat(f.Installation); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w: there is no OpenClaw installation at %s; %s", ErrNoSessions, f.Installation, tryInstead)
		}
		s.scanInstallation(f.Installation, f.Installation)
	}
	for _, arg := range args {
		if err := f.add(s, arg); err != nil && len(args) == 1 {
			return nil, fmt.Errorf("%s: %w", arg, err)
		} else if err != nil {
			s.unreadable(arg, err)
		}
	}
	listing := s.finish()
	if f.Selector != "" {
		chosen, err := choose(listing, f.Selector)
		if err != nil {
			return nil, fmt.Errorf("--session %s: %w", f.Selector, err)
		}
		listing.Sessions, listing.Skipped = []*Session{chosen}, nil
	}
	return listing, nil
}

func (f *Finder) add(s *scanner, arg string) error {
	if arg == "-" {
		s.addStream(arg, func() (transcript.Source, error) { return transcript.FromReader(f.Stdin) })
		return nil
	}
	info, err := os.Stat(arg)
	switch {
	case err != nil && (!errors.Is(err, fs.ErrNotExist) || looksLikePath(arg)):
		return Explain(err)
	case err != nil:
		return f.addNamed(s, arg)
	case info.IsDir():
		s.scanFolder(arg, arg)
	case !info.Mode().IsRegular():
		s.addStream(arg, func() (transcript.Source, error) { return transcript.Open(arg) })
	case !s.isOneOfMany && companions[filepath.Base(arg)] != "":
		return errors.New(companions[filepath.Base(arg)])
	case isDatabase(arg):
		s.addDatabase(arg, filepath.Dir(arg), info)
	case s.isOneOfMany && isCopyOrSidecar(filepath.Base(arg)):
		// A shell pattern such as *.jsonl takes these in too.
		s.skip(arg, whyNotASession(filepath.Base(arg)))
	default:
		if session := s.addFile(arg, filepath.Dir(arg), info); session != nil {
			session.Named = true
		}
	}
	return nil
}

func looksLikePath(arg string) bool {
	return !strings.HasPrefix(arg, "agent:") && (strings.ContainsAny(arg, `/\`) || strings.Contains(arg, ".json"))
}

// addNamed looks up an id, id prefix or key in the installation.
func (f *Finder) addNamed(s *scanner, name string) error {
	if s.installation == nil {
		own := newScanner(f)
		if _, err := os.Stat(f.Installation); err != nil {
			return fmt.Errorf("no such file, and no OpenClaw installation at %s to look it up in; %s", f.Installation, tryInstead)
		}
		own.scanInstallation(f.Installation, f.Installation)
		s.installation = own.finish()
	}
	chosen, err := choose(s.installation, name)
	if err == nil && !slices.Contains(s.listing.Sessions, chosen) {
		s.listing.Sessions = append(s.listing.Sessions, chosen)
	}
	return err
}

func isDatabase(path string) bool {
	if strings.HasSuffix(path, ".sqlite") {
		return true
	}
	start := make([]byte, len(transcript.SQLiteMagic))
	err := withFile(path, func(file *os.File) error {
		_, err := io.ReadFull(file, start)
		return err
	})
	return err == nil && bytes.Equal(start, []byte(transcript.SQLiteMagic))
}

func withFile(path string, read func(*os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	return read(file)
}

// One returns the session that an argument means, or with none, the installation's latest live one.
func (f *Finder) One(args []string) (*Session, error) {
	listing, err := f.All(args)
	if err != nil {
		return nil, err
	}
	// A database that cannot be read may hold the session that was meant.
	if err := Unreadable(listing.Skipped); err != nil {
		return nil, err
	}
	sessions := listing.Sessions
	where := f.Installation
	if len(args) > 0 {
		where = args[0]
	} else if latest := latestLive(sessions); latest != nil {
		sessions = []*Session{latest}
	}
	const worthReading = 20
	if len(sessions) > 1 && len(sessions) <= worthReading {
		sessions = slices.DeleteFunc(sessions, (*Session).isOtherLog)
	}
	switch len(sessions) {
	case 0:
		return nil, fmt.Errorf("%w in %s; %s", ErrNoSessions, where, tryInstead)
	case 1:
		return sessions[0], nil
	}
	return nil, &ChoiceError{fmt.Sprintf("%s holds %d sessions", where, len(sessions)), NewestFirst(sessions)}
}

// latestLive prefers sessions that a key stands for, as only they have an updatedAt.
func latestLive(sessions []*Session) *Session {
	sessions = NewestFirst(sessions)
	for _, isLive := range []func(*Session) bool{
		func(s *Session) bool { return s.Current || s.unindexed },
		func(s *Session) bool { return s.Place != InArchive },
	} {
		if i := slices.IndexFunc(sessions, isLive); i >= 0 {
			return sessions[i]
		}
	}
	return nil
}
