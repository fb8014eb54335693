// Package tui is the screen for tuning by hand. It shows simulate's views
// beside the settings, and replays the session after each key.
package tui

import (
	"context"
	"io"

	tea "charm.land/bubbletea/v2"

	"prunectl/prune"
	"prunectl/prune/replay"
	"prunectl/prune/session"
	"prunectl/prune/simulate"
	"prunectl/prune/tune"
	"prunectl/render"
)

// Model is the state of the screen.
type Model struct {
	session *session.Session
	player  *replay.Player
	search  func() (*tune.Report, error)

	// Settings are those chosen so far.
	Settings prune.Settings
	knobs    []knob
	selected int

	report *simulate.Report
	tally  replay.Tally
	// found is the search's result once it has come; wanted says that the user is waiting for it.
	found  *searchDone
	wanted bool
	status string

	terminal render.Terminal
	height   int
	scroll   position
	// Interrupted: the user left with Ctrl-C, and chose nothing.
	Interrupted bool
}

type searchDone struct {
	report *tune.Report
	err    error
}

// New returns the screen for a session. search runs in the background and gives the recommendation.
func New(s *session.Session, color bool, search func() (*tune.Report, error)) *Model {
	m := &Model{session: s, player: replay.NewPlayer(s), search: search, terminal: render.Terminal{Color: color}}
	m.apply(s.Config.Settings)
	m.knobs = knobsFor(s.Timeline.Release, m.report)
	return m
}

// Run shows the screen until the user leaves.
func (m *Model) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	const fastest = 120
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithFPS(fastest), tea.WithoutSignalHandler()).Run()
	return err
}

func (m *Model) apply(settings prune.Settings) {
	m.Settings, m.scroll = settings, position{}
	m.report, _ = simulate.Run(m.session, simulate.Options{Settings: settings}) // Only a past request can fail.
	m.tally = m.player.Play(settings, func(*replay.Step) bool { return true })
}

// Init starts the search.
func (m *Model) Init() tea.Cmd {
	return func() tea.Msg {
		report, err := m.search()
		return searchDone{report, err}
	}
}

// Update takes a key, a new size or the search's result.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.terminal.Width, m.height, m.scroll.line = msg.Width, msg.Height, 0
	case searchDone:
		if m.found = &msg; m.wanted {
			m.takeRecommendation()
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
		m.apply(m.knobs[m.selected].turn(m.Settings, -1))
	case "right":
		m.apply(m.knobs[m.selected].turn(m.Settings, +1))
	case "j":
		m.scrollBy(1)
	case "k":
		m.scrollBy(-1)
	case "pgdown", "space":
		m.scrollBy(m.height / 3)
	case "pgup":
		m.scrollBy(-m.height / 3)
	case "r":
		m.takeRecommendation()
	case "0":
		m.apply(m.session.Config.Settings)
		m.status = "Reset to the current settings."
	case "ctrl+c":
		m.Interrupted = true
		return tea.Quit
	case "q", "enter", "esc":
		return tea.Quit
	}
	return nil
}

func (m *Model) takeRecommendation() {
	switch {
	case m.found == nil:
		m.wanted, m.status = true, "Searching…"
	case m.found.err != nil:
		m.status = m.found.err.Error()
	default:
		m.apply(m.found.report.Fragment.Settings)
		m.status = m.found.report.Summary
	}
}
