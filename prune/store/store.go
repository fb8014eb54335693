// Package store finds sessions and opens them, without changing anything on disk.
//
// [Finder.Locate] picks the user's installation. The finder then turns arguments
// into sessions: [Finder.One] for a command that takes one, [Finder.All] for one
// that takes many. [Session.Read] gives the transcript. Close the finder last.
//
// Nothing is passed over in silence. What should have given a session and did not
// is a [Skip] that is unreadable, and what keeps a session from being measured
// whole is among its flaws.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"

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
	// Installation is the folder whose config applies, or "".
	Installation string
	Place        Place
	// Current: the session is the one that its key now stands for.
	Current bool
	// Named: the user gave this very file, and not a folder that holds it.
	Named bool
	// Ended: it is an archive, or its key in the database now stands for another session.
	Ended bool
	// Warnings are about its database, and take nothing from its figures.
	Warnings []string
	// Flaws let it be read, but not measured whole. Each names its file, and several sessions may share one.
	Flaws []string

	// From the installation's records; zero where there are none.
	Updated       int64 // Unix milliseconds
	Provider      string
	Model         string
	ContextTokens int
	// Label is the session's title, such as "Cron: NAME". Channel is where its replies go, such as telegram.
	Label, Channel string
	// SpawnedBy is the key of the session that started this one.
	SpawnedBy string
	// HasReplied: the record shows that a model has answered in this transcript.
	HasReplied bool
	// Harness is the record's agentHarnessId.
	Harness      string
	SystemPrompt *SystemPromptReport
	// Written is the release that wrote the session's database, if that tells.
	Written prune.Version

	modified int64 // of the file, in Unix milliseconds
	// unindexed: it is from a database that does not say which sessions are current.
	unindexed      bool
	hasDamagedInfo bool
	bytes          atomic.Int64 `digest:"-"`
	home           *folder      `digest:"-"`
	read           readFunc
	// rowsState is set for a session in a database.
	rowsState func() (state any, isSure bool)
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
	options.IsFinished = s.Place == InArchive
	t, err := s.read(options)
	// A scan passes over other logs, but this one is on record as a session.
	if other, ok := errors.AsType[*transcript.NotASessionError](err); ok && (s.Current || s.Place == InDatabase) {
		return nil, fmt.Errorf("it should be a transcript, but is %s; restore it from a backup", other.Kind)
	}
	return t, err
}

// Bytes is the size on disk, and 0 for a pipe. In a database it is that of the stored rows or the cold archive,
// which is known only after Read, and so not where the index stood in for that.
func (s *Session) Bytes() int64 { return s.bytes.Load() }

// ShortID is the start of the id, which commands accept in its place.
func (s *Session) ShortID() string { return ShortID(s.ID) }

// ShortID returns the first eight characters of an id.
func ShortID(id string) string { return fmt.Sprintf("%.8s", id) }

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
	if stem, suffix, _ := strings.Cut(s.RelativePath, ".jsonl."); s.Place == InArchive && !isImported(s.RelativePath) {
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
	return s.PrivatePath()
}

// PrivatePath is Path for a report that goes into logs. It has a * where the file's name holds a session's key.
func (s *Session) PrivatePath() string { return withoutKey(s.Path) }

// Arguments select this session on a command line, even where others share its id.
func (s *Session) Arguments() []string {
	path := s.Path
	switch {
	case path == DemoPath && s.Place == InStream && s.RelativePath != DemoPath:
		return []string{"--demo", "--session=" + s.ShortID()}
	case path == DemoPath && s.Place == InStream:
		return []string{"--demo"}
	case len(path) > 1 && path[0] == '-':
		path = "." + string(filepath.Separator) + path
	}
	if withoutKey(path) != path {
		return []string{filepath.Dir(path), "--session=" + s.ID}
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
	// IsLost: only a trace is left, such as the record of a transcript that was cleared away by hand.
	// That stops only a budget.
	IsLost bool `json:"-"`
	// IsEmpty: it is named like a transcript and holds nothing, as when a run dies at its start.
	IsEmpty bool `json:"-"`

	// agent is the one that it belongs to, if that is known.
	agent string
	// key is that of an empty file's record, if it has one.
	key string
	// lost is the record of a session whose transcript is gone.
	lost *sessionInfo
	// hidesUntil is the latest update that a session behind it can have, in Unix milliseconds, or 0 if it hides none.
	hidesUntil int64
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
	// Filtered are the sessions that Filter left out unread. Those in Sessions may still be outside its times.
	Filtered []*Session
	// Excluded are those that --exclude left out. Some stand for a path that cannot be read.
	Excluded []*Session
	Filter   Filter

	// agents have a folder, though maybe no session.
	agents []string
}
