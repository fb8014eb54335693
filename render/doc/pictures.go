package doc

import "slices"

// Key names one kind of thing in a picture. Each style has a texture as well as a colour. Plain keys take the next
// of a set of looks that mean nothing but "another one".
type Key struct {
	Name  string
	Style Style
}

// Threshold is a line across a picture, at a value on its scale.
type Threshold struct {
	Label string
	Value float64
}

// Figures are the few numbers that head a page. A terminal and Markdown leave them out, so say them in a sentence too.
type Figures []Figure

// Figure is a number, with its name above it and a note below.
type Figure struct {
	Label, Value, Note string
	Style              Style
}

// Bars is horizontal bars on one scale. With no rows it is left out.
type Bars struct {
	Rows []Bar
	// Keys name the parts of stacked bars.
	Keys []Key
	// Full is the value of a whole bar. A larger row or limit stretches the scale.
	Full   float64
	Limits []Threshold
	// Gauge draws the empty part of each bar too, as wide as there is room for, with the figures after it.
	Gauge bool
	// Brief is how many rows the default view shows, or 0 for all. It counts the rest by Noun: "and 3 more jobs".
	Brief int
	Noun  string
}

// Bar is one row of [Bars].
type Bar struct {
	Label string
	// Value is the length of a plain bar, and Style its look. A stacked bar has Parts instead, one for each key.
	Value float64
	Style Style
	Parts []float64
	// Offset is where the bar starts.
	Offset float64
	// Figures are at most four. They are set in columns, the first in bold, such as "$4.09" and "69%".
	Figures []string
	// Note is never clipped.
	Note string
}

// scale is the value at the right edge.
func (b Bars) scale() float64 {
	scale := b.Full
	for _, row := range b.Rows {
		scale = max(scale, row.Offset+row.Value+sum(row.Parts))
	}
	for _, limit := range b.Limits {
		scale = max(scale, limit.Value)
	}
	return orOne(scale)
}

// figureColumns is the most figures that a row has. figure returns a row's, or "".
func (b Bars) figureColumns() (columns int) {
	for _, row := range b.Rows {
		columns = max(columns, len(row.Figures))
	}
	return columns
}

func (b Bar) figure(i int) string {
	if i < len(b.Figures) {
		return b.Figures[i]
	}
	return ""
}

// Waterfall takes an amount through steps to what is left.
type Waterfall struct {
	StartLabel, EndLabel string
	Start                float64
	Steps                []Step
	// Format writes an amount that is not negative.
	Format func(float64) string
}

// Step is one step of a [Waterfall]. A saving is a negative change.
type Step struct {
	Label  string
	Change float64
	Note   string
}

// bars lays the waterfall on its side, where long labels fit a phone and a terminal.
func (w Waterfall) bars() Bars {
	total := func(label string, amount float64) Bar {
		return Bar{Label: label, Value: amount, Figures: []string{w.Format(max(amount, 0))}}
	}
	rows, left := []Bar{total(w.StartLabel, w.Start)}, w.Start
	for _, step := range w.Steps {
		row := Bar{Label: step.Label, Note: step.Note, Style: Good, Value: -step.Change, Offset: left + step.Change}
		sign := "−"
		if step.Change > 0 {
			row.Style, row.Value, row.Offset = Bad, step.Change, left
			sign = "+"
		}
		left += step.Change
		row.Figures = []string{sign + w.Format(row.Value), "→ " + w.Format(max(left, 0))}
		rows = append(rows, row)
	}
	return Bars{Rows: append(rows, total(w.EndLabel, left))}
}

// Stacks is stacked columns, such as one for each day. A terminal and Markdown show them as bars.
type Stacks struct {
	Keys    []Key
	Columns []Stack
	Format  func(float64) string
	Limits  []Threshold
	// Divider labels a line before the column at DividerAt. There is none if it is empty.
	Divider   string
	DividerAt int
}

// Stack is one column of [Stacks], with a part for each key.
type Stack struct {
	Label string
	Parts []float64
}

func (s Stacks) bars() Bars {
	bars := Bars{Keys: s.Keys, Limits: s.Limits}
	for i, column := range s.Columns {
		row := Bar{Label: column.Label, Parts: column.Parts, Figures: []string{s.Format(sum(column.Parts))}}
		if i == s.DividerAt {
			row.Note = s.Divider
		}
		bars.Rows = append(bars.Rows, row)
	}
	return bars
}

// Timeline is a series over time, under a band of what was taken away from it. With no points it is left out.
type Timeline struct {
	Points []Point
	// ValueName and TakenName are for the legend, as in "sent" and "taken away".
	ValueName, TakenName string
	// Format writes a value on the axis.
	Format     func(float64) string
	Thresholds []Threshold
	// Marks each take a row below the series, if they have any points.
	Marks []Mark
	// ColumnName labels the columns beneath, and FormatColumn writes one. There are none if it is empty.
	ColumnName   string
	FormatColumn func(float64) string
	// Rows is the height of the series in a terminal, or 0 for 10.
	Rows int
}

// Point is one moment of a [Timeline].
type Point struct {
	// Label is its time.
	Label string
	// Value is what is left of Before.
	Value, Before float64
	// IsDip: the value was cut here. Where points share a column, the deepest dip stands for them, or else the highest.
	IsDip  bool
	Column float64
}

// Mark is one kind of event, and the indexes of the points at which it happened. Its sign is one character.
type Mark struct {
	Name string
	Sign Span
	At   []int
}

// squeezed fits the points to at most so many, and the marks with them. A column keeps the highest of its points.
func (t Timeline) squeezed(most int) Timeline {
	points := make([]Point, min(most, len(t.Points)))
	place := func(i int) int { return min(max(i, 0), len(t.Points)-1) * len(points) / len(t.Points) }
	for i, from := range t.Points {
		to := &points[place(i)]
		if to.Label == "" || i == len(t.Points)-1 {
			to.Label = from.Label
		}
		if from.IsDip && (!to.IsDip || from.Value < to.Value) || !to.IsDip && from.Value > to.Value {
			to.Value = from.Value
		}
		to.IsDip = to.IsDip || from.IsDip
		to.Before = max(to.Before, from.Before)
		to.Column = max(to.Column, from.Column)
	}
	var marks []Mark
	for _, mark := range t.Marks {
		at := make([]int, len(mark.At))
		for i, point := range mark.At {
			at[i] = place(point)
		}
		slices.Sort(at)
		if len(at) > 0 {
			marks = append(marks, Mark{mark.Name, mark.Sign, slices.Compact(at)})
		}
	}
	t.Points, t.Marks = points, marks
	return t
}

// peaks returns the top of the series' scale, and that of the columns.
func (t Timeline) peaks() (value, column float64) {
	for _, point := range t.Points {
		value = max(value, point.Before, point.Value)
		column = max(column, point.Column)
	}
	for _, threshold := range t.Thresholds {
		value = max(value, threshold.Value)
	}
	return orOne(value), orOne(column)
}

// Strips is the same things before and after a change, as two strips with a ribbon between the two sizes of each.
// Only a page draws it.
type Strips struct {
	BeforeLabel, AfterLabel string
	Keys                    []Key
	Parts                   []StripPart
	// Full is the size of a whole strip. A longer strip stretches the scale.
	Full       float64
	Thresholds []Threshold
}

// StripPart is one thing in [Strips].
type StripPart struct {
	Before, After float64
	// Key is an index of the keys.
	Key int
	// Title shows on hover. Link is the anchor of a [Diff], or "".
	Title []Span
	Link  string
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// orOne keeps a scale from being divided by when there is nothing to draw.
func orOne(scale float64) float64 {
	if scale > 0 {
		return scale
	}
	return 1
}
