package tune

import (
	"cmp"
	"slices"
)

// Dial is the choices of one setting, for tuning by hand.
type Dial struct {
	Name, Help string
	Choices    []Choice
	setting    *setting
}

// Dials has one for each setting that the options change. The choices that were asked for are among their steps.
func Dials(asked []Choice) (dials []Dial) {
	for _, k := range kinds {
		values := k.steps
		if values == nil {
			values = k.usual
		}
		choices := k.with(values)
		for _, choice := range asked {
			if choice.kind == k && !slices.Contains(choices, choice) {
				choices = append(choices, choice)
			}
		}
		slices.SortFunc(choices, func(a, b Choice) int { return cmp.Or(cmp.Compare(a.duration, b.duration), a.tokens-b.tokens) })
		if last := len(dials) - 1; last >= 0 && dials[last].setting == k.setting {
			dials[last].Choices = append(choices, dials[last].Choices...)
		} else {
			dials = append(dials, Dial{k.setting.name, k.setting.help, choices, k.setting})
		}
	}
	return dials
}

// Sets reports whether a choice is one of the dial's setting, whatever its value.
func (d Dial) Sets(c Choice) bool { return c.kind.setting == d.setting }

// Position is how a dial shows a choice.
func (c Choice) Position() string {
	switch {
	case c.kind.value != nil:
		return c.Value()
	case c.kind.setting == cadence:
		return "off"
	}
	return "on"
}
