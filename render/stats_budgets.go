package render

import (
	"fmt"

	"prunectl/prune/phrase"
	"prunectl/prune/report/stats"
	"prunectl/render/doc"
)

func failedBudgets(r *stats.Report) (failed int) {
	for _, b := range r.Budgets {
		if b.Status == stats.Fail {
			failed++
		}
	}
	return failed
}

func gateAnswer(r *stats.Report) string {
	sessions, isWhole := phrase.Count(len(r.Sessions), "session"), len(r.Problems) == 0
	budgets := phrase.Agree(len(r.Budgets), "the budget", "every budget")
	switch {
	case !r.Failed() && isWhole:
		return fmt.Sprintf("Passed: %s %s within %s.", sessions, phrase.Agree(len(r.Sessions), "is", "are"), budgets)
	case !r.Failed():
		return "Not passed: no session is over a budget, but not everything could be measured."
	}
	if len(r.Sessions) > 1 {
		sessions = phrase.Int(r.Totals.Over) + " of " + sessions
	}
	answer := fmt.Sprintf("Failed: %s %s over %s.", sessions,
		phrase.Agree(r.Totals.Over, "is", "are"), phrase.Agree(len(r.Budgets), "the budget", "a budget"))
	if !isWhole {
		answer += " And not everything could be measured."
	}
	return answer
}

func gateFigure(r *stats.Report) doc.Figure {
	figure := doc.Figure{Label: "Budgets", Value: "Passed", Style: doc.Good, Note: "everything was measured"}
	if len(r.Problems) > 0 {
		figure = doc.Figure{Label: "Budgets", Value: "Not passed", Style: doc.Warn, Note: "not everything was measured"}
	}
	if r.Failed() {
		figure.Value, figure.Style = "Failed", doc.Bad
		figure.Note = phrase.Count(r.Totals.Over, "session") + " over"
	}
	figure.Label += ", " + r.Budgets[0].Measure + " pruning"
	return figure
}

var budgetTitles = map[stats.Rule]string{
	stats.MaxRatio: "Share of the window", stats.MaxResultChars: "Largest tool result, in chars",
	stats.MaxPromptTokens: "Largest prompt, in tokens", stats.MaxGrowth: "Growth since the baseline",
}

func budgetsSection(r *stats.Report) doc.Block {
	if len(r.Budgets) == 0 {
		return nil
	}
	measured := "measured " + r.Budgets[0].Measure + " pruning"
	blocks := []doc.Block{doc.TextOnly(doc.Heading{Title: "Budgets", Aside: measured})}
	// The budgets that failed share the default view's room for sessions.
	const briefFaults = 4
	for i := range r.Budgets {
		b := &r.Budgets[i]
		status := doc.Bad.Span(string(b.Status))
		if b.Status == stats.Pass {
			status.Style = doc.Good
		}
		outcome := budgetOutcome(b) + budgetHighest(r, b)
		text := []doc.Span{doc.Bold.Span(budgetName(b) + ":"), doc.Plain.Span(" " + outcome)}
		blocks = append(blocks,
			doc.PageOnly(doc.Heading{Title: budgetTitles[b.Rule]}),
			doc.Paragraph{Sign: status, Text: text}, doc.PageOnly(budgetBars(b)),
			doc.Brief(faultList(b, briefFaults/max(1, failedBudgets(r)), "--verbose")),
			doc.Verbose(faultList(b, mostBars, "--format json")),
		)
	}
	return doc.Group(blocks...)
}

func budgetName(b *stats.Budget) string {
	if b.Rule == stats.MaxRatio || b.Rule == stats.MaxGrowth {
		return string(b.Rule) + " " + phrase.Threshold(b.Limit)
	}
	return string(b.Rule) + " " + phrase.Int(int(b.Limit))
}

func budgetOutcome(b *stats.Budget) string {
	switch b.Status {
	case stats.Unchecked:
		return "no session could be checked"
	case stats.Fail:
		return fmt.Sprintf("%s of %s over", phrase.Int(len(b.Sessions)), phrase.Count(b.Checked, "session"))
	}
	return phrase.Count(b.Checked, "session") + " within"
}

// budgetHighest says how much room a budget that passed has left.
func budgetHighest(r *stats.Report, b *stats.Budget) string {
	if b.Status != stats.Pass {
		return ""
	}
	if len(r.Problems) > 0 {
		return ", as far as measured"
	}
	return ", at most " + budgetValue(b, b.Readings[0].Value)
}

func budgetValue(b *stats.Budget, value float64) string {
	if b.Rule == stats.MaxRatio || b.Rule == stats.MaxGrowth {
		return phrase.Percent(value)
	}
	return phrase.Int(int(value))
}

func budgetBars(b *stats.Budget) doc.Block {
	bars := doc.Bars{Limits: []doc.Threshold{{Label: "budget", Value: b.Limit}}}
	// The page has room for every session that is over, and for the nearest of the rest.
	const nearest = 8
	readings, more := phrase.First(b.Readings, min(mostBars, len(b.Sessions)+nearest))
	for _, got := range readings {
		bar := doc.Bar{
			Label: got.Session.Title(), Value: max(0, got.Value), Style: doc.Good,
			Figures: []string{budgetValue(b, got.Value)},
		}
		if got.Value > b.Limit {
			bar.Style = doc.Bad
		}
		if got.Overflowed && b.Rule == stats.MaxRatio {
			bar.Figures[0] = "overflow"
		}
		bars.Rows = append(bars.Rows, bar)
	}
	if more == 0 {
		return bars
	}
	return doc.Group(bars, doc.Note("and "+phrase.Count(more, "more session")+", none of them higher"))
}

func faultList(b *stats.Budget, most int, flagForMore string) doc.Block {
	faults, more := phrase.First(b.Sessions, most)
	var blocks []doc.Block
	for _, fault := range faults {
		sentence := fault.Session.Title() + " " + faultText(b, &fault.Reading) + "."
		blocks = append(blocks, doc.Item(doc.Bad.Span("✗"), sentence), doc.Command{Line: fault.Command})
	}
	return doc.Group(append(blocks, moreWith(more, "session", flagForMore))...)
}

// faultText follows a session's name, and says how it went over a budget.
func faultText(b *stats.Budget, got *stats.Reading) string {
	value, when := budgetValue(b, got.Value), ""
	if got.CutAt > 0 {
		when = fmt.Sprintf(", before it was cut on line %d", got.CutAt)
	}
	switch {
	case got.Growth != nil:
		unit := "chars"
		if got.Growth.InTokens {
			unit = "prompt tokens"
		}
		from, to := phrase.Int(got.Growth.From), phrase.Int(got.Growth.To)
		return fmt.Sprintf("grew %s, from %s to %s %s%s", value, from, to, unit, when)
	case b.Rule == stats.MaxResultChars:
		return fmt.Sprintf("has a tool result of %s chars on line %d", value, got.Line)
	case b.Rule == stats.MaxPromptTokens && got.Overflowed:
		return fmt.Sprintf("overflowed with a prompt of at least %s tokens on line %d", value, got.Line)
	case b.Rule == stats.MaxPromptTokens:
		return fmt.Sprintf("was billed for %s tokens on line %d", value, got.Line)
	case got.Overflowed:
		return fmt.Sprintf("overflowed its window on line %d", got.Line)
	}
	text := "filled " + value + " of its window at its peak" + when
	if b.Measure == "after" {
		text = "would send " + value + " of its window"
	}
	if billed := got.Billed; billed != nil {
		text += fmt.Sprintf(", counted in chars; its bills reached only %s (%s tokens)",
			phrase.Percent(billed.Ratio), phrase.Int(billed.PromptTokens))
	}
	return text
}
