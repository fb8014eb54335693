package tune

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"prunectl/prune/internal/digest"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// A search has what each candidate did in each session that is used.
type search struct {
	*Study
	*candidates
	// trials has one for each session that any candidate prunes, oldest first.
	trials []trial
}

func (s *Study) search(ctx context.Context, cs *candidates) (*search, error) {
	many := s.many
	// The index keeps its entries for the sessions that are named as filtered.
	all := s.many.Listing
	many.Listing = &store.Listing{Filtered: slices.Concat(all.Sessions, all.Filtered, all.Excluded)}
	for _, one := range s.used {
		many.Listing.Sessions = append(many.Listing.Sessions, one.found)
	}
	asked := sync.OnceValue(func() digest.Sum { return digest.Of(cs.list, s.providers) })
	selection := session.Selection{IndexAs: "search", AlsoShapedBy: func(found *store.Session) digest.Sum {
		return digest.Of(asked(), s.accounts[found].Models, s.accounts[found].Bills)
	}}
	tried, err := session.Collect(ctx, many, selection, func(loaded *session.Session) trial {
		return s.try(ctx, loaded, cs)
	})
	if err != nil {
		return nil, err
	}
	if err := store.Unreadable(tried.Skipped); err != nil {
		return nil, err
	}
	found := &search{Study: s, candidates: cs}
	found.sumUp(tried.Results)
	return found, nil
}

// sumUp adds sessions one after another, so the totals are the same on any machine.
func (s *search) sumUp(trials []trial) {
	// Those that no candidate prunes are summed once, for all of them.
	untouched := trial{Replays: make([]outcome, 1)}
	for i := range trials {
		if t := &trials[i]; t.isUntouched() {
			untouched.Replays[0].Add(&t.Replays[0].Tally)
		} else {
			s.add(t)
			s.trials = append(s.trials, *t)
		}
	}
	s.add(&untouched)
}

func (s *search) add(t *trial) {
	currentCost := t.of(s.current).Cost
	for _, c := range s.list {
		o := t.of(c)
		c.Add(&o.Tally)
		c.Overflows = c.Overflows || o.Overflows
		if cost := o.Cost; isCheaper(cost, currentCost) {
			c.saves++
		} else if isCheaper(currentCost, cost) {
			c.costs++
		}
	}
}

// isCheaper ignores differences that are only rounding.
func isCheaper(cost, than float64) bool { return cost < than*(1-1e-9) }

// frontier returns the candidates that no other beats on both cost and loss, least loss first.
func (s *search) frontier() (frontier []*candidate) {
	byLoss := slices.SortedStableFunc(slices.Values(s.list), func(a, b *candidate) int {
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
