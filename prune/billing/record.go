package billing

import (
	"cmp"
	"slices"

	"prunectl/prune/history"
)

// This file reads the record: which requests were pruned, and how long the cache lived.

// readRecord gives each billed request its row, with its unpruned prompt.
func (l *Ledger) readRecord() {
	c := l.conversation
	lastWhole := -1
	var standing float64 // what remembered prunes still withhold
	for i := range c.Requests {
		asked, previous := &c.Requests[i], l.last
		if asked.Reply.Reply.Tokens.Prompt() == 0 {
			continue
		}
		r := &l.rows[i]
		*r = row{Bill: newBill(asked.Reply, asked.End, &l.Models[asked.ModelIndex]), previous: previous}
		r.Model.observe(asked.Reply.Reply)
		prompt := r.Usage.Prompt()
		if previous < 0 {
			first := l.known.Sizes(i)
			l.SystemTokens = max(0, prompt-first.Before.Tokens+first.ImageCleanup.Tokens)
		} else if asked.Epoch != c.Requests[previous].Epoch {
			standing = 0
		}

		withheld := standing
		if expected, wasPruned := l.findPrune(i); wasPruned {
			r.pruned, withheld = true, max(standing, expected-prompt)
			l.RecordedPrunes++
		}
		if c.HasRecord {
			standing = withheld
		}
		r.off = r.withPrompt(prompt+withheld, r.Usage.CacheRead).Usage

		// A round may miss a live cache, so it can show only that the cache was alive.
		if !r.pruned && l.continues(i, lastWhole) {
			r.Model.observeGap(l.gap(i, lastWhole), l.readsMostOf(i, lastWhole))
		} else if r.pruned && l.readsMostOf(i, previous) {
			r.Model.observeGap(l.gap(i, previous), true)
		}
		if !r.pruned || c.HasRecord {
			lastWhole = i
		}
		l.last = i
		l.Billed++
	}
}

// findPrune goes by the marks where a release keeps them, and otherwise by a fall in the prompt.
// Looser tests misfire on one real session in five. expected is the prompt without the prune.
func (l *Ledger) findPrune(i int) (expected float64, wasPruned bool) {
	const clearFall = 0.95
	c, previous, prompt := l.conversation, l.rows[i].previous, l.rows[i].Usage.Prompt()
	if !c.Tracked || !l.continues(i, previous) {
		return 0, false
	}
	unpruned := l.rows[previous].off.Prompt()
	isMarked := slices.ContainsFunc(c.Requests[previous+1:i+1], func(r history.Request) bool { return r.Marked })
	fell := !c.HasRecord && prompt < clearFall*unpruned && l.gap(i, previous) >= min(ShortLife, cmp.Or(l.known.TTL, ShortLife))
	if !isMarked && !fell {
		return 0, false
	}
	before, now := l.known.Sizes(previous), l.known.Sizes(i)
	cleaned := now.ImageCleanup.Tokens - before.ImageCleanup.Tokens
	unpruned -= cleaned
	return max(0, l.grownPrompt(previous, i)-cleaned), isMarked || prompt < clearFall*unpruned && unpruned-prompt <= now.Results.Tokens
}

func (l *Ledger) readsMostOf(i, earlier int) bool {
	return l.rows[i].Usage.CacheRead > 0.8*l.rows[earlier].Usage.Prompt()
}

// undoPrune gives back the cache reads that a recorded prune cost.
func (l *Ledger) undoPrune(i int) {
	r := &l.rows[i]
	if !l.continues(i, r.previous) || !r.Model.Caches {
		return
	}
	before, read := &l.rows[r.previous], r.Usage.CacheRead
	switch withheld := before.off.Prompt() - before.Usage.Prompt(); {
	case (r.pruned || before.pruned) && l.gap(i, r.previous) <= r.Model.Life:
		r.off = r.withPrompt(r.off.Prompt(), before.off.Prompt()).Usage
	case withheld > 0 && !r.pruned && read > l.SystemTokens:
		r.off = r.withPrompt(r.off.Prompt(), read+withheld*min(1, read/before.Usage.Prompt())).Usage
	}
}
