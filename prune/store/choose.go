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

	"prunectl/prune/phrase"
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
	return phrase.Time(s.lastChange())
}

// NewestFirst sorts sessions by their last update.
func NewestFirst(sessions []*Session) []*Session {
	return slices.SortedStableFunc(slices.Values(sessions), func(a, b *Session) int {
		return cmp.Compare(b.lastChange(), a.lastChange())
	})
}

// choose finds the one session with that key, id or id prefix.
func (f *Finder) choose(listing *Listing, name string) (*Session, error) {
	sessions := slices.DeleteFunc(slices.Clone(listing.Sessions), func(s *Session) bool {
		return !f.Filter.HoldsAgent(s.Agent)
	})
	hasKey := func(s *Session) bool {
		return s.Key == name || strings.Contains(name, "#") && PrivateKey(s.Key) == name
	}
	for _, matches := range []func(*Session) bool{
		func(s *Session) bool { return s.Current && hasKey(s) },
		func(s *Session) bool { return s.ID == name || hasKey(s) || filepath.Base(s.Path) == name },
		func(s *Session) bool { return strings.HasPrefix(s.ID, name) },
		func(s *Session) bool { return s.headerID() == name },
		func(s *Session) bool { return strings.HasPrefix(s.headerID(), name) },
	} {
		found := slices.DeleteFunc(slices.Clone(sessions), func(s *Session) bool { return !matches(s) })
		if len(found) > 1 && !areSuccessors(found) {
			found = candidates(found)
		}
		if len(found) == 1 || len(found) > 1 && areSuccessors(found) {
			chosen := slices.MinFunc(found, newerFirst)
			return chosen, checkNotSuperseded(chosen, listing.Skipped)
		} else if len(found) > 1 {
			return nil, &ChoiceError{fmt.Sprintf("%d sessions match", len(found)), found}
		}
	}
	if err := f.Filter.check(listing); err != nil {
		return nil, err
	}
	if err := Unreadable(listing.Skipped); err != nil {
		return nil, fmt.Errorf("no session matches, but it may be in %w", err)
	}
	if sessions = candidates(sessions); len(sessions) == 0 {
		return nil, fmt.Errorf("no such file, and %w to look it up in; %s", ErrNoSessions, f.advice())
	}
	return nil, &ChoiceError{"no file or session matches", sessions}
}

// checkNotSuperseded refuses a file whose agent has a database that cannot be read, as the name may mean a
// later session in there.
func checkNotSuperseded(chosen *Session, skipped []Skip) error {
	if chosen.Place == InDatabase {
		return nil
	}
	databases := slices.DeleteFunc(slices.Clone(skipped), func(skip Skip) bool {
		name := filepath.Base(skip.Path)
		return skip.agent != chosen.Agent || name != databaseName && name != "agent"
	})
	if err := Unreadable(databases); err != nil {
		return fmt.Errorf("%s matches, but a later session may be in %w", chosen.Path, err)
	}
	return nil
}

// areSuccessors reports whether sessions follow one another under one name, so that the name means the newest.
// They share an id, or a key that an index left over from before the database still gives to a file.
func areSuccessors(sessions []*Session) bool {
	first := sessions[0]
	return !slices.ContainsFunc(sessions[1:], func(s *Session) bool {
		if s.home == nil || first.home == nil || s.home.owner() != first.home.owner() {
			return true
		}
		return s.ID != first.ID && (!s.Current || !first.Current || s.Key != first.Key || s.Place == first.Place)
	})
}

// candidates returns the sessions that a report on all of them would count, newest first.
func candidates(sessions []*Session) []*Session {
	sessions, _ = withoutCopies(sessions)
	return NewestFirst(slices.DeleteFunc(sessions, (*Session).isOtherLog))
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
		return json.NewDecoder(io.LimitReader(transcript.AsUTF8(contents), 64<<10)).Decode(&header)
	})
	if header.Type != "session" {
		return ""
	}
	return header.ID
}

// isOtherLog reports whether a file that is named like a transcript turns out to be none.
func (s *Session) isOtherLog() bool {
	return (s.Place == InFile || s.Place == InArchive) && !s.Current && s.headerID() == "" && isNotASession(s.tryRead())
}

func (s *Session) isTranscript() bool { return s.tryRead() == nil }

func (s *Session) tryRead() error {
	t, err := s.Read(transcript.Options{Workers: 1})
	if err == nil {
		t.Close()
	}
	return err
}

func isNotASession(err error) bool {
	_, is := errors.AsType[*transcript.NotASessionError](err)
	return is
}
