package replay

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/marker"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/session"
)

// Kind is a kind of event.
type Kind string

// The kinds of event.
const (
	Overflow      Kind = "overflow"
	Compaction    Kind = "compaction"
	Reset         Kind = "reset"
	Unloading     Kind = "unloaded"
	Loop          Kind = "loop"
	StoredCut     Kind = "stored-cut"
	RecordedPrune Kind = "recorded-prune"
	ModelChange   Kind = "model-change"
)

// Event is something that happened to the context.
type Event struct {
	Line int        `json:"line"`
	Time *time.Time `json:"time"`
	Kind Kind       `json:"kind"`
	// Count is how many requests failed in an overflow, or how many calls a loop made; else 1.
	Count int `json:"count"`
	// Detail quotes no message or error text.
	Detail string `json:"detail"`

	// summaryFailed: it is a compaction that left no summary.
	summaryFailed bool
}

func newEvent(kind Kind, line int, millis int64, detail string) Event {
	return Event{Line: line, Time: report.Time(millis), Kind: kind, Count: 1, Detail: detail}
}

func (r *run) events() []Event {
	s := r.session
	events := slices.Concat(overflows(s), cuts(s), requestEvents(s), storedCuts(s), loops(s.Conversation))
	if r.unloadsFrom != nil {
		events = append(events, *r.unloadsFrom)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Line - b.Line })
	return append([]Event{}, events...)
}

func overflows(s *session.Session) (events []Event) {
	const mostBlamed = 2
	c := s.Conversation
	for _, overflow := range s.Overflows() {
		e := newEvent(Overflow, overflow.First.Reply.Line, overflow.First.Start, phrase.Count(overflow.Count, "request")+" failed as too long")
		e.Count = overflow.Count
		chars, counts := map[string]int{}, map[string]int{}
		var largest *prune.Message
		for _, m := range c.Kept(overflow.First) {
			if m.Role == prune.RoleToolResult {
				chars[m.Tool], counts[m.Tool] = chars[m.Tool]+c.Release.Size(m).Chars, counts[m.Tool]+1
				if largest == nil || c.Release.Size(m).Chars > c.Release.Size(largest).Chars {
					largest = m
				}
			}
		}
		var blamed []string
		for _, tool := range report.Rank(chars)[:min(mostBlamed, len(chars))] {
			blamed = append(blamed, fmt.Sprintf("%s chars from %s", phrase.Int(tool.Count), phrase.Count(counts[tool.Tool], tool.Tool+" result")))
		}
		if largest != nil {
			e.Detail += fmt.Sprintf(", after %s; the largest has %s (line %d)", phrase.List(blamed), phrase.Int(c.Release.Size(largest).Chars), largest.Line)
		}
		events = append(events, e)
	}
	return events
}

func cuts(s *session.Session) (events []Event) {
	for _, entry := range s.Conversation.Branch.Entries {
		switch entry.Kind {
		case prune.ResetEntry:
			events = append(events, newEvent(Reset, int(entry.Line), entry.Time, "the conversation started afresh"))
		case prune.CompactionEntry:
			history, summary := "history was", s.Transcript.Summary(entry.Message)
			if entry.TokensBefore > 0 {
				history = phrase.Int(entry.TokensBefore) + " tokens were"
			}
			e := newEvent(Compaction, int(entry.Line), entry.Time, history+" replaced by a summary of "+phrase.Count(s.Conversation.Release.TextChars(summary), "char"))
			if marker.SummaryFailed(summary) {
				e.summaryFailed, e.Detail = true, history+" dropped, and the summary failed"
			}
			events = append(events, e)
		}
	}
	return events
}

func requestEvents(s *session.Session) (events []Event) {
	requests := s.Conversation.Requests
	for i := range requests {
		r := &requests[i]
		if i > 0 && r.ModelIndex != requests[i-1].ModelIndex {
			events = append(events, newEvent(ModelChange, r.Reply.Line, r.Start, "to "+r.Model().String()))
		}
		if !s.Ledger.WasPruned(i) {
			continue
		}
		detail := "the marks show a round of pruning"
		if bill := s.Ledger.RecordOf(i); bill != nil && !r.Marked && !s.Conversation.HasRecord {
			detail = fmt.Sprintf("the prompt fell to %s tokens, from about %s", phrase.Int(bill.PromptTokens), phrase.Estimate(float64(bill.PromptTokens)+bill.Withheld))
		}
		events = append(events, newEvent(RecordedPrune, r.Reply.Line, r.Start, detail))
	}
	return events
}

// noteUnloading remembers the first request that a limit left the oldest messages out of.
func (r *run) noteUnloading(step *session.Step, asked *history.Request) {
	if step.Context.FirstLine == 0 || r.unloadsFrom != nil {
		return
	}
	limit := "load limit"
	if step.Context.Limited > 0 {
		limit = "channel's history limit"
	}
	r.unloadsFrom = new(newEvent(Unloading, asked.Reply.Line, asked.Start, "the "+limit+" began to leave out the oldest messages"))
}

func storedCuts(s *session.Session) (events []Event) {
	entries := s.Conversation.Branch.Entries
	isCut := make([]bool, len(entries))
	parallel.Each(len(entries), func(i int) {
		if m := entries[i].Message; m != nil && m.Role == prune.RoleToolResult {
			isCut[i] = m.Holds(func(b *prune.Block) (found bool) {
				if b.Kind == prune.Text {
					s.Transcript.WithRawText(b, func(text string) { found = marker.HasStoredCut(text) })
				}
				return found
			})
		}
	})
	for i, entry := range entries {
		if m := entry.Message; isCut[i] {
			events = append(events, newEvent(StoredCut, m.Line, cmp.Or(m.Time, entry.Time),
				fmt.Sprintf("a result of %s was cut to %s chars before it was stored", m.Tool, phrase.Int(s.Conversation.Release.Size(m).Chars))))
		}
	}
	return events
}

// loops finds the same call, made again and again within a turn.
func loops(c *history.Conversation) (events []Event) {
	const fewestCalls = 5
	var first *prune.Message
	var repeated *prune.Call
	count := 0
	end := func() {
		if count >= fewestCalls {
			e := newEvent(Loop, first.Line, first.Time, fmt.Sprintf("%s was called %d times in a row with the same arguments", repeated.Tool, count))
			e.Count = count
			events = append(events, e)
		}
		count = 0
	}
	for _, m := range c.Messages {
		if m.Role == prune.RoleUser {
			end()
		}
		for i := range m.Blocks {
			call := m.Blocks[i].Call
			if call == nil {
				continue
			}
			if count == 0 || call.Tool != repeated.Tool || call.Arguments != repeated.Arguments {
				end()
				first, repeated = m, call
			}
			count++
		}
	}
	end()
	return events
}
