package render

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/stats"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

// Stats is the view of many sessions and their budgets.
func Stats(r *stats.Report) *doc.Document {
	d := &doc.Document{Title: "Context size", Facts: statsFacts(r)}
	d.Add(doc.Answer(statsAnswer(r)), statsFigures(r), budgetsSection(r), problemsSection(r))
	sessions, filling := sessionsSection(r), fillingSection(r)
	// A failure needs the room, and names the sessions that matter.
	if r.Failed() && !r.ListIsAskedFor {
		sessions = doc.Verbose(sessions)
	}
	if failedBudgets(r) > 2 {
		filling = doc.Verbose(filling)
	}
	d.Add(sessions, filling, doc.Verbose(toolsSection(r), largestSection(r), verdictsSection(r)))
	d.Add(doc.Verbose(skippedNotes(r.Skipped, 0)), statsNextSteps(r))
	return d
}

// StatsJSON writes the report with its problems and all its warnings in words.
func StatsJSON(w io.Writer, r *stats.Report) error {
	return JSON(w, struct {
		*stats.Report
		Problems []string `json:"problems"`
		Warnings []string `json:"warnings"`
	}{r, StatsProblems(r, true), StatsWarnings(r)})
}

func statsFacts(r *stats.Report) []string {
	t := r.Totals
	facts := []string{phrase.Count(t.Sessions, "session")}
	if t.Excluded > 0 {
		facts = append(facts, phrase.Int(t.Excluded)+" excluded")
	}
	if t.Sessions > 0 {
		facts = append(facts, phrase.Int(t.BeforeChars)+" chars of context", phrase.Int(t.AfterChars)+" sent next")
	}
	return facts
}

func statsAnswer(r *stats.Report) string {
	switch {
	case len(r.Sessions) == 0 && r.Totals.Filtered > 0:
		return "No session is within these filters, which leave out " + phrase.Int(r.Totals.Filtered) + "."
	case len(r.Sessions) == 0:
		return "No session was measured."
	case len(r.Budgets) > 0:
		return gateAnswer(r)
	}
	fullest := r.Fullest
	answer := "This session"
	if len(r.Sessions) > 1 {
		answer = "The fullest session"
		// A file that is called after its id tells a reader nothing.
		if !strings.HasPrefix(fullest.Title(), store.ShortID(fullest.ID)+".jsonl") {
			answer += ", " + fullest.Title() + ","
		}
	}
	answer += " fills " + phrase.Share(fullest.Before.Ratio) + " of its context window"
	if fullest.WindowIsGuessed() {
		answer += ", whose size is a guess"
	}
	if n := r.Totals.Overflowed; n > 0 && len(r.Sessions) == 1 {
		answer += ", and has overflowed it"
	} else if n > 0 {
		answer += ". " + phrase.Count(n, "session") + " overflowed"
	}
	if shares := r.Composition.Shares(); len(shares) > 0 {
		answer += ". The largest part of the messages is " + partName(shares[0])
		answer += ", at " + phrase.Share(shares[0].Share)
		if shares[0].Chars == r.Composition.ToolResults && len(r.Tools) > 0 {
			answer += ", most of all from " + r.Tools[0].Name
		}
	}
	return answer + "."
}

// partName is for a sentence, in which a role alone would not do.
func partName(part report.Share) string {
	switch part.Name {
	case "user":
		return "user messages"
	case "assistant":
		return "replies"
	case "other":
		return "summaries and notes"
	}
	return part.Name
}

func statsFigures(r *stats.Report) doc.Block {
	if len(r.Sessions) == 0 {
		return nil
	}
	var figures doc.Figures
	if len(r.Budgets) > 0 {
		figures = append(figures, gateFigure(r))
	}
	overflowed := doc.Figure{Label: "Overflowed", Value: phrase.Int(r.Totals.Overflowed)}
	overflowed.Note = "of " + phrase.Count(len(r.Sessions), "session")
	if r.Totals.Overflowed > 0 {
		overflowed.Style = doc.Bad
	}
	fullest := doc.Figure{Label: "Fullest now", Value: phrase.Share(r.Fullest.Before.Ratio), Note: "of its window"}
	figures = append(figures, fullest, overflowed)
	if shares := r.Composition.Shares(); len(shares) > 0 {
		figures = append(figures, doc.Figure{
			Label: phrase.Capital(partName(shares[0])), Value: phrase.Share(shares[0].Share), Note: "of the messages",
		})
	}
	return figures
}

var listTitles = map[stats.Order]string{
	stats.ByRatio: "Fullest sessions", stats.ByPeak: "Sessions that were fullest",
	stats.ByUpdated: "Latest sessions", stats.ByBytes: "Largest sessions on disk",
}

func sessionsSection(r *stats.Report) doc.Block {
	if len(r.Listed) == 0 {
		return nil
	}
	// The column that the list is sorted by is shown at any width.
	widthFor := func(order stats.Order, least int) int {
		if r.Order == order {
			return 0
		}
		return least
	}
	columns := []doc.Column{
		{Title: "id"}, {Title: "session", Fit: doc.ClipEnd, MinWidth: 70},
		{Title: "peak", Fit: doc.Right}, {Title: "now", Fit: doc.Right}, {Title: "sent", Fit: doc.Right},
		{Title: "next request", Fit: doc.ClipEnd},
		{Title: "updated", MinWidth: widthFor(stats.ByUpdated, 105)},
		{Title: "on disk", Fit: doc.Right, MinWidth: widthFor(stats.ByBytes, 115)},
		{Title: "model", Fit: doc.ClipStart, MinWidth: 125},
	}
	table := func(sessions []*stats.Session) doc.Block {
		rows := make([][]doc.Span, len(sessions))
		for i, s := range sessions {
			rows[i] = sessionRow(s)
		}
		return doc.Group(doc.Table{Columns: columns, Rows: rows}, sessionNotes(sessions, len(r.Sessions)))
	}
	brief := r.Listed
	if len(r.Budgets) > 0 && !r.ListIsAskedFor {
		brief, _ = phrase.First(brief, 5)
	}
	title := phrase.Agree(len(r.Sessions), "Session", listTitles[r.Order])
	return doc.Group(
		doc.Heading{Title: title, Aside: "as shares of the window"},
		doc.PageOnly(sessionBars(r)), doc.Brief(table(brief)), doc.Verbose(table(r.Listed)),
	)
}

func sessionRow(s *stats.Session) []doc.Span {
	peak := doc.Plain.Span(phrase.Percent(s.Peak.Ratio))
	now := fullness(s.Before.Ratio, s.SoftTrimRatio, s.HardClearRatio).Span(phrase.Percent(s.Before.Ratio))
	if s.WindowIsGuessed() {
		peak.Text, now.Text = "≈"+peak.Text, "≈"+now.Text
	}
	if s.HasOverflowed() {
		peak = doc.Bad.Span("overflow")
	}
	var updated, onDisk string
	if s.Updated != nil {
		updated = phrase.Time(s.Updated.UnixMilli())
	}
	// A pipe or the demo is on no disk.
	if s.Bytes > 0 {
		onDisk = phrase.Bytes(int(s.Bytes))
	}
	return []doc.Span{
		doc.Bold.Span(store.ShortID(s.ID)), doc.Plain.Span(s.Title()),
		peak, now, doc.Plain.Span(phrase.Percent(s.After.Ratio)), doc.Plain.Span(nextRequestOf(s)),
		doc.Dim.Span(updated), doc.Dim.Span(onDisk), doc.Dim.Span(s.Model[strings.LastIndex(s.Model, "/")+1:]),
	}
}

func sessionNotes(listed []*stats.Session, all int) doc.Block {
	notes := []doc.Block{moreWith(all-len(listed), "session", "--top all")}
	if slices.ContainsFunc(listed, (*stats.Session).IsHypothetical) {
		notes = append(notes, doc.Note("† If OpenClaw pruned this model, which it never does."))
	}
	if slices.ContainsFunc(listed, (*stats.Session).WindowIsGuessed) {
		notes = append(notes, doc.Note("≈ The model's window is a guess; give the real one with --window."))
	}
	return doc.Group(notes...)
}

// sessionBars draws how full the sessions are. Where there are budgets, their bars do that.
func sessionBars(r *stats.Report) doc.Block {
	if len(r.Budgets) > 0 {
		return nil
	}
	bars := doc.Bars{
		Keys: []doc.Key{{Name: "sent", Style: doc.Accent}, {Name: "pruned or cut", Style: doc.Warn},
			{Name: "more at its peak", Style: doc.Dim}},
		Full: 1, Limits: []doc.Threshold{{Label: "the window", Value: 1}},
	}
	listed, _ := phrase.First(r.Listed, mostBars)
	for _, s := range listed {
		sent := min(s.After.Ratio, s.Before.Ratio)
		bar := doc.Bar{
			Label: s.Title(), Figures: []string{phrase.Percent(s.Before.Ratio)},
			Parts: []float64{sent, s.Before.Ratio - sent, s.PeakRatio() - s.Before.Ratio},
		}
		if s.HasOverflowed() {
			bar.Note = "overflowed"
		} else if s.IsHypothetical() {
			bar.Note = "if it were pruned"
		}
		bars.Rows = append(bars.Rows, bar)
	}
	return bars
}

// nextRequestOf also names the other stages where they alone take something, or the sizes would seem to contradict it.
func nextRequestOf(s *stats.Session) string {
	switch {
	case s.IsHypothetical():
		return verdictName(s.Verdict) + "†"
	case s.Verdict.Pruned():
		return "results " + verdictName(s.Verdict)
	case s.ShrunkBy == stats.ByPruning:
		return "pruned earlier"
	case s.ShrunkBy == stats.ByCaps:
		return "long results cut"
	case s.ShrunkBy == stats.ByImageCleanup:
		return "old images dropped"
	}
	return verdictName(s.Verdict)
}

func fillingSection(r *stats.Report) doc.Block {
	bars := compositionBars(r.Composition)
	bars.Brief, bars.Noun = 3, "part"
	if bars.Rows == nil {
		return nil
	}
	var tools []string
	for _, tool := range r.Tools {
		tools = append(tools, tool.Name+" "+phrase.Share(report.ShareOf(tool.Chars, r.Totals.BeforeChars)))
	}
	var byTool doc.Block
	if tools != nil {
		lead := "By tool: "
		if r.Composition.Images > 0 {
			lead = "By tool, with its images: " // The bars count those apart.
		}
		byTool = doc.Brief(doc.Note(lead + phrase.Few(tools, 3)))
	}
	return doc.Group(doc.Heading{Title: "What fills the context", Aside: "before pruning"}, bars, byTool)
}

// mostBars keeps a picture readable, and a job summary within the size that a forge accepts.
const mostBars = 25

func toolsSection(r *stats.Report) doc.Block {
	if len(r.Tools) == 0 {
		return nil
	}
	table := doc.Table{Columns: []doc.Column{
		{Title: "tool", Fit: doc.ClipEnd}, {Title: "results", Fit: doc.Right}, {Title: "chars", Fit: doc.Right},
		{Title: "not sent", Fit: doc.Right}, {Title: "share", Fit: doc.Right},
	}}
	bars := doc.Bars{Keys: []doc.Key{{Name: "sent", Style: doc.Accent}, {Name: "pruned or cut", Style: doc.Warn}}}
	tools, more := phrase.First(r.Tools, mostBars)
	for _, t := range tools {
		table.Rows = append(table.Rows, []doc.Span{
			doc.Plain.Span(t.Name), doc.Plain.Span(phrase.Int(t.Results)), doc.Bold.Span(phrase.Int(t.Chars)),
			doc.Plain.Span(phrase.Int(t.PrunedChars)),
			doc.Dim.Span(phrase.Percent(report.ShareOf(t.PrunedChars, t.Chars))),
		})
		bars.Rows = append(bars.Rows, doc.Bar{
			Label: t.Name, Parts: []float64{float64(t.Chars - t.PrunedChars), float64(t.PrunedChars)},
			Figures: []string{phrase.Int(t.Chars), phrase.Count(t.Results, "result")},
		})
	}
	return doc.Group(
		doc.Heading{Title: "Tools", Aside: "by the chars of their results"},
		doc.TextOnly(table), doc.PageOnly(bars), moreWith(more, "tool", "--format json"),
	)
}

// moreWith counts the rows that are left out, and names the flag that shows them.
func moreWith(more int, noun, flag string) doc.Block {
	if more == 0 {
		return nil
	}
	them := phrase.Agree(more, "it", "them")
	return doc.Note("and " + phrase.Count(more, "more "+noun) + "; add " + flag + " to see " + them)
}

func largestSection(r *stats.Report) doc.Block {
	if r.Totals.BeforeChars == 0 {
		return nil
	}
	table := doc.Table{Columns: []doc.Column{
		{Title: "chars", Fit: doc.Right}, {Title: "from", Fit: doc.ClipEnd}, {Title: "line", Fit: doc.Right},
		{Title: "id"}, {Title: "session", Fit: doc.ClipEnd},
	}}
	for _, m := range r.Largest {
		table.Rows = append(table.Rows, []doc.Span{
			doc.Bold.Span(phrase.Int(m.Chars)), doc.Plain.Span(speaker(m.Role, m.Tool)),
			doc.Plain.Span(strconv.Itoa(m.Line)), doc.Plain.Span(store.ShortID(m.ID)),
			doc.Plain.Span(m.Session.Title()),
		})
	}
	return doc.Group(doc.Heading{Title: "Largest messages"}, table)
}

func verdictsSection(r *stats.Report) doc.Block {
	if len(r.Sessions) < 2 {
		return nil
	}
	var bars doc.Bars
	for _, v := range r.Verdicts {
		bars.Rows = append(bars.Rows, doc.Bar{
			Label: verdictName(v.Verdict), Value: float64(v.Sessions), Figures: []string{phrase.Int(v.Sessions)},
		})
	}
	return doc.Group(doc.Heading{Title: "Pruning on the next request", Aside: "in sessions"}, bars)
}

// statsNextSteps is left out after a failure, where each session has its own command.
func statsNextSteps(r *stats.Report) doc.Block {
	if r.Failed() || r.Fullest == nil {
		return nil
	}
	fullest := phrase.Agree(len(r.Sessions), "it", "the fullest")
	return doc.Group(
		doc.Gap{},
		doc.Command{Why: "To see why a session overflowed", Line: r.OverflowCommand},
		doc.Command{Why: "To see what fills " + fullest, Line: r.FullestCommand},
	)
}
