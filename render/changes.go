package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/simulate"
)

// Detail is how much of each change a view shows.
type Detail string

// The levels of detail.
const (
	Folded Detail = "folded"
	Full   Detail = "full"
	NoDiff Detail = "none"
)

const (
	diffsShown = 8
	rowsShown  = 10
	showAll    = "; --diff full shows all"
)

func selectChanges(r *simulate.Report, wanted func(*simulate.Change) bool) (changes []*simulate.Change) {
	for i := range r.Changes {
		if wanted(&r.Changes[i]) {
			changes = append(changes, &r.Changes[i])
		}
	}
	return changes
}

// largestChanges keeps the n that take the most, in their order, and says what the rest take.
func largestChanges(changes []*simulate.Change, n int, detail Detail) (shown []*simulate.Change, hiddenChars int) {
	if detail != Folded || len(changes) <= n {
		return changes, 0
	}
	taken := make([]int, len(changes))
	for i, c := range changes {
		taken[i] = c.BeforeChars - c.AfterChars
	}
	slices.Sort(taken)
	least := taken[len(taken)-n]
	firstAbove, _ := slices.BinarySearch(taken, least+1)
	ties := n - (len(taken) - firstAbove)
	for _, c := range changes {
		switch chars := c.BeforeChars - c.AfterChars; {
		case chars > least:
			shown = append(shown, c)
		case chars == least && ties > 0:
			shown, ties = append(shown, c), ties-1
		default:
			hiddenChars += chars
		}
	}
	return shown, hiddenChars
}

func (p *Page) prunes(r *simulate.Report, detail Detail) {
	changes := selectChanges(r, func(c *simulate.Change) bool { return c.Actions.Prunes() && !c.AlreadyPruned })
	shown, hiddenChars := largestChanges(changes, diffsShown, detail)
	for i, c := range shown {
		if detail != NoDiff || i == 0 {
			p.Line()
		}
		p.Change(r, *c, detail)
	}
	if len(shown) < len(changes) {
		p.Line()
		p.more(len(changes)-len(shown), "result", fmt.Sprintf(", losing %s chars%s", phrase.Int(hiddenChars), showAll))
	}

	changes = selectChanges(r, func(c *simulate.Change) bool { return c.AlreadyPruned })
	if len(changes) == 0 {
		return
	}
	p.heading("Already pruned", "by earlier requests")
	shown, _ = largestChanges(changes, rowsShown, detail)
	for _, c := range shown {
		if detail == Full {
			p.Change(r, *c, Full)
			p.Line()
		} else {
			p.Change(r, *c, NoDiff)
		}
	}
	p.more(len(changes)-len(shown), "result", showAll)
}

// Change writes one change under its heading.
func (p *Page) Change(r *simulate.Report, c simulate.Change, detail Detail) {
	if detail == NoDiff {
		p.changeHeading(c, r.Argument(c))
		return
	}
	shown := r.Show(c)
	p.changeHeading(c, shown.Argument)
	p.diff(diffAtCuts(shown.Before, shown.After, c.Actions), detail)
}

func fateStyle(fate simulate.Fate) Style {
	switch fate {
	case simulate.Kept:
		return Good
	case simulate.Trimmed:
		return Warn
	case simulate.Replaced:
		return Accent
	case simulate.Cleared:
		return Bad
	}
	return Dim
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

func (p *Page) changeHeading(c simulate.Change, argument string) {
	fate := simulate.FateOf(c.Actions)
	place, sizes := "  "+lineName(c.Line)+"  ", "  "+sizeChange(c.BeforeChars, c.AfterChars)
	room := p.Width - len(fate) - len(place) - width(sizes)
	tool := clipEnd(speaker(c.Role, c.Tool), room)
	if argument != "" {
		argument = clipEnd(" "+oneLine(argument), room-width(tool))
	}
	p.Line(Span{fateStyle(fate), string(fate)}, dim(place), bold(tool), plain(argument), dim(sizes))
}

func (p *Page) substitutions(r *simulate.Report, detail Detail) {
	changes := selectChanges(r, func(c *simulate.Change) bool { return c.Actions&(prune.ReplaceImage|prune.ReplaceMedia) != 0 })
	if len(changes) == 0 {
		return
	}
	p.heading("Replaced", fmt.Sprintf("images and media references before the last %d turns", prune.RecentTurns))
	shown, _ := largestChanges(changes, rowsShown, detail)
	var rows [][]Span
	for _, c := range shown {
		for _, s := range r.Substitutions(*c) {
			kind := "media"
			if s.Action == prune.ReplaceImage {
				kind = "image"
			}
			rows = append(rows, []Span{
				{Accent, kind}, dim(lineName(c.Line)), bold(speaker(c.Role, c.Tool)), plain(s.What), dim(sizeChange(s.BeforeChars, s.AfterChars)),
			})
		}
	}
	all := len(rows)
	if detail == Folded {
		rows = top(rows, 2*rowsShown)
	}
	p.table([]column{{}, {}, {align: text}, {align: text}, {align: right}}, rows)
	p.more(all-len(rows), "substitution", showAll)
	p.more(len(changes)-len(shown), "message", showAll)
}
