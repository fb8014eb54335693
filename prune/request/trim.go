package request

import (
	"strconv"

	"prunectl/prune"
)

// What soft-trim writes.
const (
	imagePruned = "[image removed during context pruning]"
	// TrimGap stands between the head and the tail.
	TrimGap = "\n...\n"
	// TrimNoteStart begins the note that ends a trimmed result.
	TrimNoteStart = "\n\n[Tool result trimmed: kept first "
)

func (e *Engine) isTrimmable(v *version) bool {
	return v.Images > 0 || int(v.joinedLength) > e.settings.TrimsOver()
}

// trimmed returns a result as soft-trim leaves it.
func (e *Engine) trimmed(v *version) *version {
	head, tail := e.settings.HeadChars, e.settings.TailChars
	over := e.settings.TrimsOver()
	how := edit{kind: joining}
	if int(v.joinedLength) > over {
		how = edit{kind: trimming, headChars: head, tailChars: tail}
	}
	return e.edited(v, how, func() ([]prune.Block, prune.Actions) {
		text := e.joined(v)
		if int(text.Length) > over {
			note := TrimNoteStart + strconv.Itoa(head) + " chars and last " + strconv.Itoa(tail) +
				" chars of " + strconv.Itoa(int(text.Length)) + " chars.]"
			ends := e.texts.Ends(text, head, TrimGap, tail, note, e.release.KeepsPairsWhole)
			return []prune.Block{ends}, prune.SoftTrim
		}
		if v.Images > 0 {
			return []prune.Block{*text}, prune.SoftTrim
		}
		return nil, 0
	})
}

// joined returns a result's texts as one, with a note in place of each image.
func (ed *editor) joined(v *version) *prune.Block {
	if len(v.blocks) == 1 && isText(v.blocks[0]) {
		return &v.blocks[0]
	}
	var pieces []prune.Block
	for _, b := range v.blocks {
		switch b.Kind {
		case prune.Text, prune.MalformedText:
			pieces = append(pieces, b)
		case prune.Image:
			pieces = append(pieces, prune.Written(imagePruned))
		}
	}
	return new(ed.texts.Join(pieces, "\n"))
}
