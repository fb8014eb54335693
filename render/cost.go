package render

import (
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/report/cost"
)

// Cost writes the total, its largest causes, and each view as bars.
func (p *Page) Cost(r *cost.Report) {
	p.facts(costFacts(r)...)
	p.Line()
	p.Paragraph(bold(r.Summary), indent)
	p.notes(Plain, r.Notes)
	// All views share their columns, so that their bars can be compared.
	const widestLabel, shareColumns = 26, len("100%")
	labelColumns, costColumns := 0, 0
	for _, view := range r.Views {
		for _, row := range view.Rows {
			labelColumns = max(labelColumns, width(clipEnd(row.Label, max(widestLabel, p.Width/4))))
			costColumns = max(costColumns, len(r.Totals.CostUnit.Format(row.Cost)))
		}
	}
	barColumns := min(60, max(4, (p.Width-labelColumns-costColumns-shareColumns-5*gutter)/3))
	for _, view := range r.Views {
		p.heading(view.Title, estimateMark(view))
		for _, row := range view.Rows {
			filled, _ := bar(row.Share, barColumns)
			line := []Span{
				indent, plain(padEnd(clipEnd(row.Label, labelColumns), labelColumns+gutter)), bold(padStart(r.Totals.CostUnit.Format(row.Cost), costColumns)),
				plain(padStart(wholePercent(row.Share), shareColumns+gutter)), {Accent, strings.TrimRight("  "+filled, " ")},
			}
			if row.Detail != "" {
				line = append(line, dim(spaces(barColumns-width(filled)+gutter)+row.Detail))
			}
			p.Line(line...)
		}
		if view.Note != "" {
			p.Paragraph(plain(view.Note), indent)
		}
		p.command(view.Command)
	}
	p.skipped(r.Skipped)
}

func costFacts(r *cost.Report) []string {
	facts := []string{phrase.Count(r.Totals.Sessions, "session"), phrase.Count(r.Totals.Requests, "billed request")}
	if r.Period != "" {
		facts = append(facts, r.Period)
	}
	return facts
}

func estimateMark(view cost.View) string {
	if view.IsEstimate {
		return "estimate"
	}
	return ""
}

func wholePercent(share float64) string {
	return strings.Replace(phrase.Share(share), "under ", "<", 1)
}

// CostMarkdown writes the same as Cost, as tables.
func (p *Page) CostMarkdown(r *cost.Report) {
	p.write("## Cost\n\n" + strings.Join(costFacts(r), " · ") + "\n")
	for _, sentences := range append([]string{r.Summary}, r.Notes...) {
		p.write("\n" + prose(sentences) + "\n")
	}
	for _, view := range r.Views {
		var rows [][]string
		for _, row := range view.Rows {
			detail := ""
			if row.Detail != "" {
				detail = code(row.Detail)
			}
			rows = append(rows, []string{code(row.Label), prose(r.Totals.CostUnit.Format(row.Cost)), phrase.Percent(row.Share), detail})
		}
		title := view.Title
		if view.IsEstimate {
			title += " (estimate)"
		}
		p.markdownTable(title, "Name | Cost | Share | Note", "---|--:|--:|---", rows, 0)
		if view.Note != "" {
			p.write("\n" + prose(view.Note) + "\n")
		}
	}
	p.markdownEnd(r.Warnings, r.Skipped)
}
