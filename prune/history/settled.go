package history

import (
	"slices"

	"prunectl/prune"
)

// OpenClaw cleans up the whole history at every turn. Most of it comes out as it did the turn
// before, so a settler keeps the turns that nothing later can change, and cleans only the rest.
type settler struct {
	*Conversation
	cleaner *cleaner
	start   start
	// history is the latest that was cleaned up. Its first settled messages came from those before seam.
	history       []*prune.Message
	settled, seam int
	// unanswered has the ids of the settled calls that a late result could still answer.
	unanswered map[string]bool
}

// clean returns the history from a start to an end, and how many of its messages are as they were the last time.
func (s *settler) clean(from start, end int, r cleanupRules) (history []*prune.Message, unchanged int) {
	if from != s.start || r != s.cleaner.rules || end < s.seam || s.hasLateResult(end) {
		s.restart(from, r)
	}
	unchanged = s.settled
	s.history = s.history[:s.settled]
	if seam := s.lastSeam(end); seam > s.seam {
		s.settle(seam, end)
	}
	if s.seam < end || end == s.start.first {
		rest := s.cleaner.clean(stretch{s.appendGiven(nil, s.start, s.seam, end), true})
		s.cleaner.uncount()
		s.history = append(s.history, rest.messages...)
	}
	return s.history, unchanged
}

func (s *settler) restart(from start, r cleanupRules) {
	s.start, s.seam, s.settled, s.cleaner.rules, s.cleaner.compactedAt = from, from.first, 0, r, 0
	if from.summary != nil {
		s.cleaner.compactedAt = from.summary.Time
	}
	clear(s.unanswered)
	clear(s.cleaner.uses)
}

func (s *settler) hasLateResult(end int) bool {
	return slices.ContainsFunc(s.Messages[s.seam:end], func(m *prune.Message) bool { return m.Role == prune.RoleToolResult && s.unanswered[m.CallID] })
}

// lastSeam returns the last place at which history can be cleaned in two parts: a user message that
// cleanup keeps. Where only the last reply keeps its thinking, a reply that cleanup keeps must follow.
func (s *settler) lastSeam(end int) int {
	needsReply := s.cleaner.rules.thinking == keepLastThinking
	if !needsReply && s.endsPlainly(end) {
		return end
	}
	for i := end - 1; i > s.seam; i-- {
		switch m := s.Messages[i]; {
		case m.Role == prune.RoleUser && !needsReply && s.cleaner.withoutSilence(m) != nil:
			return i
		case needsReply && m.Role == prune.RoleAssistant && !isMirror(m) && !m.Reply.Unbilled && !s.cleaner.isEmptyFailure(m):
			needsReply = len(s.cleaner.removeEmptyContent([]*prune.Message{m})) == 0
		}
	}
	return s.seam
}

// endsPlainly reports whether history ends in a reply and goes on with a user message, and cleanup keeps both.
// No step then cares that history ends there, so the last turn need not be cleaned twice.
func (s *settler) endsPlainly(end int) bool {
	if end <= max(s.seam, s.start.resetAt) || end == len(s.Messages) {
		return false
	}
	reply, next := s.Messages[end-1], s.Messages[end]
	return reply.Role == prune.RoleAssistant && !isMirror(reply) && !s.cleaner.isEmptyFailure(reply) && s.cleaner.withoutSilence(reply) != nil &&
		next.Role == prune.RoleUser && s.cleaner.withoutSilence(next) != nil
}

// settle cleans the messages up to a seam for good, unless those after it would change them.
func (s *settler) settle(seam, end int) {
	part := s.cleaner.clean(stretch{s.appendGiven(make([]*prune.Message, 0, seam-s.seam+1), s.start, s.seam, seam), false})
	isAnswer := func(m *prune.Message) bool {
		return m.Role == prune.RoleToolResult && slices.Contains(part.unanswered, m.CallID)
	}
	if part.endsInUser || slices.ContainsFunc(s.Messages[seam:end], isAnswer) {
		s.cleaner.uncount()
		return
	}
	s.history = append(s.history, part.messages...)
	s.seam, s.settled = seam, len(s.history)
	for _, id := range part.unanswered {
		s.unanswered[id] = true
	}
}
