package scrub

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"prunectl/prune/internal/jstext"
)

// A draft is a text and what is to be left of it. All that no span covers becomes filler.
type draft struct {
	text  string
	spans []span
	// plain is the alphabet for ASCII.
	plain alphabet
}

// A span is a range of bytes in a draft's text.
type span struct {
	start, end int
	fate       fate
	// with stands in for a span that is swapped. It measures the same.
	with string
}

// A fate is what becomes of a span. Of two spans that start together, the earlier fate counts.
type fate uint8

const (
	swapped fate = iota
	kept
	// pinned characters become filler where they stand, and end a word if they did before.
	pinned
)

// newDraft keeps the white space at a text's ends, which many rules trim.
func newDraft(text string) *draft {
	d := &draft{text: text, plain: consonants}
	d.keepSpaceAround(0, 0)
	d.keepSpaceAround(len(text), len(text))
	return d
}

func (d *draft) keep(start, end int) {
	if start < end {
		d.spans = append(d.spans, span{start: start, end: end, fate: kept})
	}
}

func (d *draft) swap(start int, with string) {
	if with != "" {
		d.spans = append(d.spans, span{start: start, end: start + len(with), fate: swapped, with: with})
	}
}

// keepSpaceAround keeps the white space on both sides of a range, and returns where that ends.
func (d *draft) keepSpaceAround(start, end int) (after int) {
	after = len(d.text) - len(strings.TrimLeftFunc(d.text[end:], jstext.IsSpace))
	d.keep(len(strings.TrimRightFunc(d.text[:start], jstext.IsSpace)), start)
	d.keep(end, after)
	return after
}

// keepAll keeps each place where one of some phrases stands.
func (d *draft) keepAll(phrases ...string) {
	for _, phrase := range phrases {
		for at := range places(d.text, phrase) {
			d.keep(at, at+len(phrase))
		}
	}
}

// pinFrom pins some characters from a place on.
func (d *draft) pinFrom(start, count int) {
	for ; count > 0 && start < len(d.text); count-- {
		end := start + 1
		for end < len(d.text) && !utf8.RuneStart(d.text[end]) {
			end++
		}
		d.spans = append(d.spans, span{start: start, end: end, fate: pinned})
		start = end
	}
}

// pinBefore pins the character that ends at a place.
func (d *draft) pinBefore(end int) {
	for start := end - 1; start >= 0; start-- {
		if utf8.RuneStart(d.text[start]) {
			d.pinFrom(start, 1)
			return
		}
	}
}

func (d *draft) sortSpans() {
	slices.SortFunc(d.spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.fate, b.fate))
	})
}

// places yields where a phrase starts in a text.
func places(text, phrase string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(phrase) {
			i := strings.Index(text[from:], phrase)
			if i < 0 || !yield(from+i) {
				return
			}
			from += i
		}
	}
}
