package replay

import (
	"sort"

	"prunectl/prune/history"
)

// Outcome is what came of a compaction.
type Outcome string

// The outcomes. A compaction has the first that applies.
const (
	// Failed: no summary could be made.
	Failed Outcome = "failed"
	// Empty: the summary is next to nothing, in place of much.
	Empty Outcome = "empty"
	// Futile: the prompt is about as large as it was.
	Futile     Outcome = "futile"
	Summarised Outcome = "summarised"
)

const (
	shortestSummaryChars = 400
	muchDroppedChars     = 40_000
	futileShare          = 0.9
)

func (r *run) compactions() (events []Event) {
	c := r.session.Conversation
	for _, compaction := range c.Compactions() {
		entry := compaction.Entry
		e := newEvent(r.session, Compaction, int(entry.Line), entry.Time)
		e.Chars = entry.SummaryChars
		e.BeforeTokens, e.AfterTokens = r.promptsAround(compaction.Epoch)
		switch {
		case entry.SummaryFailed:
			e.Outcome = Failed
		case entry.SummaryChars < shortestSummaryChars && droppedChars(c, compaction) >= muchDroppedChars:
			e.Outcome = Empty
		case e.BeforeTokens > 0 && e.AfterTokens >= futileShare*e.BeforeTokens:
			e.Outcome = Futile
		default:
			e.Outcome = Summarised
		}
		if e.BeforeTokens == 0 {
			e.BeforeTokens = float64(entry.TokensBefore)
		}
		events = append(events, e)
	}
	return events
}

// promptsAround returns the last prompt of an epoch and the first of the next. Either is 0 if there is none.
func (r *run) promptsAround(epoch int) (last, next float64) {
	requests := r.session.Conversation.Requests
	i := sort.Search(len(requests), func(i int) bool { return requests[i].Epoch > epoch })
	if i > 0 && requests[i-1].Epoch == epoch {
		last = r.prompts.tokens[i-1]
	}
	if i < len(requests) && requests[i].Epoch == epoch+1 {
		next = r.prompts.tokens[i]
	}
	return last, next
}

func droppedChars(c *history.Conversation, compaction history.Compaction) (chars int) {
	for _, m := range compaction.Dropped {
		chars += c.Release.Size(m).Chars
	}
	return chars
}
