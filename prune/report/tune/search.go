package tune

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/history"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/store"
	"prunectl/prune/whatif"
)

// A search has what each candidate did in each session that is used.
type search struct {
	*Study
	candidates   []*candidate
	current, off *candidate
	usualTTLs    []*candidate
	// trials has one for each session, oldest first.
	trials []trial
}

// A trial is one session under every candidate. Those that cannot differ there share one replay.
type trial struct {
	replays []outcome
	// replayOf has each candidate's.
	replayOf []int32
}

func (t *trial) of(c *candidate) *outcome { return &t.replays[t.replayOf[c.index]] }

func (s *Study) search(ctx context.Context, cs *candidates) (*search, error) {
	many := s.many
	many.Listing = &store.Listing{}
	for _, one := range s.used {
		many.Listing.Sessions = append(many.Listing.Sessions, one.found)
	}
	tried, err := session.Collect(ctx, many, session.Selection{}, func(loaded *session.Session) trial {
		return s.try(ctx, loaded, cs)
	})
	if err != nil {
		return nil, err
	}
	if err := store.Unreadable(tried.Skipped); err != nil {
		return nil, err
	}
	found := &search{Study: s, current: cs.current, off: cs.off, usualTTLs: cs.usualTTLs, trials: tried.Results}
	found.candidates = slices.DeleteFunc(slices.Clone(cs.all), func(c *candidate) bool { return !c.isListed })
	for i := range found.trials {
		found.add(&found.trials[i])
	}
	return found, nil
}

// add sums sessions one after another, so the totals are the same on any machine.
func (s *search) add(t *trial) {
	currentCost := t.of(s.current).Cost
	for _, c := range s.candidates {
		o := t.of(c)
		c.Add(&o.Tally)
		c.overflows = c.overflows || o.overflows
		if cost := o.Cost; isCheaper(cost, currentCost) {
			c.saves++
		} else if isCheaper(currentCost, cost) {
			c.costs++
		}
	}
}

// isCheaper ignores differences that are only rounding.
func isCheaper(cost, than float64) bool { return cost < than*(1-1e-9) }

// A bench replays one session.
type bench struct {
	session  *session.Session
	unpruned *whatif.Unpruned
	contexts iter.Seq2[int, *history.Context]
	routes   []prune.Route
	// already says how each request is too large under the current settings.
	already []overflow
}

// overflow says in which measures a request is larger than its window.
type overflow struct{ chars, tokens bool }

// A replay is an outcome, and the highest ratios that its gates saw: the trim gate at any request, the clear gate in
// any round.
type replay struct {
	outcome
	peak, peakInRound float64
}

func (s *Study) newBench(loaded *session.Session) *bench {
	return &bench{
		session: loaded, unpruned: s.Unprune(loaded), contexts: history.Keep(loaded.Contexts()),
		routes: s.tunedRoutes(whatif.RoutesOf(loaded), loaded.Conversation.Models),
	}
}

func (b *bench) newPlayer() *whatif.Pruner {
	player := b.unpruned.NewPruner()
	player.Routes = b.routes
	return player
}

func (b *bench) overflowOf(step *session.Step, bill *billing.Bill) overflow {
	window := b.session.RouteOf(step.Index).WindowTokens
	return overflow{step.AfterChars > window*prune.CharsPerToken, bill != nil && bill.Usage.Prompt() > float64(window)}
}

// play takes the first settings that it is given for the current ones.
func (b *bench) play(player *whatif.Pruner, pruning settings.Pruning) (r replay) {
	r.peakInRound = -1
	r.Tally = player.Play(b.contexts, pruning, func(step *session.Step, bill *billing.Bill) {
		now, window := b.overflowOf(step, bill), b.session.RouteOf(step.Index).WindowTokens
		if step.Index == len(b.already) {
			b.already = append(b.already, now)
		}
		was := b.already[step.Index]
		r.overflows = r.overflows || now.chars && !was.chars || now.tokens && !was.tokens
		r.peak = max(r.peak, prune.Ratio(max(step.Before.Chars, step.GateChars), window))
		if step.RanRound() {
			r.peakInRound = max(r.peakInRound, prune.Ratio(step.TrimmedChars, window))
		}
	})
	return r
}

// try replays a session under every candidate that can make a difference to it. One whose
// threshold the context never reaches is as good as off, and one that never gets to clear is as good as one that may
// not.
func (s *Study) try(ctx context.Context, loaded *session.Session, cs *candidates) trial {
	b := s.newBench(loaded)
	player := b.newPlayer()
	replays := []replay{b.play(player, cs.current.settings), b.play(player, cs.off.settings)}
	const current, off, untried = 0, 1, -1
	replayOf := slices.Repeat([]int32{untried}, len(cs.all))
	replayOf[cs.off.index], replayOf[cs.current.index] = off, current

	// sameAs returns the replay that a candidate shares, or untried to have one made.
	playAll := func(isDue func(*candidate) bool, sameAs func(*candidate) int32) {
		var due []*candidate
		for _, c := range cs.all {
			if replayOf[c.index] != untried || !isDue(c) {
				continue
			}
			replayOf[c.index] = sameAs(c)
			if replayOf[c.index] == untried {
				replayOf[c.index] = int32(len(replays) + len(due))
				due = append(due, c)
			}
		}
		replays = append(replays, b.playAll(ctx, due)...)
	}
	playAll(func(c *candidate) bool { return c.withoutClearing == c }, func(c *candidate) int32 {
		if !c.settings.On() || c.settings.SoftTrimRatio > replays[off].peak || loaded.Conversation.Results == 0 {
			return off
		}
		return untried
	})
	playAll(func(*candidate) bool { return true }, func(c *candidate) int32 {
		unclearing := replayOf[c.withoutClearing.index]
		if c.settings.HardClearRatio > replays[unclearing].peakInRound {
			return unclearing
		}
		return untried
	})

	t := trial{make([]outcome, len(replays)), replayOf}
	for i := range replays {
		t.replays[i] = replays[i].outcome
	}
	return t
}

func (b *bench) playAll(ctx context.Context, due []*candidate) []replay {
	replays := make([]replay, len(due))
	parallel.EachWithState(len(due), func() func(int) {
		player := b.newPlayer()
		return func(i int) {
			if ctx.Err() == nil {
				replays[i] = b.play(player, due[i].settings)
			}
		}
	})
	return replays
}

// frontier returns the candidates that no other beats on both cost and loss, least loss first.
func (s *search) frontier() (frontier []*candidate) {
	byLoss := slices.SortedStableFunc(slices.Values(s.candidates), func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.Loss(), b.Loss()), cmp.Compare(a.Cost, b.Cost))
	})
	cheapest := math.Inf(1)
	for _, c := range byLoss {
		last := len(frontier) - 1
		if cost := c.Cost; cost < cheapest {
			frontier, cheapest = append(frontier, c), cost
		} else if cost == cheapest && c.Loss() == frontier[last].Loss() &&
			frontier[last] != s.off && s.distance(c) < s.distance(frontier[last]) {
			frontier[last] = c
		}
	}
	return frontier
}
