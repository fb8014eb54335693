package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/render"
)

const (
	nameWidth, valueWidth = 21, 9
	panelWidth            = nameWidth + valueWidth + 5
	leastWidth            = panelWidth + 40
	leastHeight           = 20
	keyHelp               = "↑↓ pick  ←→ change  j/k scroll  r recommended  0 reset  q print and quit"
)

// position is the first line shown of the list of changes. Only the changes on screen are ever fetched.
type position struct{ change, line int }

func (m *Model) lines(width int, write func(*render.Page)) []string {
	var text strings.Builder
	page := render.NewPage(&text, render.Terminal{Width: width, Color: m.terminal.Color})
	write(page)
	_ = page.Close() // A strings.Builder does not fail.
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func (m *Model) changeLines(i int) []string {
	return m.lines(m.terminal.Width-panelWidth, func(p *render.Page) {
		p.Change(m.report, m.report.Changes[i], render.Folded)
		p.Line()
	})
}

func (m *Model) scrollBy(lines int) {
	if len(m.report.Changes) == 0 {
		return
	}
	at := &m.scroll
	for at.line += lines; at.line < 0 && at.change > 0; {
		at.change--
		at.line += len(m.changeLines(at.change))
	}
	for at.change+1 < len(m.report.Changes) && at.line >= len(m.changeLines(at.change)) {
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
		return fmt.Sprintf("Too small: needs %d×%d.\nq quits.", leastWidth, leastHeight)
	}
	footer := m.lines(m.terminal.Width, func(p *render.Page) {
		p.Paragraph(render.Span{Style: render.Accent, Text: cmp.Or(m.status, m.knobs[m.selected].help)})
		p.Line(render.Span{Style: render.Dim, Text: keyHelp})
	})
	title := m.lines(m.terminal.Width, func(p *render.Page) {
		p.Line(render.Span{Style: render.Bold, Text: m.report.Session.Name},
			render.Span{Style: render.Dim, Text: " · " + m.report.Session.Model + " · OpenClaw " + m.report.Engine})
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

func (m *Model) panel(rows int) []string {
	lines := m.lines(panelWidth, func(p *render.Page) {
		for i, k := range m.knobs {
			name, value := render.Span{Text: fmt.Sprintf(" %-*s", nameWidth, ansi.Truncate(k.name, nameWidth, "…"))}, render.Span{Text: k.show(&m.Settings)}
			if value.Text != k.show(&m.session.Config.Settings) {
				value.Style = render.Warn
			}
			if value.Text = fmt.Sprintf(" %*s", valueWidth, value.Text); i == m.selected {
				name.Text, name.Style, value.Style = "›"+name.Text[1:], render.Selected, render.Selected
			}
			p.Line(name, value)
		}
	})
	return lines[max(0, m.selected+1-rows):]
}

func (m *Model) results(rows int) []string {
	changes := m.report.Changes
	lines := m.lines(m.terminal.Width-panelWidth, func(p *render.Page) {
		p.Line(render.Span{Style: render.Dim, Text: "The next request, once the ttl has run out"})
		p.Overview(m.report)
		p.Line(render.Span{Style: render.Dim, Text: "The whole session, replayed"})
		p.Paragraph(render.Span{Text: m.cost()}, render.Span{Style: render.Bold, Text: "  cost  "})
		p.Paragraph(render.Span{Text: fmt.Sprintf("%s overall, %s at worst, in %s",
			phrase.Percent(m.tally.Loss()), phrase.Percent(m.tally.PeakLoss), phrase.Count(m.tally.Rounds, "round"))},
			render.Span{Style: render.Bold, Text: "  loss  "})
		if len(changes) > 0 {
			p.Line(render.Span{Style: render.Dim, Text: fmt.Sprintf("Changes to the next request: %d of %d", m.scroll.change+1, len(changes))})
		} else if m.report.Verdict != prune.Off && len(m.report.Notes) > 0 {
			p.Paragraph(render.Span{Style: render.Dim, Text: m.report.Notes[0]}, render.Span{Text: "  "})
		}
	})
	for i, skip := m.scroll.change, m.scroll.line; i < len(changes) && len(lines) < rows; i, skip = i+1, 0 {
		lines = append(lines, m.changeLines(i)[skip:]...)
	}
	return lines
}

func (m *Model) cost() string {
	ledger := m.session.Ledger
	if ledger.Billed == 0 {
		return "no usage on record"
	}
	cost, off := m.tally.Cost.In(ledger.Unit), ledger.Off.In(ledger.Unit)
	return fmt.Sprintf("about %s, %+.1f%% against off", ledger.Unit.Format(cost), (cost/off-1)*100)
}
