package history

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// This file has steps 1 to 4 of cleanup, which remove what nobody really said.

// dropMirrorsAndAddHeadings is step 1.
func (c *cleaner) dropMirrorsAndAddHeadings(messages []*prune.Message) []*prune.Message {
	return rewrite(messages, func(m *prune.Message) *prune.Message {
		if isMirror(m) {
			return nil
		}
		return c.withHeading(m)
	})
}

// handleEmptyFailures is step 2. A failure ends the history if only silence follows it.
func (c *cleaner) handleEmptyFailures(messages []*prune.Message, endsHistory bool) []*prune.Message {
	for endsHistory && len(messages) > 0 {
		if last := messages[len(messages)-1]; !c.isEmptyFailure(last) && c.withoutSilence(last) != nil {
			break
		}
		messages = messages[:len(messages)-1]
	}
	return rewrite(messages, func(m *prune.Message) *prune.Message {
		switch {
		case !c.isEmptyFailure(m):
			return m
		case c.release.DropsEmptyFailures:
			return nil
		}
		return m.WithText(marker.FailureNotice)
	})
}

func (c *cleaner) isEmptyFailure(m *prune.Message) bool {
	if m.Role != prune.RoleAssistant || m.Reply.Stop != prune.StopError && !isUnbilledStop(m.Reply) {
		return false
	}
	return len(m.Blocks) == 0 || len(m.Blocks) == 1 && m.Blocks[0].MayOpenWith("assistant") &&
		jstext.Trim(c.text(&m.Blocks[0])) == marker.FailureNotice
}

func isUnbilledStop(reply *prune.Reply) bool { return reply.Stop == prune.StopDone && reply.Unbilled }

// dropRepeatedReplies is step 3. It looks through silence, both between the two replies and within them.
func (c *cleaner) dropRepeatedReplies(messages []*prune.Message) []*prune.Message {
	if !c.release.DropsRepeatedReply {
		return messages
	}
	var previous *prune.Message
	return rewrite(messages, func(m *prune.Message) *prune.Message {
		said := c.withoutSilence(m)
		if said == nil {
			return m
		}
		if c.repeats(said, previous) {
			return nil
		}
		previous = said
		return m
	})
}

func (c *cleaner) repeats(m, previous *prune.Message) bool {
	if m.Role != prune.RoleAssistant || !isUnbilledStop(m.Reply) || hasCalls(m) ||
		previous == nil || previous.Role != prune.RoleAssistant {
		return false
	}
	return slices.EqualFunc(m.Blocks, previous.Blocks, func(a, b prune.Block) bool {
		return a.Traits == b.Traits && c.texts.Same(&a, &b)
	})
}

// removeEmptyContent is step 4.
func (c *cleaner) removeEmptyContent(messages []*prune.Message) []*prune.Message {
	isDebris := func(b *prune.Block) bool {
		return isBlank(b) || b.Kind == prune.Image && c.release.DropsAssistantImages
	}
	return rewrite(messages, func(m *prune.Message) *prune.Message {
		m = c.withoutSilence(m)
		switch {
		case m == nil:
		case m.Role == prune.RoleAssistant:
			return nilIfEmpty(m.Without(isDebris))
		case m.Role == prune.RoleToolResult:
			if kept := m.Without(isBlank); len(kept.Blocks) > 0 {
				return kept
			}
			return m.WithText(marker.EmptyResult)
		}
		return m
	})
}

// withoutSilence removes a user's blank text and a reply's NO_REPLY. It returns nil when that leaves no message.
func (c *cleaner) withoutSilence(m *prune.Message) *prune.Message {
	switch m.Role {
	case prune.RoleUser:
		return nilIfEmpty(m.Without(isBlank))
	case prune.RoleAssistant:
		kept := m.Without(c.isSilent)
		wasSilent := kept != m
		if wasSilent && len(kept.Blocks) == 0 {
			return nil
		}
		if (m.Reply.Stop == prune.StopLength || wasSilent && c.release.DropsSilentThinking) && isOnlyThinking(kept) {
			return nil
		}
		return kept
	}
	return m
}

func isOnlyThinking(m *prune.Message) bool {
	return m.Holds(isThinking) && !m.Holds(func(b *prune.Block) bool { return !isThinking(b) && !isBlank(b) })
}

func (c *cleaner) isSilent(b *prune.Block) bool {
	return (b.MayOpenWith(marker.SilentToken) || b.MayOpenWith(`action":`) || b.MayOpenWith(`action" `)) &&
		marker.IsSilence(c.text(b))
}
