package prune

import "strings"

// The texts that history cleanup writes.
const (
	failureNotice   = "[assistant turn failed before producing content]"
	emptyResult     = "[empty content omitted]"
	omittedThinking = "[assistant reasoning omitted]"
	missingResult   = "[openclaw] missing tool result in session history; " +
		"inserted synthetic error result for transcript repair."
)

// This file holds the steps of history cleanup that look at one message at a
// time. Those that relate messages to each other are in history.go.

func isEmptyFailure(m *Message) bool {
	if m.Role != RoleAssistant {
		return false
	}
	empty := len(m.Blocks) == 0 || m.isOnly(isFailureNotice)
	return empty && (m.Reply.Stop == StopError || m.Reply.Stop == StopDone && m.Reply.Unbilled)
}

// repeats reports whether m is an unbilled copy of the reply just before it.
func repeats(m, previous *Message, texts Texts) bool {
	if m.Role != RoleAssistant || m.Reply.Stop != StopDone || !m.Reply.Unbilled || m.holds(isToolCall) ||
		previous == nil || previous.Role != RoleAssistant {
		return false
	}
	return sameContent(m, previous, texts)
}

func sameContent(a, b *Message, texts Texts) bool {
	if len(a.Blocks) != len(b.Blocks) {
		return false
	}
	for i := range a.Blocks {
		x, y := &a.Blocks[i], &b.Blocks[i]
		if x.Kind != y.Kind || x.Extent != y.Extent || x.Traits != y.Traits || texts.Of(x) != texts.Of(y) {
			return false
		}
	}
	return true
}

func isBlank(b *Block) bool { return b.has(blank) }

// withoutSilence removes what users and the model did not really say. It returns nil when that leaves no message.
func (r *Release) withoutSilence(m *Message) *Message {
	switch m.Role {
	case RoleUser:
		if m = m.without(isBlank); len(m.Blocks) == 0 {
			return nil
		}
	case RoleAssistant:
		kept := m.without(func(b *Block) bool { return b.has(silent) })
		wasSilent := kept != m
		onlyThought := kept.holds(isThinking) && !kept.holds(func(b *Block) bool { return !isThinking(b) && !isBlank(b) })
		if wasSilent && len(kept.Blocks) == 0 || onlyThought && (m.Reply.Stop == StopLength || wasSilent && r.dropsSilentThinking) {
			return nil
		}
		return kept
	}
	return m
}

// withoutDebris removes a reply's blank text and, in some releases, its images.
func (r *Release) withoutDebris(m *Message) *Message {
	return m.without(func(b *Block) bool { return isBlank(b) || b.Kind == Image && r.dropsAssistantImages })
}

func (r *Release) withoutBrokenCalls(m *Message) *Message {
	return m.without(func(b *Block) bool {
		// A bar in the id marks OpenAI's Responses API, which leaves partialJson on finished calls.
		return b.has(InvalidCall) || b.has(PartialCall) &&
			(!r.keepsFinishedPartials || m.Reply.Stop != StopToolUse || !strings.Contains(b.Call.ID, "|"))
	})
}

func withoutBlankOutput(result *Message) *Message {
	if result = result.without(isBlank); len(result.Blocks) == 0 {
		return result.withText(emptyResult)
	}
	return result
}

// withoutStaleThinking removes the thinking that a provider would reject:
// unsigned, or signed before the compaction.
func withoutStaleThinking(m *Message, compactedAt int64) *Message {
	if m.Time != 0 && m.Time < compactedAt {
		return withoutThinking(m)
	}
	return orOmittedThinking(m.without(func(b *Block) bool { return b.has(Unsigned) }))
}

func withoutThinking(m *Message) *Message {
	if !m.holds(isThinking) {
		return m
	}
	return orOmittedThinking(m.without(isThinking))
}

func orOmittedThinking(m *Message) *Message {
	if len(m.Blocks) == 0 {
		return m.withText(omittedThinking)
	}
	return m
}
