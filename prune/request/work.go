package request

import (
	"slices"

	"prunectl/prune"
)

// This file has the bookkeeping around the stages, which lets a request cost about what it adds and drops.
// The comment on [item] says what it keeps true.

// totals are sums over the items, as they go out when there is no round.
type totals struct {
	// cleanup is what image cleanup takes, and results the size of the results after it.
	cleanup, results prune.Amount
	// takenBeforeRound and takenWithoutRound are the chars by which those versions are shorter than the whole.
	takenBeforeRound, takenWithoutRound int
	withheld                            prune.Amount
	// weighed is the weighted length of the results' text, and nonEmpty counts those that have any.
	weighed, nonEmpty int
}

// count adds an item to the totals, or with -1 takes it out.
func (l *layout) count(it *item, sign int) {
	t := &l.totals
	add := func(total *prune.Amount, from, to prune.Size) {
		amount := it.amountBetween(from, to)
		total.Chars += sign * amount.Chars
		total.Tokens += float64(sign) * amount.Tokens
	}
	if it.afterImages != it.whole {
		add(&t.cleanup, it.whole.Size, it.afterImages.Size)
	}
	if it.withoutRound.actions.Prunes() {
		add(&t.withheld, it.afterImages.Size, it.withoutRound.Size)
	}
	t.takenBeforeRound += sign * (it.whole.Chars - it.beforeRound.Chars)
	t.takenWithoutRound += sign * (it.whole.Chars - it.withoutRound.Chars)
	if it.isResult {
		add(&t.results, it.afterImages.Size, prune.Size{})
		t.weighed += sign * int(it.withoutRound.weighed)
		t.nonEmpty += sign * int(min(1, it.withoutRound.weighed))
	}
}

// markStale has an item worked out again: by this request if it has not yet begun, and else by the next.
func (l *layout) markStale(it *item) {
	if !it.isStale && int(it.index) < l.staleFrom {
		it.isStale = true
		l.stale = append(l.stale, it.index)
	}
}

// latest is what is kept of the latest request.
type latest struct {
	work []*item
	// hadRound says that every item was worked on, and went out as its now.
	hadRound bool
	// firstPruned is the tokens ahead of the first result that the round changed, or -1.
	firstPruned float64
	withheld    int
}

// begin returns the stale items in order, each back at its whole version and with its memory up to date.
func (e *Engine) begin() []*item {
	e.firstTrailing = e.findTrailing()
	if e.context.Cleaned {
		e.forgetLost()
	}
	work := e.takeStale()
	for _, it := range work {
		it.now = it.whole
		e.attachMemory(it)
	}
	switch {
	case !e.release.Forgets:
		e.memories.loose = e.memories.loose[:0]
	case e.context.Cleaned:
		e.forgetChanged(work)
	}
	return work
}

// takeStale returns the stale items in order, and takes them off the list.
func (e *Engine) takeStale() []*item {
	work := e.latest.work[:0]
	slices.Sort(e.stale)
	for _, index := range slices.Compact(e.stale) {
		// An item that was listed may have left the context since.
		if int(index) >= e.items.First() && int(index) < e.staleFrom {
			work = append(work, e.items.At(int(index)))
		}
	}
	for index := e.staleFrom; index < e.items.End(); index++ {
		work = append(work, e.items.At(index))
	}
	for _, it := range work {
		it.isStale = false
	}
	e.stale = e.stale[:0]
	e.staleFrom = e.items.End()
	return work
}

// noteBeforeRound keeps how the stages before pruning left some items.
func (e *Engine) noteBeforeRound(work []*item) {
	for _, it := range work {
		e.totals.takenBeforeRound += it.beforeRound.Chars - it.now.Chars
		it.beforeRound = it.now
	}
}

// beginRound returns all items, as pruning finds them. The stale ones stay so, because
// a round does not show how they go out without one.
func (e *Engine) beginRound(stale []*item) []*item {
	for _, it := range stale {
		e.markStale(it)
	}
	all := stale[:0]
	items := e.items.All()
	for i := range items {
		items[i].now = items[i].beforeRound
		all = append(all, &items[i])
	}
	return all
}

func (e *Engine) finish(work []*item, out *Outcome) {
	previous := e.latest
	e.latest = latest{work: work, hadRound: out.RanRound(), firstPruned: -1}
	if e.latest.hadRound {
		e.sumRound(out, previous.hadRound && !e.release.RemembersPrunes)
	} else {
		e.sumUp(work, out)
		if previous.hadRound && !e.release.RemembersPrunes {
			out.IntactTokens = previous.firstPruned
		}
	}
	if out.Withheld.Chars == 0 {
		out.Withheld.Tokens = 0 // Sums that are added to and taken from do not come back to exactly 0.
	}
	e.latest.withheld = out.Withheld.Chars
	for _, it := range work {
		if it.isResult {
			it.memory.wasSent = true
		}
	}
}

// RanRound reports whether the gates let a round run, whether or not it changed anything.
func (o *Outcome) RanRound() bool { return o.Verdict == prune.NothingToPrune || o.Verdict.Pruned() }

func (e *Engine) sumUp(work []*item, out *Outcome) {
	for _, it := range work {
		if it.withoutRound != it.now {
			e.count(it, -1)
			it.withoutRound = it.now
			e.count(it, +1)
		}
	}
	out.AfterChars = out.Before.Chars - e.totals.takenWithoutRound
	out.Withheld = e.totals.withheld
}

// sumRound leaves the totals alone: what lasts of a round is in memory, from where the next request takes it.
func (e *Engine) sumRound(out *Outcome, followsFleetingRound bool) {
	out.AfterChars = out.Before.Chars
	for _, it := range e.latest.work {
		was := it.withoutRound.pruning()
		if followsFleetingRound {
			was = it.pruned
		}
		it.pruned = it.now.pruning()
		if it.pruned != was && out.IntactTokens < 0 {
			out.IntactTokens = e.sizeBefore(int(it.place)).Tokens
		}
		out.AfterChars -= it.whole.Chars - it.now.Chars
		if it.pruned == 0 {
			continue
		}
		out.Withheld = out.Withheld.Plus(it.amountBetween(it.afterImages.Size, it.now.Size))
		if e.latest.firstPruned < 0 {
			e.latest.firstPruned = e.sizeBefore(int(it.place)).Tokens
		}
	}
}

// final returns an item as it went out in the latest request.
func (e *Engine) final(it *item) *version {
	if e.latest.hadRound {
		return it.now
	}
	return it.withoutRound
}

// WithheldBefore returns the chars that pruning withheld, in the latest request, from the results before a line.
// An earlier request can be a prefix of this one only if it withheld the same.
func (e *Engine) WithheldBefore(line int) int {
	chars := e.latest.withheld
	items := e.items.All()
	for i := len(items) - 1; i >= 0 && (items[i].line == 0 || int(items[i].line) > line); i-- {
		if final := e.final(&items[i]); final.actions.Prunes() {
			chars -= items[i].afterImages.Chars - final.Chars
		}
	}
	return chars
}

// Pruned yields the lines of the results that went out pruned, if the latest request had a round.
func (e *Engine) Pruned(yield func(line int) bool) {
	if !e.latest.hadRound {
		return
	}
	for _, it := range e.latest.work {
		if it.pruned != 0 && !yield(int(it.line)) {
			return
		}
	}
}
