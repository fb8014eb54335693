package doc

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// drawing is an SVG picture. Across, it is measured in shares of its width, and down in pixels, so that it fits any
// screen while its text and textures keep their size.
type drawing struct {
	Class, Name string
	Height      float64
	Legend      []legendEntry
	// They are drawn in this order.
	Grid    []rule
	Ribbons []ribbon
	Boxes   []box
	Rules   []rule
	Labels  []label
}

type legendEntry struct{ Name, Class string }

type box struct {
	X, Width, Y, Height float64
	Class, Link         string
	Title               []Span
}

type rule struct {
	X1, X2, Y1, Y2 float64
	Class          string
}

// ribbon is a path whose x runs from 0 to 1000.
type ribbon struct{ Path, Class string }

type label struct {
	X, Y float64
	// Nudge moves it sideways, in pixels.
	Nudge       int
	Text, Class string
}

// textures names the patterns that the style sheet fills with. The first seven are for plain keys.
var textures = []string{"k0", "k1", "k2", "k3", "k4", "k5", "k6", "good", "warn", "bad", "accent", "dim"}

func fillOf(style Style) string {
	if style >= Dim && style <= Accent {
		return "fill-" + style.class()
	}
	return "fill-accent"
}

func keyFill(keys []Key, i int) string {
	const plainTextures = 7
	if i < len(keys) && keys[i].Style != Plain {
		return fillOf(keys[i].Style)
	}
	return "fill-" + textures[i%plainTextures]
}

func legendOf(keys []Key) (legend []legendEntry) {
	for i, key := range keys {
		legend = append(legend, legendEntry{key.Name, keyFill(keys, i)})
	}
	return legend
}

func keyName(keys []Key, i int) string {
	if i < len(keys) {
		return keys[i].Name
	}
	return ""
}

func hover(text string) []Span { return []Span{{Plain, text}} }

const lineHeight = 16

// thresholdsAcross draws upright lines from top down to y, and labels them below it, on two levels so that close ones
// stay apart.
func (d *drawing) thresholdsAcross(thresholds []Threshold, scale, top, y float64) {
	byValue := func(a, b Threshold) int { return cmp.Compare(a.Value, b.Value) }
	for i, threshold := range slices.SortedFunc(slices.Values(thresholds), byValue) {
		x, bottom := threshold.Value/scale, y+lineHeight*float64(1+i%2)
		text := label{X: x, Y: bottom - 2, Nudge: 5, Text: threshold.Label}
		if x > 0.6 {
			text.Nudge, text.Class = -5, "end"
		}
		d.Rules = append(d.Rules, rule{x, x, top, bottom, "limit"})
		d.Labels = append(d.Labels, text)
		d.Height = max(d.Height, bottom+2)
	}
}

// plot is a band of a drawing, with a scale that runs up from its bottom.
type plot struct {
	*drawing
	bottom, height, peak float64
}

func (p plot) y(value float64) float64 { return p.bottom - value/p.peak*p.height }

// addPlot adds a band at the bottom of the drawing, with a grid of about so many steps.
func (d *drawing) addPlot(height, peak float64, steps int, format func(float64) string) plot {
	d.Height += lineHeight + height
	p := plot{d, d.Height, height, roundUp(peak, steps)}
	step := roundStep(peak / float64(steps))
	for i := range int(math.Round(p.peak/step)) + 1 {
		y := p.y(float64(i) * step)
		d.Grid = append(d.Grid, rule{0, 1, y, y, "grid"})
		d.Labels = append(d.Labels, label{Y: y + 4, Nudge: -8, Text: format(float64(i) * step), Class: "end"})
	}
	return p
}

func (p plot) column(x, width, from, to float64, class, title string) {
	if to > from {
		p.Boxes = append(p.Boxes, box{x, width, p.y(to), p.y(from) - p.y(to), class, "", hover(title)})
	}
}

func (p plot) thresholds(thresholds []Threshold) {
	for i, threshold := range thresholds {
		y := p.y(threshold.Value)
		// Each starts further along, so that close ones stay apart.
		p.Rules = append(p.Rules, rule{0, 1, y, y, "limit"})
		p.Labels = append(p.Labels,
			label{X: 0.3 * float64(i%3), Y: y - 5, Nudge: 6, Text: threshold.Label, Class: "halo"})
	}
}

// timeAxis labels the first and last of some columns, and on a wide screen a few between them.
func (d *drawing) timeAxis(columns int, name func(int) string) {
	const fewColumns, between = 7, 3
	d.Height += lineHeight + 4
	put := func(i int, x float64, class string) {
		d.Labels = append(d.Labels, label{X: x, Y: d.Height - 2, Text: name(i), Class: class})
	}
	middle := func(i int) float64 { return (float64(i) + 0.5) / float64(columns) }
	if columns <= fewColumns {
		for i := range columns {
			if i == 0 || i == columns-1 {
				put(i, middle(i), "middle")
			} else {
				put(i, middle(i), "middle wide")
			}
		}
		return
	}
	put(0, 0, "")
	for n := 1; n <= between; n++ {
		i := n * columns / (between + 1)
		put(i, middle(i), "middle wide")
	}
	put(columns-1, 1, "end")
}

type drawnBar struct {
	Bar
	Drawing drawing
}

// drawnBars is what the template of that name takes.
type drawnBars struct {
	Class  string
	Rows   []drawnBar
	Limits drawing
	Legend []legendEntry
}

// onPage draws what is left beside each step, so that the bars go down like stairs.
func (w Waterfall) onPage(p *page) {
	const height, leftClass = 24, "fill-left"
	bars := w.bars()
	scale := bars.scale()
	drawn := drawnBars{Class: "waterfall", Legend: []legendEntry{{"left to pay", leftClass}}}
	for i, row := range bars.Rows {
		d := drawing{Height: height, Name: row.Label}
		add := func(from, value float64, class, title string) {
			if value > 0 {
				width := max(value/scale, 0.002)
				d.Boxes = append(d.Boxes, box{from / scale, width, 0, height, class, "", hover(title)})
			}
		}
		add(0, row.Offset, leftClass, "left to pay")
		add(row.Offset, row.Value, fillOf(row.Style), row.Label)
		if i == 0 || i == len(bars.Rows)-1 {
			// A total stands in the column of the running totals.
			row.Figures = []string{"", row.Figures[0]}
		}
		drawn.Rows = append(drawn.Rows, drawnBar{row, d})
	}
	if slices.ContainsFunc(w.Steps, func(s Step) bool { return s.Change < 0 }) {
		drawn.Legend = append(drawn.Legend, legendEntry{"saved by the step", fillOf(Good)})
	}
	if slices.ContainsFunc(w.Steps, func(s Step) bool { return s.Change > 0 }) {
		drawn.Legend = append(drawn.Legend, legendEntry{"added by the step", fillOf(Bad)})
	}
	p.execute("bars", drawn)
}

func (b Bars) onPage(p *page) {
	const height = 18
	rows, more := pageRows(b.Rows)
	if len(rows) == 0 {
		return
	}
	scale, figures := b.scale(), b.figureColumns()
	drawn := make([]drawnBar, len(rows))
	for i, row := range rows {
		d, at := drawing{Height: height, Name: row.Label}, row.Offset
		add := func(value float64, class, title string) {
			if value > 0 {
				d.Boxes = append(d.Boxes, box{at / scale, max(value/scale, 0.002), 0, height, class, "", hover(title)})
				at += value
			}
		}
		d.Boxes = append(d.Boxes, box{Width: 1, Height: height, Class: "track"})
		add(row.Value, fillOf(row.Style), row.Label)
		for k, part := range row.Parts {
			add(part, keyFill(b.Keys, k)+" part", keyName(b.Keys, k))
		}
		for _, limit := range b.Limits {
			d.Rules = append(d.Rules, rule{limit.Value / scale, limit.Value / scale, -5, height + 5, "limit"})
		}
		row.Figures = append(slices.Clone(row.Figures), make([]string, figures-len(row.Figures))...)
		drawn[i] = drawnBar{row, d}
	}
	limits := drawing{Name: "Limits"}
	limits.thresholdsAcross(b.Limits, scale, 0, 0)
	p.execute("bars", drawnBars{Rows: drawn, Limits: limits, Legend: legendOf(b.Keys)})
	p.write(more)
}

func (s Stacks) onPage(p *page) {
	if len(s.Columns) == 0 {
		return
	}
	const height, widestColumn = 220, 0.12
	d := &drawing{Class: "axes", Name: "Stacked columns", Legend: legendOf(s.Keys)}
	plot := d.addPlot(height, s.bars().scale(), 5, s.Format)
	slot := 1 / float64(len(s.Columns))
	width := min(0.8*slot, widestColumn)
	for i, column := range s.Columns {
		x, reached := (float64(i)+0.5)*slot-width/2, 0.0
		for k, part := range column.Parts {
			title := fmt.Sprintf("%s, %s: %s of %s",
				column.Label, keyName(s.Keys, k), s.Format(part), s.Format(sum(column.Parts)))
			plot.column(x, width, reached, reached+part, keyFill(s.Keys, k), title)
			reached += part
		}
	}
	plot.thresholds(s.Limits)
	if s.Divider != "" {
		x := float64(s.DividerAt) * slot
		d.Rules = append(d.Rules, rule{x, x, lineHeight - 2, plot.bottom, "divider"})
		d.Labels = append(d.Labels, label{X: x, Y: lineHeight - 6, Text: s.Divider, Class: "middle halo"})
	}
	d.timeAxis(len(s.Columns), func(i int) string { return s.Columns[i].Label })
	p.execute("picture", d)
}

func (t Timeline) onPage(p *page) {
	if len(t.Points) == 0 {
		return
	}
	const mostColumns, seriesHeight, columnsHeight = 400, 220, 70
	t = t.squeezed(mostColumns)
	d := &drawing{Class: "axes", Name: t.ValueName + " over time", Legend: []legendEntry{{t.ValueName, "fill-accent"}}}
	if t.TakenName != "" {
		d.Legend = append(d.Legend, legendEntry{t.TakenName, "fill-warn"})
	}
	peak, columnPeak := t.peaks()
	slot := 1 / float64(len(t.Points))

	series := d.addPlot(seriesHeight, peak, 5, t.Format)
	for i, point := range t.Points {
		title := point.Label + ": " + t.Format(point.Value) + " " + t.ValueName
		if point.Before > point.Value {
			title += ", of " + t.Format(point.Before)
		}
		// Neighbours overlap a little, or rounding would leave a hairline between them.
		x, width := float64(i)*slot, slot+0.0005
		series.column(x, width, 0, point.Value, "fill-accent joined", title)
		series.column(x, width, point.Value, point.Before, "fill-warn joined", title)
	}
	series.thresholds(t.Thresholds)

	d.Height += lineHeight / 2
	for _, mark := range t.Marks {
		d.Height += 2 * lineHeight
		d.Grid = append(d.Grid, rule{0, 1, d.Height - 8, d.Height - 8, "grid"})
		d.Labels = append(d.Labels, label{Y: d.Height - lineHeight - 2, Text: mark.Name})
		for _, at := range mark.At {
			class := "middle sign " + mark.Sign.Style.class()
			x := (float64(at) + 0.5) * slot
			d.Labels = append(d.Labels, label{X: x, Y: d.Height - 4, Text: mark.Sign.Text, Class: class})
		}
	}
	if t.ColumnName != "" {
		d.Height += lineHeight
		d.Labels = append(d.Labels, label{Y: d.Height + 6, Text: t.ColumnName})
		columns := d.addPlot(columnsHeight, columnPeak, 2, t.FormatColumn)
		for i, point := range t.Points {
			title := point.Label + ": " + t.FormatColumn(point.Column)
			columns.column((float64(i)+0.1)*slot, 0.8*slot, 0, point.Column, "column", title)
		}
	}
	d.timeAxis(len(t.Points), func(i int) string { return t.Points[i].Label })
	p.execute("picture", d)
}

func (s Strips) onPage(p *page) {
	if len(s.Parts) == 0 {
		return
	}
	const top, strip, between = 22.0, 44.0, 64.0
	const lower = top + strip + between
	var beforeTotal, afterTotal float64
	for _, part := range s.Parts {
		beforeTotal += part.Before
		afterTotal += part.After
	}
	scale := orOne(max(s.Full, beforeTotal, afterTotal))
	d := &drawing{Name: s.BeforeLabel + "; " + s.AfterLabel, Legend: legendOf(s.Keys), Height: lower + strip + top}
	d.Boxes = []box{
		{Width: 1, Y: top, Height: strip, Class: "track"},
		{Width: 1, Y: lower, Height: strip, Class: "track"},
	}
	d.Labels = []label{
		{Y: top - 8, Text: s.BeforeLabel, Class: "name halo"},
		{Y: lower + strip + top - 4, Text: s.AfterLabel, Class: "name halo"},
	}
	var x1, x2 float64
	for _, part := range s.merged(scale) {
		w1, w2, fill := part.Before/scale, part.After/scale, keyFill(s.Keys, part.Key)
		class := fill
		if w1 > 0.004 {
			class += " part"
		}
		d.Boxes = append(d.Boxes,
			box{x1, w1, top, strip, class, part.Link, part.Title},
			box{x2, w2, lower, strip, class, part.Link, part.Title})
		if part.Before != part.After {
			path := fmt.Sprintf("M%.2[1]f %[5]g C%.2[1]f %[6]g %.2[3]f %[6]g %.2[3]f %[7]g "+
				"H%.2[4]f C%.2[4]f %[6]g %.2[2]f %[6]g %.2[2]f %[5]gZ",
				1000*x1, 1000*(x1+w1), 1000*x2, 1000*(x2+w2), top+strip, top+strip+between/2, lower)
			d.Ribbons = append(d.Ribbons, ribbon{path, "ribbon " + fill})
		}
		x1 += w1
		x2 += w2
	}
	d.thresholdsAcross(s.Thresholds, scale, top, lower+strip+top)
	p.execute("picture", d)
}

// merged joins neighbours that are too thin to see, so that a strip has a bounded number of parts. The largest of
// them stands for the rest.
func (s Strips) merged(scale float64) (parts []StripPart) {
	const mostParts = 2000
	if len(s.Parts) <= mostParts {
		return s.Parts
	}
	largest := 0.0
	for _, part := range s.Parts {
		size := part.Before
		if last := len(parts) - 1; last >= 0 && (parts[last].Before+size)*mostParts < scale {
			before, after := parts[last].Before+size, parts[last].After+part.After
			if size > largest {
				parts[last], largest = part, size
			}
			parts[last].Before, parts[last].After = before, after
		} else {
			parts, largest = append(parts, part), size
		}
	}
	return parts
}
