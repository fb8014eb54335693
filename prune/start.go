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
func (t Texts) StartOf(prompt *Message) marker.Start {
	origin := cmp.Or(prompt.Origin, &Origin{})
	return marker.StartOf(t.OfMessage(prompt), origin.Kind, origin.Tool)
}
