package history

import (
	"slices"
	"sort"

	"prunectl/prune"
)

const (
	mostLoadedEntries = 10_000
	mostLoadedBytes   = 64 << 20
)

// LoadLimitBytes is how much of a transcript a release with a load limit reads, for a window.
func LoadLimitBytes(windowTokens int) int { return min(mostLoadedBytes, max(1024, 8*windowTokens)) }

// A start says where a context begins.
type start struct {
	summary *prune.Message
	// first is the index of its first message, among those of the conversation.
	first int
	boundaryEffects
}

// boundaryEffects are what the last compaction, reset or restart of the system prompt does to the messages it keeps.
type boundaryEffects struct {
	// compactedAt is the time of the compaction, or 0.
	compactedAt int64
	// resetAt is the index before which only user messages, replies and results are visible.
	resetAt int
	// voidUpdates counts the updates to the system prompt that are void. They are the earliest ones.
	voidUpdates int
}

// lastBoundary returns where a request's context begins, going by the last compaction or reset alone.
func (c *Conversation) lastBoundary(r *Request) start {
	var s start
	s.voidUpdates = sort.SearchInts(c.promptUpdates, int(r.voidsBefore))
	if r.Epoch == 0 {
		return s
	}
	boundary := &c.boundaries[r.Epoch-1]
	s.summary = boundary.summary
	s.first = boundary.firstKept
	if boundary.summary == nil {
		s.resetAt = boundary.firstNew
	} else {
		s.compactedAt = boundary.summary.Time
	}
	return s
}

// loadLimit moves a start forward, until what follows it fits the limit.
func (c *Conversation) loadLimit(s start, r *Request, windowTokens int) start {
	end := c.before[r.loadsBefore]
	room := func(from int) int64 {
		return int64(LoadLimitBytes(windowTokens)-c.HeaderBytes) - (end.bytes - c.before[from].bytes)
	}
	from := sort.Search(int(r.loadsBefore), func(from int) bool {
		return room(from) >= 0 && end.entries-c.before[from].entries <= mostLoadedEntries
	})
	s.first = max(s.first, int(c.before[from].messages))
	if r.Epoch > 0 {
		// A compaction that was not reached keeps its summary only if it fits in what is left.
		entry := c.boundaries[r.Epoch-1].entry
		if entry < from && int64(c.Branch.Entries[entry].Bytes) > room(from) {
			s.summary = nil
		}
	}
	return s
}

// appendVisible appends the messages of a context that lie between two indexes, after its summary if they begin it.
func (c *Conversation) appendVisible(messages []*prune.Message, s start, from, to int) []*prune.Message {
	if s.summary != nil && from == s.first {
		messages = append(messages, s.summary)
	}
	for i := from; i < to; i++ {
		if c.isVisible(s, i) {
			messages = append(messages, c.Messages[i])
		}
	}
	return messages
}

func (c *Conversation) isVisible(s start, index int) bool {
	_, isVoid := slices.BinarySearch(c.promptUpdates[:s.voidUpdates], index)
	return !isVoid && (index >= s.resetAt || c.Messages[index].Role.HasContent())
}

// leftOut counts the messages that a context loses by beginning later.
func (c *Conversation) leftOut(whole, loaded start) int {
	afterReset := min(loaded.first, max(whole.first, whole.resetAt))
	void := c.promptUpdates[:whole.voidUpdates]
	count := loaded.first - afterReset - (sort.SearchInts(void, loaded.first) - sort.SearchInts(void, afterReset))
	for i := whole.first; i < afterReset; i++ {
		if c.isVisible(whole, i) {
			count++
		}
	}
	if whole.summary != loaded.summary {
		count++
	}
	return count
}

// LeftOut returns the messages that the load limit or a channel's limit kept from a request's context.
func (c *Conversation) LeftOut(r *Request, context *Context) (messages []*prune.Message) {
	if context.FirstLine == 0 {
		return nil
	}
	whole := c.lastBoundary(r)
	for _, m := range c.appendVisible(nil, whole, whole.first, int(r.seen)) {
		isLeftOut := m.Line < context.FirstLine
		if m == whole.summary {
			isLeftOut = len(context.Messages) == 0 || context.Messages[0] != m
		}
		if isLeftOut {
			messages = append(messages, m)
		}
	}
	return messages
}

// Kept returns the messages that the last compaction or reset before a request kept, and all since.
func (c *Conversation) Kept(r *Request) []*prune.Message {
	return c.Messages[c.lastBoundary(r).first:r.seen]
}
