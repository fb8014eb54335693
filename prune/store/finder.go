package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"sync"

	"prunectl/prune/internal/paths"
	"prunectl/prune/transcript"
)

// Finder finds sessions.
type Finder struct {
	// Installation is the user's own, where ids and keys are looked up. [Finder.Locate] sets it.
	Installation string
	// Selector is --session: an id, id prefix or key.
	Selector string
	// Filter applies to [Finder.All].
	Filter Filter
	Stdin  io.Reader
	// StorePath, if set, returns session.store as it stands in an installation's config, or "".
	StorePath func(installation string) string

	// home is what ~ stands for, and where profiles are.
	home        string
	hasStateDir bool
	pool        pool
}

// Close closes databases and removes their private copies. It may be called at any time, from any goroutine.
func (f *Finder) Close() { f.pool.close() }

// ErrNoSessions is wrapped by the error for a search that found none.
var ErrNoSessions = errors.New("no sessions")

// All returns every session that the arguments lead to, or with none, those of the installation.
func (f *Finder) All(args []string) (*Listing, error) {
	listing, err := f.Glance(args)
	if err != nil {
		return nil, err
	}
	if err := f.Filter.Apply(listing); err != nil {
		return nil, err
	}
	var copies []*Session
	listing.Sessions, copies = withoutCopies(listing.Sessions)
	for _, s := range copies {
		listing.Skipped = append(listing.Skipped, Skip{Path: s.Location(), Reason: foundTwice})
	}
	roots := args
	if len(args) == 0 {
		roots = []string{f.Installation}
	}
	f.Filter.Exclude.Apply(listing, roots)
	listing.sortSkipped()
	return listing, nil
}

// Glance is All without the filter and the search for copies, which has to read transcripts.
func (f *Finder) Glance(args []string) (*Listing, error) {
	listing, err := f.search(args)
	if err != nil || f.Selector == "" {
		return listing, err
	}
	chosen, err := f.choose(listing, f.Selector)
	if err != nil {
		return nil, fmt.Errorf("--session %s: %w", privateName(f.Selector), err)
	}
	listing.Sessions, listing.Skipped = []*Session{chosen}, nil
	return listing, nil
}

func (f *Finder) search(args []string) (*Listing, error) {
	if len(args) == 0 {
		return f.listInstallation()
	}
	s, installation := newScanner(f), sync.OnceValues(f.listInstallation)
	for _, arg := range args {
		if err := f.add(s, arg, installation, len(args) > 1); err != nil && len(args) == 1 {
			return nil, fmt.Errorf("%s: %w", privateName(arg), err)
		} else if err != nil {
			s.unreadable(privateName(arg), err)
		}
	}
	return s.finish(), nil
}

func (f *Finder) listInstallation() (*Listing, error) {
	if !paths.Exists(f.Installation) {
		return nil, fmt.Errorf("%w: there is no OpenClaw installation at %s; %s", ErrNoSessions, f.Installation,
			f.advice())
	}
	s := newScanner(f)
	if s.hasFolder(f.Installation) {
		s.scanInstallation(f.Installation, f.Installation)
	}
	return s.finish(), nil
}

func (f *Finder) add(s *scanner, arg string, installation func() (*Listing, error), isOneOfMany bool) error {
	if arg == "-" {
		s.addStream(arg, func() (transcript.Source, error) { return transcript.FromReader(f.Stdin) })
		return nil
	}
	info, err := os.Stat(arg)
	switch {
	case err != nil && !strings.HasPrefix(arg, "agent:") &&
		(!errors.Is(err, fs.ErrNotExist) || looksLikePath(arg) || paths.Exists(arg)):
		return Explain(err)
	case err != nil:
		listing, err := installation()
		if err != nil {
			return fmt.Errorf("no such file, and no OpenClaw installation at %s to look it up in; %s", f.Installation,
				f.advice())
		}
		chosen, err := f.choose(listing, arg)
		if err != nil {
			return err
		}
		s.addChosen(chosen)
	case info.IsDir():
		s.scanFolder(arg, arg)
	case !info.Mode().IsRegular():
		s.addStream(arg, func() (transcript.Source, error) { return transcript.Open(arg) })
	default:
		return s.addNamedFile(arg, info, isOneOfMany)
	}
	return nil
}

func looksLikePath(arg string) bool {
	return strings.ContainsAny(arg, `/\`) || strings.Contains(arg, ".json") || strings.HasSuffix(arg, ".sqlite")
}

// One returns the session that an argument means, or with none, the installation's latest live one.
func (f *Finder) One(args []string) (*Session, error) {
	listing, err := f.Glance(args)
	if err != nil {
		return nil, err
	}
	return f.OneOf(listing, args)
}

// OneOf is One, given what Glance found for the arguments.
func (f *Finder) OneOf(listing *Listing, args []string) (*Session, error) {
	sessions, where := listing.Sessions, f.Installation
	if len(args) > 0 {
		where = privateName(args[0])
	} else if latest := latestLive(sessions); latest != nil {
		sessions = []*Session{latest}
		listing.Skipped = passOverLost(listing.Skipped, latest)
	}
	if len(sessions) > 1 {
		sessions = candidates(sessions)
	}
	// What cannot be read may hold the session that was meant. Among several, the user picks anyway.
	mayHide := slices.DeleteFunc(listing.Skipped, func(skip Skip) bool {
		return skip.hidesUntil == 0 || len(sessions) > 1 && skip.hidesUntil != math.MaxInt64
	})
	if err := Unreadable(mayHide); err != nil {
		return nil, err
	}
	switch {
	case len(sessions) == 1:
		return sessions[0], nil
	case len(sessions) > 1:
		return nil, &ChoiceError{fmt.Sprintf("%s holds %d sessions", where, len(sessions)), sessions}
	case len(args) > 0:
		return nil, fmt.Errorf("%w in %s; give a transcript, a folder or database that holds some, or try --demo",
			ErrNoSessions, where)
	}
	return nil, fmt.Errorf("%w in %s; %s", ErrNoSessions, where, f.advice())
}

// passOverLost returns the skips that may hide a later session. A record that has lost its transcript hides none, so
// it only gives the latest a warning.
func passOverLost(skipped []Skip, latest *Session) (mayHide []Skip) {
	for _, skip := range skipped {
		switch {
		case skip.hidesUntil < latest.lastChange():
		case skip.lost != nil:
			warning := skip.Path + ": this later session has lost its transcript, so " + latest.ID + " is shown instead"
			latest.Warnings = append(slices.Clip(latest.Warnings), warning)
		default:
			mayHide = append(mayHide, skip)
		}
	}
	return mayHide
}

// latestLive prefers sessions that a key stands for, as only they have an updatedAt.
func latestLive(sessions []*Session) *Session {
	sessions = NewestFirst(sessions)
	for _, isLive := range []func(*Session) bool{
		func(s *Session) bool { return s.Current || s.unindexed },
		func(s *Session) bool { return s.Place != InArchive && !s.isOtherLog() },
	} {
		if i := slices.IndexFunc(sessions, isLive); i >= 0 {
			return sessions[i]
		}
	}
	return nil
}
