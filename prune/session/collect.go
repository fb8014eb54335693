package session

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"prunectl/prune/config"
	"prunectl/prune/index"
	"prunectl/prune/internal/digest"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// Many is the sessions of one run.
type Many struct {
	Listing *store.Listing
	Configs *config.Loader
	// Index, if set, keeps what was worked out of each session for later runs.
	Index *index.Index
	// Progress, if set, is called as each session is done, by one goroutine at a time.
	Progress func(done, total int)
}

// Selection narrows down what Collect loads.
type Selection struct {
	// ByLastUpdate leaves out a session whose last update is outside the filter's times.
	ByLastUpdate bool
	// Holding, if set, leaves out a session unless this is true of some run of its lines.
	Holding func(lines string) bool
	// StatedWindows takes no window from the bills, so that a run cannot pass a budget by growing.
	StatedWindows bool
	Shortcut      transcript.Shortcut
	// IndexAs, if set, names the results in the index. They must then be plain data, hold no text of a message, and
	// follow from the session and its settings alone.
	IndexAs string
	// AlsoShapedBy, if set, digests whatever else a session's result follows from.
	AlsoShapedBy func(*store.Session) digest.Sum
}

// Collected is what some sessions gave, in the order of the listing.
type Collected[T any] struct {
	Results []T
	// Found has the session of each result.
	Found []*store.Session
	// Read counts the sessions that were read, whether or not they were then left out.
	Read int
	// Filtered are the sessions that the filter left out.
	Filtered []*store.Session
	// Excluded counts the sessions that --exclude left out.
	Excluded int
	Skipped  []store.Skip
	Warnings []string
}

// A summary is all that is kept of a session that was read.
type summary[T any] struct {
	updated       int64
	isUpdatedSure bool
	// The rest is set unless the session was left out by its last update.
	isVisited bool
	result    T
	warnings  []string
}

type outcome[T any] struct {
	summary[T]
	isLeftOut bool
	err       error
}

// Collect loads the sessions on all cores and has visit sum each one up. One that cannot be read is
// listed as skipped, and the rest are still reported; a mistake in the settings of them all ends the run.
func Collect[T any](
	ctx context.Context, many Many, selection Selection, visit func(*Session) T,
) (*Collected[T], error) {
	found, cores := many.Listing.Sessions, runtime.GOMAXPROCS(0)
	outcomes := make([]outcome[T], len(found))
	var large, progress sync.Mutex
	done := 0
	c := &collector[T]{&many, &selection, visit, openIndexed[T](&many, &selection)}
	defer c.indexed.close()
	parallel.Each(len(found), func(i int) {
		if ctx.Err() != nil {
			return
		}
		// Cores fall idle as the list runs out, so the last sessions may use them.
		options := transcript.Options{
			Workers: max(1, cores+1-(len(found)-i)), Large: &large, Shortcut: selection.Shortcut,
		}
		outcomes[i] = c.outcomeOf(ctx, found[i], options)
		progress.Lock()
		defer progress.Unlock()
		done++
		if many.Progress != nil {
			many.Progress(done, len(found))
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return gather(many.Listing, outcomes)
}

// A collector is one call of Collect.
type collector[T any] struct {
	*Many
	*Selection
	visit   func(*Session) T
	indexed *indexed[T]
}

func (c *collector[T]) outcomeOf(ctx context.Context, found *store.Session, options transcript.Options) outcome[T] {
	if c.Holding != nil {
		if holds, err := skim(found, options, c.Holding); !holds {
			return outcome[T]{isLeftOut: true, err: err}
		}
	}
	s, err := c.indexed.summaryOf(found, func() (summary[T], error) { return c.read(ctx, found, options) })
	return outcome[T]{summary: s, isLeftOut: c.leavesOut(&s), err: err}
}

func (c *collector[T]) read(ctx context.Context, found *store.Session, options transcript.Options) (summary[T], error) {
	s, err := load(found, c.Configs, options, c.StatedWindows)
	if err != nil {
		return summary[T]{}, err
	}
	defer s.Close()
	// A damaged session may lack its latest entries, and so its true last update.
	read := summary[T]{updated: s.Updated(), isUpdatedSure: len(s.Transcript.Flaws) == 0 || found.Updated != 0}
	if c.leavesOut(&read) {
		return read, nil
	}
	read.result = c.visit(s)
	read.isVisited = true
	read.warnings = s.Warnings
	// A visit that was interrupted may have stopped halfway, and must not get into the index.
	return read, cmp.Or(s.Err(), ctx.Err())
}

func (c *collector[T]) leavesOut(s *summary[T]) bool {
	return c.ByLastUpdate && s.isUpdatedSure && !c.Listing.Filter.Holds(s.updated)
}

func skim(found *store.Session, options transcript.Options, holding func(string) bool) (bool, error) {
	var holds atomic.Bool
	options.Skim = func(lines string) {
		if !holds.Load() && holding(lines) {
			holds.Store(true)
		}
	}
	t, err := found.Read(options)
	if err != nil {
		return false, &Error{found, store.Explain(err)}
	}
	t.Close()
	return holds.Load(), nil
}

func gather[T any](listing *store.Listing, outcomes []outcome[T]) (*Collected[T], error) {
	c := &Collected[T]{Filtered: slices.Clone(listing.Filtered), Skipped: append([]store.Skip{}, listing.Skipped...)}
	c.Excluded = len(listing.Excluded)
	var warnings []string
	for i, o := range outcomes {
		switch {
		case o.err != nil:
			skip, concernsAll := skipFor(o.err)
			if concernsAll {
				return nil, o.err
			}
			if last := len(c.Skipped) - 1; last < 0 || c.Skipped[last] != skip {
				c.Skipped = append(c.Skipped, skip)
			}
			continue
		case o.isLeftOut:
			c.Filtered = append(c.Filtered, listing.Sessions[i])
		default:
			c.Results = append(c.Results, o.result)
			c.Found = append(c.Found, listing.Sessions[i])
			warnings = append(warnings, o.warnings...)
		}
		c.Read++
	}
	c.Warnings = Distinct(warnings)
	return c, nil
}

// skipFor lists a failure in a report. A folder may hold other logs; a file that the user named must be a session.
func skipFor(err error) (skip store.Skip, concernsAll bool) {
	if mistake, ok := errors.AsType[*config.Error](err); ok {
		skip = store.Skip{Path: mistake.Installation, Reason: mistake.Error(), Unreadable: true}
		return skip, mistake.Installation == ""
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return store.Skip{}, true
	}
	other, isOther := errors.AsType[*transcript.NotASessionError](err)
	skip = store.Skip{Path: failure.Found.Location(), IsEmpty: isOther && other.Kind == transcript.Empty}
	if isOther && !failure.Found.Named {
		skip.Reason = other.Kind
	} else {
		skip.Reason, skip.Unreadable = failure.Err.Error(), true
	}
	return skip, false
}

// Problem says what could not be read, or that nothing was, or returns nil.
// A session of which only the record is left is no problem.
func (c *Collected[T]) Problem() error {
	isLost := func(skip store.Skip) bool { return skip.IsLost }
	unreadable := store.Unreadable(slices.DeleteFunc(slices.Clone(c.Skipped), isLost))
	if c.Read > 0 || len(c.Filtered) > 0 {
		return unreadable
	}
	if c.Excluded > 0 {
		return cmp.Or(unreadable,
			errors.New("every session is excluded; narrow --exclude, or exclude in .prunectl.yaml"))
	}
	return cmp.Or(unreadable,
		errors.New("no sessions were found; give a .jsonl transcript or a folder that holds some, or try --demo"))
}
