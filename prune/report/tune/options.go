package tune

import (
	"cmp"
	"math"
	"slices"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/whatif"
)

// Step is what one choice does to a bill: alone, or on top of the earlier steps of a plan.
type Step struct {
	Choice Choice
	// Saving is what it takes off, and Cost the bill after it.
	Saving, Cost float64
	// Low and High bound that cost, as a cache that is alive is not always read.
	Low, High float64
	// Before and After tell what it gives up.
	Before, After whatif.Effects
	// Session is the id of the one session that gives most of the saving, if there is one among several.
	Session string
	Patch   config.Patch
}

// ChangesAnything reports whether the choice would have made any difference to these sessions.
func (s *Step) ChangesAnything() bool {
	return s.Before != s.After || math.Abs(s.Saving) > 1e-9*s.Cost
}

// stepTo describes the choice that leads from one outcome to another.
func (s *Study) stepTo(choice Choice, before, after *whatif.Outcome) Step {
	step := Step{
		Choice: choice, Saving: before.Cost - after.Cost, Cost: after.Cost, Low: after.Low, High: after.High,
		Before: before.Effects, After: after.Effects, Patch: s.patch(choice),
	}
	var largest, savings float64
	for i, one := range s.all.Results {
		saving := before.BySession[i] - after.BySession[i]
		savings += max(0, saving)
		if saving > largest {
			largest, step.Session = saving, one.ID
		}
	}
	if len(s.sessions) == 1 || largest <= savings/2 || step.Saving <= 0 {
		step.Session = ""
	}
	return step
}

// usualChoices are those that are tried unasked, gentlest first. pruning is the search's advice, or nil.
// What this installation's config has already, or cannot be given, is left out.
func (s *Study) usualChoices(pruning *Choice) (choices []Choice) {
	for _, k := range kinds {
		choices = append(choices, k.with(k.usual)...)
		if k.name == Pruning && pruning != nil {
			choices = append(choices, *pruning)
		}
		if k.job == "" {
			continue
		}
		if cheaper, exists := s.cheaperFor(k); exists {
			choices = append(choices, Choice{Name: k.name, Model: cheaper})
		}
	}
	return slices.DeleteFunc(choices, func(c Choice) bool {
		return c.Name == Retention && s.allHaveRetention(c.Duration) || !s.settings.CanWrite(s.editsFor([]Choice{c}))
	})
}

// allHaveRetention reports whether the config asks for some life for every model of the sessions that takes one.
func (s *Study) allHaveRetention(life time.Duration) bool {
	return !slices.ContainsFunc(s.sessions, func(one *surveyed) bool {
		return slices.ContainsFunc(one.account.Models, func(m billing.Model) bool {
			return m.Cache.TakesRetention && one.Setup.Retentions.Of(m.Model) != life
		})
	})
}

// eachAlone prices the choices that were asked for, and the usual ones that change anything. Each is taken off the
// recorded bill, the largest saving first.
func (s *Study) eachAlone(asked, usual []Choice) (options []Step) {
	start := s.begin()
	for _, choice := range slices.Concat(asked, usual) {
		if slices.ContainsFunc(options, func(o Step) bool { return o.Choice.String() == choice.String() }) {
			continue
		}
		option := s.stepTo(choice, start.Outcome, s.price([]Choice{choice}))
		isUsable := option.ChangesAnything() && option.After.Overflows <= option.Before.Overflows
		if isUsable || slices.Contains(asked, choice) {
			shift := s.book.Cost - start.Cost
			option.Cost, option.Low, option.High = option.Cost+shift, option.Low+shift, option.High+shift
			options = append(options, option)
		}
	}
	slices.SortStableFunc(options, func(a, b Step) int { return cmp.Compare(b.Saving, a.Saving) })
	return options
}
