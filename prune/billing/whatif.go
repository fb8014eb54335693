package billing

import (
	"math"

	"prunectl/prune"
)

// CacheState says whether a request found its prompt in the cache, and if not, why.
type CacheState string

// The states. A request gets the first that applies.
const (
	NoCaching   CacheState = "none"
	Pruned      CacheState = "pruned"
	Restored    CacheState = "restored"
	First       CacheState = "first"
	Hit         CacheState = "hit"
	ModelSwitch CacheState = "model-switch"
	Compaction  CacheState = "compaction"
	Expired     CacheState = "expired"
	Images      CacheState = "images"
	Unexplained CacheState = "unexplained"
)

// IsMiss reports whether the request could have read more.
func (s CacheState) IsMiss() bool { return s != NoCaching && s != First && s != Hit }

// WhatIf charges the requests of one replay, in order.
type WhatIf struct {
	ledger *Ledger
	// sent has an entry for each request so far.
	sent []cacheEntry
	// latest is the last billed request to each model, or -1.
	latest []int
}

// A cacheEntry is what a request left in the cache.
type cacheEntry struct {
	earlier        int // the request before it to the same model, or -1
	withheldChars  int
	withheldTokens float64
	read           float64
	round          bool
}

// Restart readies the what-if for another replay of a ledger's session.
func (w *WhatIf) Restart(l *Ledger) {
	w.ledger, w.sent, w.latest = l, w.sent[:0], w.latest[:0]
	for range l.Models {
		w.latest = append(w.latest, -1)
	}
}

// Charge returns the prompt and cost of the pruner's latest request. Both are 0 when it has no usage on record.
func (w *WhatIf) Charge(p *prune.Pruner, out *prune.Outcome) (promptTokens float64, cost Cost) {
	l, i := w.ledger, len(w.sent)
	b := l.bills[i]
	if b == nil {
		w.sent = append(w.sent, cacheEntry{})
		return 0, Cost{}
	}
	latest := &w.latest[l.timeline.Requests[i].ModelIndex]
	entry := cacheEntry{
		earlier: *latest, round: out.Verdict.Pruned(), read: b.off.CacheRead,
		withheldChars: out.Withheld.Chars, withheldTokens: out.Withheld.Tokens * b.scale,
	}
	*latest = i
	if entry.withheldChars == 0 && (entry.earlier < 0 || w.sent[entry.earlier].withheldChars == 0) {
		entry.withheldTokens = 0
		w.sent = append(w.sent, entry)
		return b.off.Prompt(), b.offCost
	}
	prompt := max(0, b.off.Prompt()-entry.withheldTokens)
	usage := withPrompt(b.off, prompt, w.read(i, &entry, p, out))
	entry.read = usage.CacheRead
	w.sent = append(w.sent, entry)
	return prompt, b.cost(usage)
}

// read is how much of a request the cache still holds. It is never more than
// the run with pruning off read, so a miss that nothing explains stays a miss.
func (w *WhatIf) read(i int, entry *cacheEntry, p *prune.Pruner, out *prune.Outcome) float64 {
	l, b := w.ledger, w.ledger.bills[i]
	offRead := b.off.CacheRead
	read := min(offRead, l.systemTokens)
	if !l.continues(i, entry.earlier) {
		return max(read, offRead-entry.withheldTokens)
	}
	if entry.round == b.pruned && l.withheldAbout(i, entry.withheldTokens) && l.withheldAbout(entry.earlier, w.sent[entry.earlier].withheldTokens) {
		// This is what really happened, so the bill says what share was read.
		recorded := l.recorded(i)
		return min(offRead, (b.off.Prompt()-entry.withheldTokens)*recorded.CacheRead/recorded.Prompt())
	}
	if hasBreakpoints := b.model.tokens.CacheWrite > 0; !hasBreakpoints && out.IntactTokens >= 0 {
		read = min(offRead, l.systemTokens+out.IntactTokens*b.scale)
	}
	// The record, not the clock, says whether the latest entry is alive. An older
	// one was last read by the request that followed it, if that one was not pruned.
	for q, renewed := entry.earlier, entry.earlier; l.continues(i, q); q, renewed = w.sent[q].earlier, q {
		if w.sent[renewed].round {
			renewed = q
		}
		if q != entry.earlier && l.gap(i, renewed) > b.model.Life {
			break
		}
		if p.WithheldFrom(l.timeline.Past[q].ResultCount()) != w.sent[q].withheldChars {
			continue
		}
		if q != entry.earlier {
			offRead = min(offRead, l.bills[q].off.Prompt())
		}
		return max(read, offRead-w.sent[q].withheldTokens)
	}
	return read
}

// withheldAbout reports whether the record shows about that many tokens withheld from a request.
func (l *Ledger) withheldAbout(i int, tokens float64) bool {
	const tolerance = 0.05
	recorded := l.bills[i].off.Prompt() - l.recorded(i).Prompt()
	if recorded == 0 || tokens == 0 {
		return recorded == tokens
	}
	return math.Abs(recorded-tokens) <= tolerance*l.bills[i].off.Prompt()
}

// Explain labels the request just charged. For a miss it also returns what reading the cache would have saved.
func (w *WhatIf) Explain() (CacheState, Cost) {
	l, i := w.ledger, len(w.sent)-1
	b := l.bills[i]
	if b == nil || !b.model.Caches {
		return NoCaching, Cost{}
	}
	state := w.state(i)
	if !state.IsMiss() || b.previous < 0 {
		return state, Cost{}
	}
	prompt, read := w.prompt(i), w.sent[i].read
	unchanged := prompt - max(0, b.off.Prompt()-l.bills[b.previous].off.Prompt())
	paid, ideal := b.cost(withPrompt(b.off, prompt, read)), b.cost(withPrompt(b.off, prompt, max(read, unchanged)))
	return state, Cost{max(0, paid.dollars-ideal.dollars), max(0, paid.inputTokens-ideal.inputTokens)}
}

func (w *WhatIf) prompt(i int) float64 {
	return w.ledger.bills[i].off.Prompt() - w.sent[i].withheldTokens
}

func (w *WhatIf) state(i int) CacheState {
	l, t := w.ledger, w.ledger.timeline
	entry, previous := &w.sent[i], l.bills[i].previous
	hit := previous >= 0 && isHit(entry.read, w.prompt(previous))
	alive := previous >= 0 && l.gap(i, previous) <= l.bills[i].model.Life
	switch {
	case entry.round && !hit:
		return Pruned
	case previous < 0:
		return First
	case w.sent[previous].round && !entry.round && !t.Release.RemembersPrunes && alive && l.continues(i, previous):
		return Restored
	case hit:
		return Hit
	case t.Requests[i].ModelIndex != t.Requests[previous].ModelIndex:
		return ModelSwitch
	case t.Requests[i].Epoch != t.Requests[previous].Epoch:
		return Compaction
	case !alive:
		return Expired
	case t.Past[i].Cleanup.Chars != t.Past[previous].Cleanup.Chars,
		// Only image cleanup makes a mark stop applying.
		t.Release.RemembersPrunes && entry.withheldChars < w.sent[previous].withheldChars:
		return Images
	}
	return Unexplained
}
