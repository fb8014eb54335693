package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"prunectl/prune/transcript"
)

// ChoiceError asks the user to pick a session.
type ChoiceError struct {
	problem    string
	Candidates []*Session
}

func (e *ChoiceError) Error() string {
	return e.problem + "; pick one by its key or id, as the argument or with --session"
}

// LastUpdate is when the session last changed, for a list of candidates.
func (s *Session) LastUpdate() string {
	if s.lastChange() == 0 {
		return ""
	}
	return time.UnixMilli(s.lastChange()).UTC().Format("2006-01-02 15:04 UTC")
}

// NewestFirst sorts sessions by their last update.
func NewestFirst(sessions []*Session) []*Session {
	return slices.SortedStableFunc(slices.Values(sessions), func(a, b *Session) int { return cmp.Compare(b.lastChange(), a.lastChange()) })
}

// choose finds the one session with that key, id or id prefix.
func choose(listing *Listing, name string) (*Session, error) {
	for _, matches := range []func(*Session) bool{
		func(s *Session) bool { return s.Current && s.Key == name },
		func(s *Session) bool { return s.ID == name || s.Key == name || filepath.Base(s.Path) == name },
		func(s *Session) bool { return strings.HasPrefix(s.ID, name) },
		func(s *Session) bool { return s.headerID() == name },
		func(s *Session) bool { return strings.HasPrefix(s.headerID(), name) },
	} {
		found := slices.DeleteFunc(slices.Clone(listing.Sessions), func(s *Session) bool { return !matches(s) })
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return nil, &ChoiceError{fmt.Sprintf("%d sessions match", len(found)), NewestFirst(found)}
		}
	}
	if err := Unreadable(listing.Skipped); err != nil {
		return nil, fmt.Errorf("no session matches, but it may be in %w", err)
	}
	if len(listing.Sessions) == 0 {
		return nil, fmt.Errorf("no such file, and %w to look it up in; %s", ErrNoSessions, tryInstead)
	}
	return nil, &ChoiceError{"no file or session matches", NewestFirst(listing.Sessions)}
}

// headerID reads the id inside a file, for one that is not named after its session.
func (s *Session) headerID() string {
	if s.Place != InFile && s.Place != InArchive {
		return ""
	}
	var header struct{ Type, ID string }
	// A file that cannot be read has no id.
	_ = withFile(s.Path, func(file *os.File) error {
		contents, done, err := transcript.Unpack(file)
		if err != nil {
			return err
		}
		defer done()
		return json.NewDecoder(io.LimitReader(contents, 64<<10)).Decode(&header)
	})
	if header.Type != "session" {
		return ""
	}
	return header.ID
}

// isOtherLog reports whether a file that is named like a transcript turns out to be none.
func (s *Session) isOtherLog() bool {
	if s.Place != InFile || s.headerID() != "" {
		return false
	}
	t, err := s.Read(transcript.Options{})
	if err == nil {
		t.Close()
	}
	_, isOther := errors.AsType[*transcript.NotASessionError](err)
	return isOther
}
