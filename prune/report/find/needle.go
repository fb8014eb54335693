package find

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"prunectl/prune/internal/jstext"
)

// A Needle is the words searched for. They match as people type them: in any letter case or Unicode form, with any
// kind of quote or dash, and with any spacing between them.
type Needle []string

// NewNeedle returns the needle for some text, which has at least one word.
func NewNeedle(text string) Needle { return strings.Fields(jstext.Fold(text)) }

func (n Needle) isIn(text string) bool { return n.indexIn(jstext.Fold(text)) >= 0 }

// indexIn leaves the spacing of a text as it is, which spares a pass over every transcript.
func (n Needle) indexIn(folded string) int {
	for from := 0; len(n) > 0; from++ {
		next := strings.Index(folded[from:], n[0])
		if next < 0 {
			break
		}
		from += next
		if n[1:].follows(folded[from+len(n[0]):]) {
			return from
		}
	}
	return -1
}

// follows reports whether a text starts with the words, each after some spacing.
func (n Needle) follows(rest string) bool {
	for _, word := range n {
		unspaced := strings.TrimLeft(rest, " \t\n\v\f\r")
		if len(unspaced) == len(rest) || !strings.HasPrefix(unspaced, word) {
			return false
		}
		rest = unspaced[len(word):]
	}
	return true
}

// excerpt returns the text around the first occurrence, from no earlier than the start of its line.
func (n Needle) excerpt(text string) (around string, isFound bool) {
	const before, after = 20, 200
	folded := jstext.Fold(text)
	at := n.indexIn(folded)
	if at < 0 {
		return "", false
	}
	// Folding keeps the lines of a text. Within a line that is in NFKC, it keeps the number of runes, but not of bytes.
	for range strings.Count(folded[:at], "\n") {
		_, text, _ = strings.Cut(text, "\n")
	}
	position := utf8.RuneCountInString(folded[strings.LastIndexByte(folded[:at], '\n')+1 : at])
	line, _, _ := strings.Cut(text, "\n")
	text = norm.NFKC.String(firstRunes(text, utf8.RuneCountInString(line)+after))
	text = firstRunes(text, position+after)
	if position > before {
		return "…" + text[len(firstRunes(text, position-before)):], true
	}
	// A copy lets the rest of a large text go.
	return strings.Clone(text), true
}

func firstRunes(text string, count int) string {
	for i := range text {
		if count == 0 {
			return text[:i]
		}
		count--
	}
	return text
}
