package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
)

const (
	// nearEqual is the share of the cost within which candidates count as equally cheap.
	nearEqual = 0.005
	// Below these, a recommendation comes with a warning that it may be chance.
	fewestRequests = 30
	fewestRounds   = 3
)

// recommend picks a candidate, and says why in the report.
func (s *search) recommend(r *Report, e *evidence) *candidate {
	r.Advice = Keep
	switch e.flaw {
	case ineligible:
		r.Advice = SwitchOff
		r.Summary = fmt.Sprintf("These settings have no effect: OpenClaw never prunes %s, so pruning may as well be off.", e.settings.Model)
		if e.settings.Preview {
			r.Notes = append(r.Notes, "The figures below are a preview of what would happen if it did.")
		}
		return s.off
	case serverSide:
		r.Summary = "Keep what you have. These settings have no effect: with an Anthropic API key, this release leaves clearing to the server."
		return s.current
	case rough:
		r.Summary = "Keep what you have. There is too little evidence, as every session stores more tool output than its bills can have held."
		r.Notes = append(r.Notes, "The figures below are rough, as something else cut those results before they were sent.")
		return s.current
	case unbilled, noRequests:
		r.Summary = fmt.Sprintf("Keep what you have. There is too little evidence, as no session can be used: %s.", flawReasons[e.flaw])
		return s.current
	}

	chosen, why := s.cheapest(r.MaxLoss, e.unit)
	cost := func(c *candidate) float64 { return c.Cost.In(e.unit) }
	saving := fmt.Sprintf("about %s (%s)", e.unit.Format(math.Abs(cost(s.current)-cost(chosen))),
		phrase.Percent(math.Abs(1-cost(chosen)/cost(s.current))))
	effect := "saves " + saving + "."
	if cost(chosen) > cost(s.current) {
		effect = "costs " + saving + " more, but the current settings lose more than --max-loss allows."
	}
	switch chosen {
	case s.current:
		r.Summary = "Keep what you have: " + why + "."
	case s.off:
		r.Advice, r.Summary = SwitchOff, "Switch pruning off: that "+effect
	default:
		r.Advice = Change
		r.Summary = fmt.Sprintf("Change the settings: that %s Tool output withheld goes from %s to %s, and %s on the worst request.",
			effect, phrase.Percent(s.current.Loss()), phrase.Percent(chosen.Loss()), phrase.Percent(chosen.PeakLoss))
	}
	if e.flaw == partlyIneligible {
		r.Summary = "OpenClaw never prunes some of the providers in these sessions. If it did: " + r.Summary
	}
	r.Notes = s.notes(chosen, e, r.MaxLoss)
	return chosen
}

// cheapest returns the candidate to recommend. why is the reason, should that be the current one.
func (s *search) cheapest(maxLoss float64, unit billing.Unit) (chosen *candidate, why string) {
	cost := func(c *candidate) float64 { return c.Cost.In(unit) }
	allowed := slices.DeleteFunc(slices.Clone(s.candidates), func(c *candidate) bool { return c.overflows || c.Loss() > maxLoss })
	if len(allowed) == 0 {
		return s.current, "all settings within --max-loss would let a request outgrow the window"
	}
	lowest := cost(slices.MinFunc(allowed, func(a, b *candidate) int { return cmp.Compare(cost(a), cost(b)) }))
	near := slices.DeleteFunc(allowed, func(c *candidate) bool { return cost(c) > lowest*(1+nearEqual) })
	switch {
	case slices.Contains(near, s.off) && (isCheaper(cost(s.off), cost(s.current)) || !slices.Contains(near, s.current)):
		return s.off, ""
	case !slices.Contains(near, s.current):
		return slices.MinFunc(near, func(a, b *candidate) int {
			return cmp.Or(cmp.Compare(s.distance(a), s.distance(b)), cmp.Compare(cost(a), cost(b)), cmp.Compare(a.Loss(), b.Loss()))
		}), ""
	case len(s.candidates) == 1:
		return s.current, "--mode off leaves nothing to try"
	case !slices.ContainsFunc(s.candidates, func(c *candidate) bool { return c.Rounds > 0 }):
		return s.current, "pruning never fires on these sessions, under any settings tried"
	case s.current.Rounds == 0:
		return s.current, "pruning does not fire now, and no settings within --max-loss " + phrase.Threshold(maxLoss) + " would save by firing"
	}
	return s.current, "no settings within --max-loss " + phrase.Threshold(maxLoss) + " are more than " + phrase.Threshold(nearEqual) + " cheaper"
}

// distance counts the settings that differ from the current ones. Its fraction says by how much.
func (s *search) distance(c *candidate) (distance float64) {
	a, b := s.current.identity, c.identity
	for _, differs := range []bool{a.on != b.on, a.clear != b.clear, a.deny != b.deny} {
		if differs {
			distance++
		}
	}
	for _, pair := range [][2]float64{
		{float64(a.ttl), float64(b.ttl)}, {a.soft, b.soft}, {a.hard, b.hard}, {float64(a.keep), float64(b.keep)},
		{float64(a.floor), float64(b.floor)}, {float64(a.over), float64(b.over)}, {float64(a.head), float64(b.head)}, {float64(a.tail), float64(b.tail)},
	} {
		if pair[0] != pair[1] {
			distance += 1 + math.Abs(pair[0]-pair[1])/max(pair[0], pair[1])/float64(len(prune.AllSettings))
		}
	}
	return distance
}

func (s *search) notes(chosen *candidate, e *evidence, maxLoss float64) []string {
	notes := []string{}
	if chosen != s.current {
		notes = append(notes, fmt.Sprintf("Sessions in which it saves: %s of %s. In which it costs more: %s.",
			phrase.Int(chosen.saves), phrase.Int(len(e.sessions)), phrase.Int(chosen.costs)))
	}
	if rounds := max(chosen.Rounds, s.current.Rounds); e.billed < fewestRequests || rounds > 0 && rounds < fewestRounds {
		notes = append(notes, fmt.Sprintf("There is too little evidence to be sure: %s and %s. Give tune more sessions.",
			phrase.Count(e.billed, "billed request"), phrase.Count(rounds, "round")))
	}
	cost := func(c *candidate) float64 { return c.Cost.In(e.unit) }
	unbounded, _ := s.cheapest(math.Inf(1), e.unit)
	if forgone := cost(chosen) - cost(unbounded); unbounded.Loss() > maxLoss && forgone > 0 {
		notes = append(notes, fmt.Sprintf("--max-loss %s forgoes a further %s, which would withhold %s.",
			phrase.Threshold(maxLoss), e.unit.Format(forgone), phrase.Percent(unbounded.Loss())))
	}
	if s.off.overflows && isCheaper(cost(s.off), cost(chosen)) {
		notes = append(notes, "Switching pruning off would be cheaper, but would let a request outgrow the window.")
	}
	if mode := e.settings.Sources[prune.KeyMode]; e.settings.Preview && (mode == config.SourcePreview || mode == config.SourceSmart) {
		notes = append(notes, "No config was found, so the current settings are taken to be the defaults with pruning on; --state-dir or --config gives yours.")
	}
	if s.release.FixedThresholds {
		notes = append(notes, "OpenClaw "+s.release.Name+" fixes the thresholds, so only ttl, hardClear and tools.deny were varied.")
	}
	return notes
}
