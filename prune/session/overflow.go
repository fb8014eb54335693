package session

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/history"
)

// Overflow is a run of requests that failed because the prompt was too long.
type Overflow struct {
	First *history.Request
	Count int
	// PromptTokens and WindowTokens are the largest that their errors state, or 0.
	PromptTokens, WindowTokens int
}

// Overflows lists the overflows on the active branch. A compaction or any other reply ends one.
func (s *Session) Overflows() (overflows []Overflow) {
	var open *Overflow
	for i := range s.Conversation.Requests {
		r := &s.Conversation.Requests[i]
		failure := r.Reply.Reply.Overflow()
		if failure.Kind != prune.FailureOverflow {
			open = nil
			continue
		}
		if open == nil || open.First.Epoch != r.Epoch {
			overflows = append(overflows, Overflow{First: r})
			open = &overflows[len(overflows)-1]
		}
		open.Count++
		open.PromptTokens = max(open.PromptTokens, failure.PromptTokens)
		open.WindowTokens = max(open.WindowTokens, failure.WindowTokens)
	}
	return overflows
}

// AbandonedOverflows returns the replies that overflowed off the active branch, and have no copy on it.
// OpenClaw may recover from an overflow by copying the branch with shorter results.
func (s *Session) AbandonedOverflows() (replies []*prune.Message) {
	branch := s.Conversation.Branch.Entries
	if len(branch) == len(s.Transcript.Entries) {
		return nil
	}
	// A copy keeps the reply's time and error. With no time, only its line tells a reply from another.
	type stamp struct {
		time  int64
		line  int
		error string
	}
	isSeen := map[stamp]bool{}
	for i, e := range slices.Concat(branch, s.Transcript.Entries) {
		if !isReply(e) || e.Message.Reply.Overflow().Kind != prune.FailureOverflow {
			continue
		}
		at := stamp{time: e.Message.Time, error: e.Message.Reply.Error}
		if at.time == 0 {
			at.line = e.Message.Line
		}
		if !isSeen[at] && i >= len(branch) {
			replies = append(replies, e.Message)
		}
		isSeen[at] = true
	}
	return replies
}

// overflowWindows returns the window that each model's latest overflow states, on any branch.
// One that a later prompt exceeded is left out, since the window has grown since.
func overflowWindows(entries []*prune.Entry) (windows []config.ModelWindow) {
	// A smaller number in an error is some code or count, as no model has such a window.
	const leastWindowTokens = 1024
	for _, e := range entries {
		if !isReply(e) {
			continue
		}
		reply := e.Message.Reply
		stated := reply.Overflow().WindowTokens
		isStated := stated >= leastWindowTokens
		windows = slices.DeleteFunc(windows, func(known config.ModelWindow) bool {
			return (isStated || int(reply.PromptTokens()) > known.Tokens) && known.Model.Is(*reply.Model)
		})
		if isStated {
			windows = append(windows, config.ModelWindow{Model: *reply.Model, Tokens: stated})
		}
	}
	return windows
}
