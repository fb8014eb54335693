package doc

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

func (Figures) onScreen(*Screen)       {}
func (Strips) onScreen(*Screen)        {}
func (w Waterfall) onScreen(s *Screen) { w.bars().onScreen(s) }
func (c Stacks) onScreen(s *Screen)    { c.bars().onScreen(s) }

// barLayout is the columns that each part of a row of bars takes.
type barLayout struct {
	label, bar int
	figures    []int
}

func (l barLayout) figuresWidth() (columns int) {
	for _, figure := range l.figures {
		columns += gutter + figure
	}
	return columns
}

func (b Bars) layOut(screenWidth int) barLayout {
	// Sets of bars line up with each other unless their labels are long.
	const usualLabel, widestBar, narrowestBar = 16, 80, 4
	l := barLayout{figures: make([]int, b.figureColumns()), bar: min(widestBar/2, screenWidth/4)}
	for _, row := range b.Rows {
		for i, figure := range row.Figures {
			l.figures[i] = max(l.figures[i], width(Inert(figure)))
		}
	}
	room := screenWidth - l.figuresWidth() - 2*gutter
	if !b.Gauge {
		l.label = min(usualLabel, room-l.bar)
	}
	for _, row := range b.Rows {
		l.label = max(l.label, width(clipEnd(row.Label, max(room-l.bar, usualLabel/2))))
	}
	if b.Gauge || b.Keys != nil || b.Limits != nil {
		l.bar = widestBar
	}
	l.bar = max(narrowestBar, min(l.bar, room-l.label))
	return l
}

func (b Bars) onScreen(s *Screen) {
	scale := b.scale()
	rows, more := briefRows(s, b.Rows, b.Brief, b.Noun)
	if len(rows) == 0 {
		return
	}
	b.Rows = rows
	layout := b.layOut(s.Width)
	for _, row := range rows {
		var figures canvas
		for i, columns := range layout.figures {
			style := Plain
			if i == 0 {
				style = Bold
			}
			figures = append(figures, indent, Span{style, padStart(Inert(row.figure(i)), columns)})
		}
		label := canvas{indent, {Plain, padEnd(clipEnd(row.Label, layout.label), layout.label)}}
		bar := append(canvas{indent}, b.draw(row, scale, layout.bar)...)
		if b.Gauge {
			s.noted(slices.Concat(label, bar, figures).trimmed(), row.Note)
		} else {
			s.noted(slices.Concat(label, figures, bar).trimmed(), row.Note)
		}
	}
	barStart := gutter + layout.label + gutter
	if !b.Gauge {
		barStart += layout.figuresWidth()
	}
	var ticks []tick
	for _, limit := range b.Limits {
		ticks = append(ticks, tick{barStart + cellAt(limit.Value/scale, layout.bar), Inert(limit.Label)})
	}
	s.ticks(ticks)
	s.legend(b.Keys)
	s.Write(more)
}

// noted writes a line with a note at its end, or below it if there is no room.
func (s *Screen) noted(line []Span, note string) {
	switch {
	case note == "":
		s.Line(line...)
	case widthOf(line)+1+width(Inert(note)) <= s.Width:
		s.Line(append(line, Span{Dim, " " + note})...)
	default:
		s.Line(line...)
		s.Wrapped([]Span{indent, indent}, Span{Dim, note})
	}
}

func cellAt(share float64, columns int) int { return min(columns-1, int(share*float64(columns))) }

// draw fills the columns of one bar.
func (b Bars) draw(row Bar, scale float64, columns int) (line canvas) {
	cells := func(value float64) int { return int(math.Round(max(0, value) / scale * float64(columns))) }
	line.put(Plain, spaces(min(cells(row.Offset), columns-1)))
	line.put(cmp.Or(row.Style, Accent), eighthsBar(row.Value/scale, columns, columns-widthOf(line)))
	reached := row.Offset
	for i, part := range row.Parts {
		reached += part
		look := keyLook(b.Keys, i)
		line.put(look.Style, strings.Repeat(look.Text, max(0, cells(reached)-widthOf(line))))
	}
	for cell := widthOf(line); cell < columns; cell++ {
		isHere := func(limit Threshold) bool { return cellAt(limit.Value/scale, columns) == cell }
		switch {
		case b.Gauge:
			line.put(Dim, "░")
		case slices.ContainsFunc(b.Limits, isHere):
			line.put(Dim, "┊")
		default:
			line.put(Plain, " ")
		}
	}
	return line
}

// eighthsBar draws a share of some columns, to an eighth of one, in at most room of them.
func eighthsBar(share float64, columns, room int) string {
	if !(share > 0) {
		return ""
	}
	eighths := min(max(1, int(math.Round(min(share, 1)*float64(columns)*8))), room*8)
	bar := strings.Repeat("█", eighths/8)
	if eighths%8 > 0 {
		bar += string([]rune("▏▎▍▌▋▊▉")[eighths%8-1])
	}
	return bar
}

// keyLook gives each key its own texture, so that a screen without colour tells them apart too.
func keyLook(keys []Key, i int) Span {
	looks := [...]Span{{Accent, "█"}, {Warn, "▓"}, {magenta, "▒"}, {Good, "▚"}, {blue, "▆"}, {Bad, "▞"}, {Dim, "░"}}
	look := looks[i%len(looks)]
	if i < len(keys) {
		look.Style = cmp.Or(keys[i].Style, look.Style)
	}
	return look
}

func (s *Screen) legend(keys []Key) {
	var text []Span
	for i, key := range keys {
		// A space that does not break keeps a sample with its name.
		text = append(text, keyLook(keys, i), Span{Dim, "\u00a0" + key.Name + "  "})
	}
	s.Write(Paragraph{Text: text})
}

type tick struct {
	column int
	label  string
}

// ticks points at columns of the line above, on as many lines as keep the labels apart.
func (s *Screen) ticks(ticks []tick) {
	slices.SortStableFunc(ticks, func(a, b tick) int { return a.column - b.column })
	for len(ticks) > 0 {
		line := ""
		var later []tick
		for i, t := range ticks {
			next := s.Width + 1
			if i+1 < len(ticks) {
				next = ticks[i+1].column
			}
			isCrowded := t.column+width(t.label)+3 > next
			switch used := width(line); {
			case used > 0 && used >= t.column:
				later = append(later, t)
			case isCrowded && used+width(t.label)+2 <= t.column:
				line += spaces(t.column-used-width(t.label)-1) + t.label + " ▲"
			default:
				line += spaces(t.column-used) + "▲ " + t.label
			}
		}
		s.Line(Span{Dim, line})
		ticks = later
	}
}
