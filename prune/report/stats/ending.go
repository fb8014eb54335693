package stats

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/session"
)

// Ending is why a run did not finish: the [prune.FailureKind] of its last request, or one of these. It is blank for
// a run that did.
type Ending string

// The endings that are no failed request.
const (
	NoReply   Ending = "no-reply"
	EmptyFile Ending = "empty"
)

func endingOf(s *session.Session) Ending {
	if requests := s.Conversation.Requests; len(requests) > 0 {
		return Ending(requests[len(requests)-1].Reply.Reply.Failure().Kind)
	}
	var last *prune.Reply
	for _, m := range s.Conversation.Messages {
		if m.Reply != nil {
			last = m.Reply
		}
	}
	switch {
	case last != nil:
		// OpenClaw answered by itself, as it does to a command, or failed before it had chosen a model.
		return Ending(last.Failure().Kind)
	case slices.ContainsFunc(s.Conversation.Messages, func(m *prune.Message) bool { return m.Role == prune.RoleUser }):
		return NoReply
	}
	return ""
}
