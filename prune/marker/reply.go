package marker

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"prunectl/prune/internal/jstext"
)

// What a reply says when it has nothing to say.
const (
	AckToken      = "HEARTBEAT_OK"
	SilentToken   = "NO_REPLY"
	FailureNotice = "[assistant turn failed before producing content]"
	// RespondTool ends a heartbeat in place of an acknowledgement.
	RespondTool = "heartbeat_respond"
)

// ackSlack is how much else an acknowledgement may say.
const ackSlack = 300

// IsAcknowledgement reports whether the text of a reply to a heartbeat says that nothing needs attention.
func IsAcknowledgement(text string) bool {
	text = jstext.Trim(text)
	if text == "" || text == AckToken {
		return true
	}
	if !strings.Contains(text, AckToken) {
		return false
	}
	rest, found := cutAckTokens(text)
	if !found || rest == "" {
		plain := strings.Trim(markup().ReplaceAllString(text, " "), "*`~_")
		rest, found = cutAckTokens(plain)
	}
	return found && jstext.Length(strings.Join(strings.FieldsFunc(rest, jstext.IsSpace), " ")) <= ackSlack
}

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^>]*>|&(?i:nbsp);`) })

// cutAckTokens removes the token from both ends of text. At the end, a little punctuation may follow it.
func cutAckTokens(text string) (rest string, found bool) {
	const trailingMarks = 4
	for {
		text = jstext.Trim(text)
		if rest, ok := strings.CutPrefix(text, AckToken); ok {
			text, found = rest, true
			continue
		}
		words := strings.TrimRightFunc(text, func(r rune) bool { return !jstext.IsWordChar(r) })
		marks := text[len(words):]
		rest, ok := strings.CutSuffix(words, AckToken)
		if !ok || jstext.Length(marks) > trailingMarks {
			return text, found
		}
		text, found = jstext.Trim(rest), true
		if text != "" {
			text += jstext.Trim(marks)
		}
	}
}

var silentEnvelope = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{\s*"action"\s*:\s*"\s*NO_REPLY\s*"\s*\}$`)
})

// IsSilence reports whether text is the model's way of saying nothing.
func IsSilence(text string) bool {
	text = jstext.Trim(text)
	if strings.HasPrefix(text, "{") && silentEnvelope().MatchString(text) {
		return true
	}
	isSilent := false
	for word := range strings.FieldsFuncSeq(strings.TrimFunc(text, unicode.IsPunct), jstext.IsSpace) {
		if !strings.EqualFold(word, SilentToken) {
			return false
		}
		isSilent = true
	}
	return isSilent
}
