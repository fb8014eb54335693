// Package tui is the screen for tuning by hand. After each key it shows at once what the open session's next request
// loses, and prices all that is chosen in the background, as one plan on all the sessions.
package tui

import (
	"context"
	"io"
	"reflect"
	"slices"

	tea "charm.land/bubbletea/v2"

	"prunectl/prune/config"
	"prunectl/prune/report/simulate"
	"prunectl/prune/report/tune"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/store"
	"prunectl/render"
	"prunectl/render/doc"
)

// Model is the state of the screen.
type Model struct {
	study   *tune.Study
	maxLoss *float64
	dials   []tune.Dial

	start, chosen chosen
	knobs         []knob
	selected      int

	// examples are the sessions to show. asked is the one that the user wants to see, which may not be open yet.
	examples []*store.Session
	asked    int
	open     example

	// plan is that of all that is chosen. It is nil while that is worked out.
	plan *tune.Plan
	// advice is the search's result once it has come. wantsAdvice says that the user is waiting for it.
	advice      *searchDone
	wantsAdvice bool
	status      string

	// Each kind of work runs once at a time, and then goes straight to what is wanted by then.
	isPricing, isLoading, isSearching bool
	// background ends with the screen.
	background context.Context

	terminal doc.Terminal
	height   int
	scroll   position
	ending   ending
}

// An example is a loaded session, with its next request under some settings.
type example struct {
	index   int
	session *session.Session
	pruning settings.Pruning
	request *simulate.Report
}

type ending int

const (
	abandoned ending = iota
	accepted
	interrupted
)

// New returns the screen for some sessions, with the one open where pruning matters most. The caller closes it.
func New(study *tune.Study, options tune.Options, color bool) (*Model, error) {
	if err := study.CheckPriced(options.Asked); err != nil {
		return nil, err
	}
	m := &Model{
		study: study, maxLoss: options.MaxLoss, dials: study.Dials(options.Asked), examples: study.Examples(),
		start: chosen{pruning: study.Settings().Settings}, background: context.Background(),
		terminal: doc.Terminal{Color: color},
	}
	m.chosen = chosen{study.PruningUnder(options.Asked), options.Asked}
	first := m.load(0, m.chosen.pruning)
	if first.err != nil {
		return nil, first.err
	}
	m.show(first.example)
	return m, nil
}

// Close releases the open session.
func (m *Model) Close() { m.open.session.Close() }

// Run shows the screen until the user leaves. It returns nil if they chose nothing.
func (m *Model) Run(ctx context.Context, in io.Reader, out io.Writer) (*config.Patch, error) {
	const fastest = 120
	background, stop := context.WithCancel(ctx)
	m.background = background
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out),
		tea.WithFPS(fastest), tea.WithoutSignalHandler()).Run()
	stop()
	switch {
	case err != nil || m.ending == abandoned:
		return nil, err
	case m.ending == interrupted:
		return nil, context.Canceled
	case m.plan == nil:
		m.plan = new(m.study.Price(m.chosen.pruning, m.chosen.options))
	}
	return &m.plan.Patch, nil
}

// Init prices what was asked for on the command line.
func (m *Model) Init() tea.Cmd { return m.startPricing() }

// Update takes a key, a new size or a result from the background.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.terminal.Width, m.height, m.scroll.line = msg.Width, msg.Height, 0
	case priceDone:
		return m, m.takePrice(msg)
	case loadDone:
		return m, m.takeSession(msg)
	case searchDone:
		m.advice = &msg
		if m.wantsAdvice {
			return m, m.takeAdvice()
		}
	case tea.KeyPressMsg:
		return m, m.press(msg.String())
	}
	return m, nil
}

func (m *Model) press(key string) tea.Cmd {
	m.status, m.wantsAdvice = "", false
	switch key {
	case "up", "shift+tab":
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
	case "n":
		return m.moveBy(+1)
	case "p":
		return m.moveBy(-1)
	case "r":
		return m.takeAdvice()
	case "0":
		m.status = "Back to the current settings."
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

// choose shows a choice on the open session, and starts to price it on all of them.
func (m *Model) choose(c chosen) tea.Cmd {
	if reflect.DeepEqual(c, m.chosen) {
		return nil
	}
	m.chosen, m.plan = c, nil
	m.simulateAgain()
	return m.startPricing()
}

// simulateAgain brings the open session up to date with the pruning settings, which are all that it depends on.
func (m *Model) simulateAgain() {
	if reflect.DeepEqual(m.open.pruning, m.chosen.pruning) {
		return
	}
	request, err := nextRequest(m.open.session, m.chosen.pruning)
	if err != nil {
		m.status = err.Error()
		return
	}
	m.open.pruning, m.open.request, m.scroll = m.chosen.pruning, request, position{}
}

func nextRequest(s *session.Session, pruning settings.Pruning) (*simulate.Report, error) {
	return simulate.Run(s, simulate.Options{Settings: pruning, Texts: simulate.LargestTexts})
}

// show opens a session. The tools in the panel become its own, beside those that the user has switched.
func (m *Model) show(e example) {
	selected := ""
	if m.knobs != nil {
		selected = m.knobs[m.selected].name
	}
	tools := largestTools(e.session)
	for _, k := range m.knobs {
		if k.tool != "" && k.show(m.chosen) != k.show(m.start) && !slices.Contains(tools, k.tool) {
			tools = append(tools, k.tool)
		}
	}
	m.open, m.scroll, m.knobs = e, position{}, knobsFor(m.study.Settings(), tools, m.dials)
	m.selected = max(0, slices.IndexFunc(m.knobs, func(k knob) bool { return k.name == selected }))
	m.simulateAgain()
}

func (m *Model) takeAdvice() tea.Cmd {
	switch {
	case m.advice == nil:
		m.wantsAdvice, m.status = true, "Searching for the best pruning settings…"
		return m.startSearch()
	case m.advice.err != nil:
		m.status = m.advice.err.Error()
		return nil
	}
	m.status = render.PruningAdvice(m.advice.report)
	advice := &m.advice.report.Pruning
	options := slices.DeleteFunc(slices.Clone(m.chosen.options), tune.Choice.IsPruning)
	if advice.IsWorthSwitchingOn {
		options = append(options, tune.Choice{Name: tune.Pruning, Duration: advice.Settings.TTL})
	}
	return m.choose(chosen{advice.Settings, options})
}
