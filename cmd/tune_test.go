package cmd_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
)

type (
	point struct {
		ContextPruning struct {
			Mode, TTL          string
			KeepLastAssistants int
		}
		Cost, Loss float64
		Overflows  bool
	}
	tuned struct {
		Candidates                int
		Advice, Summary           string
		Off, Current, Recommended point
		Frontier                  []point
	}
)

// checkTune tests what holds for any search.
func checkTune(t *testing.T, path string, flags ...string) tuned {
	t.Helper()
	r := runJSON[tuned](t, append([]string{"tune", path}, flags...)...)
	for i, p := range r.Frontier {
		if slices.ContainsFunc(append(slices.Clone(r.Frontier), r.Off, r.Current, r.Recommended),
			func(q point) bool { return q.Cost < p.Cost && q.Loss <= p.Loss }) {
			t.Errorf("point %d of the frontier is beaten", i)
		}
	}
	fragment := write(t, path+".json", []byte(run(t, append([]string{"tune", path, "--format=config"}, flags...)...)))
	flags = slices.DeleteFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--max-loss") })
	back := runJSON[replayed](t, append([]string{"replay", path, "--config=" + fragment}, flags...)...)
	if !isSameCost(*back.Totals.Cost-back.Totals.AbandonedCost, r.Recommended.Cost) ||
		back.Totals.Loss != r.Recommended.Loss {
		t.Errorf("replay gives %v at a loss of %v for %+v", *back.Totals.Cost, back.Totals.Loss, r.Recommended)
	}
	return r
}

// payingSafely is like paying, but two of its five reads come before the first user message, where nothing is pruned.
func payingSafely() []byte {
	text := strings.Repeat("x", 60_000)
	b := sessiontest.New("s").Read("a", text).Read("b", text).User("go").Read("c", text).Read("d", text).Read("e", text)
	b.Read("f", "f").Read("g", "g").Say("done")
	for range 3 {
		b.Wait(2 * time.Hour).User("hi").Say("yo")
	}
	return b.Bytes()
}

func TestTuneWherePruningPays(t *testing.T) {
	path := save(t, payingSafely())
	r := checkTune(t, path, "--auth=other")
	if r.Candidates < 2000 || r.Advice != "change" || r.Current.ContextPruning.Mode != "off" ||
		r.Recommended.ContextPruning.Mode != "cache-ttl" {
		t.Errorf("got %+v", r)
	}
	// Three requests each write three trimmed results in place of whole ones.
	near(t, "saving", r.Off.Cost-r.Recommended.Cost, 3*3*(60_000-3087)/4*sessiontest.WritePrice)

	// Those rounds withhold a fifth of all tool output.
	if r := checkTune(t, path, "--auth=other", "--max-loss=1%"); r.Recommended.Loss != 0 || r.Advice != "keep" {
		t.Errorf("within --max-loss: got %+v", r)
	}
	mustContain(t, run(t, "tune", path, "--auth=other", "--max-loss=1%"), "--max-loss 1% holds back a further $0.48")
	mustContain(t, run(t, "tune", path, "--auth=other", "--verbose"), "too little evidence")
}

func TestTuneRefusesToWithholdNearlyEverything(t *testing.T) {
	// Any round here withholds 99% on its request.
	if r := checkTune(t, save(t, paying()), "--auth=other", "--max-loss=1"); r.Advice != "keep" ||
		r.Recommended != r.Current {
		t.Errorf("got %+v", r)
	}
}

func TestTuneWherePruningCosts(t *testing.T) {
	if r := checkTune(t, save(t, costing().Bytes())); r.Advice != "off" || r.Current.Cost <= r.Off.Cost {
		t.Errorf("got %+v", r)
	}
}

func TestTuneSaysWhenCurrentSettingsAreAssumed(t *testing.T) {
	const note = "No config was found"
	path := save(t, paying())
	mustContain(t, run(t, "tune", path), note)
	for _, flag := range []string{"--auth=api-key", "--mode=cache-ttl"} {
		if out := run(t, "tune", path, flag); strings.Contains(out, note) {
			t.Errorf("%s settles the mode, yet:\n%s", flag, out)
		}
	}
}

func TestTuneWherePruningNeverFires(t *testing.T) {
	r := checkTune(t, save(t, sessiontest.New("s").User("go").Read("a", "a").Say("done").Bytes()))
	if mustContain(t, r.Summary, "Your pruning settings are fine: pruning never fires"); r.Recommended != r.Current {
		t.Errorf("got %+v", r)
	}
}

func TestTuneDoesNotPraiseSettingsThatAreOff(t *testing.T) {
	config := filepath.Join(t.TempDir(), "openclaw.json")
	off := `{"agents": {"defaults": {"contextPruning": {"mode": "off"}}}}`
	if err := os.WriteFile(config, []byte(off), 0o600); err != nil {
		t.Fatal(err)
	}
	// Pruning would cost more in the first, and never fire in the second.
	for _, b := range []*sessiontest.Builder{costing(), sessiontest.New("s").User("go").Read("a", "a").Say("done")} {
		mustContain(t, run(t, "tune", save(t, b.Bytes()), "--config", config), "Pruning is off, and switching it on")
	}
}

func TestTuneLeavesOutASessionThatItsBillsContradict(t *testing.T) {
	// The bills are those of the short result.
	billed := sessiontest.New("s").User("go").Read("a", "SHORT").Say("done").Bytes()
	out := run(t, "tune",
		save(t, []byte(strings.Replace(string(billed), "SHORT", strings.Repeat("long ", 100_000), 1))))
	mustContain(t, out, "No session can show what pruning would save", "more than the bills can have held")
}

func TestTuneKeepsRequestsWithinTheWindow(t *testing.T) {
	// The whole prompt is 106,000 tokens, so only the pruned requests fit.
	r := runJSON[tuned](t, "tune", save(t, paying()), "--window=100000", "--max-loss=0")
	if !r.Off.Overflows || r.Advice != "keep" {
		t.Errorf("got %+v", r)
	}
}

func TestTuneHonoursFlagsAndReleases(t *testing.T) {
	for _, p := range runJSON[tuned](t, "tune", "--demo", "--engine=2026.7", "--ttl=7m",
		"--keep-last-assistants=2").Frontier {
		if p.ContextPruning.TTL != "7m" || p.ContextPruning.KeepLastAssistants != 2 {
			t.Errorf("a flag was varied: %+v", p)
		}
	}
	fragment := run(t, "tune", "--demo", "--engine=2026.9", "--format=config")
	if strings.Contains(fragment, "Ratio") || strings.Contains(fragment, "Chars") {
		t.Errorf("a retired key in:\n%s", fragment)
	}
	mustContain(t, run(t, "tune", "--demo", "--engine=2026.9", "--auth=api-key"), "settings have no effect")
	r := runWith(nil, "tune", "--demo", "--interactive")
	if mustContain(t, r.errOut, "needs a terminal; run prunectl tune without it"); r.code != 2 {
		t.Errorf("exit %d", r.code)
	}
}
