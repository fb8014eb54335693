package prune

import "strings"

const (
	attachedStart = "[media attached"
	imageStart    = "[image:"
	inboundScheme = "media"
	inboundPath   = "://inbound/"
)

// mayHoldMediaReference is a quick test that no text with a reference can fail.
func mayHoldMediaReference(text string) bool {
	for rest := text; ; rest = rest[1:] {
		i := strings.IndexByte(rest, '[')
		if i < 0 || i+1 == len(rest) {
			return strings.Contains(text, inboundPath)
		}
		rest = rest[i:]
		if lower := rest[1] | 0x20; lower == 'm' && hasPrefixFold(rest, attachedStart) || lower == 'i' && hasPrefixFold(rest, imageStart) {
			return true
		}
	}
}

// ReplaceMediaReferences returns text as image cleanup leaves it, and the references that it lost.
func ReplaceMediaReferences(text string) (replaced string, references []string) {
	for _, find := range [...]func(text string, from int) (start, end int){findAttached, findImageSource, findInbound} {
		var out strings.Builder
		copied := 0
		for start, end := find(text, 0); end > 0; start, end = find(text, end) {
			if copied == 0 {
				out.Grow(len(text) + len(MediaRemoved))
			}
			out.WriteString(text[copied:start])
			out.WriteString(MediaRemoved)
			references, copied = append(references, text[start:end]), end
		}
		if copied > 0 {
			out.WriteString(text[copied:])
			text = out.String()
		}
	}
	return text, references
}

// findAttached finds "[media attached: …]" or "[media attached 1/2: …]".
func findAttached(text string, from int) (start, end int) {
	return findBracketed(text, from, attachedStart, func(rest string) (string, bool) {
		if counter := strings.TrimLeftFunc(rest, isSpace); counter != rest {
			var numbered bool
			if rest, numbered = cutDigits(counter); !numbered || !strings.HasPrefix(rest, "/") {
				return "", false
			}
			if rest, numbered = cutDigits(rest[1:]); !numbered {
				return "", false
			}
		}
		return strings.CutPrefix(rest, ":")
	})
}

func cutDigits(text string) (rest string, found bool) {
	rest = strings.TrimLeft(text, "0123456789")
	return rest, rest != text
}

// findImageSource finds "[Image: source: …]".
func findImageSource(text string, from int) (start, end int) {
	const label = "source:"
	return findBracketed(text, from, imageStart, func(rest string) (string, bool) {
		rest = strings.TrimLeftFunc(rest, isSpace)
		return rest[min(len(label), len(rest)):], hasPrefixFold(rest, label)
	})
}

// findBracketed finds an opening in any case, a label, and at least one character up to the first "]".
func findBracketed(text string, from int, opening string, cutLabel func(string) (string, bool)) (start, end int) {
	for start = from; ; start++ {
		i := strings.IndexByte(text[start:], '[')
		if i < 0 {
			return 0, 0
		}
		if start += i; !hasPrefixFold(text[start:], opening) {
			continue
		}
		if body, ok := cutLabel(text[start+len(opening):]); ok {
			if length := strings.IndexByte(body, ']'); length < 0 {
				return 0, 0
			} else if length > 0 {
				return start, len(text) - len(body) + length + 1
			}
		}
	}
}

// findInbound finds "media://inbound/…" at the start of a word.
func findInbound(text string, from int) (start, end int) {
	for at := from; ; at += len(inboundPath) {
		i := strings.Index(text[at:], inboundPath)
		if i < 0 {
			return 0, 0
		}
		at += i
		start = at - len(inboundScheme)
		if start < from || text[start:at] != inboundScheme || start > 0 && isWordChar(rune(text[start-1])) {
			continue
		}
		name := text[at+len(inboundPath):]
		length := strings.IndexFunc(name, func(r rune) bool { return isSpace(r) || r == ']' || r == '/' || r == '\\' })
		if length < 0 {
			length = len(name)
		}
		if length > 0 {
			return start, at + len(inboundPath) + length
		}
	}
}
