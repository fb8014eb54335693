package prune

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	ackToken = "HEARTBEAT_OK"
	// ackSlack is how much else an acknowledgement may say.
	ackSlack = 300
	// respondTool ends a heartbeat in place of an acknowledgement.
	respondTool = "heartbeat_respond"
)

// startsLikeHeartbeat is a quick test that no heartbeat of any release can fail.
func startsLikeHeartbeat(trimmed string) bool {
	return strings.HasPrefix(trimmed, "[OpenClaw") || strings.HasPrefix(trimmed, heartbeatPrompt)
}

// IsHeartbeat reports whether m is a prompt that OpenClaw sent to itself.
func (r *Release) IsHeartbeat(m *Message, texts Texts) bool {
	first := slices.IndexFunc(m.Blocks, func(b Block) bool { return b.Kind == Text })
	if m.Role != RoleUser || first < 0 || !m.Blocks[first].has(mayBeHeartbeat) {
		return false
	}
	if len(m.Blocks) == 1 {
		return m.Blocks[0].has(r.heartbeatTrait)
	}
	// What follows the prompt's first line cannot change the answer.
	return r.isHeartbeatText(Trim(joinText(m, texts, 2*len(heartbeatPrompt))))
}

func (r *Release) isHeartbeatText(trimmed string) bool {
	return slices.Contains(r.heartbeats, trimmed) || slices.ContainsFunc(r.heartbeatPrompts, func(prompt string) bool {
		rest, found := strings.CutPrefix(trimmed, prompt)
		return found && (rest == "" || rest[0] == '\n')
	})
}

// isIdleHeartbeat reports whether a turn is a heartbeat that found nothing to tell the user.
func (r *Release) isIdleHeartbeat(turn []group, texts Texts) bool {
	if !r.IsHeartbeat(turn[0].merged, texts) {
		return false
	}
	acknowledged, onlyCalls := false, true
	for _, g := range turn[1:] {
		for call, result := range g.calls {
			if call.Call.Tool != respondTool {
				continue
			}
			if call.has(Notifies) && result != nil && !result.Failed {
				return false
			}
			acknowledged = acknowledged || !call.has(Notifies)
		}
		switch {
		case acknowledged || g.results != nil:
		case g.merged.Role != RoleAssistant:
			return false
		default:
			acknowledged, onlyCalls = r.acknowledges(g.merged, texts), false
		}
	}
	return acknowledged || onlyCalls
}

func (r *Release) acknowledges(reply *Message, texts Texts) bool {
	if reply.holds(func(b *Block) bool { return b.Kind != Text && (b.Kind != Thinking || !r.thinkingAcknowledges) }) {
		return false
	}
	if reply.isOnly(isBareAck) {
		return true
	}
	text := Trim(joinText(reply, texts, math.MaxInt))
	if text == "" {
		return true
	}
	if !strings.Contains(text, ackToken) {
		return false
	}
	rest, found := cutAckTokens(text)
	if !found || rest == "" {
		plain := strings.Trim(markup().ReplaceAllString(text, " "), "*`~_")
		rest, found = cutAckTokens(plain)
	}
	return found && Measure(strings.Join(strings.FieldsFunc(rest, isSpace), " ")).Length <= ackSlack
}

// joinText joins a message's text blocks until it has enough bytes.
func joinText(m *Message, texts Texts, enough int) string {
	var joined strings.Builder
	for i := 0; i < len(m.Blocks) && joined.Len() < enough; i++ {
		if m.Blocks[i].Kind == Text {
			joined.WriteString(texts.Of(&m.Blocks[i]))
		}
	}
	return joined.String()
}

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^>]*>|&(?i:nbsp);`) })

// cutAckTokens removes the token from both ends of text. At the end, a little punctuation may follow it.
func cutAckTokens(text string) (rest string, found bool) {
	const trailingMarks = 4
	for {
		text = Trim(text)
		if rest, ok := strings.CutPrefix(text, ackToken); ok {
			text, found = rest, true
			continue
		}
		words := strings.TrimRightFunc(text, func(r rune) bool { return !isWordChar(r) })
		marks := text[len(words):]
		rest, ok := strings.CutSuffix(words, ackToken)
		if !ok || Measure(marks).Length > trailingMarks {
			return text, found
		}
		if text, found = Trim(rest), true; text != "" {
			text += Trim(marks)
		}
	}
}
