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

	// report and tally are of the open session, and savings of the chosen options on all.
	report  *simulate.Report
	tally   whatif.Tally
	savings []tune.Option
	// priced is what the chosen pruning adds to the bill of all the sessions. It is nil while that is worked out.
	priced *priceDone
	// found is the search's result once it has come; wanted says that the user is waiting for it.
	found  *searchDone
	wanted bool
	status string

	// background ends with the screen, and stopPricing ends the pricing that is under way.
	background  context.Context
	stopPricing context.CancelFunc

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
	added  float64
	err    error
}

// New returns the screen for some sessions, with one of them open.
func New(study *tune.Study, open *session.Session, options tune.Options, color bool) *Model {
	m := &Model{
		study: study, session: open, player: study.Unprune(open).NewPruner(), options: options, knobs: knobsFor(open, options.Asked),
		start: chosen{pruning: open.Config.Settings}, priced: &priceDone{}, background: context.Background(), stopPricing: func() {},
		terminal: render.Terminal{Color: color},
	}
	m.show(chosen{m.start.pruning, options.Asked})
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
	return new(m.study.Patch(m.chosen.pruning, m.chosen.options)), nil
}

// show works out what is quick: the open session, and the options.
func (m *Model) show(c chosen) {
	m.chosen, m.scroll, m.savings = c, position{}, nil
	report, err := simulate.Run(m.session, simulate.Options{Settings: c.pruning, Texts: simulate.LargestTexts})
	if err != nil {
		m.status = err.Error()
	}
	if report != nil {
		m.report = report
	}
	m.tally = m.player.Play(m.session.Contexts(), c.pruning, nil)
	for _, choice := range c.options {
		m.savings = append(m.savings, m.study.Try(choice))
	}
}

// choose shows a choice, and starts to price its pruning on all the sessions.
func (m *Model) choose(c chosen) tea.Cmd {
	isSamePruning := reflect.DeepEqual(c.pruning, m.chosen.pruning)
	m.show(c)
	if isSamePruning {
		return nil
	}
	m.stopPricing()
	ctx, stop := context.WithCancel(m.background)
	m.priced, m.stopPricing = nil, stop
	return func() tea.Msg {
		added, err := m.study.Effect(ctx, c.pruning)
		if ctx.Err() != nil {
			return nil
		}
		return priceDone{c, added, err}
	}
}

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
		if reflect.DeepEqual(msg.chosen.pruning, m.chosen.pruning) {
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
		m.status = m.found.report.Summary
		return m.choose(chosen{m.found.report.Settings, m.chosen.options})
	}
	return nil
}
