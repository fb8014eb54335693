package history

import (
	"slices"

	"prunectl/prune"
)

var opener = (&prune.Message{Role: prune.RoleUser}).WithText("(session bootstrap)")

// mergeNeighbours is step 9. Only the first stretch of a history can start with a reply.
func (c *cleaner) mergeNeighbours(messages []*prune.Message) []*prune.Message {
	merged := messages[:0]
	for len(messages) > 0 {
		m, length := messages[0], 1
		merges := m.Role == prune.RoleAssistant && c.rules.mergesReplies || m.Role == prune.RoleUser && c.rules.mergesUsers
		for merges && length < len(messages) && messages[length].Role == m.Role {
			length++
		}
		if length > 1 {
			m = m.WithBlocks(slices.Clip(m.Blocks))
			for _, next := range messages[1:length] {
				m.Blocks = append(m.Blocks, next.Blocks...)
			}
		}
		merged, messages = append(merged, m), messages[length:]
	}
	if c.rules.addsOpener && len(merged) > 0 && merged[0].Role == prune.RoleAssistant {
		return slices.Insert(merged, 0, opener)
	}
	return merged
}
