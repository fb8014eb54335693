package request

import (
	"prunectl/prune"
)

// trailingFloor is how much of a result the model has not yet seen a cut tries to keep.
const trailingFloor = 2000

// Caps are the limits on tool results that hold on every request, for every provider.
type Caps struct {
	// Each limits the size of a result, Guard the load that the guard lets through, and Total the size of all.
	Each, Guard, Total int
}

// CapsFor returns the limits on a route.
func CapsFor(route prune.Route) Caps {
	window := route.WindowTokens
	each := 16_000
	switch {
	case route.ResultMaxChars > 0:
		each = route.ResultMaxChars
	case window >= 200_000:
		each = 64_000
	case window >= 100_000:
		each = 32_000
	}
	each = min(each, 4*int(0.3*float64(window)))
	return Caps{Each: each, Guard: max(1024, window), Total: max(4*each, 2*window)}
}

// cutSize is a result's size as the cap and the total see it.
func (ed *editor) cutSize(v *version) int {
	if ed.release.WeighsCuts {
		return int(v.weighed)
	}
	return int(v.length)
}

// cap is the stage that cuts each result down to the limit for one.
func (e *Engine) cap(work []*item) {
	limit := CapsFor(e.route).Each
	for _, it := range work {
		if e.cutSize(it.now) <= limit || !it.isResult {
			continue
		}
		floor := 0
		if int(it.index) >= e.firstTrailing {
			floor = trailingFloor
			e.markStale(it) // Even if the floor spares it now, it will not in the next request.
		}
		e.rememberCut(it, e.cutTo(it.now, limit, floor, longNotice))
	}
}

// total is the stage that cuts results until all fit together. It takes only those that
// were never sent and are not trailing, so in an undisturbed session it cuts nothing.
func (e *Engine) total(work []*item) (cuts int) {
	if !e.release.CutsTotal {
		return 0
	}
	size, nonEmpty := e.totals.weighed, e.totals.nonEmpty
	for _, it := range work {
		if it.isResult {
			size += int(it.now.weighed - it.withoutRound.weighed)
			nonEmpty += int(min(1, it.now.weighed) - min(1, it.withoutRound.weighed))
		}
	}
	limit := CapsFor(e.route).Total
	notice := longNotice
	if limit < len(longNotice.of(1))*nonEmpty {
		notice = shortNotice
	}
	for _, it := range work {
		if size <= limit || nonEmpty < 2 || int(it.index) >= e.firstTrailing {
			break
		}
		if !it.isResult || e.wasSent(it) {
			continue
		}
		before := e.cutSize(it.now)
		e.rememberCut(it, e.cutTo(it.now, max(len(notice.of(1)), before-(size-limit)), 0, notice))
		if taken := before - e.cutSize(it.now); taken > 0 {
			size -= taken
			cuts++
		}
	}
	return cuts
}

// findTrailing returns the first item among the results that the model has not yet answered.
func (e *Engine) findTrailing() int {
	place := e.endPlace()
	switch {
	case e.release.TrailsFromLastReply && e.replies.Len() > 0:
		place = e.replies.Last()
	case e.release.TrailsFromLastReply:
		place = e.firstPlace()
	case !e.context.IsNext:
		for place > e.firstPlace() && e.messageAt(place-1).Role == prune.RoleToolResult {
			place--
		}
	}
	return e.itemFrom(place)
}
