package request

import (
	"prunectl/prune"
	"prunectl/prune/history"
)

// A layout follows the contexts of a conversation, and takes in only what each does not share with the one before.
type layout struct {
	rate func(line int) prune.Rate

	context *history.Context
	outline
	// newHead is a buffer for the outline of a context's head.
	newHead outline
	// itemOn has the index of the item of each line. It is out of date once that has left the context.
	itemOn []int32
	// imageCleanupReach is the index of the first item that image cleanup does not reach.
	imageCleanupReach int
	// firstTrailing is the index of the first item that the model has yet to answer.
	firstTrailing int
	totals        totals

	// All items from the index staleFrom on are stale, and so are those before it that stale lists.
	staleFrom int
	stale     []int32
}

// Sizes are what a context holds, whatever the settings.
type Sizes struct {
	Before prune.Amount
	// ImageCleanup is what that stage takes away when nothing is pruned.
	ImageCleanup prune.Amount
	// Results is the size of the tool results after that cleanup.
	Results    prune.Amount
	Assistants int
}

// SetContext takes in the next context without sending it, and returns its sizes.
func (e *Engine) SetContext(c *history.Context, route prune.Route) Sizes {
	if route != e.route {
		e.route = route
		e.staleFrom = e.items.First()
	}
	e.context = c
	tail := c.Messages
	if overlap := c.Overlap; overlap.Kept == 0 || e.running.Len() == 0 {
		e.dropAll()
	} else {
		keptFrom := e.firstPlace() + overlap.OldHead
		e.dropTail(keptFrom + overlap.Kept)
		e.changeHead(keptFrom, c.Head())
		tail = c.Tail()
	}
	e.running.Grow(len(tail))
	for _, m := range tail {
		if it := e.addMessage(&e.outline, m); it != nil {
			e.admit(it, e.items.End()-1)
		}
	}
	e.moveImageCleanup(e.itemFrom(e.imageCleanupEnd()))
	return Sizes{
		Before:       e.sizeBefore(e.endPlace()),
		ImageCleanup: e.totals.cleanup,
		Results:      e.totals.results,
		Assistants:   e.replies.Len(),
	}
}

func (l *layout) messageAt(place int) *prune.Message { return l.context.Messages[place-l.firstPlace()] }

func (e *Engine) dropAll() {
	e.dismiss(e.items.All())
	e.reset(0)
	e.totals = totals{}
	e.imageCleanupReach = 0
	e.staleFrom = 0
}

// dropTail drops the messages from a place on.
func (e *Engine) dropTail(place int) {
	if place == e.endPlace() {
		return
	}
	from := e.itemFrom(place)
	e.dismiss(e.items.Between(from, e.items.End()))
	e.truncate(place)
	e.imageCleanupReach = min(e.imageCleanupReach, from)
	e.staleFrom = min(e.staleFrom, from)
}

// changeHead puts some messages in place of those before a place.
func (e *Engine) changeHead(place int, head []*prune.Message) {
	if place == e.firstPlace() && len(head) == 0 {
		return
	}
	e.newHead.reset(place - len(head))
	for _, m := range head {
		e.addMessage(&e.newHead, m)
	}
	firstKept := e.itemFrom(place)
	e.dismiss(e.items.Between(e.items.First(), firstKept))
	e.replaceHead(&e.newHead)

	if e.staleFrom < firstKept {
		e.staleFrom = e.items.First()
	}
	if e.imageCleanupReach < firstKept {
		e.imageCleanupReach = e.items.First()
	}
	for i := e.items.First(); i < firstKept; i++ {
		e.admit(e.items.At(i), i)
	}
}

// addMessage adds a message to an outline, and returns its item or nil.
func (e *Engine) addMessage(o *outline, m *prune.Message) *item {
	rate := e.rate(m.Line)
	place := o.push(m, rate.Amount(e.release.Size(m)))
	isResult := m.Role == prune.RoleToolResult
	if !isResult && (m.Role != prune.RoleUser || !m.MayHoldMedia()) {
		return nil
	}
	whole := e.versionOf(m)
	o.items.Push(item{
		whole: whole, afterImages: whole, beforeRound: whole, withoutRound: whole,
		rate: rate, line: int32(m.Line), place: int32(place),
		isResult: isResult, isAllowed: isResult && e.tools.Allows(m.Tool),
	})
	return o.items.At(o.items.End() - 1)
}

// admit takes a new item into the bookkeeping.
func (e *Engine) admit(it *item, index int) {
	it.index = int32(index)
	e.itemOn[it.line] = it.index
	if index < e.imageCleanupReach {
		it.afterImages = e.withoutImages(it.whole)
	}
	e.count(it, +1)
	e.markStale(it)
}

// dismiss takes items that are about to be dropped out of the bookkeeping.
func (e *Engine) dismiss(items []item) {
	for i := range items {
		e.count(&items[i], -1)
		e.memories.letGo(items[i].memory)
	}
}

// moveImageCleanup lets image cleanup reach the items before an index.
func (e *Engine) moveImageCleanup(reach int) {
	for i := min(reach, e.imageCleanupReach); i < max(reach, e.imageCleanupReach); i++ {
		it := e.items.At(i)
		if !it.whole.hasMedia && !it.withoutRound.hasMedia {
			continue
		}
		e.count(it, -1)
		it.afterImages = it.whole
		if i < reach {
			it.afterImages = e.withoutImages(it.whole)
		}
		e.count(it, +1)
		e.markStale(it)
	}
	e.imageCleanupReach = reach
}
