package render

import (
	"strings"
	"testing"
	"time"

	"prunectl/prune/report/simulate"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/render/doc"
)

const pruningOn = fixture.OAuth + `agents: {defaults: {contextPruning: {mode: "cache-ttl", ttl: "5m"}}},`

func simulated(t *testing.T, files fixture.Files, at int, flags ...string) *simulate.Report {
	t.Helper()
	s := files.Load(t, append([]string{"window=30000"}, flags...)...)
	r, err := simulate.Run(s, simulate.Options{Settings: s.Config.Settings, At: simulate.At{Line: at}})
	check.Must(t, err)
	return r
}

// onScreen prints blocks with --verbose, at 80 columns.
func onScreen(blocks ...doc.Block) string {
	var out strings.Builder
	screen := doc.NewScreen(&out, doc.Terminal{Width: 80, Verbose: true})
	screen.Write(blocks...)
	_ = screen.Close() // A strings.Builder does not fail.
	return out.String()
}

func opening(r *simulate.Report) string { return sentences(SimulateAnswer(r), promptSentence(r)) }
func whole(r *simulate.Report) string   { return sentences(onScreen(Simulate(r, Folded).Blocks...)) }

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
			files: fixture.Installed(pruningOn, back(claude()).Bill(0, 0, 9000, 1)), at: 18, opens: "Pruning trims 3",
			then: "billed for 9,000",
		},
		"the preview comes before a compaction": {
			files: fixture.Transcripts(overfull(local())),
			opens: "OpenClaw never prunes ollama", then: "would compact",
		},
		"a compaction comes before the stages": {
			files: fixture.Installed(pruningOn, overfull(claude())),
			opens: "OpenClaw would compact", then: "Pruning trims",
		},
		// The cap leaves 16,000 chars of the last result: it takes 4,000 or 44,000, and pruning 35,700.
		"pruning takes the most": {
			files: fixture.Installed(pruningOn, fixture.Reads(fixture.Prunable(claude()), 1, 20_000)), flags: roomy,
			opens: "Pruning trims 3", then: "OpenClaw's caps",
		},
		"the caps take the most": {
			files: fixture.Installed(pruningOn, fixture.Reads(fixture.Prunable(claude()), 1, 60_000)), flags: roomy,
			opens: "OpenClaw's caps", then: "Pruning trims 3",
		},
		"a stage comes before why nothing is pruned": {
			files: fixture.Installed(pruningOn, fixture.Reads(claude(), 1, 20_000)), flags: roomy,
			opens: "OpenClaw's caps", then: "too few assistant messages",
		},
		"why nothing is lost": {
			files: fixture.Installed(pruningOn, fixture.Chat(claude(), 4, 0)),
			opens: "Nothing is pruned: the context is below",
		},
	} {
		r := simulated(t, c.files, c.at, c.flags...)
		if !strings.HasPrefix(opening(r), c.opens) || !strings.Contains(opening(r), c.then) {
			t.Errorf("%s: want %q and then %q, got: %s", name, c.opens, c.then, opening(r))
		}
	}
}

func TestNoTokensAreEstimatedForResultsThatTheBillsCannotHaveHeld(t *testing.T) {
	b := sessiontest.New("s")
	b.BytesPerToken = 400
	r := simulated(t, fixture.Transcripts(fixture.Prunable(b)), 0)
	check.Shows(t, opening(r), "too few for these tool results")
	check.Hides(t, whole(r), "goes from", "of what is sent")

	r = simulated(t, fixture.Transcripts(fixture.Prunable(sessiontest.New("s"))), 0)
	check.Shows(t, opening(r), "The prompt goes from about")
}

func TestCutsByTheTotalAreQualifiedWithoutARecord(t *testing.T) {
	// Five results of 15,000 chars are 11,000 over the total of 64,000.
	for reads, isQualified := range map[int]bool{4: false, 5: true} {
		r := simulated(t, fixture.Transcripts(fixture.Reads(sessiontest.NewOfVersion("s", 4), reads, 15_000)), 0,
			"mode=off")
		check.Same(t, whole(r), strings.Contains(whole(r), "cuts 1 only because the transcript has no record"),
			isQualified)
	}
}

func TestMarksAloneCanContradictTheReplay(t *testing.T) {
	b := fixture.Marked().Bill(0, 0, 20_000, 1)
	r := simulated(t, fixture.Installed(pruningOn, b), 8)
	check.Shows(t, SimulateCaveat(r), "The transcript shows that this request was pruned")
}

func TestWhatTheServerClearedIsNoSurpriseInTheBills(t *testing.T) {
	b := sessiontest.NewOfVersion("s", 4)
	b.BytesPerToken = 400
	r := simulated(t, fixture.Transcripts(fixture.Prunable(b)), 0, "auth=api-key")
	check.Shows(t, opening(r), "asks Anthropic's server", "The prompt is about")
}

func TestAModelThatIsNeverPrunedGetsNoThresholdsAndRealCaps(t *testing.T) {
	b := sessiontest.New("s")
	b.Provider, b.API = "ollama", "ollama"
	r := simulated(t, fixture.Transcripts(fixture.Chat(fixture.Reads(b, 1, 20_000), 4, 0)), 0,
		"window=90000")
	check.Shows(t, opening(r), "OpenClaw never prunes ollama/"+b.Model+". If it did, it would take nothing here: ",
		"at which trimming starts. OpenClaw's caps on tool output cut 1 result")
	check.Hides(t, whole(r), "would be pruned with", "✗ trim:")
}

func TestASessionWithoutAModelSaysSo(t *testing.T) {
	r := simulated(t, fixture.Installed(pruningOn, sessiontest.New("s").User("Hi")), 0)
	check.Shows(t, whole(r), "Nothing is pruned: the transcript names no model.", "--model")
}

func TestANoteThatIsLongerThanItsLinkIsNoLoss(t *testing.T) {
	b := sessiontest.New("s").User("[media attached: a.png]").Say("Yes")
	r := simulated(t, fixture.Transcripts(fixture.Chat(b, 5, 0)), 0)
	check.Shows(t, whole(r), "the links to media in 1 message")
	check.Hides(t, whole(r), "What is lost")
}
