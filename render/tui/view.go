package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"prunectl/prune/phrase"
	"prunectl/render"
	"prunectl/render/doc"
)

const (
	// knobWidth holds a name and its value. The panel adds the pointer, the mark of a change and a gap.
	knobWidth               = 32
	panelWidth              = knobWidth + 3
	leastWidth, leastHeight = panelWidth + 40, 20
	// helpLines are kept for the selected knob, so that the rest of the screen stays still.
	helpLines = 3
	keyHelp   = "↑↓ pick  ←→ change  j/k scroll  r recommended  0 reset  q print  esc leave"
)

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
	header, footer := m.header(), m.footer()
	body := make([]string, max(1, m.height-len(header)-len(footer)))
	copy(body, m.panel(len(body)))
	for i, line := range m.request(len(body)) {
		body[i] += strings.Repeat(" ", max(0, panelWidth-ansi.StringWidth(body[i]))) + line
	}
	return strings.Join(slices.Concat(header, body, footer), "\n")
}

// draw returns the lines that are written to a screen of some width.
func (m *Model) draw(width int, write func(*doc.Screen)) []string {
	var text strings.Builder
	screen := doc.NewScreen(&text, doc.Terminal{Width: width, Color: m.terminal.Color})
	write(screen)
	_ = screen.Close() // A strings.Builder does not fail.
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func (m *Model) rule() doc.Span { return doc.Dim.Span(strings.Repeat("─", m.terminal.Width)) }

func (m *Model) header() []string {
	return m.draw(m.terminal.Width, func(s *doc.Screen) {
		s.Line(doc.Dim.Span(strings.Join(render.StudyFacts(m.study), " · ")))
		s.Wrapped(nil, m.total())
		s.Line(m.rule())
	})
}

// total is what all that is chosen comes to, on all the sessions.
func (m *Model) total() doc.Span {
	switch bill := m.study.Bill(); {
	case m.plan == nil:
		return doc.Dim.Span("Working out the bill…")
	case len(m.plan.Steps) == 0 && bill.Requests > 0:
		return doc.Bold.Span("The bill is " + render.MoneyOf(bill).Bill() + ". Change something to see what it saves.")
	default:
		return doc.Bold.Span(render.PlanTotal(m.plan, bill))
	}
}

func (m *Model) footer() []string {
	wrapped := func(text ...doc.Span) []string {
		return m.draw(m.terminal.Width, func(s *doc.Screen) { s.Wrapped(nil, text...) })
	}
	selected := m.knobs[m.selected]
	help := wrapped(doc.Bold.Span(selected.name+": "), doc.Plain.Span(selected.help+"."))
	if news := cmp.Or(m.status, m.selectedStep()); news != "" {
		lines := wrapped(doc.Accent.Span(news))
		if len(help)+len(lines) > helpLines {
			help = nil
		}
		help = append(help, lines...)
	}
	help = append(help, make([]string, max(0, helpLines-len(help)))...)
	rule := m.draw(m.terminal.Width, func(s *doc.Screen) { s.Line(m.rule()) })
	return slices.Concat(rule, help, wrapped(doc.Dim.Span(keyHelp)))
}

// selectedStep says what the selected knob's step saves and gives up, if it has one.
func (m *Model) selectedStep() string {
	if m.plan == nil {
		return ""
	}
	for i := range m.plan.Steps {
		switch step := &m.plan.Steps[i]; {
		case !m.knobs[m.selected].makes(step.Choice):
		case len(step.Patch.Obstacles) > 0:
			return strings.Join(step.Patch.Obstacles, " ")
		case m.study.Bill().Requests > 0:
			return render.StepSummary(step, m.study.Bill())
		}
	}
	return ""
}

// panel scrolls as far as keeps the selected knob in sight.
func (m *Model) panel(rows int) []string {
	selectedRow := m.selected
	lines := m.draw(panelWidth, func(s *doc.Screen) {
		for i, k := range m.knobs {
			if i == 0 || k.group != m.knobs[i-1].group {
				s.Line(doc.Bold.Span(k.group))
				if i <= m.selected {
					selectedRow++
				}
			}
			s.Line(m.knobRow(k, i == m.selected)...)
		}
	})
	// The last row counts those below it, so the selected one stays above that.
	lines = lines[max(0, min(selectedRow+2, len(lines))-rows):]
	if len(lines) > rows {
		more := doc.Dim.Span(" ↓ " + phrase.Int(len(lines)-rows+1) + " more")
		lines = append(lines[:rows-1], m.draw(panelWidth, func(s *doc.Screen) { s.Line(more) })...)
	}
	return lines
}

func (m *Model) knobRow(k knob, isSelected bool) []doc.Span {
	const longestName = 22
	name := ansi.Truncate(doc.Inert(k.name), longestName, "…")
	room := knobWidth - ansi.StringWidth(name)
	value := ansi.Truncate(doc.Inert(k.show(m.chosen)), room-1, "…")
	value = strings.Repeat(" ", room-ansi.StringWidth(value)) + value
	style, mark := doc.Dim, ""
	if k.show(m.chosen) != k.show(m.start) {
		style, mark = doc.Warn, "*"
	}
	if isSelected {
		return []doc.Span{doc.Selected.Span("›" + name + value), style.Span(mark)}
	}
	return []doc.Span{doc.Plain.Span(" " + name), style.Span(value + mark)}
}
