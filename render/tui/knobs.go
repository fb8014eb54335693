package tui

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/report/tune"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

// chosen is everything that the panel sets.
type chosen struct {
	pruning settings.Pruning
	options []tune.Choice
}

const pruningGroup, optionGroup = "Pruning", "Other options"

// A knob is one row of the panel.
type knob struct {
	// group is the heading that it stands under.
	group, name, help string
	show              func(chosen) string
	// turn moves it one step down or up.
	turn func(c chosen, direction int) chosen
}

// knobsFor returns the settings that the release can vary, a switch for each of the largest tools, and the options.
func knobsFor(s *session.Session, dials []tune.Dial) (knobs []knob) {
	for _, setting := range settings.All {
		if setting.Steps != nil && setting.IsIn(s.Conversation.Release) {
			knobs = append(knobs, settingKnob(setting.Through(s.Config.Settings)))
		}
	}
	for _, tool := range largestTools(s) {
		knobs = append(knobs, denyKnob(tool.Tool))
	}
	for _, dial := range dials {
		knobs = append(knobs, optionKnob(dial))
	}
	return knobs
}

func settingKnob(setting settings.Setting) knob {
	return knob{
		group: pruningGroup, name: setting.Key, help: setting.Help,
		show: func(c chosen) string { return setting.In(&c.pruning).String() },
		turn: func(c chosen, direction int) chosen { return chosen{setting.Step(c.pruning, direction), c.options} },
	}
}

func largestTools(s *session.Session) []report.ToolCount {
	const mostTools = 3
	chars := map[string]int{}
	for _, m := range s.Conversation.Messages {
		if m.Role == prune.RoleToolResult && prune.ValidToolName(m.Tool) {
			chars[m.Tool] += s.Conversation.Release.Size(m).Chars
		}
	}
	return report.Rank(chars)[:min(mostTools, len(chars))]
}

// denyKnob cannot lift a pattern, which may stand for other tools too, and says so.
func denyKnob(tool string) knob {
	isNamed := func(denied string) bool { return strings.EqualFold(strings.TrimSpace(denied), tool) }
	return knob{
		group: pruningGroup, name: "deny " + tool, help: "never prune the results of " + tool,
		show: func(c chosen) string {
			if others := (settings.Pruning{Deny: slices.DeleteFunc(slices.Clone(c.pruning.Deny), isNamed)}); !others.Tools().Allows(tool) {
				return "pattern"
			}
			return new(settings.Switch(slices.ContainsFunc(c.pruning.Deny, isNamed))).String()
		},
		turn: func(c chosen, direction int) chosen {
			c.pruning.Deny = slices.DeleteFunc(slices.Clone(c.pruning.Deny), isNamed)
			if direction > 0 {
				c.pruning.Deny = append(c.pruning.Deny, tool)
			}
			return c
		},
	}
}

func dialPosition(c tune.Choice) string {
	if c.Name == tune.HeartbeatOff {
		return "off"
	}
	return cmp.Or(c.Model.ID, c.Value(), "on")
}

// optionKnob starts at "as is", left of the dial's choices.
func optionKnob(dial tune.Dial) knob {
	return knob{
		group: optionGroup, name: string(dial.Name), help: "prunectl tune --option " + dial.Choices[0].String(),
		show: func(c chosen) string {
			if i := slices.IndexFunc(c.options, dial.Sets); i >= 0 {
				return dialPosition(c.options[i])
			}
			return "as is"
		},
		turn: func(c chosen, direction int) chosen {
			at := slices.IndexFunc(dial.Choices, func(choice tune.Choice) bool { return slices.Contains(c.options, choice) })
			c.options = slices.DeleteFunc(slices.Clone(c.options), dial.Sets)
			if at = min(at+direction, len(dial.Choices)-1); at >= 0 {
				c.options = append(c.options, dial.Choices[at])
			}
			return c
		},
	}
}
