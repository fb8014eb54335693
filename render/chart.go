package render

import "strings"

const chartRows = 10

// canvas joins neighbouring cells of one style into spans.
type canvas []Span

func (c *canvas) put(style Style, text string) {
	if last := len(*c) - 1; last >= 0 && (*c)[last].Style == style {
		(*c)[last].Text += text
	} else {
		*c = append(*c, Span{style, text})
	}
}

func (c canvas) trimmed() canvas {
	c[len(c)-1].Text = strings.TrimRight(c[len(c)-1].Text, " ")
	return c
}
