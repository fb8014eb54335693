package render

import (
	"math"
	"strings"

	"prunectl/prune/phrase"
)

type alignment uint8

const (
	left alignment = iota
	right
	// A column of text or of paths gives way when the table is too wide, at its end or its start.
	text
	path
)

type column struct {
	title string
	align alignment
}

const gutter = 2

// table writes rows under titles, if the columns have any.
func (p *Page) table(columns []column, rows [][]Span) {
	titles, titled := make([]Span, len(columns)), false
	for i, c := range columns {
		titles[i], titled = dim(c.title), titled || c.title != ""
	}
	if titled {
		rows = append([][]Span{titles}, rows...)
	}
	widths := p.columnWidths(columns, rows)
	for _, row := range rows {
		var line []Span
		pending := 0 // spaces are written only once something follows them
		for i, cell := range row {
			if columns[i].align == path {
				cell.Text = clipStart(cell.Text, widths[i])
			} else {
				cell.Text = clipEnd(cell.Text, widths[i])
			}
			before, after := 0, widths[i]-width(cell.Text)
			if columns[i].align == right {
				before, after = after, 0
			}
			if widths[i] > 0 {
				pending += gutter + before
			}
			if cell.Text != "" {
				line, pending = append(line, plain(spaces(pending)), cell), 0
			}
			pending += after
		}
		p.Line(line...)
	}
}

func (p *Page) columnWidths(columns []column, rows [][]Span) []int {
	widths, total := make([]int, len(columns)), 0
	for i := range columns {
		for _, row := range rows {
			widths[i] = max(widths[i], width(clipEnd(row[i].Text, p.Width)))
		}
		if widths[i] > 0 {
			total += gutter + widths[i]
		}
	}
	const leastGivingWay = 6
	for ; total > p.Width; total-- {
		widest := -1
		for i, c := range columns {
			if c.align >= text && widths[i] > leastGivingWay && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

// more counts the rows that a long table leaves out.
func (p *Page) more(hidden int, noun, how string) {
	if hidden > 0 {
		p.Paragraph(dim("and "+phrase.Count(hidden, "more "+noun)+how), indent)
	}
}

// bar draws a share of a number of columns, to an eighth of one, and returns the rest as track.
func bar(share float64, columns int) (filled, track string) {
	eighths := int(math.Round(min(max(share, 0), 1) * float64(columns) * 8))
	if eighths == 0 && share > 0 {
		eighths = 1
	}
	filled = strings.Repeat("█", eighths/8)
	if eighths%8 > 0 {
		filled += string([]rune("▏▎▍▌▋▊▉")[eighths%8-1])
	}
	return filled, strings.Repeat("░", columns-(eighths+7)/8)
}

func fullnessStyle(ratio, trimAt, clearAt float64) Style {
	switch {
	case ratio >= clearAt:
		return Bad
	case ratio >= trimAt:
		return Warn
	}
	return Good
}

const rowsShown = 10

func top[T any](all []T, n int) []T { return all[:min(n, len(all))] }
