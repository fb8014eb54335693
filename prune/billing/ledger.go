package billing

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune/history"
	"prunectl/prune/marker"
	"prunectl/prune/request"
)

// Ledger is the tokens of a branch's requests: as recorded, and as they would have been with pruning off.
type Ledger struct {
	// Billed counts the requests that have usage on record. Without any there are no tokens or costs.
	Billed int
	// RecordedPrunes counts the requests whose usage shows that OpenClaw pruned them.
	RecordedPrunes int
	// SystemTokens is the first prompt less its messages: the system prompt and the tool definitions.
	SystemTokens float64

	conversation *history.Conversation
	rates        *Rates
	// rows has one for each request, and last is the last billed one, or -1.
	rows []row
	last int
}

// A row is one request's. Its prompt is 0 where there is no usage on record.
type row struct {
	prompt, output float64
	// withheld estimates the tokens that pruning had taken from the prompt, in this request or earlier ones.
	withheld float64
	// pruned: the usage shows a round on this request.
	pruned bool
}

func (r *row) isBilled() bool { return r.prompt > 0 }

func (r *row) unprunedPrompt() float64 { return r.prompt + r.withheld }

// LedgerOptions are what a ledger needs to know from outside the transcript.
type LedgerOptions struct {
	// TTL is that of the installation's config, or 0.
	TTL time.Duration
	// Sizes measures the context of a request. It is asked for few, and in order.
	Sizes func(request int) request.Sizes
}

// NewLedger reads the usage of each request.
func NewLedger(c *history.Conversation, rates *Rates, options LedgerOptions) *Ledger {
	l := &Ledger{conversation: c, rates: rates, rows: make([]row, len(c.Requests)), last: -1}
	var standing float64 // what remembered prunes still withhold
	for i := range c.Requests {
		asked := &c.Requests[i]
		reply := asked.Reply.Reply
		if reply.Tokens.Prompt() == 0 || l.last >= 0 && asked.Reply.IsSameReply(c.Requests[l.last].Reply) {
			continue
		}
		r := &l.rows[i]
		*r = row{prompt: reply.PromptTokens(), output: reply.Tokens.Output}
		if l.last < 0 {
			first := options.Sizes(i)
			l.SystemTokens = max(0, r.prompt-first.Before.Tokens+first.ImageCleanup.Tokens)
		} else if asked.Epoch != c.Requests[l.last].Epoch {
			standing = 0
		}

		r.withheld = standing
		if expected, wasPruned := l.findPrune(i, options); wasPruned {
			r.pruned = true
			r.withheld = max(standing, expected-r.prompt)
			l.RecordedPrunes++
		}
		if c.HasRecord {
			standing = r.withheld
		}
		l.last = i
		l.Billed++
	}
	return l
}

// findPrune goes by the marks where a release keeps them, and otherwise by a fall in the prompt since the last bill.
// Looser tests misfire on one real session in five. expected is the prompt without the prune.
func (l *Ledger) findPrune(i int, options LedgerOptions) (expected float64, wasPruned bool) {
	const clearFall = 0.95
	c, previous := l.conversation, l.last
	if !c.PruningWasOn || previous < 0 {
		return 0, false
	}
	asked, earlier := &c.Requests[i], &c.Requests[previous]
	if asked.ModelIndex != earlier.ModelIndex || asked.Epoch != earlier.Epoch {
		return 0, false
	}
	prompt, unpruned := l.rows[i].prompt, l.rows[previous].unprunedPrompt()
	isMarked := slices.ContainsFunc(c.Requests[previous+1:i+1], func(r history.Request) bool { return r.Marked })
	wasIdle := between(earlier.End, asked.Start) >= min(ShortLife, cmp.Or(options.TTL, ShortLife))
	fell := !c.HasRecord && prompt < clearFall*unpruned && (wasIdle || comesBack(c, i, unpruned))
	if !isMarked && !fell {
		return 0, false
	}
	before, now := options.Sizes(previous), options.Sizes(i)
	cleaned := now.ImageCleanup.Tokens - before.ImageCleanup.Tokens
	unpruned -= cleaned
	resultsExplainIt := prompt < clearFall*unpruned && unpruned-prompt <= now.Results.Tokens
	// A heartbeat has fewer tools than other turns, so its prompt falls by a part of the system prompt anyway.
	if unpruned-prompt <= l.SystemTokens && isHeartbeat(c, asked) && !isHeartbeat(c, earlier) {
		resultsExplainIt = false
	}
	return max(0, l.grownPrompt(previous, i)-cleaned), isMarked || resultsExplainIt
}

// comesBack reports whether the prompt after a request is of some size again. A prune that lasts one request may
// come in the middle of a turn, with no pause before it, and shows as such a dip.
func comesBack(c *history.Conversation, i int, tokens float64) bool {
	if i+1 == len(c.Requests) {
		return false
	}
	asked, next := &c.Requests[i], &c.Requests[i+1]
	return next.ModelIndex == asked.ModelIndex && next.Epoch == asked.Epoch && next.Reply.Reply.PromptTokens() >= tokens
}

func isHeartbeat(c *history.Conversation, asked *history.Request) bool {
	return asked.Prompt != nil && c.Texts.StartOf(asked.Prompt).Trigger == marker.Heartbeat
}

// between is the time from one moment to another, both in Unix milliseconds.
func between(earlier, later int64) time.Duration {
	return time.Duration(later-earlier) * time.Millisecond
}

// Receipt is what the usage of a request shows.
type Receipt struct {
	PromptTokens int  `json:"promptTokens"`
	Pruned       bool `json:"pruned"`
	// Withheld estimates the tokens that pruning had taken from it, in that round or earlier ones.
	Withheld float64 `json:"-"`
}

// ReceiptOf returns what a request's usage shows, or nil if it has none.
func (l *Ledger) ReceiptOf(request int) *Receipt {
	r := &l.rows[request]
	if !r.isBilled() {
		return nil
	}
	return &Receipt{int(r.prompt + 0.5), r.pruned, r.withheld}
}

// WasPruned reports whether a request's usage, or the marks, show a round.
func (l *Ledger) WasPruned(request int) bool {
	return l.rows[request].pruned || l.conversation.Requests[request].Marked
}

// grownPrompt is the unpruned prompt of a billed request, with its reply and all that was added up to a later request.
func (l *Ledger) grownPrompt(earlier, later int) float64 {
	prompt := l.rows[earlier].unprunedPrompt() + l.rows[earlier].output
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
		off = l.rows[i].unprunedPrompt()
	case i > l.last && l.request(i).Epoch == l.request(l.last).Epoch:
		off = max(0, l.grownPrompt(l.last, i)-(out.ImageCleanup.Tokens-atLastBill.ImageCleanup.Tokens))
	}
	withheld := out.Withheld.Tokens * ShareThatFits(out.Results.Tokens, off, l.SystemTokens)
	return &Prompt{max(0, off+out.ImageCleanup.Tokens), max(0, off-withheld)}
}

// ShareThatFits returns the share of some tool results that a prompt can have held beside its system prompt.
// It is below 1 where something else cut them before they were sent.
func ShareThatFits(resultTokens, prompt, systemTokens float64) float64 {
	room := prompt - min(systemTokens, prompt/2)
	if resultTokens <= room {
		return 1
	}
	return room / resultTokens
}
