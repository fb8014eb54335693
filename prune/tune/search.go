package tune

import (
	"cmp"
	"context"
	"math"
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/replay"
	"prunectl/prune/session"
)

// A search holds each candidate's totals over the sessions so far. Sessions are
// added one after another, so sums are made in one order on any machine.
type search struct {
	release      *prune.Release
	candidates   []*candidate
	off, current *candidate
	usualTTLs    []*candidate
}

type candidate struct {
	settings prune.Settings
	identity identity
	outcome
	saves, costs int
}

type outcome struct {
	replay.Tally
	overflows bool
}

func newSearch(resolved *config.Resolved, refetched []replay.ToolCount) *search {
	s := &search{release: resolved.Release.Value}
	known := map[identity]*candidate{}
	add := func(settings prune.Settings) *candidate {
		id := identify(settings)
		if known[id] == nil {
			known[id] = &candidate{settings: settings, identity: id}
			s.candidates = append(s.candidates, known[id])
		}
		return known[id]
	}
	settings := resolved.Settings
	s.current = add(settings)
	settings.Mode = prune.ModeOff
	s.off = add(settings)
	tried := grid(resolved, refetched)
	for _, ttl := range usualTTLs {
		if settings.Mode, settings.TTL = prune.ModeCacheTTL, ttl; tried != nil && !resolved.IsFlag(prune.KeyTTL) {
			s.usualTTLs = append(s.usualTTLs, add(settings))
		}
	}
	for _, settings := range tried {
		add(settings)
	}
	return s
}

// add replays one session under every candidate.
func (s *search) add(ctx context.Context, loaded *session.Session, progress func(share float64)) error {
	t, peak := loaded.Timeline, 0.0
	for i := range t.Past {
		peak = max(peak, prune.Ratio(t.Past[i].Before.Chars, loaded.Routes[t.Requests[i].ModelIndex].WindowTokens))
	}
	var distinct []*candidate
	places, placeOf := make([]int, len(s.candidates)), map[identity]int{}
	for i, c := range s.candidates {
		id := c.identity.effective(peak)
		if _, known := placeOf[id]; !known {
			placeOf[id], distinct = len(distinct), append(distinct, c)
		}
		places[i] = placeOf[id]
	}

	outcomes, err := replayAll(ctx, loaded, distinct, progress)
	if err = cmp.Or(err, loaded.Err()); err != nil {
		return err
	}
	unit := loaded.Ledger.Unit
	currentCost := outcomes[0].Cost.In(unit)
	for i, c := range s.candidates {
		o := &outcomes[places[i]]
		c.Add(&o.Tally)
		c.overflows = c.overflows || o.overflows
		if cost := o.Cost.In(unit); isCheaper(cost, currentCost) {
			c.saves++
		} else if isCheaper(currentCost, cost) {
			c.costs++
		}
	}
	return nil
}

// isCheaper ignores differences that are only rounding.
func isCheaper(cost, than float64) bool { return cost < than*(1-1e-9) }

// overflow says in which measures a request is larger than its window.
type overflow struct{ chars, tokens bool }

// replayAll replays on all cores. The first candidate is the current one.
func replayAll(ctx context.Context, s *session.Session, candidates []*candidate, progress func(float64)) ([]outcome, error) {
	overflowOf := func(step *replay.Step) overflow {
		window := s.Routes[s.Timeline.Requests[step.Index].ModelIndex].WindowTokens
		return overflow{step.AfterChars > window*prune.CharsPerToken, step.PromptTokens > float64(window)}
	}
	outcomes, already := make([]outcome, len(candidates)), make([]overflow, len(s.Timeline.Requests))
	outcomes[0].Tally = replay.NewPlayer(s).Play(candidates[0].settings, func(step *replay.Step) bool {
		already[step.Index] = overflowOf(step)
		return true
	})

	others := candidates[1:]
	prune.OnWorkers(len(others), func(worker int) func(int) {
		player := replay.NewPlayer(s)
		return func(i int) {
			if ctx.Err() != nil {
				return
			}
			overflows := false
			tally := player.Play(others[i].settings, func(step *replay.Step) bool {
				now, was := overflowOf(step), already[step.Index]
				overflows = overflows || now.chars && !was.chars || now.tokens && !was.tokens
				return true
			})
			if outcomes[i+1] = (outcome{tally, overflows}); worker == 0 {
				progress(float64(i+1) / float64(len(candidates)))
			}
		}
	})
	return outcomes, ctx.Err()
}

// frontier returns the candidates that no other beats on both cost and loss, least loss first.
func (s *search) frontier(unit billing.Unit) (frontier []*candidate) {
	byLoss := slices.SortedStableFunc(slices.Values(s.candidates), func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.Loss(), b.Loss()), cmp.Compare(a.Cost.In(unit), b.Cost.In(unit)))
	})
	cheapest := math.Inf(1)
	for _, c := range byLoss {
		last := len(frontier) - 1
		if cost := c.Cost.In(unit); cost < cheapest {
			frontier, cheapest = append(frontier, c), cost
		} else if cost == cheapest && c.Loss() == frontier[last].Loss() && frontier[last] != s.off && s.distance(c) < s.distance(frontier[last]) {
			frontier[last] = c
		}
	}
	return frontier
}
