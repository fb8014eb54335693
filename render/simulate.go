package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/simulate"
)

// Simulate writes the text view of one request.
func (p *Page) Simulate(r *simulate.Report, detail Detail) {
	at := ""
	if r.At > 0 {
		at = "request on line " + strconv.Itoa(r.At)
	}
	p.header(&r.Header, at)
	p.Line()
	if r.Message != nil || r.Matches != nil {
		p.answers(r, detail)
		return
	}
	p.Overview(r)
	p.Line()
	p.gates(r.Gates)
	p.notes(Plain, r.Notes)
	if r.ServerSide != nil {
		p.serverClearing(r)
	}
	p.edits(r, detail)
	p.substitutions(r, detail)
	if len(r.Largest.Shown) > 0 {
		p.composition(r.Composition)
		p.heading("Largest messages", "--line N shows one")
		p.messages(r.Largest.Shown)
	}
}

func (p *Page) header(h *report.Header, more string) {
	model := prune.Model{Provider: h.Session.Provider, ID: h.Session.Model}
	preview := ""
	if h.Preview {
		preview = "preview"
	}
	p.facts(h.Session.Name, more, model.String(),
		fmt.Sprintf("window %s tokens (%s)", phrase.Int(h.Window.Tokens), h.Window.Source), releaseFact(h.Release.Release), preview)
}

// Overview writes the bars and the answer.
func (p *Page) Overview(r *simulate.Report) {
	const label, widestBar = "  before  ", 80
	s := &r.Settings
	percentWidth := len(phrase.Percent(max(r.Before.Ratio, r.After.Ratio)))
	charsWidth := len(phrase.Int(max(r.Before.Chars, r.After.Chars)))
	columns := min(widestBar, max(4, p.Width-len(label)-percentWidth-charsWidth-len("     chars")))
	scale := max(1, r.Before.Ratio, r.After.Ratio)
	for i, size := range []report.Size{r.Before, r.After} {
		filled, track := bar(size.Ratio/scale, columns)
		p.Line(plain([]string{label, "  after   "}[i]), Span{fullnessStyle(size.Ratio, s.SoftTrimRatio, s.HardClearRatio), filled}, dim(track),
			bold(fmt.Sprintf("  %*s", percentWidth, phrase.Percent(size.Ratio))), plain(fmt.Sprintf("  %*s chars", charsWidth, phrase.Int(size.Chars))))
	}
	at := func(ratio float64) int {
		return len(label) + min(columns-1, int(math.Floor(ratio/scale*float64(columns))))
	}
	marks := []tick{{at(s.SoftTrimRatio), "trim " + phrase.Threshold(s.SoftTrimRatio)}}
	if s.HardClear {
		marks = append(marks, tick{at(s.HardClearRatio), "clear " + phrase.Threshold(s.HardClearRatio)})
	}
	if scale > 1 {
		marks = append(marks, tick{at(1), "window"})
	}
	p.ticks(marks)
	p.Paragraph(bold(r.Summary), indent)
}

type tick struct {
	column int
	label  string
}

// ticks points at columns of the line above, on as many lines as keep the labels apart.
func (p *Page) ticks(ticks []tick) {
	slices.SortStableFunc(ticks, func(a, b tick) int { return a.column - b.column })
	for len(ticks) > 0 {
		line := ""
		var later []tick
		for i, t := range ticks {
			crowded := i+1 < len(ticks) && t.column+len(t.label)+3 > ticks[i+1].column
			switch used := width(line); {
			case used > 0 && used >= t.column:
				later = append(later, t)
			case crowded && used+len(t.label)+2 <= t.column:
				line += spaces(t.column-used-len(t.label)-1) + t.label + " ▲"
			default:
				line += spaces(t.column-used) + "▲ " + t.label
			}
		}
		p.Line(dim(line))
		ticks = later
	}
}

var gateSigns = map[simulate.GateStatus]Span{
	simulate.Passed: {Good, "✓"}, simulate.Assumed: {Warn, "?"}, simulate.Stopped: {Bad, "✗"}, simulate.Skipped: {Dim, "·"},
}

func (p *Page) gates(gates []simulate.Gate) {
	for _, g := range gates {
		style := Plain
		if g.Status == simulate.Skipped {
			style = Dim
		}
		p.Paragraph(Span{style, g.Detail}, indent, gateSigns[g.Status], Span{style, fmt.Sprintf(" %-9s", g.Name)})
	}
}

func (p *Page) serverClearing(r *simulate.Report) {
	s := r.ServerSide
	p.heading("Left to the server", "")
	p.Paragraph(plain(fmt.Sprintf(
		"Once the prompt passes %s tokens, the server may clear all but the last %d tool uses, provided that this frees at least %s tokens. "+
			"%s open to clearing.",
		phrase.Int(s.TriggerTokens), s.KeepToolUses, phrase.Int(s.ClearAtLeastTokens),
		phrase.Count(len(s.Clearable), "result")+phrase.Agree(len(s.Clearable), " is", " are"))), indent)
	p.messages(r.OpenToServer.Shown)
	p.more(r.OpenToServer.More, "result", showAll)
}

func (p *Page) composition(c report.Composition) {
	p.heading("What fills the messages", "")
	var rows [][]Span
	for _, share := range c.Shares() {
		filled, _ := bar(share.Share, min(60, max(4, p.Width-46)))
		rows = append(rows, []Span{plain(share.Name), plain(phrase.Percent(share.Share)), dim(phrase.Int(share.Chars) + " chars"), {Accent, filled}})
	}
	p.table([]column{{}, {align: right}, {align: right}, {}}, rows)
}

func (p *Page) messages(messages []*simulate.Shown) {
	var rows [][]Span
	for _, m := range messages {
		chars := phrase.Int(m.BeforeChars)
		if m.AfterChars != m.BeforeChars {
			chars += " → " + phrase.Int(m.AfterChars)
		}
		rows = append(rows, []Span{
			dim(lineName(m.Line)), plain(chars + " chars"), bold(speaker(m.Role, m.Tool)), plain(oneLine(m.Argument)),
		})
	}
	p.table([]column{{}, {align: right}, {align: text}, {align: text}}, rows)
}

// answers writes what --find and --line asked for.
func (p *Page) answers(r *simulate.Report, detail Detail) {
	if r.Caveat != "" {
		p.Paragraph(plain(r.Caveat))
	}
	if r.Matches != nil {
		p.Paragraph(bold(r.MatchSummary))
		var rows [][]Span
		for _, m := range r.Matches {
			rows = append(rows, []Span{fateSpan(m.Fate), dim(lineName(m.Line)), bold(speaker(m.Role, m.Tool)), plain(oneLine(m.Excerpt))})
		}
		p.table([]column{{}, {}, {align: text}, {align: text}}, rows)
	}
	switch m := r.Message; {
	case m == nil:
	case m.Actions != 0 && detail == NoDiff:
		p.Change(m, NoDiff)
	case m.Actions != 0:
		p.Change(m, Full)
	default:
		p.wholeMessage(m)
	}
}

func (p *Page) wholeMessage(m *simulate.Shown) {
	p.wholeLine(fateSpan(m.Fate), dim("  "+lineName(m.Line)+"  "), bold(speaker(m.Role, m.Tool)),
		plain(clipEnd(" "+oneLine(m.Argument), p.Width/2)), dim(" "+phrase.Count(m.BeforeChars, "char")))
	if m.Protection != "" {
		p.Paragraph(dim("Protected "+m.Protection+"."), indent)
	}
	p.diff(runs{{operation: kept, lines: splitLines(m.Before)}}, Full)
}
