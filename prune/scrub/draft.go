package scrub

import (
	"bytes"
	"iter"
	"strings"
	"unicode/utf8"

	"prunectl/prune/internal/jstext"
)

// A draft is a text and what is to be left of it. What replaces a character takes the same bytes, so a place in
// the text is also one in the result.
type draft struct {
	text string
	// fates has one for each byte. out has the bytes that are kept or swapped, until the filler adds the rest.
	fates, out []byte
	// plain is the alphabet for ASCII.
	plain alphabet
}

// What may become of a byte. Each of these overrules those before it.
const (
	filled byte = iota
	// A pinned character becomes filler where it stands, and ends a word if it did before.
	pinned
	kept
	swapped
)

// newDraft keeps the white space at a text's ends, which many rules trim.
func newDraft(text string) *draft {
	both := make([]byte, 2*len(text))
	d := &draft{text: text, fates: both[:len(text)], out: both[len(text):], plain: consonants}
	d.keepSpaceAround(0, 0)
	d.keepSpaceAround(len(text), len(text))
	return d
}

func (d *draft) keep(start, end int) {
	for i := start; i < end; i++ {
		if d.fates[i] < kept {
			d.fates[i] = kept
			d.out[i] = d.text[i]
		}
	}
}

// swap puts in a text that measures as the one in its place does, unless part of that has been swapped before.
func (d *draft) swap(start int, with string) {
	fates := d.fates[start : start+len(with)]
	if bytes.IndexByte(fates, swapped) >= 0 {
		return
	}
	copy(d.out[start:], with)
	for i := range fates {
		fates[i] = swapped
	}
}

// keepSpaceAround keeps the white space on both sides of a range.
func (d *draft) keepSpaceAround(start, end int) {
	d.keep(len(strings.TrimRightFunc(d.text[:start], jstext.IsSpace)), start)
	d.keep(end, len(d.text)-len(strings.TrimLeftFunc(d.text[end:], jstext.IsSpace)))
}

// keepAll keeps each place where one of some phrases stands.
func (d *draft) keepAll(phrases ...string) {
	for _, phrase := range phrases {
		for at := range places(d.text, phrase) {
			d.keep(at, at+len(phrase))
		}
	}
}

// pin pins the characters that a range of bytes touches, as far as the text has them.
func (d *draft) pin(start, end int) {
	for start > 0 && start < len(d.text) && !utf8.RuneStart(d.text[start]) {
		start--
	}
	for i := max(0, start); i < len(d.text) && (i < end || !utf8.RuneStart(d.text[i])); i++ {
		d.fates[i] = max(d.fates[i], pinned)
	}
}

// places yields where a phrase starts in a text.
func places(text, phrase string) iter.Seq[int] {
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
