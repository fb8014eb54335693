package marker

import (
	"strings"

	"prunectl/prune/internal/jstext"
)

// MediaRemoved is what image cleanup puts in place of a media reference.
const MediaRemoved = "[media reference removed - already processed by model]"

// What every media reference holds; the first two in any letter case.
const (
	AttachedStart = "[media attached"
	ImageStart    = "[image:"
	InboundPath   = "://inbound/"
)

// InboundScheme comes before InboundPath, and ImageLabel after ImageStart.
const (
	InboundScheme = "media"
	ImageLabel    = "source:"
)

// MayHaveReference reports whether a text has something that starts like a media reference.
func MayHaveReference(text string) bool {
	for rest := text; ; rest = rest[1:] {
		i := strings.IndexByte(rest, '[')
		if i < 0 || i+1 == len(rest) {
			return strings.Contains(text, InboundPath)
		}
		rest = rest[i:]
		if lower := rest[1] | 0x20; lower == 'm' && jstext.HasPrefixFold(rest, AttachedStart) ||
			lower == 'i' && jstext.HasPrefixFold(rest, ImageStart) {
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
	return findBracketed(text, from, AttachedStart, func(rest string) (string, bool) {
		if counter := strings.TrimLeftFunc(rest, jstext.IsSpace); counter != rest {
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
	return findBracketed(text, from, ImageStart, func(rest string) (string, bool) {
		rest = strings.TrimLeftFunc(rest, jstext.IsSpace)
		return rest[min(len(ImageLabel), len(rest)):], jstext.HasPrefixFold(rest, ImageLabel)
	})
}

// findBracketed finds an opening in any case, a label, and at least one character up to the first "]".
func findBracketed(text string, from int, opening string, cutLabel func(string) (string, bool)) (start, end int) {
	for start = from; ; start++ {
		i := strings.IndexByte(text[start:], '[')
		if i < 0 {
			return 0, 0
		}
		if start += i; !jstext.HasPrefixFold(text[start:], opening) {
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
	for at := from; ; at += len(InboundPath) {
		i := strings.Index(text[at:], InboundPath)
		if i < 0 {
			return 0, 0
		}
		at += i
		start = at - len(InboundScheme)
		if start < from || text[start:at] != InboundScheme || start > 0 && jstext.IsWordChar(rune(text[start-1])) {
			continue
		}
		if length := InboundNameBytes(text[at+len(InboundPath):]); length > 0 {
			return start, at + len(InboundPath) + length
		}
	}
}

// InboundNameBytes returns the length of the name that starts a text, where that follows InboundPath.
func InboundNameBytes(text string) int {
	endsName := func(r rune) bool { return jstext.IsSpace(r) || r == ']' || r == '/' || r == '\\' }
	if length := strings.IndexFunc(text, endsName); length >= 0 {
		return length
	}
	return len(text)
}
