package render

import (
	"fmt"
	"math"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/tune"
)

// Tune writes the text view of a search.
func (p *Page) Tune(r *tune.Report) {
	p.facts(phrase.Count(r.Sessions, "session"), phrase.Count(r.Requests, "request"), phrase.Count(r.Candidates, "candidate"), "OpenClaw "+r.Engine)
	p.Line()
	p.Paragraph(bold(r.Summary), indent)
	for _, change := range r.Changes {
		p.Paragraph(Span{Accent, change}, plain("    "))
	}
	for _, note := range r.Notes {
		p.Paragraph(plain(note), indent)
	}
	if r.Advice != tune.Keep {
		p.Paragraph(dim("--format config prints this for openclaw.json."), indent)
	}
	if r.Off.Cost != nil {
		p.choices(r)
	}
	if len(r.Frontier) > 1 {
		p.frontier(r)
	}
	p.skipped(r.Skipped)
}

func (p *Page) choices(r *tune.Report) {
	p.heading("Choices", "costs are estimates; loss is tool output withheld")
	row := func(name Span, point tune.Point) []Span {
		against := Span{Dim, "–"}
		if change := *point.Cost / *r.Off.Cost - 1; change < 0 {
			against = Span{Good, phrase.Percent(change)}
		} else if change > 0 {
			against = Span{Bad, "+" + phrase.Percent(change)}
		}
		overflows := ""
		if point.Overflows {
			overflows = "overflows"
		}
		return []Span{
			name, plain(r.CostUnit.Format(*point.Cost)), against, plain(phrase.Percent(point.Loss)),
			plain(phrase.Percent(point.PeakLoss)), plain(phrase.Int(point.Rounds)), {Bad, overflows},
		}
	}
	rows := [][]Span{row(plain("off"), r.Off), row(plain("current"), r.Current), row(bold("recommended"), r.Recommended)}
	for _, point := range r.TTLs {
		rows = append(rows, row(plain("ttl "+prune.FormatDuration(point.ContextPruning.Settings.TTL)), point))
	}
	p.table([]column{{}, {"cost", right}, {"vs off", right}, {"loss", right}, {"peak", right}, {"rounds", right}, {align: text}}, rows)
}

func (p *Page) frontier(r *tune.Report) {
	marked := []struct {
		point tune.Point
		sign  Span
	}{{r.Off, bold("O")}, {r.Current, Span{Warn, "C"}}, {r.Recommended, Span{Good, "R"}}}
	lowest, highest, mostLoss := *r.Frontier[len(r.Frontier)-1].Cost, max(*r.Off.Cost, *r.Current.Cost), r.Current.Loss
	for _, point := range append(r.Frontier[:len(r.Frontier):len(r.Frontier)], r.Recommended) {
		highest, mostLoss = max(highest, *point.Cost), max(mostLoss, point.Loss)
	}
	label := func(cost float64) string { return strings.TrimSuffix(r.CostUnit.Format(cost), " input tokens") }
	axis := len(label(highest)) + 2
	columns := max(10, min(p.Width, widestProse)-axis-6)

	var grid [chartRows][]Span
	for row := range grid {
		grid[row] = make([]Span, columns+len(marked))
	}
	plot := func(point tune.Point, sign Span) {
		row := grid[int(math.Round((*point.Cost-lowest)/(highest-lowest)*(chartRows-1)))]
		column := int(math.Round(point.Loss / mostLoss * float64(columns-1)))
		for sign.Text != "•" && row[column].Text != "" && row[column].Text != "•" {
			column++ // Marks that coincide stand side by side.
		}
		row[column] = sign
	}
	for _, point := range r.Frontier {
		plot(point, Span{Accent, "•"})
	}
	for _, m := range marked {
		plot(m.point, m.sign)
	}

	p.heading("Cost against loss", "• frontier  O off  C current  R recommended")
	for row := chartRows - 1; row >= 0; row-- {
		line := canvas{dim(spaces(axis) + " │")}
		if row == 0 || row == chartRows-1 {
			line[0].Text = fmt.Sprintf("%*s ┤", axis, label(lowest+(highest-lowest)*float64(row)/(chartRows-1)))
		}
		for _, cell := range grid[row] {
			if cell.Text == "" {
				cell = plain(" ")
			}
			line.put(cell.Style, cell.Text)
		}
		p.Line(line.trimmed()...)
	}
	end := phrase.Percent(mostLoss) + " loss"
	p.Line(dim(spaces(axis+1) + "└" + strings.Repeat("─", columns)))
	p.Line(dim(spaces(axis+2) + "0%" + spaces(columns-2-len(end)) + end))
}
