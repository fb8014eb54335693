package billing

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune"
)

// This file reads the record: which requests were pruned, and how long the cache lived.

// findPrunes gives each bill its unpruned prompt.
func (l *Ledger) findPrunes() {
	t, marked := l.timeline, l.record.Marked
	previous, lastWhole := -1, -1
	var standing float64 // what remembered prunes still withhold
	var bills prune.Slab[bill]
	for i, context := range t.Past {
		if context == nil || l.recorded(i).Prompt() == 0 {
			continue
		}
		reply := t.Requests[i].Reply.Reply
		b, prompt := bills.Keep(bill{model: &l.Models[t.Requests[i].ModelIndex], previous: previous}), reply.Tokens.Prompt()
		l.bills[i] = b
		b.model.tokens, b.model.dollars = plus(b.model.tokens, reply.Tokens), plus(b.model.dollars, reply.Dollars)
		if previous < 0 {
			l.systemTokens = max(0, prompt-context.Before.Tokens+context.Cleanup.Tokens)
		} else if t.Requests[i].Epoch != t.Requests[previous].Epoch {
			standing = 0
		}

		withheld := standing
		if b.pruned = l.wasPruned(i); b.pruned {
			expected := l.expectedPrompt(previous, t.Requests[previous+1:i+1], context)
			withheld = max(standing, expected-prompt)
			l.RecordedPrunes++
		}
		if marked {
			standing = withheld
		}
		b.off = withPrompt(reply.Tokens, prompt+withheld, reply.Tokens.CacheRead)
		b.scale = l.fit(b.off.Prompt(), context)

		// A round may miss a live cache, so it can show only that the cache was alive.
		if !b.pruned && l.continues(i, lastWhole) {
			b.model.observeGap(l.gap(i, lastWhole), l.readsMostOf(i, lastWhole))
		} else if b.pruned && l.readsMostOf(i, previous) {
			b.model.observeGap(l.gap(i, previous), true)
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
func (l *Ledger) wasPruned(i int) bool {
	t, previous := l.timeline, l.bills[i].previous
	switch {
	case !t.Tracked || !l.continues(i, previous):
		return false
	case l.record.Marked:
		return slices.ContainsFunc(t.Requests[previous+1:i+1], func(r prune.Request) bool { return r.Marked })
	}
	const clearFall = 0.95
	unpruned := l.bills[previous].off.Prompt() - (t.Past[i].Cleanup.Tokens - t.Past[previous].Cleanup.Tokens)
	prompt := l.recorded(i).Prompt()
	return l.gap(i, previous) >= min(shortLife, cmp.Or(l.record.TTL, shortLife)) && prompt < clearFall*unpruned && unpruned-prompt <= t.Past[i].Results.Tokens
}

func (m *Model) setLife(given time.Duration) {
	switch {
	case given != 0:
		m.Life, m.LifeSource = given, "flag"
	case m.alive > m.dead:
		m.Life, m.LifeSource = longLife, "read from the bills"
	case !m.Caches:
		m.Life, m.LifeSource = shortLife, "assumed; no caching on record"
	case m.dead > 0:
		m.Life, m.LifeSource = shortLife, "read from the bills"
	default:
		m.Life, m.LifeSource = shortLife, "assumed"
	}
}

func (l *Ledger) readsMostOf(i, earlier int) bool {
	return l.recorded(i).CacheRead > 0.8*l.recorded(earlier).Prompt()
}

func (m *Model) observeGap(gap time.Duration, alive bool) {
	const margin = 30 * time.Second
	switch {
	case gap < shortLife+margin || gap > longLife:
	case alive:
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
	for i, b := range l.bills {
		if b != nil && l.timeline.Past[i].Results.Tokens > b.off.Prompt() {
			overfull++
		}
	}
	l.Rough = float64(overfull) > toleratedShare*float64(l.Billed)
}

// undoPrune gives back the cache reads that a recorded prune cost.
func (l *Ledger) undoPrune(i int) {
	b := l.bills[i]
	if !l.continues(i, b.previous) || !b.model.Caches {
		return
	}
	before, recorded := l.bills[b.previous], l.recorded(i)
	switch withheld := before.off.Prompt() - l.recorded(b.previous).Prompt(); {
	case (b.pruned || before.pruned) && l.gap(i, b.previous) <= b.model.Life:
		b.off = withPrompt(recorded, b.off.Prompt(), before.off.Prompt())
	case withheld > 0 && !b.pruned && recorded.CacheRead > l.systemTokens:
		b.off = withPrompt(recorded, b.off.Prompt(), recorded.CacheRead+withheld*min(1, recorded.CacheRead/l.recorded(b.previous).Prompt()))
	}
}
