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

	// TrimGap stands between the head and the tail.
	TrimGap = "\n...\n"
)

// A trimmer soft-trims results to one head and tail.
type trimmer struct {
	release *Release
	texts   Texts
	trimShape
	// measured are sizes for which the text has already been fetched.
	measured map[*Message]int
	// noteStart is the note up to the original length.
	noteStart string
}

type trimShape struct{ head, tail, over int }

const trimNoteEnd = " chars.]"

func newTrimmer(release *Release, texts Texts, s *Settings, cuts Cuts) trimmer {
	t := trimmer{
		release: release, texts: texts, trimShape: trimShape{s.HeadChars, s.TailChars, s.TrimsOver()},
		noteStart: TrimNoteStart + strconv.Itoa(s.HeadChars) + " chars and last " + strconv.Itoa(s.TailChars) + " chars of ",
	}
	if cuts.shape == t.trimShape {
		t.measured = cuts.chars
	}
	return t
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

// chars returns the size of a trimmed result. Only for weighted text does that depend on where the cuts fall.
func (t *trimmer) chars(m *Message, j joined) int {
	if int(j.Length) <= t.over {
		return j.chars(t.release.scale)
	}
	chars := len(TrimGap) + len(t.noteStart) + len(trimNoteEnd)
	for n := j.Length; n > 0; n /= 10 {
		chars++
	}
	if !t.needsText(j) {
		return chars + t.head + t.tail
	}
	if chars, known := t.measured[m]; known {
		return chars
	}
	t.withJoinedText(m, func(text string) {
		whole := t.release.keepsPairsWhole
		chars += t.release.TextChars(head(text, t.head, whole)) + t.release.TextChars(tail(text, t.tail, whole))
	})
	return chars
}

func (t *trimmer) needsText(j joined) bool {
	return int(j.Length) > t.over && (j.surplus(t.release.scale) != 0 || j.traits&surrogatePairs != 0 && t.release.keepsPairsWhole)
}

func (t *trimmer) mustFetch(m *Message, j joined) bool { return t.needsText(j) && t.measured[m] == 0 }

// withJoinedText lends the text of a result, of which only the head and tail are certain if it is to be cut.
func (t *trimmer) withJoinedText(m *Message, use func(string)) {
	if b := &m.Blocks[0]; len(m.Blocks) == 1 && b.Kind == Text && b.written == nil && int(b.Length) > t.over {
		t.texts(b, max(t.head, t.tail), use)
		return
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
	use(strings.Join(pieces, "\n"))
}

// apply returns m as soft-trim leaves it.
func (t *trimmer) apply(m *Message) *Message {
	j := join(m)
	if !t.changes(j) {
		return m
	}
	t.withJoinedText(m, func(text string) {
		if int(j.Length) <= t.over {
			m = m.withText(strings.Clone(text))
			return
		}
		whole := t.release.keepsPairsWhole
		m = m.withText(head(text, t.head, whole) + TrimGap + tail(text, t.tail, whole) + t.noteStart + strconv.Itoa(int(j.Length)) + trimNoteEnd)
	})
	return m
}
