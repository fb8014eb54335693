package prune

import (
	"math/bits"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// MeasureText returns a Text block with every fact that the rules need about
// text. It keeps no reference to text.
func MeasureText(text string) Block {
	b, trimmed := MeasureOrdinaryText(text), Trim(text)
	switch {
	case trimmed == "":
		b.Traits |= blank
	case trimmed == failureNotice:
		b.Traits |= isFailureNotice
	case trimmed == ackToken:
		b.Traits |= isBareAck
	case startsLikeHeartbeat(trimmed):
		b.Traits |= mayBeHeartbeat
		for _, r := range Releases {
			if r.isHeartbeatText(trimmed) {
				b.Traits |= r.heartbeatTrait
			}
		}
	case isSilent(trimmed):
		b.Traits |= silent
	}
	return b
}

// MeasureOrdinaryText is MeasureText for a text that [OpensOrdinarily]. Its line
// breaks, tabs and quotes may still be escaped: each then adds one to the length.
func MeasureOrdinaryText(text string) Block {
	extent, hasPairs := measure(text)
	b := Block{Kind: Text, Extent: extent}
	if hasPairs {
		b.Traits |= surrogatePairs
	}
	if mayHoldMediaReference(text) {
		b.Traits |= mayHoldMedia
	}
	return b
}

// OpensOrdinarily reports that no text which begins so is blank, or one of OpenClaw's own signals.
func OpensOrdinarily(opening string) bool {
	const enough = 8
	words := strings.TrimLeftFunc(opening, func(r rune) bool { return isSpace(r) || unicode.IsPunct(r) })
	if len(words) < enough {
		return false
	}
	for _, signal := range [...]string{"NO_REPLY", `action"`, "OpenClaw", ackToken[:enough], heartbeatPrompt[:enough], failureNotice[1:enough]} {
		if words[0]|0x20 == signal[0]|0x20 && hasPrefixFold(words, signal) {
			return false
		}
	}
	return true
}

// isSpace is JavaScript's idea of white space.
func isSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }

// Trim removes white space from both ends as JavaScript does.
func Trim(text string) string {
	if text != "" && isWordChar(rune(text[0])) && isWordChar(rune(text[len(text)-1])) {
		return text
	}
	return strings.TrimFunc(text, isSpace)
}

func isWordChar(r rune) bool {
	return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '_'
}

var silentEnvelope = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{\s*"action"\s*:\s*"\s*NO_REPLY\s*"\s*\}$`)
})

// isSilent reports whether trimmed text is the model's way of saying nothing.
func isSilent(text string) bool {
	const token = "NO_REPLY"
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && len(text) < 64 && strings.Contains(text, token) &&
		silentEnvelope().MatchString(text) {
		return true
	}
	if text = strings.TrimLeftFunc(strings.TrimLeftFunc(text, unicode.IsPunct), isSpace); !hasPrefixFold(text, token) {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.TrimRightFunc(text, unicode.IsPunct), isSpace) {
		if !strings.EqualFold(word, token) {
			return false
		}
	}
	return true
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// AppendSurrogate appends half a surrogate pair as WTF-8.
func AppendSurrogate(dst []byte, r rune) []byte {
	return append(dst, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}

// LeadingSurrogate decodes the half of a surrogate pair that starts text, if one does.
func LeadingSurrogate(text string) (rune, bool) {
	if len(text) < 3 || text[0] != 0xED || text[1] < 0xA0 {
		return 0, false
	}
	return 0xD000 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), true
}

// units is how many UTF-16 code units the sequence that starts with this byte has.
func units(lead byte) int {
	switch {
	case !utf8.RuneStart(lead):
		return 0
	case lead >= 0xF0:
		return 2
	}
	return 1
}

// unitsInWord sums units over eight bytes.
func unitsInWord(w uint64) int {
	continuing, astral := w&^(w<<1)&highBits, w&(w<<1)&(w<<2)&(w<<3)&highBits
	return 8 - bits.OnesCount64(continuing) + bits.OnesCount64(astral)
}

// head returns the first n units of text. A pair on the cut is split or left out.
func head(text string, n int, keepPairsWhole bool) string {
	start := 0
	for ; start+8 <= len(text) && n > 16; start += 8 {
		n -= unitsInWord(word(text[start:]))
	}
	for i := start; i < len(text); i++ {
		next := units(text[i])
		if next <= n {
			n -= next
			continue
		}
		if n == 0 || keepPairsWhole {
			return text[:i]
		}
		r, _ := utf8.DecodeRuneInString(text[i:])
		high, _ := utf16.EncodeRune(r)
		return string(AppendSurrogate([]byte(text[:i]), high))
	}
	return text
}

// tail returns the last n units of text. A pair on the cut is split or left out.
func tail(text string, n int, keepPairsWhole bool) string {
	i := len(text)
	for ; i >= 8 && n > 16; i -= 8 {
		n -= unitsInWord(word(text[i-8:]))
	}
	for i > 0 && n > 0 {
		i--
		n -= units(text[i])
	}
	if n >= 0 {
		return text[i:]
	}
	r, bytes := utf8.DecodeRuneInString(text[i:])
	if keepPairsWhole {
		return text[i+bytes:]
	}
	_, low := utf16.EncodeRune(r)
	return string(AppendSurrogate(nil, low)) + text[i+bytes:]
}
