package render

import (
	"fmt"
	"strconv"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/simulate"
	"prunectl/prune/request"
)

// Detail is how much of each change a view shows.
type Detail string

// The levels of detail.
const (
	Folded Detail = "folded"
	Full   Detail = "full"
	NoDiff Detail = "none"
)

const showAll = "; --diff full shows all"

func (p *Page) edits(r *simulate.Report, detail Detail) {
	for i, shown := range r.Edits.Shown {
		if shown.HasText || i == 0 {
			p.Line()
		}
		p.Change(shown, detail)
	}
	if r.Edits.More > 0 {
		p.Line()
		p.more(r.Edits.More, "result", fmt.Sprintf(", losing %s chars%s", phrase.Int(r.Edits.MoreChars), showAll))
	}
	if len(r.Earlier.Shown) == 0 {
		return
	}
	p.heading("Already pruned", "by earlier requests")
	for _, shown := range r.Earlier.Shown {
		p.Change(shown, detail)
		if shown.HasText {
			p.Line()
		}
	}
	p.more(r.Earlier.More, "result", showAll)
}

// Change writes a change's heading, and its diff if the report has its text.
func (p *Page) Change(shown *simulate.Shown, detail Detail) {
	place, sizes := "  "+lineName(shown.Line)+"  ", "  "+sizeChange(shown.BeforeChars, shown.AfterChars)
	room := p.Width - len(shown.Fate) - len(place) - width(sizes)
	tool, argument := clipEnd(speaker(shown.Role, shown.Tool), room), ""
	if shown.Argument != "" {
		argument = clipEnd(" "+oneLine(shown.Argument), room-width(tool))
	}
	p.Line(fateSpan(shown.Fate), dim(place), bold(tool), plain(argument), dim(sizes))
	if shown.HasText && detail != NoDiff {
		p.diff(diffAtCuts(shown.Before, shown.After, shown.Actions), detail)
	}
}

func fateSpan(fate report.Fate) Span {
	style := Dim
	switch fate {
	case report.Kept:
		style = Good
	case report.Trimmed, report.Capped, report.ServerCleared:
		style = Warn
	case report.Replaced:
		style = Accent
	case report.Cleared, report.Compacted, report.Unloaded:
		style = Bad
	}
	return Span{style, string(fate)}
}

func lineName(line int) string {
	if line == 0 {
		return "made up"
	}
	return "line " + strconv.Itoa(line)
}

// speaker is a result's tool, or another message's role.
func speaker(role prune.Role, tool string) string {
	if role == prune.RoleToolResult && tool != "" {
		return tool
	}
	return string(role)
}

func sizeChange(before, after int) string {
	return phrase.Int(before) + " → " + phrase.Int(after) + " chars"
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text[:min(len(text), 4<<10)]), " ")
}

func (p *Page) substitutions(r *simulate.Report, detail Detail) {
	const mostFolded = 20
	if len(r.Substitutions) == 0 {
		return
	}
	p.heading("Replaced", fmt.Sprintf("images and media references before the last %d turns", request.RecentTurns))
	shown := r.Substitutions
	if detail == Folded {
		shown = top(shown, mostFolded)
	}
	var rows [][]Span
	var legend []simulate.Substitution
	for _, s := range shown {
		m := s.Message
		rows = append(rows, []Span{
			substitutionKind(s), dim(lineName(m.Line)), bold(speaker(m.Role, m.Tool)), plain(s.What), dim(sizeChange(s.BeforeChars, s.AfterChars)),
		})
		if len(legend) == 0 || len(legend) == 1 && legend[0].Action != s.Action {
			legend = append(legend, s)
		}
	}
	p.table([]column{{}, {}, {align: text}, {align: text}, {align: right}}, rows)
	p.more(len(r.Substitutions)-len(shown), "substitution", showAll)
	p.more(r.MoreSubstitutions, "message", showAll)
	for _, s := range legend {
		p.Paragraph(Span{Good, s.With}, indent, substitutionKind(s), dim(" → "))
	}
}

func substitutionKind(s simulate.Substitution) Span {
	if s.Action == prune.ReplaceImage {
		return Span{Accent, "image"}
	}
	return Span{Accent, "media"}
}
