package tune

import (
	"cmp"
	"slices"

	"prunectl/prune/config"
	"prunectl/prune/settings"
)

// Dial is the choices of one setting, for tuning by hand.
type Dial struct {
	Name    Name
	Choices []Choice
}

// Dials has one for each setting that the options change, but for pruning, which has settings of its own.
// The choices that were asked for are among their steps.
func (s *Study) Dials(asked []Choice) (dials []Dial) {
	s.pricing.Lock()
	defer s.pricing.Unlock()
	usual := s.usualChoices(nil)
	for _, k := range kinds {
		choices := k.with(k.steps)
		for _, c := range slices.Concat(usual, asked) {
			if c.Name == k.name && !slices.Contains(choices, c) {
				choices = append(choices, c)
			}
		}
		slices.SortFunc(choices, func(a, b Choice) int {
			return cmp.Or(cmp.Compare(a.Duration, b.Duration), a.Tokens-b.Tokens)
		})
		if k.name == Pruning || len(choices) == 0 {
			continue
		}
		if i := slices.IndexFunc(dials, func(d Dial) bool { return d.Sets(choices[0]) }); i >= 0 {
			dials[i].Choices = append(dials[i].Choices, choices...)
		} else {
			dials = append(dials, Dial{k.name, choices})
		}
	}
	return dials
}

// Sets reports whether a choice is one of the dial's setting, whatever its value.
func (d Dial) Sets(c Choice) bool { return c.conflictsWith(Choice{Name: d.Name}) }

// Settings are the current ones, from which tuning by hand starts.
func (s *Study) Settings() *config.Resolved { return s.settings }

// PruningUnder returns the pruning settings that some choices make.
func (s *Study) PruningUnder(choices []Choice) settings.Pruning {
	s.pricing.Lock()
	defer s.pricing.Unlock()
	if i := slices.IndexFunc(choices, Choice.IsPruning); i >= 0 {
		return *s.pruningOf(choices[i])
	}
	return s.settings.Settings
}

// Warnings are those of all the sessions.
func (s *Study) Warnings() []string { return s.all.Warnings }
