package history

import (
	"iter"
	"slices"

	"prunectl/prune"
	"prunectl/prune/internal/sliding"
)

// Context is what a request holds before pruning, image cleanup and the caps.
type Context struct {
	// Messages are valid until the builder is asked for another context.
	Messages []*prune.Message
	// Overlap says which of them the builder's previous context had.
	Overlap Overlap
	// History counts the messages before the current turn.
	History int
	// Cleaned says that history was cleaned up anew for this request.
	Cleaned bool
	// IsNext says that this is the next request, which a new user message will end.
	IsNext bool
	// Unloaded counts the messages that the load limit left out, and Limited those that a channel's limit did.
	Unloaded, Limited int
	// FirstLine is the line from which messages were let in, or 0 when those limits left none out.
	FirstLine int
	// Unrecorded says which of the Messages are results that the record, if there is one, takes for never sent.
	Unrecorded []int
}

// Overlap is the stretch that a context has in common with the one before. Whoever follows the contexts
// need only look at what lies on either side of it. The zero value says that nothing is in common.
//
//	previous context:  | OldHead | Kept | ...
//	this context:        | Head  | Kept | ...
//
// There is a head only when the start of history has moved, and the kept stretch then begins with a user message.
type Overlap struct{ OldHead, Head, Kept int }

// Head returns the messages ahead of the overlap.
func (c *Context) Head() []*prune.Message { return c.Messages[:c.Overlap.Head] }

// Tail returns the messages after the overlap.
func (c *Context) Tail() []*prune.Message { return c.Messages[c.Overlap.Head+c.Overlap.Kept:] }

// slide takes a list from the previous context to all but the tail of the next.
func (o Overlap) slide(messages *sliding.List[*prune.Message], head []*prune.Message) {
	keptFrom := messages.First() + o.OldHead
	messages.Truncate(keptFrom + o.Kept)
	messages.ReplaceHead(keptFrom, head)
}

// Keep stores contexts by what each adds, so that they can be gone through again, and by several goroutines.
func Keep(contexts iter.Seq2[int, *Context]) iter.Seq2[int, *Context] {
	var kept []Context // The Messages of each are only its head and its tail.
	for _, c := range contexts {
		added := *c
		added.Messages = slices.Concat(c.Head(), c.Tail())
		kept = append(kept, added)
	}
	return func(yield func(int, *Context) bool) {
		var c Context
		var messages sliding.List[*prune.Message]
		for i := range kept {
			c = kept[i]
			c.Overlap.slide(&messages, c.Head())
			messages.Push(c.Messages[c.Overlap.Head:]...)
			c.Messages = messages.All()
			if !yield(i, &c) {
				return
			}
		}
	}
}
