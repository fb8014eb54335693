package prune

import (
	"cmp"
	"strings"

	"prunectl/prune/marker"
)

// OfMessage returns the texts of a message's text blocks, with a line break between them.
func (t Texts) OfMessage(m *Message) string {
	var texts []string
	for i := range m.Blocks {
		if m.Blocks[i].Kind == Text {
			texts = append(texts, t.Of(&m.Blocks[i]))
		}
	}
	return strings.Join(texts, "\n")
}

// StartOf returns what started a turn, by its user message.
func (t Texts) StartOf(prompt *Message) (start marker.Start) {
	origin := cmp.Or(prompt.Origin, &Origin{})
	read := func(text string) { start = marker.StartOf(text, origin.Kind, origin.Tool) }
	if len(prompt.Blocks) == 1 && prompt.Blocks[0].Kind == Text {
		t.Lend(&prompt.Blocks[0], read)
	} else {
		read(t.OfMessage(prompt))
	}
	return start
}
