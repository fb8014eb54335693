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
	for _, view := range r.Views {
		p.heading(view.Title, estimateMark(view))
		p.bars(view.Rows, r.Totals)
		if view.Note != "" {
			p.Paragraph(plain(view.Note), indent)
		}
		p.command(view.Command)
	}
	p.skipped(r.Skipped)
}

// bars draws every view to the same scale, and in the same columns unless its names are long.
func (p *Page) bars(rows []cost.Row, totals cost.Totals) {
	const usualLabel, shareColumns = 16, len("100%")
	labelColumns, costColumns, barColumns := usualLabel, len(totals.CostUnit.Format(totals.Cost))+1, min(60, p.Width/5)
	room := p.Width - costColumns - shareColumns - barColumns - 4*gutter
	for _, row := range rows {
		labelColumns = max(labelColumns, width(clipEnd(row.Label, room)))
	}
	for _, row := range rows {
		filled, _ := bar(row.Share, barColumns)
		line := []Span{
			indent, plain(padEnd(clipEnd(row.Label, labelColumns), labelColumns+1)), bold(padStart(totals.CostUnit.Format(row.Cost), costColumns)),
			plain(padStart(wholePercent(row.Share), shareColumns+gutter)), {Accent, strings.TrimRight("  "+filled, " ")},
		}
		switch detail := dim(" " + row.Detail); {
		case row.Detail == "":
			p.Line(line...)
		case widthOf(line)+width(Inert(detail.Text)) <= p.Width:
			p.Line(append(line, detail)...)
		default:
			p.Line(line...)
			p.Paragraph(detail, indent, indent)
		}
	}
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
