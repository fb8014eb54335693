package history

import "prunectl/prune"

const omittedThinking = "[assistant reasoning omitted]"

// removeThinking is step 5.
func (c *cleaner) removeThinking(messages []*prune.Message, endsHistory bool) []*prune.Message {
	if c.rules.thinking == keepThinking {
		return messages
	}
	last := -1
	if endsHistory {
		last = lastReply(messages)
	}
	for i, m := range messages {
		switch {
		case m.Role != prune.RoleAssistant:
		case c.losesAllThinking(m, i == last):
			messages[i] = withoutThinking(m, isThinking)
		default:
			messages[i] = withoutThinking(m, func(b *prune.Block) bool { return b.Has(prune.Unsigned) })
		}
	}
	return messages
}

func (c *cleaner) losesAllThinking(reply *prune.Message, isLast bool) bool {
	return c.rules.thinking == removeAllThinking ||
		c.rules.thinking == keepLastThinking && !isLast ||
		isDatedBefore(reply, c.compactedAt)
}

func isDatedBefore(m *prune.Message, time int64) bool { return m.Time != 0 && m.Time < time }

func withoutThinking(m *prune.Message, match func(*prune.Block) bool) *prune.Message {
	kept := m.Without(match)
	if kept != m && len(kept.Blocks) == 0 {
		return m.WithText(omittedThinking)
	}
	return kept
}

// lastReply returns the place of the last assistant message, or -1.
func lastReply(messages []*prune.Message) int {
	i := len(messages) - 1
	for i >= 0 && messages[i].Role != prune.RoleAssistant {
		i--
	}
	return i
}
