package prune

import (
	"strings"
	"unicode"

	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// Texts lends a stored block to use: the text of a Text block, or the JSON of
// any other. The text is valid only during that call.
type Texts func(b *Block, use func(text string))

// Lend is Texts for any block, stored or made by a rule.
func (t Texts) Lend(b *Block, use func(text string)) {
	if b.IsStored() {
		t(b, use)
	} else {
		use(b.made())
	}
}

// Of returns a block's text.
func (t Texts) Of(b *Block) (text string) {
	if !b.IsStored() {
		return b.made()
	}
	t(b, func(lent string) { text = strings.Clone(lent) })
	return text
}

// Same reports whether two blocks have the same content. It fetches text only when nothing else tells.
func (t Texts) Same(a, b *Block) bool {
	if a.Kind != b.Kind || a.Extent != b.Extent {
		return false
	}
	return a.IsStored() && b.IsStored() && a.Line == b.Line && a.Index == b.Index || t.Of(a) == t.Of(b)
}

// Written returns a block of text that a rule wrote.
func Written(text string) Block { return Derived(func() string { return text }) }

// Derived returns a block whose text is measured now, and made anew when it is needed again.
func Derived(text func() string) Block { return DerivedAs(text(), text) }

// Edit returns the block that change makes of another's text. Its result must share no memory with that text.
func (t Texts) Edit(b *Block, change func(text string) string) Block {
	return Derived(func() (changed string) {
		t.Lend(b, func(text string) { changed = change(text) })
		return changed
	})
}

// DerivedAs is Derived for a text that is at hand.
func DerivedAs(text string, again func() string) Block {
	b := MeasureText(text)
	b.made = again
	return b
}

// Join returns the texts of some blocks as one. It fetches nothing.
func (t Texts) Join(blocks []Block, separator string) Block {
	if len(blocks) == 1 && blocks[0].Kind == Text {
		return blocks[0]
	}
	joined := Block{Kind: Text, made: func() string {
		texts := make([]string, len(blocks))
		for i := range blocks {
			texts[i] = t.Of(&blocks[i])
		}
		return strings.Join(texts, separator)
	}}
	joined.Length = int32(max(0, len(blocks)-1) * len(separator))
	for i := range blocks {
		joined.Extent = joined.Plus(blocks[i].Extent)
		joined.Traits |= blocks[i].Traits & (HasPairs | MayHoldMedia)
	}
	return joined
}

// Ends returns the first and last units of a text, with ASCII text between and
// after them. It fetches the text only if the size depends on where the cuts fall.
func (t Texts) Ends(b *Block, head int, gap string, tail int, note string, keepPairsWhole bool) Block {
	lendEnds := func(use func(first, last string)) {
		t.Lend(b, func(whole string) {
			use(jstext.Head(whole, head, keepPairsWhole), jstext.Tail(whole, tail, keepPairsWhole))
		})
	}
	ends := Block{Kind: Text, Traits: b.Traits & (HasPairs | MayHoldMedia), made: func() (text string) {
		lendEnds(func(first, last string) { text = first + gap + last + note })
		return text
	}}
	ends.Length = int32(head + tail)
	if b.IsWeighted() || b.Has(HasPairs) && keepPairsWhole {
		lendEnds(func(first, last string) { ends.Extent = jstext.Measure(first).Plus(jstext.Measure(last)) })
	}
	ends.Length += int32(len(gap) + len(note))
	return ends
}

const openingBytes = 8

// MeasureText returns a Text block with the facts about text. It keeps no reference to text.
func MeasureText(text string) Block {
	b, _ := MeasureTextFrom(text, text)
	if b.opening[0] == 0 && jstext.Trim(text) == "" {
		b.Traits |= Blank
	}
	return b
}

// MeasureTextFrom is MeasureText for text whose line breaks, tabs and quotes may still be escaped, and
// then add one each to the length. start is its unescaped beginning; enough is false if that tells too little.
func MeasureTextFrom(start, text string) (b Block, enough bool) {
	extent, hasPairs := jstext.Scan(text)
	b = Block{Kind: Text, Extent: extent}
	if hasPairs {
		b.Traits |= HasPairs
	}
	if marker.MayHaveReference(text) {
		b.Traits |= MayHoldMedia
	}
	return b, copy(b.opening[:], words(start)) == openingBytes
}

func words(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return jstext.IsSpace(r) || unicode.IsPunct(r) })
}

// MayOpenWith is false when a text block, past spaces and punctuation, does not start with a word in any letter case.
// It spares fetching most texts. The word is ASCII and has at least eight letters.
func (b *Block) MayOpenWith(word string) bool {
	return b.opening[0]|0x20 == word[0]|0x20 && strings.EqualFold(string(b.opening[:]), word[:openingBytes])
}

// LeadingSurrogate decodes the half of a surrogate pair that starts text, if one does. A cut can leave one.
func LeadingSurrogate(text string) (rune, bool) { return jstext.LeadingSurrogate(text) }
