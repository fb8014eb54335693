package render

import (
	"fmt"
	"math"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report/tune"
)

// Tune writes the ranked list of what to change, and below it the search for pruning settings.
func (p *Page) Tune(r *tune.Report) {
	p.facts(phrase.Count(r.AllSessions, "session"), releaseFact(r.Release.Release))
	p.Line()
	p.Paragraph(bold(r.Headline), indent)
	p.notes(Plain, r.PricingNotes)
	p.ranked(r)

	tried := ""
	if r.WasSearched {
		tried = fmt.Sprintf("%s on %s", phrase.Count(r.Candidates, "candidate"), phrase.Count(r.Sessions, "session"))
	}
	p.heading("Pruning", tried)
	p.Paragraph(plain(r.Summary), indent)
	for _, change := range r.Changes {
		p.Paragraph(Span{Accent, change}, indent, indent)
	}
	p.notes(Plain, r.Notes)
	if r.Advice != tune.Keep {
		p.Paragraph(dim("--format config prints this for openclaw.json."), indent)
	}
	if r.Fires {
		p.choices(r)
	}
	if r.WasSearched && len(r.Frontier) > 1 {
		p.frontier(r)
	}
	p.skipped(r.Skipped)
}

func (p *Page) ranked(r *tune.Report) {
	if len(r.Ranked) == 0 {
		return
	}
	p.heading("What to change", "estimates on these sessions' bills")
	labelColumns := 0
	for _, o := range r.Ranked {
		labelColumns = max(labelColumns, len(o.Label))
	}
	for _, o := range r.Ranked {
		effect := Span{Good, fmt.Sprintf("saves %s (%s)", r.CostUnit.Format(o.Saving), phrase.Share(o.Share))}
		if o.Saving < 0 {
			effect = Span{Bad, fmt.Sprintf("costs %s (%s) more", r.CostUnit.Format(-o.Saving), phrase.Share(-o.Share))}
		}
		label, givesUp := bold(padEnd(o.Label, labelColumns+gutter)), "gives up: "+o.GivesUp
		if gutter+width(label.Text+effect.Text+"  "+Inert(o.Certainty)) <= p.Width {
			p.Line(indent, label, effect, dim("  "+o.Certainty))
		} else {
			p.Line(indent, label, effect)
			givesUp += " (" + o.Certainty + ")"
		}
		p.Paragraph(plain(givesUp), indent, indent)
	}
	p.Paragraph(dim("--option NAME[=VALUE] tries any value; with --format config it prints it."), indent)
}

func (p *Page) choices(r *tune.Report) {
	p.heading("Pruning compared", "costs are estimates; loss is tool output withheld")
	row := func(name Span, point tune.Point) []Span {
		against := Span{Dim, "–"}
		if change := point.AgainstOff; change < 0 {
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
			plain(phrase.Percent(point.PeakLoss)), plain(phrase.Int(point.Rounds)), plain(phrase.Int(point.Refetches)), {Bad, overflows},
		}
	}
	rows := [][]Span{row(plain("off"), r.Off), row(plain("current"), r.Current), row(bold("recommended"), r.Recommended)}
	for _, point := range r.TTLs {
		rows = append(rows, row(plain("ttl "+prune.FormatDuration(point.ContextPruning.Settings.TTL)), point))
	}
	p.table([]column{{}, {"cost", right}, {"vs off", right}, {"loss", right}, {"peak", right}, {"rounds", right}, {"refetches", right}, {align: text}}, rows)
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
	label := r.CostUnit.Format
	axis := max(len(label(highest)), len(label(lowest))) + 2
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
