package history

import (
	"slices"

	"prunectl/prune"
)

var opener = (&prune.Message{Role: prune.RoleUser}).WithText("(session bootstrap)")

// mergeNeighbours is step 9. Only the first stretch of a history can start with a reply.
func (c *cleaner) mergeNeighbours(messages, runs []*prune.Message) []*prune.Message {
	for i := 0; len(runs) > 0; i++ {
		if messages[i].Line == runs[0].Line {
			messages[i] = runs[0]
			runs = runs[1:]
		}
	}
	merged := messages[:0]
	for len(messages) > 0 {
		m, length := messages[0], 1
		merges := m.Role == prune.RoleAssistant && c.rules.mergesReplies || c.mergesInto(m)
		for merges && length < len(messages) && messages[length].Role == m.Role {
			length++
		}
		if length > 1 {
			m = m.WithBlocks(slices.Clip(m.Blocks))
			for _, next := range messages[1:length] {
				m.Blocks = append(m.Blocks, next.Blocks...)
			}
		}
		merged = append(merged, m)
		messages = messages[length:]
	}
	if c.rules.addsOpener && len(merged) > 0 && merged[0].Role == prune.RoleAssistant {
		return slices.Insert(merged, 0, opener)
	}
	return merged
}

// mergesInto reports whether a user message is merged into the message before it, which is nil if there is none.
func (c *cleaner) mergesInto(previous *prune.Message) bool {
	return c.rules.mergesUsers && previous != nil && previous.Role == prune.RoleUser
}
