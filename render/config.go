package render

import (
	"path/filepath"
	"strings"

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
	p.facts(file, releaseFact(r.Release), "engine "+r.Engine+" ("+shortSource(r.EngineSource, r.File)+")",
		labelled("agent", r.Agent), r.Model, labelled("runs in", r.Runtime))
	p.Line()
	nameColumns := 0
	for _, row := range r.Settings {
		nameColumns = max(nameColumns, width(row.Name)+gutter)
	}
	for _, row := range r.Settings {
		value, source := dim("none"), dim(shortSource(row.Source, r.File))
		if row.Value != nil && row.Value.String() != "" {
			value = plain(row.Value.String())
		}
		if row.Given {
			value.Style, source.Style = Bold, Accent
		}
		if row.Assumed {
			source.Style = Warn
		}
		p.settingRow(row.Name, nameColumns, value, source)
	}
}

func releaseFact(release config.ReleaseInfo) string {
	if release.IsAssumed() {
		return release.String() + " (assumed)"
	}
	return release.String()
}

func labelled(label, name string) string {
	if name == "" {
		return ""
	}
	return label + " " + name
}

// shortSource leaves out the folder of the config, which the heading names.
func shortSource(source, configFile string) string {
	if configFile == "" {
		return source
	}
	return strings.TrimPrefix(source, filepath.Dir(configFile)+string(filepath.Separator))
}

// settingRow writes a setting on one line if it fits, and else wraps it. Nothing is clipped.
func (p *Page) settingRow(name string, nameColumns int, value, source Span) {
	const usualValue, leastRoom = 9, 20
	lead := plain(name + spaces(nameColumns-width(name)))
	valueColumns := width(Inert(value.Text))
	gap := max(0, usualValue-valueColumns) + gutter
	if nameColumns+valueColumns+gap+width(Inert(source.Text)) <= p.Width {
		p.wholeLine(lead, value, plain(spaces(gap)), source)
		return
	}
	if p.Width-nameColumns < leastRoom {
		p.Line(plain(name))
		lead = indent
	}
	p.Paragraph(value, lead)
	p.Paragraph(source, plain(spaces(width(lead.Text))))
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
	p.more(others, "session", "; prunectl stats --top all lists them")
}

// Notice writes a warning or an error, whole.
func (p *Page) Notice(style Style, label, message string) {
	p.wholeLine(Span{style, label + ": "}, plain(message))
}
