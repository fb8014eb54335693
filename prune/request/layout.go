package request

import (
	"slices"
	"sort"

	"prunectl/prune"
	"prunectl/prune/history"
)

// A layout follows the contexts: where their replies and turns lie, and an item for each message that a stage can change.
// Places are among the context's messages.
type layout struct {
	rate func(line int) prune.Rate

	context *history.Context
	// upTo has the size of the context up to and including each message.
	upTo    []prune.Amount
	replies []int
	users   []int
	// madeUp are the results that history cleanup made up.
	madeUp []int
	turns  turns
	items  []item
	// itemOn has the item of each line, if that is still in the context.
	itemOn []int32
	// imageCleanupReach counts the items that image cleanup reaches, and firstTrailing is the first that the model has yet to answer.
	imageCleanupReach, firstTrailing int
	totals                           totals

	// All items from staleFrom on are stale, and so are those before it that stale lists.
	staleFrom int
	stale     []int32
}

// An item is a tool result, or a user message with something for image cleanup.
type item struct {
	// now is the version that the stages have got to.
	now *version
	// whole is as history cleanup left it, and afterImages the same after image cleanup, if that reaches it.
	whole, afterImages *version
	// beforeRound is as a round finds it, and withoutRound as it goes out when there is none.
	beforeRound, withoutRound *version
	memory                    *memory

	rate               prune.Rate
	line, index, place int32
	isResult           bool
	// isPrunable: the result follows the first user message, and its tool is allowed.
	isPrunable bool
	// isStale: it may come out differently in the next request.
	isStale bool
	// pruned is what the latest round did to it.
	pruned prune.Actions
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

// Measure takes in a context without sending it.
func (e *Engine) Measure(c *history.Context, route prune.Route) Sizes {
	if route != e.route {
		e.route, e.staleFrom = route, 0
	}
	e.context = c
	e.truncate(min(c.Shared, len(e.upTo)))
	e.upTo = slices.Grow(e.upTo, len(c.Messages)-len(e.upTo))
	for _, m := range c.Messages[len(e.upTo):] {
		e.push(m)
	}
	e.moveImageCleanup(e.itemsBefore(e.imageCleanupEnd()))
	return Sizes{e.sizeBefore(len(e.upTo)), e.totals.cleanup, e.totals.results, len(e.replies)}
}

func (l *layout) sizeBefore(place int) prune.Amount {
	if place == 0 {
		return prune.Amount{}
	}
	return l.upTo[place-1]
}

func (l *layout) itemsBefore(place int) int {
	return sort.Search(len(l.items), func(i int) bool { return int(l.items[i].place) >= place })
}

// truncate keeps the first messages.
func (e *Engine) truncate(count int) {
	if count == len(e.upTo) {
		return
	}
	e.upTo, e.replies, e.users = e.upTo[:count], placesBefore(e.replies, count), placesBefore(e.users, count)
	e.madeUp = placesBefore(e.madeUp, count)
	e.turns.truncate(count)
	kept := e.itemsBefore(count)
	for i := kept; i < len(e.items); i++ {
		e.count(&e.items[i], -1)
		e.memories.letGo(e.items[i].memory)
	}
	e.items, e.imageCleanupReach, e.staleFrom = e.items[:kept], min(e.imageCleanupReach, kept), min(e.staleFrom, kept)
}

func placesBefore(places []int, end int) []int { return places[:sort.SearchInts(places, end)] }

func (e *Engine) push(m *prune.Message) {
	place, rate := len(e.upTo), e.rate(m.Line)
	e.upTo = append(e.upTo, e.sizeBefore(place).Plus(rate.Amount(e.release.Size(m))))
	e.turns.push(m.Role, place)
	switch m.Role {
	case prune.RoleAssistant:
		e.replies = append(e.replies, place)
	case prune.RoleUser:
		e.users = append(e.users, place)
	case prune.RoleToolResult:
		if m.Line == 0 {
			e.madeUp = append(e.madeUp, place)
		}
	}
	isResult := m.Role == prune.RoleToolResult
	if !isResult && (m.Role != prune.RoleUser || !m.Holds(mayBeCleaned)) {
		return
	}
	whole := e.versionOf(m)
	e.itemOn[m.Line] = int32(len(e.items))
	e.items = append(e.items, item{
		whole: whole, afterImages: whole, beforeRound: whole, withoutRound: whole,
		rate: rate, line: int32(m.Line), index: int32(len(e.items)), place: int32(place),
		isResult: isResult, isPrunable: isResult && len(e.users) > 0 && e.tools.Allows(m.Tool),
	})
	e.count(&e.items[len(e.items)-1], +1)
}

// moveImageCleanup lets image cleanup reach that many items.
func (e *Engine) moveImageCleanup(reach int) {
	for i := min(reach, e.imageCleanupReach); i < max(reach, e.imageCleanupReach); i++ {
		it := &e.items[i]
		e.count(it, -1)
		it.afterImages = it.whole
		if i < reach {
			it.afterImages = e.withoutImages(it.whole)
		}
		e.count(it, +1)
		if it.whole.hasMedia || it.withoutRound.hasMedia {
			e.markStale(it)
		}
	}
	e.imageCleanupReach = reach
}
