package tui

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/config"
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
	// tool is set for a switch that spares one.
	tool string
	show func(chosen) string
	// turn moves it one step down or up.
	turn func(c chosen, direction int) chosen
	// makes reports whether a step of the plan is the one that this knob has a part in.
	makes func(tune.Choice) bool
}

// knobsFor returns the settings that the release can vary, a switch for each of some tools, and the options.
func knobsFor(current *config.Resolved, tools []string, dials []tune.Dial) (knobs []knob) {
	for _, setting := range settings.All {
		if setting.Steps != nil && setting.IsIn(current.Release.Value) {
			knobs = append(knobs, settingKnob(setting.Through(current.Settings)))
		}
	}
	for _, tool := range tools {
		knobs = append(knobs, denyKnob(tool))
	}
	for _, dial := range dials {
		knobs = append(knobs, optionKnob(dial))
	}
	return knobs
}

func settingKnob(setting settings.Setting) knob {
	return knob{
		group: pruningGroup, name: setting.Key, help: setting.Help, makes: tune.Choice.IsPruning,
		show: func(c chosen) string { return setting.In(&c.pruning).String() },
		turn: func(c chosen, direction int) chosen { return chosen{setting.Step(c.pruning, direction), c.options} },
	}
}

func largestTools(s *session.Session) (tools []string) {
	const mostTools = 3
	chars := map[string]int{}
	for _, m := range s.Conversation.Messages {
		if m.Role == prune.RoleToolResult && prune.ValidToolName(m.Tool) {
			chars[m.Tool] += s.Conversation.Release.Size(m).Chars
		}
	}
	for _, ranked := range report.Rank(chars)[:min(mostTools, len(chars))] {
		tools = append(tools, ranked.Tool)
	}
	return tools
}

// denyKnob cannot lift a pattern, which may stand for other tools too, and says so.
func denyKnob(tool string) knob {
	isNamed := func(denied string) bool { return strings.EqualFold(strings.TrimSpace(denied), tool) }
	return knob{
		group: pruningGroup, name: "deny " + tool, tool: tool, makes: tune.Choice.IsPruning,
		help: "never prune the results of " + tool + ", by listing it in contextPruning.tools.deny",
		show: func(c chosen) string {
			others := settings.Pruning{Deny: slices.DeleteFunc(slices.Clone(c.pruning.Deny), isNamed)}
			if !others.Tools().Allows(tool) {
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
		group: optionGroup, name: string(dial.Name), help: optionHelp(dial.Name), makes: dial.Sets,
		show: func(c chosen) string {
			if i := slices.IndexFunc(c.options, dial.Sets); i >= 0 {
				return dialPosition(c.options[i])
			}
			return "as is"
		},
		turn: func(c chosen, direction int) chosen {
			isChosen := func(choice tune.Choice) bool { return slices.Contains(c.options, choice) }
			at := min(slices.IndexFunc(dial.Choices, isChosen)+direction, len(dial.Choices)-1)
			c.options = slices.DeleteFunc(slices.Clone(c.options), dial.Sets)
			if at >= 0 {
				c.options = append(c.options, dial.Choices[at])
			}
			return c
		},
	}
}

func optionHelp(name tune.Name) string {
	return map[tune.Name]string{
		tune.Retention:         "how long the prompt cache lives: five minutes, or an hour at a higher price to write",
		tune.HeartbeatIsolated: "run each heartbeat in a fresh session, without the conversation",
		tune.HeartbeatLight:    "leave the workspace files out of a heartbeat's prompt",
		tune.HeartbeatModel:    "run heartbeats on a cheaper model",
		tune.CronModel:         "run cron jobs on a cheaper model",
		tune.HeartbeatEvery:    "the time between heartbeats; the last step switches them off",
		tune.SubagentModel:     "run sub-agents on a cheaper model",
		tune.Window:            "the context window, in tokens; a smaller one is compacted sooner",
		tune.IdleReset:         "start a new conversation after this long without a message from you",
		tune.MainModel:         "run everything on another model",
	}[name]
}
