package config

import (
	"iter"
	"strings"

	"prunectl/prune"
)

// Session is what a session's record and transcript can settle. Any of it may be missing.
type Session struct {
	Agent, Key string

	// These three are from the record.
	Recorded       prune.Model
	RecordedWindow int
	Harness        string

	// Last is the model of the last request or model change.
	Last prune.Model
	// Uses has the models that were asked, the latest last.
	Uses []Use
	// OverflowWindows has the windows that overflows have stated, and no later bill has disproved.
	OverflowWindows []ModelWindow
	// Turns yields the completed turns, newest first, and Tools the tool of each result. Few sessions need either.
	Turns iter.Seq[Turn]
	Tools iter.Seq[string]
}

// Use is a model that a session asked.
type Use struct {
	Model               prune.Model
	LargestPromptTokens int
}

// ModelWindow is a model's window.
type ModelWindow struct {
	Model  prune.Model
	Tokens int
}

// Turn is a user message and the requests that answered it.
type Turn struct {
	Model prune.Model
	// SetsClock: the turn has the entry that OpenClaw writes only while pruning is on.
	SetsClock bool
}

func (s *Session) agentID() string { return AgentOf(s.Key, s.Agent) }

// AgentOf prefers a session's key to its folder, which agents share when session.store says so.
func AgentOf(key, folderAgent string) string {
	if rest, found := strings.CutPrefix(key, "agent:"); found {
		id, _, _ := strings.Cut(rest, ":")
		return id
	}
	return folderAgent
}

// runtime names the runtime that ran the session, or is "" for OpenClaw's own.
func (s *Session) runtime() string {
	if name := normalName(s.Harness); name != "openclaw" && name != "pi" {
		return name
	}
	return ""
}
