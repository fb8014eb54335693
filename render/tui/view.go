package tui

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report/simulate"
	"prunectl/prune/report/tune"
	"prunectl/prune/store"
	"prunectl/render"
)

const (
	nameWidth, valueWidth = 21, 9
	panelWidth            = nameWidth + valueWidth + 5
	leastWidth            = panelWidth + 40
	leastHeight           = 20
	keyHelp               = "↑↓ pick  ←→ change  j/k scroll  r recommended  0 reset  q print  esc leave"
)

// position is the first line shown of the list of changes.
type position struct{ change, line int }

func (m *Model) lines(width int, write func(*render.Page)) []string {
	var text strings.Builder
	page := render.NewPage(&text, render.Terminal{Width: width, Color: m.terminal.Color})
	write(page)
	_ = page.Close() // A strings.Builder does not fail.
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func (m *Model) changes() []*simulate.Shown {
	return slices.Concat(m.report.Edits.Shown, m.report.Earlier.Shown)
}

func (m *Model) changeLines(i int) []string {
	return m.lines(m.terminal.Width-panelWidth, func(p *render.Page) {
		change := m.changes()[i]
		p.Change(change, render.Folded)
		if change.HasText {
			p.Line()
		}
	})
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

// View draws the screen.
func (m *Model) View() tea.View {
	view := tea.NewView(m.screen())
	view.AltScreen = true
	return view
}

func (m *Model) screen() string {
	if m.terminal.Width < leastWidth || m.height < leastHeight {
		return fmt.Sprintf("Too small: needs %d×%d.\nEsc leaves.", leastWidth, leastHeight)
	}
	footer := m.lines(m.terminal.Width, func(p *render.Page) {
		p.Paragraph(render.Span{Style: render.Accent, Text: cmp.Or(m.status, m.help())})
		p.Line(render.Span{Style: render.Dim, Text: keyHelp})
	})
	title := m.lines(m.terminal.Width, func(p *render.Page) {
		p.Line(render.Span{Style: render.Bold, Text: m.title()}, dim(" · "+m.report.Session.Model+" · "+m.report.Release.Release.String()))
		p.Line()
	})
	rows := max(1, m.height-len(title)-len(footer))
	panel, results := m.panel(rows), m.results(rows)
	body := make([]string, rows)
	for i := range body {
		if i < len(panel) {
			body[i] = panel[i]
		}
		if i < len(results) {
			body[i] += strings.Repeat(" ", max(0, panelWidth-lipgloss.Width(body[i]))) + results[i]
		}
	}
	return strings.Join(append(append(title, body...), footer...), "\n")
}

// title is the open session's key, or else the start of its id, as a path leaves no room for more.
func (m *Model) title() string {
	if found := m.session.Found; found.Current {
		return store.PrivateKey(found.Key)
	}
	return store.ShortID(m.session.ID())
}

// panel scrolls as far as keeps the selected knob in sight.
func (m *Model) panel(rows int) []string {
	headings := 0
	lines := m.lines(panelWidth, func(p *render.Page) {
		for i, k := range m.knobs {
			if i == 0 || k.group != m.knobs[i-1].group {
				p.Line(dim(k.group))
				if i <= m.selected {
					headings++
				}
			}
			name := render.Span{Text: fmt.Sprintf(" %-*s", nameWidth, ansi.Truncate(k.name, nameWidth, "…"))}
			value := render.Span{Text: fmt.Sprintf(" %*s", valueWidth, k.show(m.chosen))}
			if k.show(m.chosen) != k.show(m.start) {
				value.Style, value.Text = render.Warn, value.Text+"*"
			}
			if i == m.selected {
				name.Text, name.Style, value.Style = "›"+name.Text[1:], render.Selected, render.Selected
			}
			p.Line(name, value)
		}
	})
	return lines[max(0, headings+m.selected+1-rows):]
}

func (m *Model) results(rows int) []string {
	changes := m.changes()
	lines := m.lines(m.terminal.Width-panelWidth, func(p *render.Page) {
		m.costs(p)
		p.Line(dim("The next request, once the ttl has run out"))
		p.Overview(m.report)
		if len(changes) > 0 {
			p.Line(dim(fmt.Sprintf("Its largest changes: %d of %d", m.scroll.change+1, len(changes))))
		} else if advice := render.WhatWouldPrune(m.report); m.report.Verdict != prune.Off && advice != "" {
			p.Paragraph(dim(advice), render.Span{Text: "  "})
		}
	})
	// Where the figures leave too little room, scrolling moves them out of the way.
	const leastRoom = 6
	if m.scroll != (position{}) && rows-len(lines) < leastRoom {
		lines = lines[len(lines)-1:]
	}
	for i, skip := m.scroll.change, m.scroll.line; i < len(changes) && len(lines) < rows; i, skip = i+1, 0 {
		lines = append(lines, m.changeLines(i)[skip:]...)
	}
	return lines
}

func dim(text string) render.Span { return render.Span{Style: render.Dim, Text: text} }

func (m *Model) costs(p *render.Page) {
	row := func(name, text string) {
		p.Paragraph(render.Span{Text: text}, render.Span{Style: render.Bold, Text: "  " + name + "  "})
	}
	p.Line(dim("All " + phrase.Count(m.study.Sessions(), "session") + ", with all that is chosen"))
	row("cost", m.costOfAll())
	p.Line(dim("This session, replayed"))
	row("cost", m.cost())
	row("loss", fmt.Sprintf("%s, peak %s; refetches %s", phrase.Percent(m.tally.Loss()), phrase.Percent(m.tally.PeakLoss), phrase.Int(m.tally.Refetches)))
}

// help is what the selected option gives up, or else what the selected knob does.
func (m *Model) help() string {
	selected := m.knobs[m.selected]
	if m.priced == nil {
		return selected.help
	}
	for _, step := range m.priced.plan.Steps {
		if only := (chosen{m.start.pruning, []tune.Choice{step.Choice}}); selected.show(only) != selected.show(m.start) {
			return "Gives up " + render.GivesUp(&step)
		}
	}
	return selected.help
}

const noUsage = "no usage on record"

func (m *Model) costOfAll() string {
	money := render.MoneyOf(m.study.Bill())
	switch {
	case m.study.Bill().Requests == 0:
		return noUsage
	case m.priced == nil:
		return "working it out…"
	case m.priced.plan.Saving > 0:
		return "saves " + money.Part(m.priced.plan.Saving)
	case m.priced.plan.Saving < 0:
		return "costs " + money.Part(-m.priced.plan.Saving) + " more"
	}
	return "the same as now"
}

func (m *Model) cost() string {
	cost, off := m.tally.Cost, m.player.OffCost
	if off == 0 {
		return noUsage
	}
	const leastShown = 0.0005
	if change := cost/off - 1; math.Abs(change) >= leastShown {
		return fmt.Sprintf("~%s, %+.1f%% against off", render.MoneyOf(m.study.Bill()).Amount(cost), change*100)
	}
	return "~" + render.MoneyOf(m.study.Bill()).Amount(cost) + ", the same as off"
}
