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

// excerpt returns the text around the first occurrence.
func (n Needle) excerpt(text string) string {
	const before, after = 20, 200
	text = norm.NFKC.String(text)
	folded := jstext.Fold(text)
	// Folding a text in that form keeps the number of runes, but not of bytes.
	position := utf8.RuneCountInString(folded[:max(0, n.indexIn(folded))])
	var around []rune
	count := 0
	for _, c := range text {
		count++
		if count > position+after {
			break
		} else if count > position-before {
			around = append(around, c)
		}
	}
	if position > before {
		return "…" + string(around)
	}
	return string(around)
}
