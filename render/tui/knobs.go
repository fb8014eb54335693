package tui

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/replay"
	"prunectl/prune/simulate"
)

// A knob is one row of the settings panel.
type knob struct {
	name, help string
	show       func(*prune.Settings) string
	// turn returns the settings one step down or up.
	turn func(s prune.Settings, direction int) prune.Settings
}

// knobsFor returns the settings that the release can vary, then a switch for each of the largest tools.
func knobsFor(release *prune.Release, report *simulate.Report) (knobs []knob) {
	for _, setting := range prune.AllSettings {
		if setting.Steps != nil && release.Has(setting) {
			knobs = append(knobs, knob{
				name: setting.Key, help: setting.Help,
				show: func(s *prune.Settings) string { return setting.In(s).String() },
				turn: setting.Step,
			})
		}
	}
	chars := map[string]int{}
	for _, item := range report.Items {
		if item.Message.Role == prune.RoleToolResult && prune.ValidToolName(item.Message.Tool) {
			chars[item.Message.Tool] += item.BeforeChars
		}
	}
	const mostTools = 4
	largest := replay.Rank(chars)
	for _, tool := range largest[:min(mostTools, len(largest))] {
		knobs = append(knobs, denyKnob(tool.Tool))
	}
	return knobs
}

func denyKnob(tool string) knob {
	return knob{
		name: "deny " + tool, help: "never prune the results of " + tool,
		show: func(s *prune.Settings) string { return new(prune.Switch(slices.Contains(s.Deny, tool))).String() },
		turn: func(s prune.Settings, direction int) prune.Settings {
			if s.Deny = slices.DeleteFunc(slices.Clone(s.Deny), func(denied string) bool { return denied == tool }); direction > 0 {
				s.Deny = append(s.Deny, tool)
			}
			return s
		},
	}
}
