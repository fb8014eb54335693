package marker

import (
	"strings"

	"prunectl/prune/internal/jstext"
)

// Trigger is the kind of thing that started a turn.
type Trigger string

// The triggers.
const (
	User      Trigger = "user"
	Heartbeat Trigger = "heartbeat"
	Cron      Trigger = "cron"
	Hook      Trigger = "hook"
	Subagent  Trigger = "subagent"
	System    Trigger = "system"
	Dreaming  Trigger = "dreaming"
)

// Start is what started a turn.
type Start struct {
	Trigger Trigger
	// Job is heartbeat, cron:NAME, cron, hook, subagent, flush, system, dreaming, chat:CHANNEL or chat.
	Job string
	// CronID ties the runs of a cron job together, whatever it is called at the time. It may be blank.
	CronID string
}

// The user messages that OpenClaw writes whole.
const (
	HeartbeatPoll   = "[OpenClaw heartbeat poll]"
	CronWake        = "[OpenClaw cron wake]"
	SessionEvent    = "[OpenClaw session event]"
	ExecDone        = "[OpenClaw exec completion]"
	HeartbeatPrompt = checklist + " (workspace context). Follow it strictly. " +
		"Do not infer or repeat old tasks from prior chats. If nothing needs attention, reply HEARTBEAT_OK."
)

// FlushJob is the job of the turn in which the agent takes notes ahead of a compaction.
const FlushJob = "flush"

// CronOpening starts the message of a cron run: [cron:ID NAME].
const CronOpening = "[cron:"

// The other words by which a user message shows what started its turn.
const (
	checklist        = "Read HEARTBEAT.md if it exists"
	periodicTasks    = "Run the following periodic tasks"
	scratchChecklist = "Review your automation scratch checklist"
	reminder         = "A scheduled reminder has been triggered"
	hookJob          = "Job ID: "
	hookReceived     = " | Received:"
	queuedAnnounces  = "[Queued announce messages"
	subagentTask     = "A subagent task"
	subagentContext  = "[Subagent Context]"
	memoryFlush      = "Pre-compaction memory flush"
	runtimeEvent     = "Continue the OpenClaw runtime event"
	backgroundTask   = "A background task"
	systemMessage    = "[System Message]"
	currentTime      = "Current time: "
	referenceTime    = "Reference UTC"
	newSession       = "A new session was started"
)

// StartPhrases are all that tell a start wherever they stand. CronOpening and a channel count only at the start.
var StartPhrases = []string{
	HeartbeatPoll, CronWake, SessionEvent, ExecDone, HeartbeatPrompt, checklist, periodicTasks, scratchChecklist,
	reminder, hookJob, hookReceived, queuedAnnounces, subagentTask, subagentContext, memoryFlush, runtimeEvent,
	backgroundTask, systemMessage, currentTime, referenceTime, newSession,
}

// SubagentTool starts the sourceTool of a message in which a parent hears from its child.
const SubagentTool = "subagent_"

// StartOf returns what started a turn, by the text and the provenance of its user message.
func StartOf(text, provenanceKind, sourceTool string) Start {
	text = strings.TrimLeftFunc(text, jstext.IsSpace)
	firstLine, _, _ := strings.Cut(text, "\n")
	first200 := jstext.Head(text, 200, true)
	first120 := jstext.Head(first200, 120, true)
	switch {
	case startsWithAny(text, HeartbeatPoll, periodicTasks, scratchChecklist, checklist),
		strings.Contains(text, "\n"+checklist), sourceTool == string(Heartbeat):
		return plain(Heartbeat)
	case strings.HasPrefix(text, CronOpening):
		return cronJob(CronOf(firstLine))
	case strings.HasPrefix(text, CronWake), strings.Contains(text, reminder), sourceTool == string(Cron):
		return plain(Cron)
	case namesHook(firstLine):
		return plain(Hook)
	case strings.HasPrefix(sourceTool, SubagentTool), strings.HasPrefix(text, queuedAnnounces),
		strings.Contains(first120, subagentTask):
		return Start{Trigger: System, Job: string(Subagent)}
	case strings.Contains(first200, subagentContext):
		return plain(Subagent)
	case strings.HasPrefix(text, memoryFlush):
		return Start{Trigger: System, Job: FlushJob}
	case StandsForEvent(text), holdsAny(first120, backgroundTask, systemMessage),
		provenanceKind == InterSession, provenanceKind == InternalSystem:
		return plain(System)
	case endsWithTheTime(text) && !strings.Contains(text, newSession):
		return plain(Heartbeat)
	}
	return chat(OpeningChannel(text))
}

// StandsForEvent reports whether a user message is the words that OpenClaw stores in place of an event.
func StandsForEvent(text string) bool {
	return startsWithAny(text, runtimeEvent, ExecDone, SessionEvent)
}

// In returns what a turn counts as in a session of some kind. The kind passes to the owner's turns, but a turn that
// names its own channel keeps it: one session may be reached over several.
func (turn Start) In(kind Start) Start {
	if turn.Trigger != User || kind.Trigger == User && turn != chat("") {
		return turn
	}
	return kind
}

// plain is the start whose job is named after its trigger.
func plain(trigger Trigger) Start { return Start{Trigger: trigger, Job: string(trigger)} }

func cronJob(id, name string) Start {
	id = strings.Clone(id) // The text may be lent.
	if name = jstext.Trim(name); name == "" {
		return Start{Trigger: Cron, Job: "cron", CronID: id}
	}
	return Start{Trigger: Cron, Job: "cron:" + name, CronID: id}
}

func chat(channel string) Start {
	if channel == "" {
		return Start{Trigger: User, Job: "chat"}
	}
	return Start{Trigger: User, Job: "chat:" + channel}
}

// CronOf reads the [cron:ID NAME] that starts a text. Both are blank if its line does not close it.
func CronOf(text string) (id, name string) {
	inside := strings.TrimPrefix(text, CronOpening)
	end := strings.IndexAny(inside, "]\n")
	if end < 0 || inside[end] != ']' {
		return "", ""
	}
	id, name, _ = strings.Cut(inside[:end], " ")
	// A start outlives its message, whose text may be long or only lent.
	return strings.Clone(id), name
}

func namesHook(line string) bool {
	_, rest, _ := strings.Cut(line, hookJob)
	return strings.Contains(rest, hookReceived)
}

func endsWithTheTime(text string) bool {
	lastLine := func(text string) (before, line string) {
		i := strings.LastIndexByte(text, '\n')
		return text[:max(0, i)], text[i+1:]
	}
	before, line := lastLine(jstext.Trim(text))
	if strings.HasPrefix(line, referenceTime) {
		_, line = lastLine(before)
	}
	return strings.HasPrefix(line, currentTime)
}
