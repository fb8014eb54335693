package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"prunectl/prune/phrase"
	"prunectl/prune/report/simulate"
	"prunectl/prune/store"
	"prunectl/render"
	"prunectl/render/doc"
)

// leastDiffLines are left for the changes wherever a shorter summary can make room for them.
const leastDiffLines = 10

// position is the first line shown of the list of changes.
type position struct{ change, line int }

// request draws the open session's next request in at most some rows: a summary, and then its changes.
func (m *Model) request(rows int) []string {
	changes, room := m.changes(), rows
	if len(changes) > 0 {
		room -= leastDiffLines
	}
	lines := m.summary(room)
	for i, skip := m.scroll.change, m.scroll.line; i < len(changes) && len(lines) < rows; i, skip = i+1, 0 {
		lines = append(lines, m.changeLines(i)[skip:]...)
	}
	return lines[:min(rows, len(lines))]
}

// summary is the longest that fits some rows. It leaves out whole sentences, and never a part of one.
func (m *Model) summary(rows int) (lines []string) {
	r := m.open.request
	when := doc.Note("Its next request, once the ttl has run out:")
	sizes := doc.Say(fmt.Sprintf("Next request: %s → %s of the window",
		phrase.Percent(r.Before.Ratio), phrase.Percent(r.After.Ratio)))
	answer := doc.Say(render.SimulateAnswer(r))
	for _, blocks := range [][]doc.Block{
		{when, render.Overview(r)}, {sizes, answer}, {sizes, doc.Say(render.SimulateCaveat(r))}, {sizes},
	} {
		lines = m.draw(m.terminal.Width-panelWidth, func(s *doc.Screen) {
			m.title(s)
			s.Write(blocks...)
			s.Line()
		})
		if len(lines) <= rows {
			break
		}
	}
	return lines
}

func (m *Model) title(s *doc.Screen) {
	place := ""
	switch {
	case m.isLoading:
		place = fmt.Sprintf("opening %s…", phrase.Int(m.asked+1))
	case len(m.examples) > 1:
		place = fmt.Sprintf("%s of %s (n: next)", phrase.Int(m.open.index+1), phrase.Int(len(m.examples)))
	}
	room := s.Width - ansi.StringWidth("Session   "+place)
	s.Line(doc.Bold.Span("Session "+ansi.Truncate(doc.Inert(m.name()), room, "…")), doc.Dim.Span("  "+place))
}

// name is the open session's label or key, or else the start of its id, as a path leaves no room for more.
func (m *Model) name() string {
	found, key := m.open.session.Found, ""
	if found.Current {
		key = strings.TrimPrefix(store.PrivateKey(found.Key), "agent:main:")
	}
	return cmp.Or(found.Label, key, store.ShortID(m.open.session.ID()))
}

func (m *Model) changes() []*simulate.Shown {
	return slices.Concat(m.open.request.Edits, m.open.request.Earlier)
}

func (m *Model) changeLines(i int) []string {
	diff := render.Change(m.changes()[i], render.Folded)
	lines := m.draw(m.terminal.Width-panelWidth, func(s *doc.Screen) { s.Write(diff) })
	if len(diff.Runs) > 0 {
		lines = append(lines, "")
	}
	return lines
}

func (m *Model) scrollBy(lines int) {
	if len(m.changes()) == 0 {
		return
	}
	at := &m.scroll
	for at.line += lines; at.line < 0 && at.change > 0; {
		at.change--
		at.line += len(m.changeLines(at.change))
	}
	for at.change+1 < len(m.changes()) && at.line >= len(m.changeLines(at.change)) {
		at.line -= len(m.changeLines(at.change))
		at.change++
	}
	at.line = max(0, min(at.line, len(m.changeLines(at.change))-2))
}
