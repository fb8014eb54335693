package request

import "prunectl/prune"

// An item is a message that a stage can change: a tool result, or a user message with something for image cleanup.
//
// It holds five versions of that message. All five start as whole, and this is what is true of each:
//
//   - whole is the message as history cleanup left it. It never changes.
//   - afterImages is whole after image cleanup if that reaches the item, and otherwise whole. It depends on no
//     setting, and is what pruning's savings are measured from. [Engine.SetContext] keeps it current.
//   - beforeRound is what the stages ahead of pruning make of whole. The gates see it, and a round starts from it.
//   - withoutRound is what all the stages made of whole in the last request that had no round and worked on the item.
//   - now is the version that the stages have got to. A request that works on the item starts it at whole, or in a
//     round at beforeRound, and ends with it as what was sent. At any other time it means nothing.
//
// Unless the item is stale, beforeRound and withoutRound are also what the next request would make of it, which
// is why that request need not work on it. Whatever could change either of them must call markStale.
//
// The layout's totals are sums over the first four versions, so they must be kept in step with any change to one.
type item struct {
	whole, afterImages, beforeRound, withoutRound, now *version
	// memory is nil for a user message, and for a result until a request first works on it.
	memory *memory

	rate prune.Rate
	// line is in the transcript, index among the items, and place among the messages of the context.
	line, index, place int32
	isResult           bool
	// isAllowed says that it is a result of a tool that may be pruned.
	isAllowed bool
	// isStale says that the layout lists it as stale.
	isStale bool
	// pruned is what the latest round did to it.
	pruned prune.Actions
}

// amountBetween returns by how much one size of the item exceeds another.
func (it *item) amountBetween(from, to prune.Size) prune.Amount {
	return it.rate.Amount(prune.Size{Chars: from.Chars - to.Chars, Images: from.Images - to.Images})
}
