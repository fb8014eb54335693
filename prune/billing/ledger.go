package billing

import (
	"slices"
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

	timeline     *prune.Timeline
	rates        *Rates
	bills        []bill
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

// A bill is one request's. Its model is nil when it has no usage.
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

// NewLedger reads the bills. life overrides the cache's life unless it is 0.
// marked says that the release which wrote the transcript remembered its prunes.
func NewLedger(t *prune.Timeline, rates *Rates, life time.Duration, marked bool) *Ledger {
	l := &Ledger{timeline: t, rates: rates, Models: make([]Model, len(t.Models)), bills: make([]bill, len(t.Requests))}
	l.findPrunes(marked)
	l.Unit = Dollars
	for i := range l.Models {
		m := &l.Models[i]
		m.setLife(life)
		m.Caches = m.tokens.CacheRead+m.tokens.CacheWrite > 0
		if m.setPrices(); !m.priced && m.tokens.Prompt() > 0 || l.Billed == 0 {
			l.Unit = InputTokens
		}
	}
	for i := range l.bills {
		if b := &l.bills[i]; b.model != nil {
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

// findPrunes gives each bill its unpruned prompt.
func (l *Ledger) findPrunes(marked bool) {
	t := l.timeline
	previous, lastWhole := -1, -1
	var standing float64 // what remembered prunes still withhold
	for i := range l.bills {
		b, reply, context := &l.bills[i], t.Requests[i].Reply.Reply, &t.Past[i]
		prompt := reply.Tokens.Prompt()
		if b.previous = previous; prompt == 0 {
			continue
		}
		b.model, b.off = &l.Models[t.Requests[i].ModelIndex], reply.Tokens
		b.model.tokens, b.model.dollars = plus(b.model.tokens, reply.Tokens), plus(b.model.dollars, reply.Dollars)
		if previous < 0 {
			l.systemTokens = max(0, prompt-context.Before.Tokens+context.Cleanup.Tokens)
		} else if t.Requests[i].Epoch != t.Requests[previous].Epoch {
			standing = 0
		}

		withheld := standing
		if b.pruned = l.wasPruned(i, marked); b.pruned {
			expected := l.expectedPrompt(previous, t.Requests[previous+1:i+1], context)
			withheld = max(standing, expected-prompt)
			l.RecordedPrunes++
		}
		if marked {
			standing = withheld
		}
		b.off = withPrompt(reply.Tokens, prompt+withheld, reply.Tokens.CacheRead)
		b.scale = l.fit(b.off.Prompt(), context)

		if !b.pruned && l.continues(i, lastWhole) {
			b.model.observeGap(l.gap(i, lastWhole), reply.Tokens.CacheRead/l.recorded(lastWhole).Prompt())
		}
		if !b.pruned || marked {
			lastWhole = i
		}
		previous, l.LastPrompt = i, prompt
		l.Billed++
	}
	l.judgeRoughness()
}

// wasPruned goes by the marks where a release keeps them, and otherwise by a
// fall in the prompt. Looser tests misfire on one real session in five.
func (l *Ledger) wasPruned(i int, marked bool) bool {
	t, previous := l.timeline, l.bills[i].previous
	switch {
	case !t.Tracked || !l.continues(i, previous):
		return false
	case marked:
		return slices.ContainsFunc(t.Requests[previous+1:i+1], func(r prune.Request) bool { return r.Marked })
	}
	const clearFall = 0.95
	unpruned := l.bills[previous].off.Prompt() - (t.Past[i].Cleanup.Tokens - t.Past[previous].Cleanup.Tokens)
	prompt := l.recorded(i).Prompt()
	return l.gap(i, previous) >= shortLife && prompt < clearFall*unpruned && unpruned-prompt <= t.Past[i].Results.Tokens
}

func (m *Model) setLife(given time.Duration) {
	switch {
	case given != 0:
		m.Life, m.LifeSource = given, "flag"
	case m.alive > m.dead:
		m.Life, m.LifeSource = longLife, "read from the bills"
	case m.dead > 0:
		m.Life, m.LifeSource = shortLife, "read from the bills"
	default:
		m.Life, m.LifeSource = shortLife, "assumed"
	}
}

func (m *Model) observeGap(gap time.Duration, shareRead float64) {
	const margin, mostOfIt = 30 * time.Second, 0.8
	switch {
	case gap < shortLife+margin || gap > longLife:
	case shareRead > mostOfIt:
		m.alive++
	default:
		m.dead++
	}
}

// fit returns the share of a context's results that a prompt of that size can have held.
func (l *Ledger) fit(prompt float64, context *prune.Context) float64 {
	room := prompt - min(l.systemTokens, prompt/2)
	if context.Results.Tokens <= room {
		return 1
	}
	return room / context.Results.Tokens
}

// judgeRoughness ignores the odd request, whose usage may be only partly recorded.
func (l *Ledger) judgeRoughness() {
	const toleratedShare = 0.05
	overfull := 0
	for i := range l.bills {
		if b := &l.bills[i]; b.model != nil && l.timeline.Past[i].Results.Tokens > b.off.Prompt() {
			overfull++
		}
	}
	l.Rough = float64(overfull) > toleratedShare*float64(l.Billed)
}

// undoPrune gives back the cache reads that a recorded prune cost.
func (l *Ledger) undoPrune(i int) {
	b := &l.bills[i]
	if !l.continues(i, b.previous) || !b.model.Caches {
		return
	}
	before, recorded := &l.bills[b.previous], l.recorded(i)
	switch withheld := before.off.Prompt() - l.recorded(b.previous).Prompt(); {
	case (b.pruned || before.pruned) && l.gap(i, b.previous) <= b.model.Life:
		b.off = withPrompt(recorded, b.off.Prompt(), before.off.Prompt())
	case withheld > 0 && !b.pruned && isHit(recorded.CacheRead, l.recorded(b.previous).Prompt()):
		b.off = withPrompt(recorded, b.off.Prompt(), recorded.CacheRead+withheld)
	}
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

// Prompts estimates a request's prompt before and after its edits, in tokens.
// request indexes the timeline's requests; one past the last means the next request.
func (l *Ledger) Prompts(request int, withheld prune.Amount) (before, after float64, known bool) {
	if l.Billed == 0 {
		return 0, 0, false
	}
	t := l.timeline
	r, context, earlier := &t.Pending, &t.Next, len(l.bills)-1
	if request < len(l.bills) {
		r, context, earlier = &t.Requests[request], &t.Past[request], request
	}
	if earlier >= 0 && l.bills[earlier].model == nil {
		earlier = l.bills[earlier].previous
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
