package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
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

// recommend picks a candidate, and says why in the report.
func (s *search) recommend(r *Report, lossIsGiven bool) *candidate {
	r.Advice, r.Notes = Keep, []string{}
	if s.obstacle != "" {
		r.Summary, r.Notes = "Keep what you have. "+s.obstacle, s.formerProviders()
		return s.current
	}
	chosen := s.choose(r.MaxLoss, lossIsGiven)
	switch chosen {
	case s.current:
		r.Summary = "Keep what you have: " + s.whyKeep(r.MaxLoss) + "."
	case s.off:
		r.Advice, r.Summary = SwitchOff, "Switch pruning off: "+s.effectOf(chosen)
	default:
		r.Advice = Change
		r.Summary = fmt.Sprintf("Change the pruning settings: %s Tool output withheld goes from %s to %s, and %s on the worst request.",
			s.effectOf(chosen), phrase.Percent(s.current.Loss()), phrase.Percent(chosen.Loss()), phrase.Percent(chosen.PeakLoss))
	}
	r.Notes = s.notes(chosen, r.MaxLoss)
	return chosen
}

// choose returns the cheapest candidate that is safe and holds up, or of those nearly as cheap the one that changes least.
func (s *search) choose(maxLoss float64, lossIsGiven bool) *candidate {
	mustChange := lossIsGiven && s.current.Loss() > maxLoss
	allowed := slices.DeleteFunc(slices.Clone(s.candidates), func(c *candidate) bool {
		return c == s.current || !s.isSafe(c, maxLoss) || !mustChange && !s.holdsUp(c)
	})
	if len(allowed) == 0 {
		return s.current
	}
	lowest := s.cost(slices.MinFunc(allowed, func(a, b *candidate) int { return cmp.Compare(s.cost(a), s.cost(b)) }))
	near := slices.DeleteFunc(allowed, func(c *candidate) bool { return s.cost(c) > lowest*(1+nearEqual) })
	if slices.Contains(near, s.off) {
		return s.off
	}
	return slices.MinFunc(near, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(s.distance(a), s.distance(b)), cmp.Compare(s.cost(a), s.cost(b)), cmp.Compare(a.Loss(), b.Loss()))
	})
}

func (s *search) isSafe(c *candidate, maxLoss float64) bool {
	return !c.overflows && c.Loss() <= maxLoss && c.PeakLoss <= max(mostPeakLoss, s.current.PeakLoss) &&
		c.settings.KeepLastAssistants >= s.current.settings.KeepLastAssistants &&
		(s.changesOnlyWhen(c) || len(s.withRounds(c)) >= fewestSessions)
}

// changesOnlyWhen reports whether a candidate changes nothing but the mode and ttl.
func (s *search) changesOnlyWhen(c *candidate) bool {
	return !slices.ContainsFunc(settings.All, func(setting settings.Setting) bool {
		return setting.Key != settings.KeyMode && setting.Key != settings.KeyTTL && setting.Differs(&c.settings, &s.current.settings)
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
	if c == s.off || !isCheaper(s.cost(c), s.cost(s.current)) {
		return isCheaper(s.cost(c), s.cost(s.current))
	}
	saves := func(cost, current, off float64) bool { return cost <= (1-leastSaving)*min(current, off) }
	trials := s.withRounds(c)
	if len(trials) < fewestSessions {
		return saves(s.cost(c), s.cost(s.current), s.cost(s.off))
	}
	var halves [2]struct{ cost, current, off float64 }
	for i, t := range trials {
		half := &halves[i%2]
		half.cost += t.of(c).Cost
		half.current += t.of(s.current).Cost
		half.off += t.of(s.off).Cost
	}
	return saves(halves[0].cost, halves[0].current, halves[0].off) && saves(halves[1].cost, halves[1].current, halves[1].off)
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

// recorded is the bill of the sessions that were used.
func (s *search) recorded() (cost float64) {
	for _, one := range s.used {
		cost += billing.Total(one.account.CountedOnBranch, s.Unit()).Cost
	}
	return cost
}

func (s *search) isFarFromBill() bool { return report.IsFarFromBill(s.cost(s.current), s.recorded()) }

// saving is what a candidate would have taken off the bills. It is negative only for one that costs more than the current settings.
func (s *search) saving(c *candidate) float64 {
	if s.cost(c) > s.cost(s.current) {
		return s.cost(s.current) - s.cost(c)
	}
	return max(0, report.Saving(s.recorded(), s.cost(s.current), s.cost(c)))
}

func (s *search) effectOf(chosen *candidate) string {
	amount := func(cost float64) string {
		return fmt.Sprintf("about %s (%s)", s.Unit().Format(cost), phrase.Percent(report.ShareOf(cost, s.recorded())))
	}
	switch saving := s.saving(chosen); {
	case saving < 0:
		return "that costs " + amount(-saving) + " more, but the current settings lose more than --max-loss allows."
	case !isCheaper(s.cost(chosen), s.recorded()):
		return "that replays cheaper than the current settings, but no cheaper than these sessions were billed."
	case s.isFarFromBill():
		return "that may save " + amount(saving) + ", though the replay is too far from your bill to be sure."
	default:
		return "that saves " + amount(saving) + "."
	}
}

func (s *search) whyKeep(maxLoss float64) string {
	switch {
	case len(s.candidates) == 1:
		return "--mode off leaves nothing to try"
	case !slices.ContainsFunc(s.candidates, func(c *candidate) bool { return c.Rounds > 0 }):
		return "pruning never fires on these sessions, under any settings tried"
	case s.current.Loss() > maxLoss:
		return "the current settings withhold more than " + phrase.Threshold(maxLoss) + " of tool output, but none that withhold less would safely save"
	case s.current.Rounds == 0:
		return "pruning does not fire now, and no settings would safely save " + phrase.Threshold(leastSaving) + " by firing"
	}
	return "no other pruning settings would safely save " + phrase.Threshold(leastSaving)
}

func (s *search) notes(chosen *candidate, maxLoss float64) []string {
	notes, unit := []string{}, s.Unit()
	if chosen != s.current {
		notes = append(notes, fmt.Sprintf("Against the current settings, it saves in %s of %s, and costs more in %s.",
			phrase.Int(chosen.saves), phrase.Count(len(s.used), "session"), phrase.Int(chosen.costs)))
	}
	if s.isFarFromBill() {
		notes = append(notes, fmt.Sprintf("The current settings replay at %s, but the bills come to %s: these sessions ran with other settings, or the estimate is off.",
			unit.Format(s.cost(s.current)), unit.Format(s.recorded())))
	}
	if count := len(s.withRounds(chosen)); count > 0 && count < fewestSessions {
		notes = append(notes, fmt.Sprintf("Pruning fires in only %s, which is too little evidence to change more than mode and ttl.", phrase.Count(count, "session")))
	}
	if unbounded := s.choose(math.Inf(1), false); unbounded.Loss() > maxLoss && isCheaper(s.cost(unbounded), s.cost(chosen)) {
		notes = append(notes, fmt.Sprintf("--max-loss %s forgoes a further %s, which would withhold %s.",
			phrase.Threshold(maxLoss), unit.Format(s.cost(chosen)-s.cost(unbounded)), phrase.Percent(unbounded.Loss())))
	}
	if s.off.overflows && isCheaper(s.cost(s.off), s.cost(chosen)) {
		notes = append(notes, "Switching pruning off would be cheaper, but would let a request outgrow the window.")
	}
	if resolved := s.settings; !resolved.Known && resolved.ModeAssumed {
		notes = append(notes, "No config was found, so the current settings are taken to be the defaults with pruning on; --config gives yours.")
	}
	return notes
}
