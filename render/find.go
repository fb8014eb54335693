package render

import (
	"prunectl/prune/phrase"
	"prunectl/prune/report/find"
	"prunectl/prune/store"
)

// Find writes the answer, the newest matches, and the command that shows more.
func (p *Page) Find(r *find.Report) {
	const mostShown = 10
	p.Paragraph(bold(r.Summary))
	var last *find.Session
	for _, found := range top(r.Matches, mostShown) {
		if found.Session != last {
			last = found.Session
			p.heading(store.ShortID(last.ID), clipStart(last.Name, p.Width-len("12345678  ")))
		}
		p.match(&found.Match)
	}
	if hidden := len(r.Matches) - mostShown; hidden > 0 {
		p.Line()
		p.Paragraph(dim("and "+phrase.Int(hidden)+" older"+"; --since, --agent or more words narrow them, and --format json lists them all"), indent)
	}
	p.skipped(r.Skipped)
	if r.Command != "" {
		p.Line()
		p.wholeLine(plain("To see more: "), Span{Accent, r.Command})
	}
}

func (p *Page) match(m *find.Match) {
	when := ""
	if m.Time != nil {
		when = "  " + clockTime(*m.Time)
	}
	p.Line(indent, fateSpan(m.Fate), dim("  "+lineName(m.Line)+when+"  "), bold(speaker(m.Role, m.Tool)))
	p.Line(indent, indent, plain(oneLine(m.Excerpt)))
	p.Paragraph(dim("It "+m.Why+"."), indent, indent)
}
