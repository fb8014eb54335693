package tune

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"prunectl/prune/billing"
	"prunectl/prune/marker"
	"prunectl/prune/settings"
	"prunectl/prune/whatif"
)

// A start is the bill under what the configs state, which some of the bills may predate.
type start struct {
	// applied are the kinds whose stated value makes a difference, and alreadySet is how they are named.
	applied    []*kind
	alreadySet []Choice
	// isPruningNew: pruning was on for the bills, but clearly not with the settings of today.
	isPruningNew bool
	*whatif.Outcome
}

// begin finds the start, once.
func (s *Study) begin() *start {
	// A smaller difference is more likely the estimate's own error than a change to the config.
	const leastDifference = 0.01
	if s.start != nil {
		return s.start
	}
	s.start = &start{isPruningNew: s.isPruningNew()}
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

// isPruningNew reports whether the stated settings would have saved, where pruning was on and the bills show no prune.
// A lesser difference proves nothing, since bills hide the smaller prunes. Nor does a rise: a saving on top of it
// would be of money that was never paid.
func (s *Study) isPruningNew() bool {
	isStillOn := func(one *surveyed) bool {
		return one.WasPruning && one.Stated.Pruning != nil && one.Stated.Pruning.On()
	}
	if !slices.ContainsFunc(s.sessions, isStillOn) {
		return false
	}
	if s.run().Try(whatif.Changes{}).Rounds > 0 {
		return false
	}
	stated := s.run().TryEach(func(i int) (changes whatif.Changes) {
		if one := s.all.Results[i]; isStillOn(one) {
			changes.Pruning = one.Stated.Pruning
		}
		return changes
	})
	return isCheaper(stated.Cost, s.book.Cost)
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
	switch stated, isStated := k.statedIn(&one.Stated); {
	case !isStated || !s.mayPredate(one, stated):
	case !isStatedByModel(k.name, one):
		k.apply(s, changes, stated)
	case k.name == Window:
		changes.StatedWindows = true
	default:
		changes.StatedRetentions = true
	}
}

// mayPredate reports whether a session's bills can be from before a choice that its config states. For most options
// the what-if itself changes nothing where they are not.
func (s *Study) mayPredate(one *surveyed, stated Choice) bool {
	switch stated.Name {
	case HeartbeatLight:
		return one.lastSight() == seesFiles
	case Pruning:
		return s.hasPruningFlags() || s.start.isPruningNew || stated.pruning.On() != one.WasPruning
	case MainModel:
		return s.predatesPrimary(one)
	}
	return true
}

// predatesPrimary reports whether a session was on other models only before its agent's primary came into use. One
// that is on another later was put there by hand, or fell back to it.
func (s *Study) predatesPrimary(one *surveyed) bool {
	since, wasUsed := s.primarySince[one.Setup.Owner]
	bills := one.account.Bills
	isOtherSince := func(b billing.Bill) bool {
		return b.Start >= since && b.Turn.Trigger == marker.User && !b.Model.Is(one.Setup.Primary)
	}
	return len(bills) > 0 && (!wasUsed || bills[0].Start < since && !slices.ContainsFunc(bills, isOtherSince))
}

// firstUsesOfPrimaries passes over the jobs that may have been given the same model as their own.
func firstUsesOfPrimaries(sessions []*surveyed) map[string]int64 {
	firsts := map[string]int64{}
	for _, one := range sessions {
		i := slices.IndexFunc(one.account.Bills, func(b billing.Bill) bool {
			takesPrimary := b.Turn.Trigger == marker.User ||
				b.Turn.Trigger == marker.Heartbeat && one.Stated.HeartbeatModel.ID == ""
			return takesPrimary && b.Model.Is(one.Setup.Primary)
		})
		if first, isKnown := firsts[one.Setup.Owner]; i >= 0 && (!isKnown || one.account.Bills[i].Start < first) {
			firsts[one.Setup.Owner] = one.account.Bills[i].Start
		}
	}
	return firsts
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
		if !s.leavesAlone(c, one) {
			c.kind().apply(s, &changes, c)
		}
	}
	if changes.MainModel != nil {
		// Jobs that are set to a model do not follow the main one.
		changes.HeartbeatModel = cmp.Or(changes.HeartbeatModel, s.target(one.Stated.HeartbeatModel))
		changes.SubagentModel = cmp.Or(changes.SubagentModel, s.target(one.Stated.SubagentModel))
	}
	return changes
}

// leavesAlone reports whether a choice would change nothing in the config of a session's agent.
func (s *Study) leavesAlone(c Choice, one *surveyed) bool {
	stated, isStated := c.kind().statedIn(&one.Stated)
	switch {
	case !isStated || isStatedByModel(c.Name, one):
		return false
	case c.Name == HeartbeatModel, c.Name == SubagentModel:
		return stated.covers(c) || slices.Contains(s.agentsSparedBy(c), one.found.Agent)
	}
	return stated.covers(c)
}

// isStatedByModel reports whether each model has its own value of an option, which only the what-if can tell apart.
func isStatedByModel(name Name, one *surveyed) bool {
	return name == Window || name == Retention && one.Setup.Retentions != nil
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
