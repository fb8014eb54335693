package render

import (
	"fmt"
	"strconv"
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/report/stats"
	"prunectl/prune/store"
)

const faultsShown = 5

// Stats writes the text view of many sessions.
func (p *Page) Stats(r *stats.Report) {
	if len(r.Sessions) > 0 {
		p.facts(statsFacts(r)...)
	}
	if r.Summary != "" {
		p.Line()
		p.Paragraph(bold(r.Summary), indent)
	}
	if note := hypotheticalNote(r); note != "" {
		p.Paragraph(plain(note), indent)
	}
	p.budgets(r)
	if len(r.Listed) > 0 {
		p.sessions(r)
	}
	if r.Totals.BeforeChars > 0 {
		p.composition(r.Composition)
		p.tools(r)
		p.largest(r)
	}
	if len(r.Sessions) > 1 {
		p.heading("Pruning on the next request", "what a round does, or the gate that stops it")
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
	return []string{phrase.Count(t.Sessions, "session"), phrase.Int(t.BeforeChars) + " chars of context", phrase.Int(t.AfterChars) + " sent"}
}

func hypotheticalNote(r *stats.Report) string {
	n := r.Totals.Hypothetical
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("OpenClaw never prunes the provider of %s marked *; %s shown as if it did.", phrase.Count(n, "session"), phrase.Agree(n, "it is", "they are"))
}

// verdictOf also names the other stages where they alone take something, as the sizes would else seem to contradict it.
func verdictOf(s *stats.Session) string {
	switch {
	case s.IsHypothetical():
		return string(s.Verdict) + "*"
	case !s.Verdict.Pruned() && s.ShrunkBy != "":
		return s.ShrunkBy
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
			p.Paragraph(plain(fault.Name+"  "+fault.ValueText), plain("        "))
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
	if len(r.Problems) > 0 {
		return fmt.Sprintf("%d of %d passed, but not everything was measured", passed, len(r.Budgets))
	}
	return fmt.Sprintf("%d of %d passed, measured %s pruning", passed, len(r.Budgets), r.Budgets[0].Measure)
}

func listTitle(r *stats.Report) string {
	titles := map[stats.Order]string{
		stats.ByRatio: "Fullest sessions", stats.ByPeak: "Sessions that were fullest", stats.ByUpdated: "Latest sessions", stats.ByBytes: "Largest sessions on disk",
	}
	return phrase.Agree(len(r.Sessions), "Session", titles[r.Order])
}

// sessionColumns are in the order shown. from is the least width that has room for one, and order the one that needs it at any width.
var sessionColumns = []struct {
	column
	from  int
	order stats.Order
	cell  func(*stats.Session) Span
}{
	{column{"id", left}, 0, "", func(s *stats.Session) Span { return bold(store.ShortID(s.ID)) }},
	{column{}, 0, "", func(s *stats.Session) Span { return Span{Bad, strings.Repeat("!", min(1, s.Overflows))} }},
	{column{"session", path}, 70, "", func(s *stats.Session) Span { return plain(s.Name) }},
	{column{"agent", text}, 130, "", func(s *stats.Session) Span { return plain(s.Agent) }},
	{column{"model", path}, 115, "", func(s *stats.Session) Span { return plain(s.Model) }},
	{column{"updated", left}, 95, stats.ByUpdated, updatedCell},
	{column{"on disk", right}, 105, stats.ByBytes, bytesCell},
	{column{"peak", right}, 60, stats.ByPeak, func(s *stats.Session) Span { return plain(phrase.Percent(s.Peak.Ratio)) }},
	{column{"now", right}, 0, "", func(s *stats.Session) Span {
		return Span{fullnessStyle(s.Before.Ratio, s.SoftTrimRatio, s.HardClearRatio), phrase.Percent(s.Before.Ratio)}
	}},
	{column{"sent", right}, 0, "", func(s *stats.Session) Span { return plain(phrase.Percent(s.After.Ratio)) }},
	{column{"why", left}, 0, "", func(s *stats.Session) Span { return plain(verdictOf(s)) }},
}

// bytesCell is empty for a pipe or the demo, which are on no disk.
func bytesCell(s *stats.Session) Span {
	if s.Bytes == 0 {
		return Span{}
	}
	return plain(phrase.Bytes(int(s.Bytes)))
}

func updatedCell(s *stats.Session) Span {
	if s.Updated == nil {
		return Span{}
	}
	return plain(clockTime(*s.Updated))
}

func (p *Page) sessions(r *stats.Report) {
	p.heading(listTitle(r), "as shares of the window")
	var columns []column
	rows := make([][]Span, len(r.Listed))
	for _, c := range sessionColumns {
		if p.Width < c.from && r.Order != c.order {
			continue
		}
		columns = append(columns, c.column)
		for i, s := range r.Listed {
			rows[i] = append(rows[i], c.cell(s))
		}
	}
	p.table(columns, rows)
	p.more(len(r.Sessions)-len(rows), "session", "; --top all lists them")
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
			plain(phrase.Int(t.PrunedChars)), dim(phrase.Percent(t.PrunedShare)),
		})
	}
	p.table([]column{{"tool", text}, {"results", right}, {"chars", right}, {"not sent", right}, {"", right}}, rows)
	p.more(len(r.Tools)-len(rows), "tool", "")
}

func (p *Page) largest(r *stats.Report) {
	p.heading("Largest messages", "")
	var rows [][]Span
	for _, m := range r.Largest {
		rows = append(rows, []Span{bold(phrase.Int(m.Chars)), plain(speaker(m.Role, m.Tool)), plain(strconv.Itoa(m.Line)), plain(store.ShortID(m.ID)), plain(m.Name)})
	}
	p.table([]column{{"chars", right}, {"from", text}, {"line", right}, {"id", left}, {"session", path}}, rows)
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
