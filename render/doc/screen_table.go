package doc

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune/phrase"
)

// briefRows returns the rows that a screen shows, and a note that counts the rest.
func briefRows[Row any](s *Screen, rows []Row, brief int, noun string) ([]Row, Block) {
	// The note would take the line that one more row needs.
	if s.Verbose || brief == 0 || len(rows) <= brief+1 {
		return rows, nil
	}
	return rows[:brief], Note("and " + phrase.Count(len(rows)-brief, "more "+cmp.Or(noun, "row")))
}

func (t Table) hasTitles() bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Title != "" })
}

func (t Table) onScreen(s *Screen) {
	rows, more := briefRows(s, t.Rows, t.Brief, t.Noun)
	if len(rows) == 0 {
		return
	}
	if t.hasTitles() {
		titles := make([]Span, len(t.Columns))
		for i, c := range t.Columns {
			titles[i] = Span{Dim, c.Title}
		}
		rows = append([][]Span{titles}, rows...)
	}
	widths := s.columnWidths(t.Columns, rows)
	for _, row := range rows {
		s.tableRow(t.Columns, widths, row)
	}
	s.Write(more)
}

// tableRow takes as many lines as its tallest cell.
func (s *Screen) tableRow(columns []Column, widths []int, row []Span) {
	cells, height := make([][]string, len(row)), 1
	for i, cell := range row {
		cells[i] = columns[i].Fit.lines(cell.Text, widths[i])
		height = max(height, len(cells[i]))
	}
	for n := range height {
		var line canvas
		for i, cell := range cells {
			if widths[i] == 0 {
				continue
			}
			text := ""
			if n < len(cell) {
				text = cell[n]
			}
			line.put(Plain, spaces(gutter))
			line.put(row[i].Style, text)
			line.put(Plain, spaces(widths[i]-width(text)))
		}
		s.Line(line.trimmed()...)
	}
}

func (f Fit) lines(text string, columns int) []string {
	switch {
	case columns == 0:
		return nil
	case f == Wrap:
		return wrap(Inert(text), columns)
	case f == ClipStart:
		return []string{clipStart(text, columns)}
	case f == Right:
		return []string{padStart(clipEnd(text, columns), columns)}
	}
	return []string{clipEnd(text, columns)}
}

// columnWidths narrows the widest column that can give way, until the table fits. A word is broken only at need.
func (s *Screen) columnWidths(columns []Column, rows [][]Span) []int {
	const leastGivingWay = 6
	widths, longestWords, total := make([]int, len(columns)), make([]int, len(columns)), 0
	for i, column := range columns {
		for _, row := range rows {
			if i >= len(row) || s.Width < column.MinWidth {
				continue
			}
			text := clipEnd(row[i].Text, s.Width)
			widths[i] = max(widths[i], width(text))
			if column.Fit == Wrap {
				for word := range strings.FieldsSeq(text) {
					longestWords[i] = max(longestWords[i], width(word))
				}
			}
		}
		if widths[i] > 0 {
			total += gutter + widths[i]
		}
	}
	// The first column names its row, so its words are the last to break.
	firstColumnWhole := slices.Repeat([]int{2 * leastGivingWay}, len(columns))
	copy(firstColumnWhole, longestWords[:min(1, len(columns))])
	for _, least := range [][]int{longestWords, firstColumnWhole, make([]int, len(columns))} {
		for ; total > s.Width; total-- {
			widest := -1
			for i, c := range columns {
				canGiveWay := c.Fit >= ClipEnd && widths[i] > max(least[i], leastGivingWay)
				if canGiveWay && (widest < 0 || widths[i] > widths[widest]) {
					widest = i
				}
			}
			if widest < 0 {
				break
			}
			widths[widest]--
		}
	}
	return widths
}
