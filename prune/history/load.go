package history

import (
	"sort"

	"prunectl/prune"
)

const (
	mostLoadedEntries = 10_000
	mostLoadedBytes   = 64 << 20
)

// LoadLimitBytes is how much of a transcript a release with a load limit reads, for a window.
func LoadLimitBytes(windowTokens int) int { return min(mostLoadedBytes, max(1024, 8*windowTokens)) }

// A start says where a context begins. Places are among the conversation's messages.
type start struct {
	summary *prune.Message
	first   int
	// resetAt: before it, only what a reset keeps is given.
	resetAt int
	// voidsBefore: before it, updates to the system prompt are void.
	voidsBefore int
}

// lastBoundary returns where a request's context begins, going by the last compaction or reset alone.
func (c *Conversation) lastBoundary(r *Request) start {
	s := start{}
	if len(c.promptUpdates) > 0 {
		s.voidsBefore = int(r.voidsBefore)
	}
	if r.Epoch > 0 {
		boundary := c.boundaries[r.Epoch-1]
		s.summary, s.first = boundary.summary, boundary.firstKept
		if boundary.summary == nil {
			s.resetAt = boundary.firstNew
		}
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
		if boundary := c.boundaries[r.Epoch-1]; boundary.entry < from && int64(c.Branch.Entries[boundary.entry].Bytes) > room(from) {
			s.summary = nil
		}
	}
	return s
}

// appendGiven appends the messages of a context that lie between two places, after its summary if they begin it.
func (c *Conversation) appendGiven(messages []*prune.Message, s start, from, to int) []*prune.Message {
	if s.summary != nil && from == s.first {
		messages = append(messages, s.summary)
	}
	for i := from; i < to; i++ {
		if c.gives(s, i) {
			messages = append(messages, c.Messages[i])
		}
	}
	return messages
}

func (c *Conversation) gives(s start, i int) bool {
	return (i >= s.resetAt || c.Messages[i].Role.HasContent()) && (i >= s.voidsBefore || !c.promptUpdates[c.Messages[i]])
}

// leftOut counts the messages that a context loses by beginning later.
func (c *Conversation) leftOut(whole, loaded start) int {
	count := loaded.first - whole.first
	for i := whole.first; i < min(loaded.first, max(whole.resetAt, whole.voidsBefore)); i++ {
		if !c.gives(whole, i) {
			count--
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
	for _, m := range c.appendGiven(nil, whole, whole.first, int(r.seen)) {
		isSummary := m == whole.summary
		if isSummary && (len(context.Messages) == 0 || context.Messages[0] != m) || !isSummary && m.Line < context.FirstLine {
			messages = append(messages, m)
		}
	}
	return messages
}

// Kept returns the messages that the last compaction or reset before a request kept, and all since.
func (c *Conversation) Kept(r *Request) []*prune.Message {
	return c.Messages[c.lastBoundary(r).first:r.seen]
}
