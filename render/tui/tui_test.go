package tui

import (
	"bytes"
	"io"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/lipgloss"

	"prunectl/prune/config"
	"prunectl/prune/report/tune"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/store"
)

func open(t testing.TB, sessions ...*store.Session) *Model {
	t.Helper()
	configs, err := config.NewLoader(config.Options{Flags: config.NewLayer()})
	if err != nil {
		t.Fatal(err)
	}
	study, err := tune.Open(t.Context(), session.Many{Listing: &store.Listing{Sessions: sessions}, Configs: configs, Progress: func(int, int) {}})
	if err != nil {
		t.Fatal(err)
	}
	s, err := session.Load(study.Example(), configs)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	m := New(study, s, tune.Options{}, false)
	m.Update(tea.WindowSizeMsg{Width: 140, Height: 30})
	return m
}

func press(m *Model, codes ...rune) string {
	for _, code := range codes {
		m.Update(tea.KeyPressMsg{Code: code})
	}
	return m.screen()
}

func TestKeysChangeTheWholeScreen(t *testing.T) {
	m := open(t, store.Demo())
	start := m.screen()
	if !strings.Contains(start, "cleared  line 102") {
		t.Fatalf("the first change is missing:\n%s", start)
	}
	if off := press(m, tea.KeyLeft); !strings.Contains(off, "pruning is off") || !strings.Contains(off, "+0.0% against off") || strings.Contains(off, "cleared  line") {
		t.Errorf("with mode off:\n%s", off)
	}
	if back := press(m, tea.KeyRight); back != start {
		t.Errorf("with mode on again:\n%s", back)
	}
	if scrolled := press(m, tea.KeyPgDown); strings.Contains(scrolled, "cleared  line 102") || press(m, tea.KeyPgUp) != start {
		t.Errorf("scrolled:\n%s", scrolled)
	}

	if waiting := press(m, 'r'); !strings.Contains(waiting, "Searching") {
		t.Errorf("before the search is done:\n%s", waiting)
	}
	done := m.Init()().(searchDone)
	if m.Update(done); m.tally.Cost.In(done.report.CostUnit) != *done.report.Recommended.Cost {
		t.Errorf("the recommendation was not taken:\n%s", m.screen())
	}
	if press(m, '0'); press(m, tea.KeyDown, tea.KeyUp) != start {
		t.Errorf("after a reset:\n%s", m.screen())
	}
}

func TestScreenFitsAnySize(t *testing.T) {
	m := open(t, store.Demo())
	for _, size := range [][2]int{{80, 24}, {200, 60}, {leastWidth, leastHeight}, {30, 5}} {
		m.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
		if width, height := lipgloss.Size(press(m, tea.KeyUp, tea.KeyPgDown)); width > size[0] || height > size[1] {
			t.Errorf("%d×%d does not fit %v", width, height, size)
		}
	}
}

func TestProgramReadsArrowKeys(t *testing.T) {
	const down, left = "\x1b[B", "\x1b[D"
	m := open(t, store.Demo())
	if patch, err := m.Run(t.Context(), strings.NewReader(down+left+"q"), io.Discard); err != nil || !strings.Contains(string(patch.Config), `"ttl":"30m"`) {
		t.Errorf("got %s, want a ttl one step below 1h: %v", patch.Config, err)
	}
}

// BenchmarkKeyPress changes a setting and redraws, on a session of 10 MB.
func BenchmarkKeyPress(b *testing.B) {
	found, err := (&store.Finder{Stdin: bytes.NewReader(sessiontest.Shapes[0].Generate(10_000_000, 0))}).One([]string{"-"})
	if err != nil {
		b.Fatal(err)
	}
	m := open(b, found)
	press(m, tea.KeyUp, tea.KeyUp, tea.KeyUp, tea.KeyUp, tea.KeyUp) // to softTrim.tailChars
	for i := 0; b.Loop(); i++ {
		press(m, []rune{tea.KeyLeft, tea.KeyRight}[i%2])
	}
}
