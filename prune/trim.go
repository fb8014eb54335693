package prune

import (
	"strconv"
	"strings"
)

// What soft-trim writes.
const (
	ImagePruned = "[image removed during context pruning]"
	// TrimNoteStart begins the note that ends a trimmed result.
	TrimNoteStart = "\n\n[Tool result trimmed: kept first "

	trimGap = "\n...\n"
)

// A trimmer soft-trims results to one head and tail.
type trimmer struct {
	release          *Release
	texts            Texts
	head, tail, over int
	// noteStart is the note up to the original length.
	noteStart string
}

const trimNoteEnd = " chars.]"

func newTrimmer(release *Release, texts Texts, s *Settings) trimmer {
	return trimmer{
		release: release, texts: texts,
		head: s.HeadChars, tail: s.TailChars, over: max(s.MaxChars, s.HeadChars+s.TailChars),
		noteStart: TrimNoteStart + strconv.Itoa(s.HeadChars) + " chars and last " + strconv.Itoa(s.TailChars) + " chars of ",
	}
}

// joined describes the text that a result's blocks make together.
type joined struct {
	Extent
	traits   Traits
	hasImage bool
}

func join(m *Message) (j joined) {
	pieces := int32(0)
	for i := range m.Blocks {
		switch b := &m.Blocks[i]; b.Kind {
		case Text, MalformedText:
			j.Extent, j.traits = j.Plus(b.Extent), j.traits|b.Traits
			pieces++
		case Image:
			j.Length, j.hasImage = j.Length+int32(len(ImagePruned)), true
			pieces++
		}
	}
	j.Length += max(0, pieces-1)
	return j
}

func (t *trimmer) changes(j joined) bool { return j.hasImage || int(j.Length) > t.over }

// chars returns the size of a trimmed result, unless that depends on where in the text the cuts fall.
func (t *trimmer) chars(j joined) (chars int, known bool) {
	if int(j.Length) <= t.over {
		return j.chars(t.release.scale), true
	}
	if j.surplus[t.release.scale] != 0 || j.traits&surrogatePairs != 0 && t.release.keepsPairsWhole {
		return 0, false
	}
	digits := 0
	for n := j.Length; n > 0; n /= 10 {
		digits++
	}
	return t.head + len(trimGap) + t.tail + len(t.noteStart) + digits + len(trimNoteEnd), true
}

// apply returns m as soft-trim leaves it.
func (t *trimmer) apply(m *Message) *Message {
	j := join(m)
	if !t.changes(j) {
		return m
	}
	pieces := make([]string, 0, len(m.Blocks))
	for i := range m.Blocks {
		switch b := &m.Blocks[i]; b.Kind {
		case Text, MalformedText:
			pieces = append(pieces, t.texts.Of(b))
		case Image:
			pieces = append(pieces, ImagePruned)
		}
	}
	text := strings.Join(pieces, "\n")
	if int(j.Length) > t.over {
		whole := t.release.keepsPairsWhole
		text = head(text, t.head, whole) + trimGap + tail(text, t.tail, whole) +
			t.noteStart + strconv.Itoa(int(j.Length)) + trimNoteEnd
	}
	return m.withText(text)
}
