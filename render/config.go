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
		file = "no openclaw.json found"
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
	p.table([]column{{"setting", left}, {"value", text}, {"source", path}}, rows)
}

// Candidates lists the sessions that a user can choose from.
func (p *Page) Candidates(sessions []*store.Session) {
	const mostShown = 20
	for _, s := range top(sessions, mostShown) {
		// Nothing is clipped: these are to be copied.
		line := []Span{indent, bold(s.ID)}
		for _, fact := range []string{s.Key, s.Model, s.LastUpdate()} {
			if fact != "" {
				line = append(line, indent, plain(fact))
			}
		}
		if s.Key == "" {
			line = append(line, indent, dim(s.Path))
		}
		p.wholeLine(line...)
	}
	p.more(len(sessions)-mostShown, "session", "; prunectl stats --format json lists them all")
}

// Notice writes a warning or an error, whole.
func (p *Page) Notice(style Style, label, message string) {
	p.wholeLine(Span{style, label + ": "}, plain(message))
}
