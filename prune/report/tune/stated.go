package tune

import (
	"math"
	"slices"

	"prunectl/prune/billing"
	"prunectl/prune/marker"
	"prunectl/prune/whatif"
)

// This file finds what the configs state and the bills predate, from which a plan starts.

// A start is the bill under what the configs state, which some of the bills may predate.
type start struct {
	// alreadySet has a choice of each kind whose stated value makes a difference. Other agents may state other values.
	alreadySet []Choice
	// isPruningNew: pruning was on for the bills, but clearly not with the settings of today.
	isPruningNew bool
	*whatif.Outcome
}

// begin finds the start, once.
func (s *Study) begin() *start {
	if s.start != nil {
		return s.start
	}
	s.start = &start{isPruningNew: s.isPruningNew()}
	var stated []Choice
	for _, k := range kinds {
		if c, isPredated := s.firstPredated(k); isPredated {
			stated = append(stated, c)
		}
	}
	set := s.thoseThatMatter(stated, nil)
	if len(set) > 0 && len(set) < len(stated) {
		// One option can make another matter, as isolated heartbeats do the one-hour cache.
		set = s.thoseThatMatter(stated, set)
	}
	s.start.alreadySet = set
	s.start.Outcome = s.price(nil)
	return s.start
}

// thoseThatMatter returns the stated choices that are set, or that change the bill on top of those.
func (s *Study) thoseThatMatter(stated, set []Choice) (matter []Choice) {
	// A smaller difference is more likely the estimate's own error than a change to the config.
	const leastDifference = 0.01
	costUnder := func(choices []Choice) float64 {
		return s.run().TryEach(func(i int) whatif.Changes { return s.statedChanges(s.all.Results[i], choices) }).Cost
	}
	before := s.book.Cost
	if len(set) > 0 {
		before = costUnder(set)
	}
	for _, c := range stated {
		if slices.Contains(set, c) ||
			math.Abs(costUnder(append(slices.Clip(set), c))-before) >= leastDifference*s.book.Cost {
			matter = append(matter, c)
		}
	}
	return matter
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

// statedChanges applies what a session's own config states of the kinds of some choices.
func (s *Study) statedChanges(one *surveyed, choices []Choice) (changes whatif.Changes) {
	for _, c := range choices {
		k := c.kind()
		switch stated, isStated := k.statedIn(&one.Stated); {
		case !isStated || !s.mayPredate(one, stated):
		case !isStatedByModel(k.name, one):
			k.apply(s, &changes, stated)
		case k.name == Window:
			changes.StatedWindows = true
		default:
			changes.StatedRetentions = true
		}
	}
	return changes
}

// mayPredate reports whether a session's bills can be from before a choice that its config states. For most options
// the what-if itself changes nothing where they are not.
func (s *Study) mayPredate(one *surveyed, stated Choice) bool {
	switch stated.Name {
	case HeartbeatLight:
		return one.lastSight() == seesFiles
	case Pruning:
		return s.hasPruningFlags() || s.start.isPruningNew || stated.pruning.On() != one.WasPruning
	case MainModel, HeartbeatModel, SubagentModel:
		return s.predatesModel(stated.kind(), one)
	}
	return true
}

// predatesModel reports whether a session's turns were on other models only before the one that the config states for
// them came into use. One that is on another later was put there by hand, or fell back to it.
func (s *Study) predatesModel(k *kind, one *surveyed) bool {
	stated, _ := k.statedIn(&one.Stated)
	since, wasUsed := s.firstUsesOf(k)[one.Setup.Owner]
	bills := one.account.Bills
	isOtherSince := func(b billing.Bill) bool {
		return b.Start >= since && b.Turn.Trigger == k.job && !b.Model.Is(stated.Model)
	}
	return len(bills) > 0 && (!wasUsed || bills[0].Start < since && !slices.ContainsFunc(bills, isOtherSince))
}

// firstUsesOf has, for each agent, the start of the first request that shows the stated model of some kind in force.
func (s *Study) firstUsesOf(k *kind) map[string]int64 {
	if firsts, isKnown := s.firstUses[k.name]; isKnown {
		return firsts
	}
	firsts := map[string]int64{}
	for _, one := range s.all.Results {
		stated, _ := k.statedIn(&one.Stated)
		// Heartbeats take the primary unless they have a model of their own. Only a config can tell that.
		beatsShowIt := k.name == MainModel &&
			(one.Stated.HeartbeatModel.ID == "" || s.settings.Release.Value.StoresHeartbeats)
		i := slices.IndexFunc(one.account.Bills, func(b billing.Bill) bool {
			trigger := b.Turn.Trigger
			return (trigger == k.job || beatsShowIt && trigger == marker.Heartbeat) && b.Model.Is(stated.Model)
		})
		if first, isKnown := firsts[one.Setup.Owner]; i >= 0 && (!isKnown || one.account.Bills[i].Start < first) {
			firsts[one.Setup.Owner] = one.account.Bills[i].Start
		}
	}
	s.firstUses[k.name] = firsts
	return firsts
}

// isStatedByModel reports whether each model has its own value of an option, which only the what-if can tell apart.
func isStatedByModel(name Name, one *surveyed) bool {
	return name == Window || name == Retention && one.Setup.Retentions != nil
}
