package tune

import (
	"slices"

	"prunectl/prune/config"
	"prunectl/prune/settings"
)

// Plan is some choices priced together, with one total.
type Plan struct {
	// StartCost is the bill under AlreadySet, which the config states and some of the bills predate.
	StartCost  float64
	AlreadySet []Choice
	// Steps lead from there to Cost. Their savings add up to Saving.
	Steps        []Step
	Cost, Saving float64
	// Low and High bound the cost.
	Low, High float64
	// Target is the share of StartCost that was asked for, or 0.
	Target float64
	// WasAsked: the steps are the user's own.
	WasAsked bool
	Patch    config.Patch
}

// ReachesTarget reports whether the plan saves as much as was asked for.
func (p *Plan) ReachesTarget() bool { return reaches(p.Target, p.StartCost, p.Cost) }

func reaches(target, start, cost float64) bool { return start > 0 && cost <= (1-target)*start }

// Choices lists those of its steps.
func (p *Plan) Choices() (choices []Choice) {
	for _, step := range p.Steps {
		choices = append(choices, step.Choice)
	}
	return choices
}

// leastStep is the share of the starting cost that a step must save.
const leastStep = 0.02

// choose builds a plan a step at a time, until no choice pays or the target is reached.
func (s *Study) choose(usual []Choice, target float64) (chosen []Choice) {
	start := s.begin()
	var tried []Choice
	for target == 0 || !reaches(target, start.Cost, s.price(chosen).Cost) {
		// Each time it starts again from the gentlest, since one option can make another pay.
		next := slices.IndexFunc(usual, func(c Choice) bool {
			return !c.kind().isDrastic && !slices.Contains(tried, c) && s.pays(chosen, c)
		})
		if next < 0 {
			break
		}
		tried = append(tried, usual[next])
		chosen = s.withoutIdleSteps(with(chosen, usual[next]))
	}
	return chosen
}

// pays reports whether a choice saves enough on top of some others, and still saves if the cache does badly.
func (s *Study) pays(chosen []Choice, c Choice) bool {
	before, after := s.price(chosen), s.price(with(chosen, c))
	return before.Cost-after.Cost >= leastStep*s.start.Cost && after.Cost < before.Cost &&
		after.High < before.High && after.Overflows <= before.Overflows
}

// withoutIdleSteps drops the earlier steps that the latest has left with nothing to save. Rarer heartbeats can do
// that to the one-hour cache, and a reset to pruning or a smaller window.
func (s *Study) withoutIdleSteps(chosen []Choice) []Choice {
	const nextToNothing = 0.001
	for _, earlier := range chosen[:len(chosen)-1] {
		if earlier.Name != Retention && earlier.Name != Pruning && earlier.Name != Window {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(chosen), earlier.conflictsWith)
		without, with := s.price(others), s.price(chosen)
		if without.Cost-with.Cost < nextToNothing*s.start.Cost && without.Overflows <= with.Overflows {
			chosen = others
		}
	}
	return chosen
}

// askedSteps puts the user's own choices in order. Of two that set the same thing, the stricter counts.
func askedSteps(asked []Choice) (chosen []Choice) {
	for _, c := range gentlestFirst(asked) {
		chosen = with(chosen, c)
	}
	return chosen
}

// planOf prices choices one on top of another, up to the first that reaches the target.
func (s *Study) planOf(choices []Choice, target float64) Plan {
	start := s.begin()
	plan, before := Plan{StartCost: start.Cost, AlreadySet: start.alreadySet, Target: target}, start.Outcome
	for i, choice := range choices {
		after := s.price(choices[:i+1])
		plan.Steps = append(plan.Steps, s.stepTo(choice, before, after))
		before = after
		if target > 0 && reaches(target, start.Cost, after.Cost) {
			break
		}
	}
	plan.Cost, plan.Low, plan.High = before.Cost, before.Low, before.High
	plan.Saving, plan.Patch = plan.StartCost-plan.Cost, s.wholePatch(plan.Choices())
	return plan
}

// Price returns the plan of some choices and pruning settings, for tuning by hand. Settings that are the current
// ones make no step, unless pruning is among the choices: where no config was found, they are only assumed.
func (s *Study) Price(pruning settings.Pruning, choices []Choice) Plan {
	s.pricing.Lock()
	defer s.pricing.Unlock()
	if len(s.settingChanges(pruning)) > 0 || slices.ContainsFunc(choices, Choice.IsPruning) {
		choices = with(choices, pruningAs(&pruning))
	}
	plan := s.planOf(askedSteps(choices), 0)
	plan.WasAsked = true
	return plan
}
