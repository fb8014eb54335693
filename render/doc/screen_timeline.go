package doc

import (
	"cmp"
	"math"
	"strings"
)

// chart is a timeline that is fitted to a screen.
type chart struct {
	Timeline
	// axis is the width of what stands left of the series, and cell that of one point.
	axis, cell int
}

func (t Timeline) onScreen(s *Screen) {
	if len(t.Points) == 0 {
		return
	}
	const usualRows, narrowestAxis, widestChart, widestCell = 10, 8, 160, 5
	axis, labels := max(narrowestAxis, width(Inert(t.ColumnName))), 0
	for _, mark := range t.Marks {
		if len(mark.At) > 0 {
			axis = max(axis, width(Inert(mark.Name)))
		}
	}
	for _, threshold := range t.Thresholds {
		labels = max(labels, 1+width(Inert(threshold.Label)))
	}
	axis = min(axis+gutter+1, s.Width/2)
	room := max(1, min(s.Width, widestChart)-axis-labels)
	c := chart{Timeline: t.squeezed(room), axis: axis}
	c.Rows = cmp.Or(c.Rows, usualRows)
	c.cell = min(widestCell, room/len(c.Points))

	c.series(s)
	for _, mark := range c.Marks {
		signs := ""
		for _, at := range mark.At {
			signs = padEnd(signs, at*c.cell) + mark.Sign.Text
		}
		s.Line(c.label(mark.Name), Span{mark.Sign.Style, signs})
	}
	c.columns(s)
	c.times(s, t.Points[0].Label, t.Points[len(t.Points)-1].Label)
}

func (c chart) label(name string) Span {
	return Span{Dim, padStart(clipEnd(name, c.axis-1), c.axis-1) + " "}
}

func (c chart) series(s *Screen) {
	peak, _ := c.peaks()
	peak = roundUp(peak, 10)
	height := func(value float64) float64 { return value / peak * float64(c.Rows) }
	thresholds := make([]string, c.Rows)
	for _, threshold := range c.Thresholds {
		row := min(max(0, int(math.Ceil(height(threshold.Value)-1e-9))-1), c.Rows-1)
		if thresholds[row] != "" && row+1 < c.Rows && thresholds[row+1] == "" {
			row++ // Two that are close both keep their names.
		}
		thresholds[row] = cmp.Or(thresholds[row], threshold.Label)
	}
	for row := c.Rows - 1; row >= 0; row-- {
		line := canvas{{Dim, spaces(c.axis-1) + "│"}}
		if row+1 == c.Rows || row+1 == c.Rows/2 {
			line[0].Text = padStart(Inert(c.Format(peak*float64(row+1)/float64(c.Rows))), c.axis-2) + " ┤"
		}
		for _, point := range c.Points {
			before, value := height(point.Before)-float64(row), height(point.Value)-float64(row)
			cell := chartCell(before, value, thresholds[row] != "")
			line.put(cell.Style, strings.Repeat(cell.Text, c.cell))
		}
		line.put(Dim, " "+thresholds[row])
		s.Line(line.trimmed()...)
	}
}

// chartCell draws one cell, given how far above its bottom the two levels reach, in rows.
func chartCell(before, value float64, onThreshold bool) Span {
	switch eighths := int(math.Ceil(value * 8)); {
	case eighths >= 8, eighths >= 4 && before > 1:
		return Span{Accent, "█"}
	case before > 0.25 && before-max(value, 0) > 0.25:
		return Span{Dim, "░"}
	case eighths > 0:
		return Span{Accent, riser(eighths)}
	case onThreshold:
		return Span{Dim, "┄"}
	}
	return Span{Dim, " "}
}

func riser(eighths int) string {
	return string([]rune(" ▁▂▃▄▅▆▇█")[min(max(eighths, 0), 8)])
}

func (c chart) columns(s *Screen) {
	if c.ColumnName == "" {
		return
	}
	_, peak := c.peaks()
	line := canvas{c.label(c.ColumnName)}
	for _, point := range c.Points {
		line.put(magenta, strings.Repeat(riser(int(math.Ceil(point.Column/peak*8))), c.cell))
	}
	if top := Inert(" ≤ " + c.FormatColumn(peak)); widthOf(line)+width(top) <= s.Width {
		line.put(Dim, top)
	}
	s.Line(line.trimmed()...)
}

// times ends the chart with its first and last moment, and its legend between them if there is room.
func (c chart) times(s *Screen, first, last string) {
	first, last = Inert(first), Inert(last)
	legend := []Span{{Accent, "█"}, {Dim, " " + Inert(c.ValueName)}}
	if c.TakenName != "" {
		legend = append(legend, Span{Dim, "  ░ " + Inert(c.TakenName)})
	}
	between := max(gutter, len(c.Points)*c.cell-width(first)-width(last))
	spare := between - widthOf(legend)
	if spare < 2*gutter {
		lead := min(c.axis, s.Width-width(first)-between-width(last))
		s.Line(Span{Dim, spaces(lead) + first + spaces(between) + last})
		s.Line(append([]Span{{Plain, spaces(min(c.axis, s.Width-widthOf(legend)))}}, legend...)...)
		return
	}
	line := append([]Span{{Dim, spaces(c.axis) + first + spaces(spare/2)}}, legend...)
	s.Line(append(line, Span{Dim, spaces(spare-spare/2) + last})...)
}

// roundUp returns the first round number from a value on, in about so many steps from zero.
func roundUp(value float64, steps int) float64 {
	step := roundStep(value / float64(steps))
	return math.Ceil(value/step-1e-9) * step
}

// roundStep returns the first of 1, 2, 5, 10 and so on, at any power of ten, that is not below a value.
func roundStep(value float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(value)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= value*(1-1e-9) {
			return factor * power
		}
	}
	return 10 * power
}
