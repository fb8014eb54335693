package history

import (
	"math"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// dropIdleHeartbeats is step 10. A turn runs from a user message to the next.
func (c *cleaner) dropIdleHeartbeats(messages []*prune.Message) []*prune.Message {
	kept := messages[:0]
	for len(messages) > 0 {
		length := 1
		for length < len(messages) && messages[length].Role != prune.RoleUser {
			length++
		}
		if turn := messages[:length]; !c.isHeartbeat(turn[0]) || !c.isIdle(turn[1:]) {
			kept = append(kept, turn...)
		}
		messages = messages[length:]
	}
	return kept
}

func (c *cleaner) isHeartbeat(m *prune.Message) bool {
	if m.Role != prune.RoleUser {
		return false
	}
	first := slices.IndexFunc(m.Blocks, func(b prune.Block) bool { return b.Kind == prune.Text })
	if first < 0 || !m.Blocks[first].MayOpenWith("OpenClaw") && !m.Blocks[first].MayOpenWith("Read HEARTBEAT") {
		return false
	}
	// What follows a prompt's first line cannot change the answer.
	const longerThanAnyPrompt = 400
	text := jstext.Trim(c.joinText(m, longerThanAnyPrompt))
	opensWith := func(prompt string) bool {
		rest, found := strings.CutPrefix(text, prompt)
		return found && (rest == "" || rest[0] == '\n')
	}
	return slices.Contains(c.release.Heartbeats, text) || slices.ContainsFunc(c.release.HeartbeatPrompts, opensWith)
}

// isIdle reports whether what follows a heartbeat found nothing to tell the user.
func (c *cleaner) isIdle(answers []*prune.Message) bool {
	acknowledged, onlyCalls := false, true
	for i, m := range answers {
		// Each reply is followed by the results of its calls, in order.
		results := answers[i+1:]
		for call := range calls(m) {
			result := results[0]
			results = results[1:]
			if call.Call.Tool == marker.RespondTool && call.Has(prune.Notifies) && !result.Failed {
				return false
			}
			acknowledged = acknowledged || call.Call.Tool == marker.RespondTool && !call.Has(prune.Notifies)
		}
		switch {
		case acknowledged || m.Role == prune.RoleToolResult || hasCalls(m):
		case m.Role != prune.RoleAssistant:
			return false
		default:
			acknowledged = c.acknowledges(m)
			onlyCalls = false
		}
	}
	return acknowledged || onlyCalls
}

func (c *cleaner) acknowledges(reply *prune.Message) bool {
	if reply.Holds(func(b *prune.Block) bool {
		return b.Kind != prune.Text && (b.Kind != prune.Thinking || !c.release.ThinkingAcknowledges)
	}) {
		return false
	}
	return marker.IsAcknowledgement(c.joinText(reply, math.MaxInt))
}

// joinText joins a message's text blocks until it has enough bytes.
func (c *cleaner) joinText(m *prune.Message, enough int) string {
	var joined strings.Builder
	for i := 0; i < len(m.Blocks) && joined.Len() < enough; i++ {
		if m.Blocks[i].Kind == prune.Text {
			joined.WriteString(c.text(&m.Blocks[i]))
		}
	}
	return joined.String()
}
