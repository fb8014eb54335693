// Package store finds sessions and opens them, without changing anything on disk.
//
// A [Finder] turns arguments into sessions: [Finder.One] for a command that
// takes one, [Finder.All] for one that takes many. [Session.Read] gives the
// transcript. Close the finder last.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"prunectl/prune"
	"prunectl/prune/transcript"
)

// Session is a transcript that was found, and what is on record about it.
type Session struct {
	ID, Key, Agent string
	// Path is the file or database as the user would name it, or "-".
	Path string
	// RelativePath names the session within the argument that led to it.
	RelativePath string
	// Installation is the folder that holds agents/, or "".
	Installation string
	Place        Place
	// Current: the session is the one that its key now stands for.
	Current bool
	// Named: the user gave this very file, and not a folder that holds it.
	Named bool
	// Warnings are about the records beside it.
	Warnings []string

	// From the installation's records; zero where there are none.
	Updated       int64 // Unix milliseconds
	Provider      string
	Model         string
	ContextTokens int
	// Harness is the record's agentHarnessId.
	Harness string
	// Written is the release that wrote the session's database, if that tells.
	Written prune.Version

	modified int64 // of the file, in Unix milliseconds
	// unindexed: it is from a database that does not say which sessions are current.
	unindexed bool
	home      *folder
	read      readFunc
}

// Place is where a session is kept. Of two copies, the lower place counts.
type Place uint8

// The places.
const (
	InDatabase Place = iota
	InFile
	InArchive
	InStream
)

// Read parses the session's transcript, which the caller closes. It may be called again, even for a pipe.
func (s *Session) Read(options transcript.Options) (*transcript.Transcript, error) {
	return s.read(options)
}

type readFunc func(transcript.Options) (*transcript.Transcript, error)

func readFrom(open func() (transcript.Source, error)) readFunc {
	return func(options transcript.Options) (*transcript.Transcript, error) {
		source, err := open()
		if err != nil {
			return nil, err
		}
		return transcript.Read(source, options)
	}
}

// Name is what people call the session: its key if it has one.
func (s *Session) Name() string {
	if s.Current {
		return s.Key
	}
	if stem, suffix, _ := strings.Cut(s.RelativePath, ".jsonl."); s.Place == InArchive {
		reason, _, _ := strings.Cut(suffix, ".")
		return stem + ".jsonl." + reason + ".*"
	}
	return s.RelativePath
}

// Location names the session in messages.
func (s *Session) Location() string {
	switch {
	case s.Place == InDatabase:
		return s.Path + " (session " + s.ID + ")"
	case s.Path == "-":
		return "standard input"
	}
	return s.Path
}

// Arguments select this session on a command line.
func (s *Session) Arguments() []string {
	path := s.Path
	switch {
	case path == DemoPath && s.Place == InStream:
		return []string{"--demo"}
	case len(path) > 1 && path[0] == '-':
		path = "." + string(filepath.Separator) + path
	}
	if s.Place == InDatabase {
		return []string{path, "--session=" + s.ID}
	}
	return []string{path}
}

func (s *Session) lastChange() int64 { return cmp.Or(s.Updated, s.modified) }

// Skip is a path that gave no session.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Unreadable: it should have given one.
	Unreadable bool `json:"unreadable"`
}

// Unreadable returns an error that names each unreadable path, or nil.
func Unreadable(skipped []Skip) error {
	var problems []error
	for _, skip := range skipped {
		if skip.Unreadable {
			problems = append(problems, fmt.Errorf("%s: %s", skip.Path, skip.Reason))
		}
	}
	return errors.Join(problems...)
}

// Listing is what a search found, in a fixed order.
type Listing struct {
	Sessions []*Session
	Skipped  []Skip
}

// Explain rewrites an error from the file system to say what to do, and leaves the path to the caller.
func Explain(err error) error {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; run prunectl as a user who may read it", pathErr.Err)
	}
	return fmt.Errorf("%w; check the path", pathErr.Err)
}
