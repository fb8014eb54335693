package simulate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func simulate(t *testing.T, files fixture.Files, at At, flags ...string) (*Report, error) {
	t.Helper()
	s := files.Load(t, append([]string{"window=30000"}, flags...)...)
	return Run(s, Options{Settings: s.Config.Settings, At: at})
}

const pruning = fixture.OAuth + `agents: {defaults: {contextPruning: {mode: "cache-ttl", ttl: "5m"}}},`

func TestTheOpeningSentence(t *testing.T) {
	claude := func() *sessiontest.Builder { return sessiontest.New("s") }
	local := func() *sessiontest.Builder {
		b := claude()
		b.Provider, b.API = "ollama", "ollama"
		return b
	}
	roomy := []string{"window=90000", "soft-trim-ratio=0.1"}
	// These come back after an hour, in a request on line 18.
	back := func(b *sessiontest.Builder) *sessiontest.Builder {
		return fixture.Chat(fixture.Prunable(b).Clock(), 1, time.Hour)
	}
	overfull := func(b *sessiontest.Builder) *sessiontest.Builder {
		return fixture.Chat(fixture.Reads(b, 9, 15_000), 3, 0)
	}
	for name, c := range map[string]struct {
		files fixture.Files
		at    int
		flags []string
		// opens begins the summary, and then follows somewhere.
		opens, then string
	}{
		"the bill shows a prune that the replay lacks": {
			files: fixture.Transcripts(back(claude()).Bill(0, 0, 9000, 1)), at: 18, flags: []string{"mode=off"},
			opens: "The bill shows that this request was pruned, to 9,000 tokens", then: "pruning is off",
		},
		"the bill comes before the preview": {
			files: fixture.Transcripts(back(local())), at: 18,
			opens: "The bill, for", then: "Pruning trims 3",
		},
		"a bill that agrees is no news": {
			files: fixture.Installed(pruning, back(claude()).Bill(0, 0, 9000, 1)), at: 18, opens: "Pruning trims 3", then: "billed for 9,000",
		},
		"the preview comes before a compaction": {
			files: fixture.Transcripts(overfull(local())),
			opens: "OpenClaw never prunes ollama", then: "would compact",
		},
		"a compaction comes before the stages": {
			files: fixture.Installed(pruning, overfull(claude())),
			opens: "OpenClaw would compact", then: "Pruning trims",
		},
		// The cap leaves 16,000 chars of the last result: it takes 4,000 or 44,000, and pruning 35,700.
		"pruning takes the most": {
			files: fixture.Installed(pruning, fixture.Reads(fixture.Prunable(claude()), 1, 20_000)), flags: roomy,
			opens: "Pruning trims 3", then: "The caps",
		},
		"the caps take the most": {
			files: fixture.Installed(pruning, fixture.Reads(fixture.Prunable(claude()), 1, 60_000)), flags: roomy,
			opens: "The caps", then: "Pruning trims 3",
		},
		"a stage comes before why nothing is pruned": {
			files: fixture.Installed(pruning, fixture.Reads(claude(), 1, 20_000)), flags: roomy,
			opens: "The caps", then: "too few assistant messages",
		},
		"why nothing is lost": {
			files: fixture.Installed(pruning, fixture.Chat(claude(), 4, 0)),
			opens: "Nothing is pruned: the context is below",
		},
	} {
		r, err := simulate(t, c.files, At{Line: c.at}, c.flags...)
		check.Must(t, err)
		if !strings.HasPrefix(r.Summary, c.opens) || !strings.Contains(r.Summary, c.then) {
			t.Errorf("%s: want %q and then %q, got: %s", name, c.opens, c.then, r.Summary)
		}
	}
}

func TestAPastRequestByLineOrTime(t *testing.T) {
	// The replies are on lines 3 and 5, and start at 10:00:02 and 11:00:06.
	files := fixture.Transcripts(fixture.Chat(sessiontest.New("s"), 2, time.Hour))
	second := time.Date(2026, time.July, 14, 11, 0, 6, 0, time.UTC)
	for at, want := range map[At]int{{Line: 3}: 3, {Time: second}: 5, {Time: second.Add(-time.Millisecond)}: 3} {
		r, err := simulate(t, files, at)
		check.Must(t, err)
		check.Same(t, fmt.Sprint(at), r.At, want)
	}
	for at, problem := range map[At]string{{Line: 4}: "the nearest are 3 and 5", {Time: second.Add(-2 * time.Hour)}: "no request had started"} {
		_, err := simulate(t, files, at)
		check.Shows(t, fmt.Sprint(err), problem)
	}
}

func TestNoTokensAreEstimatedForResultsThatTheBillsCannotHaveHeld(t *testing.T) {
	b := sessiontest.New("s")
	b.BytesPerToken = 400
	r, err := simulate(t, fixture.Transcripts(fixture.Prunable(b)), At{})
	check.Must(t, err)
	check.Shows(t, r.Summary, "too few for these tool results")
	check.Hides(t, r.Summary+fmt.Sprint(r.Notes), "→", "of what is sent")

	r, err = simulate(t, fixture.Transcripts(fixture.Prunable(sessiontest.New("s"))), At{})
	check.Must(t, err)
	check.Shows(t, r.Summary, "Prompt: about", "→")
}

func TestCutsByTheTotalAreQualifiedWithoutARecord(t *testing.T) {
	// Five results of 15,000 chars are 11,000 over the total of 64,000.
	for reads, isQualified := range map[int]bool{4: false, 5: true} {
		r, err := simulate(t, fixture.Transcripts(fixture.Reads(sessiontest.NewOfVersion("s", 4), reads, 15_000)), At{}, "mode=off")
		check.Must(t, err)
		check.Same(t, fmt.Sprint(r.Notes), strings.Contains(fmt.Sprint(r.Notes), "cuts 1 only because the transcript has no record"), isQualified)
	}
}

func TestMarksAloneCanContradictTheReplay(t *testing.T) {
	b := fixture.Marked().Bill(0, 0, 20_000, 1)
	r, err := simulate(t, fixture.Installed(pruning, b), At{Line: 8})
	check.Must(t, err)
	check.Shows(t, r.Caveat, "The marks show that this request was pruned")
}

func TestWhatTheServerClearedIsNoSurpriseInTheBills(t *testing.T) {
	b := sessiontest.NewOfVersion("s", 4)
	b.BytesPerToken = 400
	r, err := simulate(t, fixture.Transcripts(fixture.Prunable(b)), At{}, "auth=api-key")
	check.Must(t, err)
	check.Shows(t, r.Summary, "asks Anthropic's server", "Prompt: about")
}
