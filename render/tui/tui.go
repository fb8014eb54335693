// Package tui is the screen for tuning by hand. It shows simulate's views beside the settings.
// After each key it replays the open session at once, and all the sessions in the background.
package tui

import (
	"context"
	"errors"
	"io"
	"reflect"

	tea "charm.land/bubbletea/v2"

	"prunectl/prune/config"
	"prunectl/prune/report/simulate"
	"prunectl/prune/report/tune"
	"prunectl/prune/session"
	"prunectl/prune/whatif"
	"prunectl/render"
)

// Model is the state of the screen.
type Model struct {
	study   *tune.Study
	session *session.Session
	player  *whatif.Pruner
	options tune.Options

	start, chosen chosen
	knobs         []knob
	selected      int

	// report and tally are of the open session.
	report *simulate.Report
	tally  whatif.Tally
	// priced is the plan of all that is chosen, on all the sessions. It is nil while that is worked out.
	priced *priceDone
	// found is the search's result once it has come; wanted says that the user is waiting for it.
	found  *searchDone
	wanted bool
	status string

	// background ends with the screen.
	background context.Context

	terminal render.Terminal
	height   int
	scroll   position
	ending   ending
}

type ending int

const (
	abandoned ending = iota
	accepted
	interrupted
)

type searchDone struct {
	report *tune.Report
	err    error
}

type priceDone struct {
	chosen chosen
	plan   tune.Plan
}

// New returns the screen for some sessions, with one of them open.
func New(study *tune.Study, open *session.Session, options tune.Options, color bool) *Model {
	m := &Model{
		study: study, session: open, player: study.Unprune(open).NewPruner(), options: options, knobs: knobsFor(open, study.Dials(options.Asked)),
		start: chosen{pruning: open.Config.Settings}, background: context.Background(),
		terminal: render.Terminal{Color: color},
	}
	m.show(chosen{m.start.pruning, options.Asked})
	m.priced = new(m.price(m.chosen))
	return m
}

// Run shows the screen until the user leaves. It returns nil if they chose nothing.
func (m *Model) Run(ctx context.Context, in io.Reader, out io.Writer) (*config.Patch, error) {
	if m.report == nil {
		return nil, errors.New(m.status)
	}
	const fastest = 120
	background, stop := context.WithCancel(ctx)
	defer stop()
	m.background = background
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithFPS(fastest), tea.WithoutSignalHandler()).Run()
	switch {
	case err != nil || m.ending == abandoned:
		return nil, err
	case m.ending == interrupted:
		return nil, context.Canceled
	}
	return new(m.price(m.chosen).plan.Patch), nil
}

// show works out what is quick: the open session.
func (m *Model) show(c chosen) {
	m.chosen, m.scroll = c, position{}
	report, err := simulate.Run(m.session, simulate.Options{Settings: c.pruning, Texts: simulate.LargestTexts})
	if err != nil {
		m.status = err.Error()
	}
	if report != nil {
		m.report = report
	}
	m.tally = m.player.Play(m.session.Contexts(), c.pruning, nil)
}

// choose shows a choice, and starts to price it on all the sessions.
func (m *Model) choose(c chosen) tea.Cmd {
	m.show(c)
	m.priced = nil
	return func() tea.Msg { return m.price(c) }
}

func (m *Model) price(c chosen) priceDone { return priceDone{c, m.study.Price(c.pruning, c.options)} }

// Init starts the search.
func (m *Model) Init() tea.Cmd {
	return func() tea.Msg {
		report, err := m.study.Report(m.background, m.options)
		return searchDone{report, err}
	}
}

// Update takes a key, a new size or a result from the background.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.terminal.Width, m.height, m.scroll.line = msg.Width, msg.Height, 0
	case priceDone:
		if reflect.DeepEqual(msg.chosen, m.chosen) {
			m.priced = &msg
		}
	case searchDone:
		m.found = &msg
		if m.wanted {
			return m, m.takeRecommendation()
		}
	case tea.KeyPressMsg:
		return m, m.press(msg.String())
	}
	return m, nil
}

func (m *Model) press(key string) tea.Cmd {
	m.status, m.wanted = "", false
	switch key {
	case "up":
		m.selected = (m.selected + len(m.knobs) - 1) % len(m.knobs)
	case "down", "tab":
		m.selected = (m.selected + 1) % len(m.knobs)
	case "left":
		return m.choose(m.knobs[m.selected].turn(m.chosen, -1))
	case "right":
		return m.choose(m.knobs[m.selected].turn(m.chosen, +1))
	case "j":
		m.scrollBy(1)
	case "k":
		m.scrollBy(-1)
	case "pgdown", "space":
		m.scrollBy(m.height / 3)
	case "pgup":
		m.scrollBy(-m.height / 3)
	case "r":
		return m.takeRecommendation()
	case "0":
		m.status = "Reset to the current settings."
		return m.choose(m.start)
	case "q", "enter":
		m.ending = accepted
		return tea.Quit
	case "ctrl+c":
		m.ending = interrupted
		return tea.Quit
	case "esc":
		return tea.Quit
	}
	return nil
}

func (m *Model) takeRecommendation() tea.Cmd {
	switch {
	case m.found == nil:
		m.wanted, m.status = true, "Searching…"
	case m.found.err != nil:
		m.status = m.found.err.Error()
	default:
		m.status = render.PruningAdvice(m.found.report)
		return m.choose(chosen{m.found.report.Pruning.Settings, m.chosen.options})
	}
	return nil
}
