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
	"prunectl/render"
)

func studyOf(t testing.TB, sessions ...*store.Session) *tune.Study {
	t.Helper()
	configs, err := config.NewLoader(config.Options{Flags: config.NewLayer()})
	if err != nil {
		t.Fatal(err)
	}
	many := session.Many{Listing: &store.Listing{Sessions: sessions}, Configs: configs, Progress: func(int, int) {}}
	study, err := tune.Open(t.Context(), many)
	if err != nil {
		t.Fatal(err)
	}
	return study
}

func open(t testing.TB, sessions ...*store.Session) *Model {
	t.Helper()
	m, err := New(studyOf(t, sessions...), tune.Options{}, false)
	check.Must(t, err)
	t.Cleanup(m.Close)
	m.Update(tea.WindowSizeMsg{Width: 140, Height: 30})
	send(m, m.Init()())
	return m
}

func demo(t testing.TB) []*store.Session {
	t.Helper()
	listing, err := new(store.Finder).Demo()
	check.Must(t, err)
	return listing.Sessions
}

func asking(t *testing.T, options ...string) (asked tune.Options) {
	t.Helper()
	for _, option := range options {
		choice, err := tune.ParseChoice(option)
		check.Must(t, err)
		asked.Asked = append(asked.Asked, choice)
	}
	return asked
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
		send(m, started())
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
	index := fmt.Appendf(nil, `{"agent:main:signal:direct:+15551234567":{"sessionId":"s%d"}}`, sessions-1)
	files := map[string][]byte{"sessions.json": index}
	for i := range sessions {
		b := sessiontest.New(fmt.Sprint("s", i)).Wait(time.Duration(i) * 24 * time.Hour)
		b.User(strings.Repeat("talk", 80_000)).Read("big", strings.Repeat("x", 60_000))
		b.Read("a", "a").Read("b", "b").Say("done")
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
	off := press(m, tea.KeyLeft)
	mustShow(t, off, "pruning is off")
	check.Hides(t, off, "cleared  line")
	if back := press(m, tea.KeyRight); back != start {
		t.Errorf("with mode on again:\n%s", back)
	}
	scrolled := press(m, tea.KeyPgDown)
	if strings.Contains(scrolled, "cleared  line 102") || press(m, tea.KeyPgUp) != start {
		t.Errorf("scrolled:\n%s", scrolled)
	}
	press(m, tea.KeyDown, tea.KeyLeft, '0')
	if press(m, tea.KeyUp) != start {
		t.Errorf("after a reset:\n%s", m.screen())
	}
}

func TestItOpensWherePruningMattersMostAndMovesOn(t *testing.T) {
	sessions := demo(t)
	slices.Reverse(sessions)
	m := open(t, sessions...)
	mustShow(t, m.screen(), "5 sessions", "Session 7f3c9a52 1 of 5")
	turn(t, m, "deny read", tea.KeyRight)
	// A cron run reads no file, but what was switched stays in sight.
	mustShow(t, press(m, 'n'), "Order report 2 of 5", "›deny read true*")
	mustShow(t, press(m, 'p', 'p'), "5 of 5")
	mustShow(t, press(m, 'n'), "Session 7f3c9a52 1 of 5")
}

func TestAPeerIsNotShown(t *testing.T) {
	screen := open(t, installation(t, 3)...).screen()
	check.Shows(t, screen, "direct:#")
	check.Hides(t, screen, "5551234")
}

func TestAllThatIsOnIsPricedAsThePlanOfTune(t *testing.T) {
	m := open(t, demo(t)...)
	turn(t, m, "heartbeat-isolated", tea.KeyRight)
	screen := turn(t, m, "cron-model", tea.KeyRight)
	want, err := m.study.Report(t.Context(), asking(t, "heartbeat-isolated", "cron-model=anthropic/claude-haiku-4-5"))
	check.Must(t, err)
	mustShow(t, screen, "2 changes would have cut", "to "+render.Dollars(want.Plan.Cost), "4 cron runs on")
	mustShow(t, turn(t, m, "heartbeat-isolated"), "gives up what heartbeats see")
	mustShow(t, turn(t, m, "ttl", tea.KeyLeft), "3 changes", "This step")
}

func TestKeysPressedDuringWorkStartOnlyTheLatest(t *testing.T) {
	m := open(t, demo(t)...)
	turn(t, m, "idle-reset")
	for _, code := range []rune{tea.KeyRight, 'n'} {
		_, first := m.Update(tea.KeyPressMsg{Code: code})
		for range 2 {
			if _, another := m.Update(tea.KeyPressMsg{Code: code}); another != nil {
				t.Fatal("work was started beside that under way")
			}
		}
		_, latest := m.Update(first())
		if screen := m.screen(); !strings.Contains(screen, "Working out") && !strings.Contains(screen, "opening 4") {
			t.Errorf("a stale result is shown:\n%s", screen)
		}
		if _, more := m.Update(latest()); more != nil {
			t.Error("there is more to do after the latest")
		}
	}
	mustShow(t, m.screen(), "of over 2h", "4 of 5")
}

func TestAskedOptionsAreOnOrRefused(t *testing.T) {
	study := studyOf(t, store.Demo())
	_, err := New(study, asking(t, "heartbeat-model=acme/unheard-of"), false)
	check.Shows(t, fmt.Sprint(err), "no price is known")

	m, err := New(study, asking(t, "pruning=5m", "heartbeat-light"), false)
	check.Must(t, err)
	defer m.Close()
	m.Update(tea.WindowSizeMsg{Width: 140, Height: 30})
	mustShow(t, m.screen(), "ttl 5m*", "heartbeat-light on*")
}

func TestEveryOptionHasHelp(t *testing.T) {
	for _, choice := range asking(t, tune.Examples()...).Asked {
		if choice.Name != tune.Pruning && choice.Name != tune.HeartbeatOff && optionHelp(choice.Name) == "" {
			t.Errorf("%s has none", choice.Name)
		}
	}
}

func TestRTakesTheRecommendationOfTune(t *testing.T) {
	m := open(t, installation(t, 2)...)
	want, err := m.study.Report(t.Context(), tune.Options{})
	if err != nil || want.Pruning.Advice != tune.SwitchOff {
		t.Fatalf("tune gives %+v, %v", want, err)
	}
	_, search := m.Update(tea.KeyPressMsg{Code: 'r'})
	mustShow(t, m.screen(), "Searching")
	send(m, search())
	mustShow(t, m.screen(), "mode off*", "switch it off")
	patch, err := m.Run(t.Context(), strings.NewReader("q"), io.Discard)
	if err != nil || !bytes.Equal(patch.Config, want.Patch.Config) {
		t.Errorf("got %+v, want %s: %v", patch, want.Patch.Config, err)
	}
}

func TestAssumedPruningCanBeSwitchedOn(t *testing.T) {
	// The demo has no config, so the panel starts with pruning on, though its bills show none.
	advised := open(t, demo(t)...)
	mustShow(t, press(advised, 'r'), "One change would have cut")
	asked, err := New(advised.study, asking(t, "pruning=1h"), false)
	check.Must(t, err)
	defer asked.Close()
	for _, m := range []*Model{advised, asked} {
		patch, err := m.Run(t.Context(), strings.NewReader("q"), io.Discard)
		check.Must(t, err)
		check.Shows(t, string(patch.Config), `"mode":"cache-ttl"`)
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
	const want = `{"agents":{"defaults":{"heartbeat":{"isolatedSession":true}}}}`
	if patch, err := leave("q"); err != nil || string(patch.Config) != want {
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
	patch, err := m.Run(t.Context(), strings.NewReader(down+left+"q"), io.Discard)
	if err != nil || !strings.Contains(string(patch.Config), `"ttl":"30m"`) {
		t.Errorf("got %s, want a ttl one step below 1h: %v", patch.Config, err)
	}
}

func BenchmarkKeyPress(b *testing.B) {
	large := &store.Finder{Stdin: bytes.NewReader(sessiontest.Shapes[0].Generate(10_000_000, 0))}
	found, err := large.One([]string{"-"})
	check.Must(b, err)
	b.Run("demo", func(b *testing.B) { redraw(b, open(b, demo(b)...)) })
	b.Run("10MB", func(b *testing.B) { redraw(b, open(b, found)) })
}

// redraw changes a pruning setting and draws the screen, which is all that a key waits for.
func redraw(b *testing.B, m *Model) {
	turn(b, m, "hardClear.enabled")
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
	down, up := window.turn(from, -1), window.turn(from, +1)
	check.Same(t, "down and up", [2]string{window.show(down), window.show(up)}, [2]string{"100000", "150000"})
}

func TestADenySwitchShowsWhatIsInForce(t *testing.T) {
	for denied, want := range map[string][2]string{
		"exec": {"false", "false"}, "READ": {"true", "false"}, "re*": {"pattern", "pattern"},
	} {
		k, c := denyKnob("read"), chosen{pruning: settings.Pruning{Deny: []string{denied}}}
		check.Same(t, denied+", and switched off", [2]string{k.show(c), k.show(k.turn(c, -1))}, want)
	}
}

func TestASmallTerminalHasTenLinesOfDiffAndWholeSentences(t *testing.T) {
	m := open(t, demo(t)...)
	m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	for range m.knobs {
		if k := m.knobs[m.selected]; k.group == optionGroup {
			mustShow(t, m.screen(), k.help+".")
			press(m, tea.KeyRight)
			mustShow(t, m.screen(), m.selectedStep())
		}
		screen := press(m, tea.KeyDown)
		mustShow(t, screen, m.total().Text, "esc leave")
		_, diff, _ := strings.Cut(screen, "cleared  line 102")
		diff, _, _ = strings.Cut(diff, "────")
		if _, height := lipgloss.Size(screen); height != 24 || strings.Count(diff, "\n") < 10 {
			t.Fatalf("want 24 lines, with ten of diff:\n%s", screen)
		}
	}
}
