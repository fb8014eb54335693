package tune

import (
	"cmp"
	"slices"

	"prunectl/prune/settings"
)

// Settings that are fitted to a few sessions seldom hold on others. These bars keep such advice back.
const (
	leastSaving = 0.02
	// fewestSessions must have rounds before anything but the mode and ttl may change.
	fewestSessions = 4
	// mostPeakLoss may be withheld from the worst request, unless the current settings withhold more.
	mostPeakLoss = 0.75
	// nearEqual is the share of the cost within which candidates count as equally cheap.
	nearEqual = 0.005
)

// choose returns the cheapest candidate that is safe and holds up, or of those nearly as cheap the one that changes
// least.
func (s *search) choose(maxLoss float64, lossIsGiven bool) *candidate {
	mustChange := lossIsGiven && s.current.Loss() > maxLoss
	allowed := slices.DeleteFunc(slices.Clone(s.list), func(c *candidate) bool {
		return c == s.current || !mustChange && !s.holdsUp(c) || !s.isSafe(c, maxLoss)
	})
	if len(allowed) == 0 {
		return s.current
	}
	lowest := slices.MinFunc(allowed, func(a, b *candidate) int { return cmp.Compare(a.Cost, b.Cost) }).Cost
	near := slices.DeleteFunc(allowed, func(c *candidate) bool { return c.Cost > lowest*(1+nearEqual) })
	if slices.Contains(near, s.off) {
		return s.off
	}
	return slices.MinFunc(near, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(s.distance(a), s.distance(b)),
			cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Loss(), b.Loss()))
	})
}

func (s *search) isSafe(c *candidate, maxLoss float64) bool {
	return !c.Overflows && c.Loss() <= maxLoss && c.PeakLoss <= max(mostPeakLoss, s.current.PeakLoss) &&
		c.settings.KeepLastAssistants >= s.current.settings.KeepLastAssistants &&
		(s.changesOnlyWhen(c) || len(s.withRounds(c)) >= fewestSessions)
}

// changesOnlyWhen reports whether a candidate changes nothing but the mode and ttl.
func (s *search) changesOnlyWhen(c *candidate) bool {
	return !slices.ContainsFunc(settings.All, func(setting settings.Setting) bool {
		saysWhen := setting.Key == settings.KeyMode || setting.Key == settings.KeyTTL
		return !saysWhen && setting.Differs(&c.settings, &s.current.settings)
	})
}

// withRounds returns the sessions in which a candidate or the current settings prune, oldest first.
func (s *search) withRounds(c *candidate) (trials []*trial) {
	for i := range s.trials {
		if t := &s.trials[i]; t.of(c).Rounds > 0 || t.of(s.current).Rounds > 0 {
			trials = append(trials, t)
		}
	}
	return trials
}

// holdsUp asks for a saving against the better of the current settings and off, in each half of the sessions.
func (s *search) holdsUp(c *candidate) bool {
	if c == s.off || !isCheaper(c.Cost, s.current.Cost) {
		return isCheaper(c.Cost, s.current.Cost)
	}
	saves := func(cost, current, off float64) bool { return cost <= (1-leastSaving)*min(current, off) }
	trials := s.withRounds(c)
	if len(trials) < fewestSessions {
		return saves(c.Cost, s.current.Cost, s.off.Cost)
	}
	var halves [2]struct{ cost, current, off float64 }
	for i, t := range trials {
		half := &halves[i%2]
		half.cost += t.of(c).Cost
		half.current += t.of(s.current).Cost
		half.off += t.of(s.off).Cost
	}
	return saves(halves[0].cost, halves[0].current, halves[0].off) &&
		saves(halves[1].cost, halves[1].current, halves[1].off)
}

// distance counts the settings that differ from the current ones. Its fraction says by how much.
func (s *search) distance(c *candidate) (distance float64) {
	for _, setting := range settings.All {
		if setting.Differs(&c.settings, &s.current.settings) {
			distance += 1 + setting.Apart(&c.settings, &s.current.settings)/float64(len(settings.All))
		}
	}
	return distance
}
