package tui

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/lipgloss"

	"prunectl/prune/config"
	"prunectl/prune/report/tune"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/settings"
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
	s, err := session.Load(study.Examples()[0], configs)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	m := New(study, s, tune.Options{}, false)
	m.Update(tea.WindowSizeMsg{Width: 140, Height: 30})
	return m
}

// press sends keys, and waits for what each starts in the background.
func press(m *Model, codes ...rune) string {
	for _, code := range codes {
		send(m, tea.KeyPressMsg{Code: code})
	}
	return m.screen()
}

func send(m *Model, msg tea.Msg) {
	if _, started := m.Update(msg); started != nil {
		m.Update(started())
	}
}

// turn picks a knob by its name, and presses keys on it.
func turn(t testing.TB, m *Model, name string, codes ...rune) string {
	t.Helper()
	for range m.knobs {
		if m.knobs[m.selected].name == name {
			return press(m, codes...)
		}
		press(m, tea.KeyDown)
	}
	t.Fatalf("there is no knob %s", name)
	return ""
}

func mustShow(t *testing.T, screen string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(screen), " "), want) {
			t.Errorf("missing %q in:\n%s", want, screen)
		}
	}
}

// installation has some sessions in which pruning raises the bill. The latest is a chat with a phone number.
func installation(t *testing.T, sessions int) []*store.Session {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "agents", "main", "sessions")
	files := map[string][]byte{"sessions.json": fmt.Appendf(nil, `{"agent:main:signal:direct:+15551234567":{"sessionId":"s%d"}}`, sessions-1)}
	for i := range sessions {
		b := sessiontest.New(fmt.Sprint("s", i)).Wait(time.Duration(i) * 24 * time.Hour)
		b.User(strings.Repeat("talk", 80_000)).Read("big", strings.Repeat("x", 60_000)).Read("a", "a").Read("b", "b").Say("done")
		files[fmt.Sprintf("s%d.jsonl", i)] = b.Wait(2*time.Hour).User("hi").Read("c", "c").Say("yo").Bytes()
	}
	err := os.MkdirAll(folder, 0o755)
	for name, contents := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), contents, 0o644))
	}
	listing, findErr := new(store.Finder).All([]string{folder})
	if err := errors.Join(err, findErr); err != nil {
		t.Fatal(err)
	}
	return listing.Sessions
}

func TestKeysChangeTheWholeScreen(t *testing.T) {
	m := open(t, store.Demo())
	start := m.screen()
	if !strings.Contains(start, "cleared  line 102") {
		t.Fatalf("the first change is missing:\n%s", start)
	}
	if off := press(m, tea.KeyLeft); !strings.Contains(off, "pruning is off") || !strings.Contains(off, "the same as off") || strings.Contains(off, "cleared  line") {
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
	if send(m, done); m.tally.Cost != *done.report.Pruning.Recommended.Cost {
		t.Errorf("the recommendation was not taken:\n%s", m.screen())
	}
	if press(m, '0'); press(m, tea.KeyDown, tea.KeyUp) != start {
		t.Errorf("after a reset:\n%s", m.screen())
	}
}

func TestInstallationIsPricedBesideTheSession(t *testing.T) {
	m := open(t, installation(t, 3)...)
	mustShow(t, m.screen(), "All 3 sessions", "cost the same as now", "This session", "direct:#")
	if strings.Contains(m.screen(), "5551234") {
		t.Errorf("a peer in:\n%s", m.screen())
	}

	// The bills show no prune, so switching it off cannot lower them.
	_, pricing := m.Update(tea.KeyPressMsg{Code: tea.KeyLeft})
	mustShow(t, m.screen(), "working it out")
	priced := pricing()
	m.Update(priced)
	mustShow(t, m.screen(), "cost the same as now")

	// A price that comes after the next key is for other settings.
	m.Update(tea.KeyPressMsg{Code: tea.KeyRight})
	m.Update(priced)
	mustShow(t, m.screen(), "working it out")
}

func TestRTakesTheRecommendationOfTune(t *testing.T) {
	m := open(t, installation(t, 2)...)
	want, err := m.study.Report(t.Context(), tune.Options{})
	if err != nil || want.Pruning.Advice != tune.SwitchOff {
		t.Fatalf("tune gives %+v, %v", want, err)
	}
	send(m, m.Init()())
	if strings.Contains(m.screen(), "off*") {
		t.Errorf("the recommendation was taken unasked:\n%s", m.screen())
	}
	mustShow(t, press(m, 'r'), "mode off*", "Pruning")
	if patch, err := m.Run(t.Context(), strings.NewReader("q"), io.Discard); err != nil || !bytes.Equal(patch.Config, want.Patch.Config) {
		t.Errorf("got %+v, want %s: %v", patch, want.Patch.Config, err)
	}
}

func TestOptionsSwitchAndChangesAreMarked(t *testing.T) {
	m := open(t, store.Demo())
	marks := func() int { return strings.Count(strings.Join(m.panel(m.height), ""), "*") }
	mustShow(t, turn(t, m, "heartbeat-every", tea.KeyRight, tea.KeyRight), "heartbeat-every 2h*")
	mustShow(t, press(m, tea.KeyRight, tea.KeyRight, tea.KeyRight, tea.KeyRight), "heartbeat-every off*")
	mustShow(t, turn(t, m, "deny read", tea.KeyRight), "deny read true*")
	if marks() != 2 || len(m.chosen.options) != 1 {
		t.Errorf("want two marks and one option:\n%s", m.screen())
	}
	mustShow(t, turn(t, m, "idle-reset", tea.KeyRight, tea.KeyLeft), "idle-reset as is")
	if press(m, '0'); marks() != 0 || len(m.chosen.options) != 0 {
		t.Errorf("after a reset:\n%s", m.screen())
	}
}

func TestOnlyQPrints(t *testing.T) {
	const escape, interrupt = "\x1b[27u", "\x03"
	leave := func(key string) (*config.Patch, error) {
		m := open(t, store.Demo())
		turn(t, m, "heartbeat-isolated", tea.KeyRight)
		return m.Run(t.Context(), strings.NewReader(key), io.Discard)
	}
	if patch, err := leave("q"); err != nil || string(patch.Config) != `{"agents":{"defaults":{"heartbeat":{"isolatedSession":true}}}}` {
		t.Errorf("q gives %+v, %v", patch, err)
	}
	if patch, err := leave(escape); patch != nil || err != nil {
		t.Errorf("esc gives %+v, %v", patch, err)
	}
	if patch, err := leave(interrupt); patch != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("ctrl+c gives %+v, %v", patch, err)
	}
}

func TestSelectedKnobStaysInSight(t *testing.T) {
	m := open(t, installation(t, 2)...)
	m.Update(tea.WindowSizeMsg{Width: leastWidth, Height: leastHeight})
	for _, k := range m.knobs {
		mustShow(t, m.screen(), "›"+k.name, "esc leave")
		press(m, tea.KeyDown)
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
	turn(b, m, "softTrim.tailChars")
	for i := 0; b.Loop(); i++ {
		m.Update(tea.KeyPressMsg{Code: []rune{tea.KeyLeft, tea.KeyRight}[i%2]})
		m.screen()
	}
}

func TestAKnobComesBackToAValueThatIsNoStep(t *testing.T) {
	start := settings.Defaults()
	start.TTL = 45 * time.Second
	ttl := settingKnob(settings.ByKey(settings.KeyTTL).Through(start))
	up := ttl.turn(chosen{pruning: start}, +1)
	check.Same(t, "up, and down again", [2]string{ttl.show(up), ttl.show(ttl.turn(up, -1))}, [2]string{"1m", "45s"})

	asked, err := tune.ParseChoice("window=120000")
	check.Must(t, err)
	from := chosen{options: []tune.Choice{asked}}
	dials := open(t, store.Demo()).study.Dials(from.options)
	window := optionKnob(dials[slices.IndexFunc(dials, func(d tune.Dial) bool { return d.Sets(asked) })])
	check.Same(t, "down and up", [2]string{window.show(window.turn(from, -1)), window.show(window.turn(from, +1))}, [2]string{"100000", "150000"})
}

func TestADenySwitchShowsWhatIsInForce(t *testing.T) {
	for denied, want := range map[string][2]string{"exec": {"false", "false"}, "READ": {"true", "false"}, "re*": {"pattern", "pattern"}} {
		k, c := denyKnob("read"), chosen{pruning: settings.Pruning{Deny: []string{denied}}}
		check.Same(t, denied+", and switched off", [2]string{k.show(c), k.show(k.turn(c, -1))}, want)
	}
}

func TestScrollingReachesTheChangesOnAFullScreen(t *testing.T) {
	m := open(t, store.Demo())
	m.Update(tea.WindowSizeMsg{Width: 80, Height: leastHeight})
	for _, option := range []string{"heartbeat-every", "idle-reset", "window", "retention"} {
		turn(t, m, option, tea.KeyRight)
	}
	check.Hides(t, m.screen(), "more lines")
	check.Shows(t, press(m, 'j'), "Its largest changes", "more lines")
}
