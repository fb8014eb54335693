package session

import (
	"slices"
	"strings"

	"prunectl/prune/history"
)

// Overflow is a run of requests that failed because the prompt was too long.
type Overflow struct {
	First *history.Request
	Count int
}

var overflowPhrases = []string{"prompt is too long", "context length", "context window", "context overflow", "request too large"}

// Overflows lists the overflows on the active branch. A compaction or a reply that succeeds ends one.
func (s *Session) Overflows() (overflows []Overflow) {
	isOpen := false
	for i := range s.Conversation.Requests {
		r := &s.Conversation.Requests[i]
		switch last := len(overflows) - 1; {
		case !r.Reply.Reply.Stop.Failed() || !isOverflow(r.Reply.Reply.Error):
			isOpen = false
		case isOpen && overflows[last].First.Epoch == r.Epoch:
			overflows[last].Count++
		default:
			overflows, isOpen = append(overflows, Overflow{r, 1}), true
		}
	}
	return overflows
}

func isOverflow(errorMessage string) bool {
	text := strings.ReplaceAll(strings.ToLower(errorMessage), "_", " ")
	return slices.ContainsFunc(overflowPhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
