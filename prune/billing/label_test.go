package billing_test

import (
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

// lastLabel labels a session's requests, and returns the last one's state and what it lost. amend may change what is
// seen of each.
func lastLabel(
	t *testing.T, b *sessiontest.Builder, watch billing.Labeller,
	amend func(fromEnd int, seen *billing.CacheObservation),
) (billing.CacheState, float64) {
	t.Helper()
	var state billing.CacheState
	var missed float64
	requests := accountOf(t, b).Bills
	for i := range requests {
		seen := billing.CacheObservation{Bill: requests[i]}
		if amend != nil {
			amend(len(requests)-1-i, &seen)
		}
		state, missed = watch.Label(seen)
	}
	return state, missed
}

// opened has one request, of 10,000 tokens.
func opened() *sessiontest.Builder {
	return fixture.Unlisted(sessiontest.New("s")).User("Hello").Say("Hi").Bill(0, 0, 10_000, 0)
}

// turn adds a request of 11,000 tokens.
func turn(b *sessiontest.Builder, read float64) *sessiontest.Builder {
	return b.User("More").Say("Yes").Bill(0, read, 11_000-read, 0)
}

func thinking(b *sessiontest.Builder, level string) *sessiontest.Builder {
	return b.Reset().Set("type", "thinking_level_change").Set("thinkingLevel", level)
}

func editing(tool, path string) *sessiontest.Builder {
	return fixture.Unlisted(sessiontest.New("s")).User("Hello").Ask(tool, path).Bill(0, 0, 10_000, 0).
		Result(tool, "Done")
}

func TestCacheStates(t *testing.T) {
	edited := func(tool, path string) *sessiontest.Builder {
		return editing(tool, path).Say("Done").Bill(0, 10_000, 0, 0)
	}
	looping := func() *sessiontest.Builder {
		return editing("read", "a").Ask("read", "b").Bill(0, 2000, 8000, 0).Result("read", "b")
	}
	// Each of the 10,000 tokens that is written and could have been read loses 1.25 − 0.1.
	const whole = 10_000 * 1.15
	for name, c := range map[string]struct {
		b      *sessiontest.Builder
		state  billing.CacheState
		missed float64
	}{
		"no caching": {
			fixture.Chat(opened().Bill(10_000, 0, 0, 0), 1, 0).Bill(11_000, 0, 0, 0), billing.NoCaching, 0,
		},
		"the first":                {opened(), billing.First, 0},
		"90% read":                 {turn(opened(), 9000), billing.Hit, 0},
		"just under":               {turn(opened(), 8999), billing.Unexplained, 1001 * 1.15},
		"a hit after a long pause": {turn(opened().Wait(2*time.Hour), 10_000), billing.Hit, 0},
		"another model": {
			turn(opened().Wait(2*time.Hour), 0).Set("message.model", "claude-other"), billing.ModelSwitch, whole,
		},
		"a compaction": {turn(opened().Compact().Wait(2*time.Hour), 0), billing.Compacted, whole},
		// The entry's life counts from the start of its request, which takes two seconds, as the user's message does.
		"idle for five minutes": {
			turn(opened().Wait(5*time.Minute-4*time.Second), 0), billing.Unexplained, whole,
		},
		"and a second": {
			turn(opened().Wait(5*time.Minute-3*time.Second), 0), billing.Expired, whole,
		},
		"a heartbeat": {
			opened().Heartbeat().Bill(0, 0, 11_000, 0), billing.TriggerChange, whole,
		},
		"an edited workspace file": {turn(edited("edit", "/w/SOUL.md"), 0), billing.WorkspaceEdit, whole},
		"a written one": {
			turn(edited("write", `C:\w\MEMORY.md`), 0), billing.WorkspaceEdit, whole,
		},
		"one that was only read": {turn(edited("read", "SOUL.md"), 0), billing.Unexplained, whole},
		"another file":           {turn(edited("edit", "MY-SOUL.md"), 0), billing.Unexplained, whole},
		"an edit in the same turn": {
			editing("edit", "SOUL.md").Say("Done").Bill(0, 0, 11_000, 0), billing.Unexplained, whole,
		},
		"an edit two turns ago": {
			turn(turn(edited("edit", "SOUL.md"), 10_000), 0), billing.Unexplained, 11_000 * 1.15,
		},
		"the last on the user's side is too old": {
			turn(opened().Wait(4*time.Minute).Heartbeat().Bill(0, 0, 10_000, 0).Wait(2*time.Minute), 0),
			billing.Expired, whole,
		},
		"another level of thinking": {turn(thinking(opened(), "high"), 0), billing.ThinkingChange, whole},
		"the same level again":      {turn(thinking(opened(), "off"), 0), billing.Unexplained, whole},
		"a smaller prompt": {
			turn(opened(), 0).Bill(0, 0, 8000, 0), billing.HistoryShrank, 8000 * 1.15,
		},
		"the same read in a turn": {
			looping().Say("Done").Bill(0, 2000, 9000, 0), billing.PrefixOnly, 8000 * 1.15,
		},
		"the same in another turn": {turn(looping(), 2000), billing.Unexplained, 8000 * 1.15},
		"plain input loses less": {
			turn(opened(), 0).Bill(11_000, 0, 0, 0), billing.Unexplained, 10_000 * 0.9,
		},
	} {
		state, missed := lastLabel(t, c.b, billing.Labeller{}, nil)
		check.Same(t, name, state, c.state)
		check.Near(t, name, missed, c.missed)
	}
}

func TestCacheStatesAroundARound(t *testing.T) {
	round := func(at int) func(int, *billing.CacheObservation) {
		return func(fromEnd int, seen *billing.CacheObservation) { seen.HadRound = fromEnd == at }
	}
	cleanup := func(fromEnd int, seen *billing.CacheObservation) { seen.CleanupChars = 8000 * (1 - fromEnd) }
	for name, c := range map[string]struct {
		b          *sessiontest.Builder
		prunesLast bool
		amend      func(int, *billing.CacheObservation)
		want       billing.CacheState
	}{
		"a round, even on an expired cache": {turn(opened().Wait(2*time.Hour), 0), false, round(0), billing.Pruned},
		"a round that hit":                  {turn(opened(), 10_000), false, round(0), billing.Hit},
		"the request after it":              {turn(opened(), 0), false, round(1), billing.Restored},
		"unless the cache is gone":          {turn(opened().Wait(2*time.Hour), 0), false, round(1), billing.Expired},
		"or the prune lasts":                {turn(opened(), 10_000), true, round(1), billing.Hit},
		"image cleanup":                     {turn(opened(), 0), false, cleanup, billing.Images},
	} {
		state, _ := lastLabel(t, c.b, billing.Labeller{PrunesLast: c.prunesLast}, c.amend)
		check.Same(t, name, state, c.want)
	}
}
