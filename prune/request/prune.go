package request

import (
	"prunectl/prune"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/settings"
)

// prune is the stage that runs a round, if the gates let it. A round widens the work to all items.
func (e *Engine) prune(work []*item, clock ClockState, out *Outcome) []*item {
	e.noteBeforeRound(work)
	out.GateChars = out.Before.Chars - e.totals.takenBeforeRound
	out.Verdict = out.closedGate(&e.settings, e.route, clock)
	if out.Verdict != "" {
		return work
	}
	out.Verdict = prune.NothingToPrune
	work = e.beginRound(work)
	first := e.itemFrom(e.firstUser()) - e.items.First()
	end := e.itemFrom(e.protectedFrom()) - e.items.First()
	old := work[min(first, end):end]
	e.softTrim(old, out)
	e.hardClear(old, out)
	return work
}

// closedGate returns the verdict of the first gate that stops a round, or "".
func (o *Outcome) closedGate(s *settings.Pruning, route prune.Route, clock ClockState) prune.Verdict {
	switch {
	case route.OtherRuntime:
		return prune.ProviderIneligible
	case !s.On():
		return prune.Off
	case !route.Eligible:
		return prune.ProviderIneligible
	case route.ServerSide:
		return prune.ServerSide
	case clock == ClockUnset:
		return prune.NoClock
	case clock == ClockRunning:
		return prune.CacheWarm
	case o.Assistants < s.KeepLastAssistants:
		return prune.TooFewAssistants
	case prune.Ratio(o.GateChars, route.WindowTokens) < s.SoftTrimRatio:
		return prune.BelowThreshold
	}
	return ""
}

// protectedFrom returns the place of the first of the last assistant messages, after which nothing is pruned.
func (e *Engine) protectedFrom() int {
	switch keep := e.settings.KeepLastAssistants; {
	case keep == 0:
		return e.endPlace()
	case keep > e.replies.Len():
		return e.firstPlace()
	default:
		return *e.replies.At(e.replies.End() - keep)
	}
}

// mayPrune reports whether a round may change an old item.
func (it *item) mayPrune() bool { return it.isAllowed && it.memory.mark != prune.HardClear }

// softTrim trims every eligible result that has no mark, even once the ratio has fallen.
func (e *Engine) softTrim(old []*item, out *Outcome) {
	out.TrimmedChars = out.GateChars
	e.trimAhead(old)
	for _, it := range old {
		if !it.mayPrune() {
			continue
		}
		if uncut := e.toTrim(it); uncut != nil {
			it.now = e.trimmed(uncut)
			out.Verdict = prune.SoftTrimmed
			out.TrimmedChars -= it.beforeRound.Chars - it.now.Chars
			e.mark(it, prune.SoftTrim)
		}
		out.PrunableChars += it.now.Chars
	}
}

// toTrim returns the version that a trim of an item starts from, which no cap has cut, or nil if there is to be none.
func (e *Engine) toTrim(it *item) *version {
	uncut := it.whole
	if e.release.HasFirstPass {
		uncut = it.afterImages
	}
	if !it.mayPrune() || it.memory.mark != 0 || !e.isTrimmable(uncut) {
		return nil
	}
	return uncut
}

// trimAhead changes no result. The size of a trim may depend on its text, so the many trims
// of a lone request are worked out beforehand, on all cores.
func (e *Engine) trimAhead(old []*item) {
	const many = 1000
	if !e.context.IsNext || len(old) < many {
		return
	}
	parallel.Each(len(old), func(i int) {
		if uncut := e.toTrim(old[i]); uncut != nil && old[i].line != 0 {
			e.trimmed(uncut)
		}
	})
}

// hardClear clears eligible results, oldest first, until the ratio is below the threshold.
func (e *Engine) hardClear(old []*item, out *Outcome) {
	chars := out.TrimmedChars
	for _, it := range old {
		if !it.mayPrune() {
			continue
		}
		if !out.clearsAt(chars, &e.settings, e.route) {
			out.clearing.stopAt(chars)
			return
		}
		out.clearing.goOnAt(chars)
		chars -= it.now.Chars - e.placeholder.Chars
		it.now = e.placeholder
		out.Verdict = prune.HardCleared
		e.mark(it, prune.HardClear)
	}
}

// clearsAt reports whether a round clears another result while the context has some chars.
func (o *Outcome) clearsAt(chars int, s *settings.Pruning, route prune.Route) bool {
	return s.HardClear && o.PrunableChars >= s.MinPrunableToolChars &&
		prune.Ratio(chars, route.WindowTokens) >= s.HardClearRatio
}
