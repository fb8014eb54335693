package render

import (
	"path/filepath"

	"prunectl/prune/config"
	"prunectl/prune/store"
)

// Config writes the settings in force.
func (p *Page) Config(r *config.Report) {
	file := r.File
	if file == "" {
		file = "no openclaw.json"
	}
	if r.File == "" && r.Installation != "" {
		file += " in " + r.Installation
	}
	p.facts(file, "OpenClaw "+r.Engine+" ("+r.EngineSource+")", r.Model)
	p.Line()
	var rows [][]Span
	for _, row := range r.Settings {
		value, source := dim("none"), dim(row.Source)
		if row.Value != nil && row.Value.String() != "" {
			value = plain(row.Value.String())
		}
		if row.Given {
			value.Style, source.Style = Bold, Accent
		}
		if row.Source == r.File {
			source.Text = filepath.Base(r.File)
		}
		rows = append(rows, []Span{plain(row.Name), value, source})
	}
	const widestName, usualValue = 40, 12
	p.wholeRows(rows, widestName, usualValue)
}

// wholeRows lines up cells that must not be clipped. One wider than its column's limit pushes the rest along.
func (p *Page) wholeRows(rows [][]Span, limits ...int) {
	widths := make([]int, len(limits))
	for _, row := range rows {
		for i, limit := range limits {
			if w := width(Inert(row[i].Text)); w <= limit {
				widths[i] = max(widths[i], w)
			}
		}
	}
	for _, row := range rows {
		var line []Span
		for i, cell := range row {
			if line = append(line, cell); i < len(limits) && (widths[i] > 0 || cell.Text != "") {
				line = append(line, plain(spaces(max(0, widths[i]-width(Inert(cell.Text)))+gutter)))
			}
		}
		p.wholeLine(line...)
	}
}

// Candidates lists sessions that a user can choose from, and counts the others.
func (p *Page) Candidates(sessions []*store.Session, others int) {
	var rows [][]Span
	for _, s := range sessions {
		name := s.Key
		if name == "" {
			name = s.Name()
		}
		rows = append(rows, []Span{bold("  " + s.ID), plain(name), plain(s.Model), plain(s.LastUpdate())})
	}
	const widest = 40
	p.wholeRows(rows, widest, widest, widest)
	p.more(others, "session", "; prunectl stats --format json lists them all")
}

// Notice writes a warning or an error, whole.
func (p *Page) Notice(style Style, label, message string) {
	p.wholeLine(Span{style, label + ": "}, plain(message))
}
