package billing

import (
	"math"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/request"
)

// Replay is the what-if of other pruning settings. It turns each bill of the run with pruning off,
// in order, into that of the request which an engine has just made. It changes only what pruning
// changes: the size of the prompt, and how much of it the cache still holds.
type Replay struct {
	ledger *Ledger
	// sent has an entry for each request so far.
	sent []cacheEntry
	// latest is the last billed request to each model, or -1.
	latest   []int
	overfull int
}

// A cacheEntry is what a request left in the cache.
type cacheEntry struct {
	earlier        int // the request before it to the same model, or -1
	withheldChars  int
	withheldTokens float64
	hadRound       bool
}

// Restart readies the what-if for another replay of a ledger's session.
func (w *Replay) Restart(l *Ledger) {
	*w = Replay{ledger: l, sent: w.sent[:0], latest: w.latest[:0]}
	for range l.Models {
		w.latest = append(w.latest, -1)
	}
}

// Sent is a request as an engine has just made it.
type Sent struct {
	Engine  *request.Engine
	Context *history.Context
	*request.Outcome
}

// Bill returns the bill of the next request. It is empty when that has no usage on record.
func (w *Replay) Bill(sent Sent) Bill {
	l, i := w.ledger, len(w.sent)
	r := &l.rows[i]
	if !r.isBilled() {
		w.sent = append(w.sent, cacheEntry{})
		return Bill{}
	}
	off, latest := r.offBill(), &w.latest[l.conversation.Requests[i].ModelIndex]
	if sent.Results.Tokens > off.Usage.Prompt() {
		w.overfull++
	}
	scale := l.fit(off.Usage.Prompt(), sent.Results.Tokens)
	entry := cacheEntry{*latest, sent.Withheld.Chars, sent.Withheld.Tokens * scale, sent.Verdict.Pruned()}
	w.sent, *latest = append(w.sent, entry), i
	if entry.withheldChars == 0 && (entry.earlier < 0 || w.sent[entry.earlier].withheldChars == 0) {
		return off
	}
	return off.withPrompt(max(0, off.Usage.Prompt()-entry.withheldTokens), w.read(i, sent, scale))
}

// IsRough reports, after a whole replay, that the stored results are more than the bills can have
// held, because something else cut them first. It ignores the odd request, whose usage may be incomplete.
func (w *Replay) IsRough() bool {
	const toleratedShare = 0.05
	return float64(w.overfull) > toleratedShare*float64(w.ledger.Billed)
}

// read is how much of a request the cache still holds. It is never more than
// the run with pruning off read, so a miss that nothing explains stays a miss.
func (w *Replay) read(i int, sent Sent, scale float64) float64 {
	l, r, entry := w.ledger, &w.ledger.rows[i], &w.sent[i]
	offRead := r.off.CacheRead
	read := min(offRead, l.SystemTokens)
	switch {
	case !l.continues(i, entry.earlier):
		return max(read, offRead-entry.withheldTokens)
	case entry.hadRound == r.pruned && w.isAsRecorded(i) && w.isAsRecorded(entry.earlier):
		// This is what really happened, so the bill says what share was read.
		return min(offRead, (r.off.Prompt()-entry.withheldTokens)*r.Usage.CacheRead/r.Usage.Prompt())
	case !r.Model.Writes && sent.IntactTokens >= 0:
		// A provider with no breakpoints matches up to the first difference.
		read = min(offRead, l.SystemTokens+sent.IntactTokens*scale)
	}
	if offRead <= read {
		return read
	}
	switch q := w.livePrefix(i, sent); {
	case q < 0:
		return read
	case q == entry.earlier:
		return max(read, offRead-w.sent[q].withheldTokens)
	default:
		return max(read, min(offRead, l.rows[q].off.Prompt())-w.sent[q].withheldTokens)
	}
}

// livePrefix returns the latest request whose entry is alive, can be found, and begins this prompt; or -1.
// The record, not the clock, says whether the very latest is alive. An older
// one was last read by the request that followed it, if that one was not pruned.
func (w *Replay) livePrefix(i int, sent Sent) int {
	l, latest := w.ledger, w.sent[i].earlier
	isPrefix := func(q int) bool { return sent.Engine.WithheldBefore(l.rows[q].Line) == w.sent[q].withheldChars }
	if isPrefix(latest) {
		return latest
	}
	reaches := lookBacks(sent.Context.Messages)
	for renewed, q := latest, w.sent[latest].earlier; l.continues(i, q); renewed, q = q, w.sent[q].earlier {
		if w.sent[renewed].hadRound {
			renewed = q
		}
		if l.gap(i, renewed) > l.rows[i].Model.Life {
			break
		}
		asked := &l.conversation.Requests[q]
		if (!l.rows[i].Model.Writes || reaches[0].finds(asked) || reaches[1].finds(asked)) && isPrefix(q) {
			return q
		}
	}
	return -1
}

// isAsRecorded reports whether the record shows about as many tokens withheld from a request as the replay does.
func (w *Replay) isAsRecorded(i int) bool {
	const tolerance = 0.05
	r := &w.ledger.rows[i]
	recorded, replayed := r.off.Prompt()-r.Usage.Prompt(), w.sent[i].withheldTokens
	if recorded == 0 || replayed == 0 {
		return recorded == replayed
	}
	return math.Abs(recorded-replayed) <= tolerance*r.off.Prompt()
}

// A lookBack is the lines within which one breakpoint finds a cache entry.
type lookBack struct{ first, last int }

// finds reports whether the entry that a request left, which ends with its last message, is in reach.
func (b lookBack) finds(r *history.Request) bool {
	return len(r.Added) > 0 && b.first <= r.Added[len(r.Added)-1].Line && r.Added[len(r.Added)-1].Line <= b.last
}

// lookBacks returns the reach of the breakpoints at the newest user message and the newest tool result.
func lookBacks(messages []*prune.Message) (reaches [2]lookBack) {
	for i, role := range [...]prune.Role{prune.RoleUser, prune.RoleToolResult} {
		end := len(messages)
		for end > 0 && messages[end-1].Role != role {
			end--
		}
		reaches[i] = lookBackFrom(messages[:end])
	}
	return reaches
}

// lookBackFrom counts positions from the end: a block is one, and so is a run of calls or of results.
func lookBackFrom(messages []*prune.Message) (reach lookBack) {
	const mostPositions = 20
	positions := 0
	for i := len(messages) - 1; i >= 0 && positions < mostPositions; i-- {
		m := messages[i]
		if m.Line != 0 {
			reach.first, reach.last = m.Line, max(reach.last, m.Line)
		}
		if m.Role == prune.RoleToolResult {
			if i == 0 || messages[i-1].Role != prune.RoleToolResult {
				positions++
			}
			continue
		}
		for j := range max(1, len(m.Blocks)) {
			if j == 0 || m.Blocks[j].Kind != prune.ToolCall || m.Blocks[j-1].Kind != prune.ToolCall {
				positions++
			}
		}
	}
	return reach
}
