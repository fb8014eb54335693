package session

import (
	"prunectl/prune"
	"prunectl/prune/history"
)

// Overflow is a run of requests that failed because the prompt was too long.
type Overflow struct {
	First *history.Request
	Count int
}

// Overflows lists the overflows on the active branch. A compaction or a reply that succeeds ends one.
func (s *Session) Overflows() (overflows []Overflow) {
	isOpen := false
	for i := range s.Conversation.Requests {
		r := &s.Conversation.Requests[i]
		switch last := len(overflows) - 1; {
		case !isOverflow(r.Reply.Reply):
			isOpen = false
		case isOpen && overflows[last].First.Epoch == r.Epoch:
			overflows[last].Count++
		default:
			overflows, isOpen = append(overflows, Overflow{r, 1}), true
		}
	}
	return overflows
}

// AbandonedOverflows returns the lines of the overflows that are off the active branch.
// OpenClaw may recover from one by copying the branch with shorter results.
func (s *Session) AbandonedOverflows() (lines []int) {
	branch := s.Conversation.Branch.Entries
	if len(branch) == len(s.Transcript.Entries) {
		return nil
	}
	isOnBranch := make(map[*prune.Entry]bool, len(branch))
	for _, e := range branch {
		isOnBranch[e] = true
	}
	for _, e := range s.Transcript.Entries {
		if m := e.Message; m != nil && m.Reply != nil && isOverflow(m.Reply) && !isOnBranch[e] {
			lines = append(lines, m.Line)
		}
	}
	return lines
}

func isOverflow(reply *prune.Reply) bool { return reply.Failure().Kind == prune.FailureOverflow }
