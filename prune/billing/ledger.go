package billing

import (
	"time"

	"prunectl/prune"
)

// The two lives that a provider's cache can have.
const (
	shortLife = 5 * time.Minute
	longLife  = time.Hour
)

// Ledger is a session's bills: as recorded, and as they would have been with pruning off.
type Ledger struct {
	// Billed counts the requests that have usage on record. Without any there are no tokens or costs.
	Billed int
	Unit   Unit
	// Recorded and Off are the costs of the whole session.
	Recorded, Off Cost
	// RecordedPrunes counts the requests whose bill shows that OpenClaw pruned them.
	RecordedPrunes int
	// Rough: the stored results are more than the bills can have held, because something else cut them first.
	Rough bool
	// Models has one entry for each of the conversation's models.
	Models []Model
	// LastPrompt is the last prompt on record, in tokens.
	LastPrompt float64

	timeline *prune.Timeline
	rates    *Rates
	record   Record
	// bills has one for each request; nil where it has no usage, or its context was not wanted.
	bills        []*bill
	systemTokens float64
}

// Model is what the bills tell about one model.
type Model struct {
	// Life is how long its cache lives.
	Life       time.Duration
	LifeSource string
	// Caches: some request to it read or wrote the cache.
	Caches bool

	tokens, dollars     prune.Usage
	prices, equivalents prune.Usage
	priced              bool
	// After a gap that only a long life survives, alive requests found the cache and dead ones did not.
	alive, dead int
}

// A bill is one request's.
type bill struct {
	model  *Model
	prices prune.Usage
	// off is the usage with pruning off, and offCost its cost.
	off     prune.Usage
	offCost Cost
	// pruned: the record shows a round on this request.
	pruned bool
	// previous is the last billed request before it, or -1.
	previous int
	// scale shrinks the edits to what the bill can have held.
	scale float64
}

// Record is what is known of how a session was really run.
type Record struct {
	// Marked: the release that wrote it remembered its prunes.
	Marked bool
	// TTL is that of its installation's config, or 0.
	TTL time.Duration
	// CacheLife overrides what the bills say, unless it is 0.
	CacheLife time.Duration
}

// NewLedger reads the bills.
func NewLedger(t *prune.Timeline, rates *Rates, record Record) *Ledger {
	l := &Ledger{timeline: t, rates: rates, record: record, Models: make([]Model, len(t.Models)), bills: make([]*bill, len(t.Requests))}
	l.findPrunes()
	l.Unit = Dollars
	for i := range l.Models {
		m := &l.Models[i]
		m.Caches = m.tokens.CacheRead+m.tokens.CacheWrite > 0
		m.setLife(record.CacheLife)
		if m.setPrices(); !m.priced && m.tokens.Prompt() > 0 || l.Billed == 0 {
			l.Unit = InputTokens
		}
	}
	for i, b := range l.bills {
		if b != nil {
			reply := t.Requests[i].Reply.Reply
			b.prices = pricesOf(reply.Dollars, reply.Tokens, b.model.prices)
			l.undoPrune(i)
			b.offCost = b.cost(b.off)
			l.Recorded, l.Off = l.Recorded.Plus(b.cost(reply.Tokens)), l.Off.Plus(b.offCost)
		}
	}
	return l
}

func (l *Ledger) recorded(i int) prune.Usage { return l.timeline.Requests[i].Reply.Reply.Tokens }

// continues reports whether request i has the model and the uncompacted history of an earlier one.
func (l *Ledger) continues(i, earlier int) bool {
	requests := l.timeline.Requests
	return earlier >= 0 && requests[i].ModelIndex == requests[earlier].ModelIndex && requests[i].Epoch == requests[earlier].Epoch
}

// gap is the idle time between an earlier request and request i.
func (l *Ledger) gap(i, earlier int) time.Duration {
	return time.Duration(l.timeline.Requests[i].Start-l.timeline.Requests[earlier].End) * time.Millisecond
}

// expectedPrompt is the unpruned prompt of a request that follows the billed request earlier, with only these between them.
func (l *Ledger) expectedPrompt(earlier int, between []prune.Request, context *prune.Context) float64 {
	off := l.bills[earlier].off
	prompt := off.Prompt() + off.Output - (context.Cleanup.Tokens - l.timeline.Past[earlier].Cleanup.Tokens)
	for i := range between {
		prompt += l.rates.total(between[i].Added)
	}
	return max(prompt, 0)
}

func isHit(read, previousPrompt float64) bool { return read >= 0.9*previousPrompt }

// withPrompt bills another prompt in the manner of a request: what is not read
// is written if the request recorded a write, and is plain input otherwise.
func withPrompt(like prune.Usage, prompt, read float64) prune.Usage {
	if prompt == like.Prompt() && read == like.CacheRead {
		return like
	}
	u := prune.Usage{Input: min(like.Input, prompt), Output: like.Output}
	if like.CacheWrite == 0 {
		u.CacheRead = min(read, prompt)
		u.Input = prompt - u.CacheRead
	} else {
		u.CacheRead = min(read, prompt-u.Input)
		u.CacheWrite = prompt - u.Input - u.CacheRead
	}
	return u
}

// Anchors says which past contexts a ledger needs to estimate only the next prompt:
// the first and last that were billed, or all of them if some may have been pruned.
func Anchors(c *prune.Conversation) func(request int) bool {
	first, last := -1, -1
	for i := range c.Requests {
		if c.Requests[i].Reply.Reply.Tokens.Prompt() > 0 {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	return func(i int) bool { return c.Tracked || i == first || i == last }
}

// Prompts estimates a request's prompt before and after its edits, in tokens.
// request indexes the timeline's requests; one past the last means the next request.
func (l *Ledger) Prompts(request int, withheld prune.Amount) (before, after float64, known bool) {
	if l.Billed == 0 {
		return 0, 0, false
	}
	t := l.timeline
	r, context, earlier := &t.Pending, &t.Next, len(l.bills)-1
	if request < len(l.bills) {
		r, context, earlier = &t.Requests[request], t.Past[request], request
	}
	for earlier >= 0 && l.bills[earlier] == nil {
		earlier--
	}
	var off float64
	switch {
	case earlier == request:
		off = l.bills[request].off.Prompt()
	case earlier >= 0 && t.Requests[earlier].Epoch == r.Epoch:
		off = l.expectedPrompt(earlier, t.Requests[earlier+1:request], context) + l.rates.total(r.Added)
	default:
		off = l.systemTokens + context.Before.Tokens - context.Cleanup.Tokens
	}
	return max(0, off+context.Cleanup.Tokens), max(0, off-withheld.Tokens*l.fit(off, context)), true
}
