package replay

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/history"
	"prunectl/prune/incident"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/marker"
	"prunectl/prune/report"
	"prunectl/prune/session"
)

// Kind is a kind of event.
type Kind string

// The kinds of event.
const (
	Overflow      Kind = "overflow"
	Failure       Kind = "failure"
	Compaction    Kind = "compaction"
	Reset         Kind = "reset"
	Unloading     Kind = "unloaded"
	Loop          Kind = "loop"
	Repeat        Kind = "repeat"
	StoredCut     Kind = "stored-cut"
	RecordedPrune Kind = "recorded-prune"
	ModelChange   Kind = "model-change"
)

// Event is something that happened to the context. It holds no text of a message or an error.
type Event struct {
	Line int        `json:"line"`
	Time *time.Time `json:"time"`
	Kind Kind       `json:"kind"`
	// Count is of the requests that failed, the calls of a loop or the turns of a repeat; else 1.
	Count int `json:"count"`
	// Cause is the largest part of an overflow's prompt, or a failure's [prune.FailureKind].
	Cause   string  `json:"cause,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`

	Facts `json:"-"`
}

// Facts are what else is known of an event. Each kind has some of them.
type Facts struct {
	// Request is the index of the request in which it happened or first showed, or else of the last.
	Request int
	// Model is the one that failed, if it was only one, or that was changed to.
	Model string
	// Tool gave a result that was cut, and Chars is the size of what was stored, or of a compaction's summary.
	Tool  string
	Chars int
	// BeforeTokens and AfterTokens are the prompts on either side of a compaction or a recorded prune, or 0.
	BeforeTokens, AfterTokens float64
	// IsLast: no request followed these that failed.
	IsLast bool
	// ByChannel: it was the channel's limit on history that left messages out, and not the load limit.
	ByChannel bool
	// Incident is a loop or a repeat, and ExcessCost what was billed beyond its first round.
	Incident   *incident.Incident
	ExcessCost float64
	// Prompt is the one that overflowed.
	Prompt *RefusedPrompt
}

func newEvent(s *session.Session, kind Kind, line int, millis int64) Event {
	requests := s.Conversation.Requests
	next := sort.Search(len(requests), func(i int) bool { return requests[i].Reply.Line >= line })
	facts := Facts{Request: max(0, min(next, len(requests)-1))}
	return Event{Line: line, Time: report.Time(millis), Kind: kind, Count: 1, Facts: facts}
}

func requestEvent(s *session.Session, kind Kind, request int) Event {
	asked := &s.Conversation.Requests[request]
	facts := Facts{Request: request, Model: asked.Model().String()}
	return Event{Line: asked.Reply.Line, Time: report.Time(asked.Start), Kind: kind, Count: 1, Facts: facts}
}

func (r *run) events() []Event {
	s := r.session
	events := slices.Concat(
		r.overflows, r.failures(), r.rewoundFailures(), r.compactions(), resets(s), requestEvents(s), storedCuts(s),
		r.incidents(),
	)
	if r.unloading != nil {
		events = append(events, *r.unloading)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Line - b.Line })
	return events
}

// failures finds the runs of requests that failed for one reason, other than overflows.
func (r *run) failures() (events []Event) {
	s, requests := r.session, r.session.Conversation.Requests
	kindByLine := make(map[int]prune.FailureKind, len(r.account.Failures))
	for _, failure := range r.account.Failures {
		kindByLine[failure.Line] = failure.Kind
	}
	var previous prune.FailureKind
	for i := range requests {
		kind := kindByLine[requests[i].Reply.Line]
		if kind != "" && kind != prune.FailureOverflow {
			if kind != previous {
				events = append(events, requestEvent(s, Failure, i))
			}
			e := &events[len(events)-1]
			e.Cause = string(kind)
			e.Count = i + 1 - e.Request
			e.IsLast = i == len(requests)-1
			if requests[i].ModelIndex != requests[e.Request].ModelIndex {
				e.Model = ""
			}
		}
		previous = kind
	}
	return events
}

// rewoundFailures finds such runs off the active branch, where a retry leaves them. A copy of a failure is none.
func (r *run) rewoundFailures() (events []Event) {
	requests := r.session.Conversation.Requests
	onBranch := func(failure billing.Failure) bool {
		_, found := slices.BinarySearchFunc(requests, failure.Line, func(asked history.Request, line int) int {
			return asked.Reply.Line - line
		})
		return found
	}
	isTold := map[int64]bool{}
	for _, failure := range r.account.Failures {
		isTold[failure.Start] = isTold[failure.Start] || onBranch(failure)
	}
	for _, failure := range r.account.Failures {
		if onBranch(failure) || failure.Kind == prune.FailureOverflow || failure.Start != 0 && isTold[failure.Start] {
			continue
		}
		isTold[failure.Start] = true
		e := newEvent(r.session, Failure, failure.Line, failure.Start)
		e.Cause, e.Model = string(failure.Kind), r.account.Models[failure.TermsIndex].Name
		last := len(events) - 1
		if last >= 0 && events[last].Request == e.Request && events[last].Cause == e.Cause &&
			events[last].Model == e.Model {
			events[last].Count++
		} else {
			events = append(events, e)
		}
	}
	return events
}

func resets(s *session.Session) (events []Event) {
	for _, entry := range s.Conversation.Branch.Entries {
		if entry.Kind == prune.ResetEntry {
			events = append(events, newEvent(s, Reset, int(entry.Line), entry.Time))
		}
	}
	return events
}

func requestEvents(s *session.Session) (events []Event) {
	requests := s.Conversation.Requests
	for i := range requests {
		if i > 0 && requests[i].ModelIndex != requests[i-1].ModelIndex {
			events = append(events, requestEvent(s, ModelChange, i))
		}
		if !s.Ledger.WasPruned(i) {
			continue
		}
		e := requestEvent(s, RecordedPrune, i)
		if bill := s.Ledger.ReceiptOf(i); bill != nil && !s.Conversation.HasRecord {
			e.AfterTokens = float64(bill.PromptTokens)
			e.BeforeTokens = e.AfterTokens + bill.Withheld
		}
		events = append(events, e)
	}
	return events
}

// noteUnloading remembers the first request that a limit left the oldest messages out of.
func (r *run) noteUnloading(step *session.Step) {
	if step.Context.FirstLine != 0 && r.unloading == nil {
		r.unloading = new(requestEvent(r.session, Unloading, step.Index))
		r.unloading.ByChannel = step.Context.Limited > 0
	}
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
			e := newEvent(s, StoredCut, m.Line, cmp.Or(m.Time, entry.Time))
			e.Tool = m.Tool
			e.Chars = s.Conversation.Release.Size(m).Chars
			events = append(events, e)
		}
	}
	return events
}

func (r *run) incidents() (events []Event) {
	for _, found := range r.account.Incidents {
		e := newEvent(r.session, Kind(found.Kind), found.FirstLine, found.Time)
		e.Count = found.Count
		e.Incident = &found
		e.ExcessCost = billing.Total(r.account.ExcessOf(&found), r.book.Unit).Cost
		events = append(events, e)
	}
	return events
}
