package render

import (
	"fmt"
	"strconv"

	"prunectl/prune/phrase"
	"prunectl/prune/stats"
	"prunectl/prune/store"
)

const faultsShown = 5

// Stats writes the text view of many sessions.
func (p *Page) Stats(r *stats.Report) {
	if len(r.Sessions) > 0 {
		p.facts(statsFacts(r)...)
	}
	if note := hypotheticalNote(r); note != "" {
		p.Paragraph(plain(note))
	}
	p.budgets(r)
	if len(r.Sessions) > 0 {
		p.sessions(r)
	}
	if r.Totals.BeforeChars > 0 {
		p.composition(r.Composition, r.Totals.BeforeChars)
		p.tools(r)
		p.largest(r)
	}
	if len(r.Sessions) > 1 {
		p.heading("Verdicts", "the gate that stopped a round, or what it did")
		var rows [][]Span
		for _, v := range r.Verdicts {
			rows = append(rows, []Span{plain(string(v.Verdict)), plain(phrase.Int(v.Sessions)), dim(phrase.Agree(v.Sessions, "session", "sessions"))})
		}
		p.table([]column{{}, {align: right}, {}}, rows)
	}
	p.skipped(r.Skipped)
}

func statsFacts(r *stats.Report) []string {
	t := r.Totals
	return []string{phrase.Count(t.Sessions, "session"), phrase.Int(t.BeforeChars) + " chars before pruning", phrase.Int(t.AfterChars) + " after"}
}

func hypotheticalNote(r *stats.Report) string {
	n := r.Totals.Hypothetical
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("OpenClaw never prunes the provider of %s marked *; %s shown as if it did.", phrase.Count(n, "session"), phrase.Agree(n, "it is", "they are"))
}

func verdictOf(s *stats.Session) string {
	if s.IsHypothetical() {
		return string(s.Verdict) + "*"
	}
	return string(s.Verdict)
}

func (p *Page) budgets(r *stats.Report) {
	if len(r.Budgets) == 0 {
		return
	}
	p.heading("Budgets", budgetTally(r))
	for _, b := range r.Budgets {
		status := Span{Bad, string(b.Status)}
		if b.Status == stats.Pass {
			status.Style = Good
		}
		p.Line(indent, status, plain("  "+b.Rule+" "+b.LimitText), dim("  "+b.Outcome()))
		for _, fault := range top(b.Sessions, faultsShown) {
			p.wholeLine(plain("        "), bold(fault.Name), plain("  "+fault.ValueText))
			p.wholeLine(plain("          "), dim(fault.Command))
		}
		p.more(len(b.Sessions)-faultsShown, "session", "; --format json lists them all")
	}
}

func budgetTally(r *stats.Report) string {
	passed := 0
	for _, b := range r.Budgets {
		if b.Status == stats.Pass {
			passed++
		}
	}
	return fmt.Sprintf("%d of %d passed, measured %s pruning", passed, len(r.Budgets), r.Budgets[0].Measure)
}

func (p *Page) sessions(r *stats.Report) {
	p.heading(phrase.Agree(len(r.Sessions), "Session", "Fullest sessions"), "share of the window")
	var rows [][]Span
	for _, s := range top(r.Fullest(), rowsShown) {
		filled, track := bar(s.Before.Ratio, min(40, p.Width/6))
		rows = append(rows, []Span{
			plain(s.Name), {fullnessStyle(s.Before.Ratio, s.SoftTrimRatio, s.HardClearRatio), filled + track},
			bold(phrase.Percent(s.Before.Ratio)), plain(phrase.Percent(s.After.Ratio)), plain(verdictOf(s)),
		})
	}
	p.table([]column{{"session", path}, {}, {"before", right}, {"after", right}, {"verdict", left}}, rows)
	p.more(len(r.Sessions)-len(rows), "session", "")
}

func (p *Page) tools(r *stats.Report) {
	if len(r.Tools) == 0 {
		return
	}
	p.heading("Tools", "by the size of their results")
	var rows [][]Span
	for _, t := range top(r.Tools, rowsShown) {
		rows = append(rows, []Span{
			plain(t.Name), plain(phrase.Int(t.Results)), bold(phrase.Int(t.Chars)),
			plain(phrase.Int(t.PrunedChars)), dim(phrase.Percent(shareOf(t.PrunedChars, t.Chars))),
		})
	}
	p.table([]column{{"tool", text}, {"results", right}, {"chars", right}, {"pruned", right}, {"", right}}, rows)
	p.more(len(r.Tools)-len(rows), "tool", "")
}

func (p *Page) largest(r *stats.Report) {
	p.heading("Largest messages", "")
	var rows [][]Span
	for _, m := range r.Largest {
		rows = append(rows, []Span{bold(phrase.Int(m.Chars)), plain(speaker(m.Role, m.Tool)), plain(strconv.Itoa(m.Line)), plain(m.SessionName)})
	}
	p.table([]column{{"chars", right}, {"from", text}, {"line", right}, {"session", path}}, rows)
}

// skipCounts says how many paths were skipped for each reason.
func skipCounts(skipped []store.Skip) (counts []string) {
	var reasons []string
	byReason := map[string]int{}
	for _, skip := range skipped {
		reason := skip.Reason
		if skip.Unreadable {
			reason = "unreadable"
		}
		if byReason[reason]++; byReason[reason] == 1 {
			reasons = append(reasons, reason)
		}
	}
	for _, reason := range reasons {
		counts = append(counts, phrase.Int(byReason[reason])+" skipped: "+reason)
	}
	return counts
}

func (p *Page) skipped(skipped []store.Skip) {
	if len(skipped) > 0 {
		p.Line()
	}
	for _, count := range skipCounts(skipped) {
		p.Paragraph(dim(count))
	}
}
