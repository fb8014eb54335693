package billing

import (
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
)

// Trigger is what started a turn.
type Trigger string

// The triggers.
const (
	User      Trigger = "user"
	Heartbeat Trigger = "heartbeat"
	Cron      Trigger = "cron"
	Subagent  Trigger = "subagent"
	System    Trigger = "system"
)

// triggerOf goes by a user message's text and provenance.
func triggerOf(text string, origin prune.Origin) Trigger {
	text = strings.TrimLeftFunc(text, jstext.IsSpace)
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	}
	opensWith := func(chars int, phrases ...string) bool {
		opening := jstext.Head(text, chars, true)
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(opening, phrase) })
	}
	const checklist = "Read HEARTBEAT.md if it exists"
	switch {
	case starts("[OpenClaw heartbeat poll]", "Run the following periodic tasks", checklist), strings.Contains(text, "\n"+checklist):
		return Heartbeat
	case starts("[cron:", "[OpenClaw cron wake]"), strings.Contains(text, "A scheduled reminder has been triggered"):
		return Cron
	case opensWith(200, "[Subagent Context]"):
		return Subagent
	case origin.Tool == "heartbeat":
		return Heartbeat
	case starts("Pre-compaction memory flush", "Continue the OpenClaw runtime event", "[OpenClaw exec completion]",
		"[OpenClaw session event]", "[Queued announce messages"),
		opensWith(120, "A subagent task", "A background task", "[System Message]"),
		origin.Kind == "inter_session", origin.Kind == "internal_system":
		return System
	case endsWithTheTime(text) && !strings.Contains(text, "A new session was started"):
		return Heartbeat
	}
	return User
}

func endsWithTheTime(text string) bool {
	lastLine := func(text string) (before, line string) {
		i := strings.LastIndexByte(text, '\n')
		return text[:max(0, i)], text[i+1:]
	}
	before, line := lastLine(jstext.Trim(text))
	if strings.HasPrefix(line, "Reference UTC") {
		_, line = lastLine(before)
	}
	return strings.HasPrefix(line, "Current time: ")
}

// sessionTrigger is the trigger of a session's turns that have no sign of their own.
func sessionTrigger(key string, firstTurn Trigger) Trigger {
	switch {
	case strings.Contains(key, ":cron:"):
		return Cron
	case strings.Contains(key, ":subagent:"):
		return Subagent
	case strings.HasSuffix(key, ":heartbeat"):
		return Heartbeat
	case firstTurn == Cron || firstTurn == Subagent:
		return firstTurn
	}
	return User
}
