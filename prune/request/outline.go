package request

import (
	"sort"

	"prunectl/prune"
	"prunectl/prune/internal/sliding"
)

// An outline is what the stages ask of a list of messages: their sizes, and where the replies and turns lie.
// A message keeps its place while others ahead of it come and go, so the first place need not be 0.
type outline struct {
	// running has, by place, origin plus the size of all up to and including that message.
	running sliding.List[prune.Amount]
	origin  prune.Amount
	// These have places. madeUp are the results that history cleanup made up.
	replies, users, madeUp sliding.List[int]
	// completed are the turns that have a reply.
	completed sliding.List[completedTurn]
	items     sliding.List[item]
}

type completedTurn struct{ start, firstReply int }

func (o *outline) firstPlace() int { return o.running.First() }
func (o *outline) endPlace() int   { return o.running.End() }

func (o *outline) runningBefore(place int) prune.Amount {
	if place == o.firstPlace() {
		return o.origin
	}
	return *o.running.At(place - 1)
}

func (o *outline) sizeBefore(place int) prune.Amount { return o.runningBefore(place).Minus(o.origin) }

// firstUser returns the place of the first user message, or the end if there is none.
func (o *outline) firstUser() int {
	if o.users.Len() == 0 {
		return o.endPlace()
	}
	return o.users.All()[0]
}

// itemFrom returns the index of the first item at a place or after it.
func (o *outline) itemFrom(place int) int {
	items := o.items.All()
	return o.items.First() + sort.Search(len(items), func(i int) bool { return int(items[i].place) >= place })
}

// completedFrom returns the number of the first turn that was completed at a place or after it.
func (o *outline) completedFrom(place int) int {
	turns := o.completed.All()
	return o.completed.First() + sort.Search(len(turns), func(i int) bool { return turns[i].firstReply >= place })
}

// lastTurnStart returns the place at which the last turn starts, if any does.
// A turn starts at a user message, or at a tool result that precedes them all.
func (o *outline) lastTurnStart() (place int, exists bool) {
	switch {
	case o.users.Len() > 0:
		return o.users.Last(), true
	case o.items.Len() > 0:
		return int(o.items.All()[0].place), true
	}
	return 0, false
}

// push adds a message, and returns its place. The caller adds its item, if it has one.
func (o *outline) push(m *prune.Message, size prune.Amount) (place int) {
	place = o.endPlace()
	o.running.Push(o.runningBefore(place).Plus(size))
	switch {
	case m.Role == prune.RoleAssistant:
		o.replies.Push(place)
		if start, exists := o.lastTurnStart(); exists && (o.completed.Len() == 0 || o.completed.Last().start != start) {
			o.completed.Push(completedTurn{start: start, firstReply: place})
		}
	case m.Role == prune.RoleUser:
		o.users.Push(place)
	case m.Role == prune.RoleToolResult && m.Line == 0:
		o.madeUp.Push(place)
	}
	return place
}

// reset empties the outline, for messages from a place on.
func (o *outline) reset(firstPlace int) {
	o.running.Reset(firstPlace)
	o.origin = prune.Amount{}
	o.replies.Reset(0)
	o.users.Reset(0)
	o.madeUp.Reset(0)
	o.completed.Reset(0)
	o.items.Reset(0)
}

// truncate drops the messages from a place on.
func (o *outline) truncate(place int) {
	o.running.Truncate(place)
	o.replies.Truncate(sliding.Search(&o.replies, place))
	o.users.Truncate(sliding.Search(&o.users, place))
	o.madeUp.Truncate(sliding.Search(&o.madeUp, place))
	o.completed.Truncate(o.completedFrom(place))
	o.items.Truncate(o.itemFrom(place))
}

// replaceHead puts another outline in place of all before the place at which that one ends. A turn must start there.
func (o *outline) replaceHead(head *outline) {
	place := head.endPlace()
	o.origin = o.runningBefore(place).Minus(head.sizeBefore(place))
	running := head.running.All()
	for i := range running {
		running[i] = running[i].Plus(o.origin)
	}
	o.running.ReplaceHead(place, running)
	o.replies.ReplaceHead(sliding.Search(&o.replies, place), head.replies.All())
	o.users.ReplaceHead(sliding.Search(&o.users, place), head.users.All())
	o.madeUp.ReplaceHead(sliding.Search(&o.madeUp, place), head.madeUp.All())
	o.completed.ReplaceHead(o.completedFrom(place), head.completed.All())
	o.items.ReplaceHead(o.itemFrom(place), head.items.All())
}
