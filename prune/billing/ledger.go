package billing

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/request"
)

// Ledger is the bills of a branch: as recorded, and as they would have been with pruning off.
type Ledger struct {
	// Billed counts the requests that have usage on record. Without any there are no tokens or costs.
	Billed int
	Unit   Unit
	// Recorded and Off are the costs of the whole branch.
	Recorded, Off Cost
	Correction    Correction
	// RecordedPrunes counts the requests whose bill shows that OpenClaw pruned them.
	RecordedPrunes int
	// Models has one entry for each of the conversation's models.
	Models []Model
	// SystemTokens is the first prompt less its messages: the system prompt and the tool definitions.
	SystemTokens float64

	conversation *history.Conversation
	rates        *Rates
	known        Known
	// rows has one for each request, and last is the last billed one, or -1.
	rows []row
	last int
}

// A row is one request's. Its Model is nil where there is no usage on record.
type row struct {
	Bill
	// off is the usage with pruning off.
	off prune.Usage
	// pruned: the record shows a round on this request.
	pruned bool
	// previous is the last billed request before it, or -1.
	previous int
}

func (r *row) isBilled() bool { return r.Model != nil }

func (r *row) offBill() Bill {
	off := r.Bill
	off.Usage = r.off
	return off
}

// Known is what is known of a session's bills from outside them.
type Known struct {
	// TTL is that of its installation's config, or 0.
	TTL time.Duration
	// Life is what the user says of every cache, and Retention what the config says of a model's.
	Life      Life
	Retention func(prune.Model) Life
	// Sizes measures the context of a request. It is asked for few, and in order.
	Sizes func(request int) request.Sizes
}

// NewLedger reads the bills.
func NewLedger(c *history.Conversation, rates *Rates, known Known) *Ledger {
	l := &Ledger{conversation: c, rates: rates, known: known, Models: make([]Model, len(c.Models)), rows: make([]row, len(c.Requests)), last: -1}
	for i := range l.Models {
		l.Models[i] = newModel(c.Models[i])
	}
	l.readRecord()
	for i := range l.Models {
		l.Models[i].settleLife(known.Life, known.Retention(c.Models[i]))
	}
	var coverage Coverage
	for i := range l.rows {
		if r := &l.rows[i]; r.isBilled() {
			r.price(c.Requests[i].Reply.Reply)
			l.undoPrune(i)
			off := r.offBill()
			l.Recorded, l.Off, l.Correction = l.Recorded.Plus(r.Cost()), l.Off.Plus(off.Cost()), l.Correction.Plus(r.Correction)
			coverage.Add(&r.Bill)
		}
	}
	l.Unit = coverage.Unit()
	return l
}

// Record is what the bill of a request shows.
type Record struct {
	PromptTokens int  `json:"promptTokens"`
	Pruned       bool `json:"pruned"`
	// Withheld estimates the tokens that pruning had taken from it, in that round or earlier ones.
	Withheld float64 `json:"-"`
}

// RecordOf returns what a request's bill shows, or nil if it has none.
func (l *Ledger) RecordOf(request int) *Record {
	r := &l.rows[request]
	if !r.isBilled() {
		return nil
	}
	return &Record{int(r.Usage.Prompt() + 0.5), r.pruned, r.off.Prompt() - r.Usage.Prompt()}
}

// WasPruned reports whether a request's bill, or the marks, show a round.
func (l *Ledger) WasPruned(request int) bool {
	return l.rows[request].pruned || l.conversation.Requests[request].Marked
}

// continues reports whether request i has the model and the uncompacted history of an earlier one.
func (l *Ledger) continues(i, earlier int) bool {
	requests := l.conversation.Requests
	return earlier >= 0 && requests[i].ModelIndex == requests[earlier].ModelIndex && requests[i].Epoch == requests[earlier].Epoch
}

func (l *Ledger) gap(i, earlier int) time.Duration { return l.rows[i].since(&l.rows[earlier].Bill) }

// grownPrompt is the unpruned prompt of a billed request, with its reply and all that was added up to a later request.
func (l *Ledger) grownPrompt(earlier, later int) float64 {
	off := l.rows[earlier].off
	prompt := off.Prompt() + off.Output
	for i := earlier + 1; i <= later; i++ {
		prompt += l.rates.tokens(l.request(i).Added...)
	}
	return prompt
}

// request is one of the conversation's; one past the last means the next.
func (l *Ledger) request(i int) *history.Request {
	if i == len(l.rows) {
		return &l.conversation.Pending
	}
	return &l.conversation.Requests[i]
}

// LastBilled is the index of the last request with usage on record, or -1.
func (l *Ledger) LastBilled() int { return l.last }

// Prompt estimates a request's tokens, before and after its edits.
type Prompt struct{ Before, After float64 }

// PromptOf returns nil when there is no usage on record. One past the last request means the next.
// A request after the last billed one is estimated from that one, whose sizes are atLastBill.
func (l *Ledger) PromptOf(i int, out *request.Outcome, atLastBill *request.Sizes) *Prompt {
	off := l.SystemTokens + out.Before.Tokens - out.ImageCleanup.Tokens
	switch {
	case l.Billed == 0:
		return nil
	case i < len(l.rows) && l.rows[i].isBilled():
		off = l.rows[i].off.Prompt()
	case i > l.last && l.request(i).Epoch == l.request(l.last).Epoch:
		off = max(0, l.grownPrompt(l.last, i)-(out.ImageCleanup.Tokens-atLastBill.ImageCleanup.Tokens))
	}
	return &Prompt{max(0, off+out.ImageCleanup.Tokens), max(0, off-out.Withheld.Tokens*l.fit(off, out.Results.Tokens))}
}

// fit returns the share of a context's results that a prompt of that size can have held.
func (l *Ledger) fit(prompt, resultTokens float64) float64 {
	room := prompt - min(l.SystemTokens, prompt/2)
	if resultTokens <= room {
		return 1
	}
	return room / resultTokens
}
