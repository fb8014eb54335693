package tune

import (
	"math"
	"slices"
	"strings"

	"prunectl/prune/settings"
	"prunectl/prune/whatif"
)

// A start is the bill under what the configs state, which some of the bills may predate.
type start struct {
	// applied are the kinds whose stated value makes a difference, and alreadySet is how they are named.
	applied    []*kind
	alreadySet []Choice
	*whatif.Outcome
}

// begin finds the start, once.
func (s *Study) begin() *start {
	// A smaller difference is more likely the estimate's own error than a change to the config.
	const leastDifference = 0.01
	if s.start != nil {
		return s.start
	}
	s.start = &start{}
	for _, k := range kinds {
		stated, isPredated := s.firstPredated(k)
		if !isPredated {
			continue
		}
		alone := s.run().TryEach(func(i int) (changes whatif.Changes) {
			s.applyStated(k, s.all.Results[i], &changes)
			return changes
		})
		if math.Abs(alone.Cost-s.book.Cost) >= leastDifference*s.book.Cost {
			s.start.applied, s.start.alreadySet = append(s.start.applied, k), append(s.start.alreadySet, stated)
		}
	}
	s.start.Outcome = s.price(nil)
	return s.start
}

func (s *Study) firstPredated(k *kind) (Choice, bool) {
	for _, one := range slices.Backward(s.sessions) {
		if stated, isStated := k.statedIn(&one.Stated); isStated && s.mayPredate(one, stated) {
			return stated, true
		}
	}
	return Choice{}, false
}

func (s *Study) applyStated(k *kind, one *surveyed, changes *whatif.Changes) {
	if stated, isStated := k.statedIn(&one.Stated); isStated && s.mayPredate(one, stated) {
		k.apply(s, changes, stated)
	}
}

// mayPredate reports whether a session's bills can be from before a choice that its config states. For most options
// the what-if itself changes nothing where they are not.
func (s *Study) mayPredate(one *surveyed, stated Choice) bool {
	switch stated.Name {
	case HeartbeatLight:
		// No bill tells.
		return false
	case Pruning:
		return s.hasPruningFlags() || stated.pruning.On() != one.WasPruning
	case MainModel:
		return s.predatesPrimary(one, stated)
	}
	return true
}

// predatesPrimary reports whether a session began before the primary model was first used. One that is on another
// model later was put there by hand, or fell back to it.
func (s *Study) predatesPrimary(one *surveyed, primary Choice) bool {
	for first := range one.account.CountedOnBranch {
		return !slices.ContainsFunc(s.uses, func(u *use) bool {
			return u.model.Is(primary.Model) && u.first <= first.Start
		})
	}
	return false
}

// price returns the bill with some choices made on top of the start.
func (s *Study) price(choices []Choice) *whatif.Outcome {
	const mostKept = 1000
	choices = gentlestFirst(choices)
	var key strings.Builder
	for _, c := range choices {
		key.WriteString(c.String() + "\x00")
		if c.pruning != nil {
			key.WriteString(nameOf(c.pruning))
		}
	}
	if known := s.outcomes[key.String()]; known != nil {
		return known
	}
	outcome := s.run().TryEach(func(i int) whatif.Changes { return s.changesTo(s.all.Results[i], choices) })
	if len(s.outcomes) == mostKept {
		clear(s.outcomes)
	}
	s.outcomes[key.String()] = &outcome
	return &outcome
}

// changesTo leaves out of a session's changes what its config has already.
func (s *Study) changesTo(one *surveyed, choices []Choice) (changes whatif.Changes) {
	for _, k := range s.start.applied {
		s.applyStated(k, one, &changes)
	}
	for _, c := range choices {
		k := c.kind()
		if stated, isStated := k.statedIn(&one.Stated); !isStated || !stated.covers(c) {
			k.apply(s, &changes, c)
		}
	}
	return changes
}

// pruningOf returns the settings of a choice of pruning. One that gives only a ttl keeps the other settings.
func (s *Study) pruningOf(c Choice) *settings.Pruning {
	if c.pruning != nil {
		return c.pruning
	}
	if s.prunings[c] == nil {
		pruning := s.settings.Settings
		pruning.Mode = settings.ModeOff
		if c.Duration > 0 {
			pruning.Mode, pruning.TTL = settings.ModeCacheTTL, c.Duration
		}
		s.prunings[c] = &pruning
	}
	return s.prunings[c]
}
