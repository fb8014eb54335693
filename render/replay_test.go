package render

import (
	"strings"
	"testing"
	"time"

	"prunectl/prune/report"
	"prunectl/prune/report/replay"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/render/doc"
)

func replayed(t *testing.T, files fixture.Files, flags ...string) *replay.Report {
	t.Helper()
	r, err := replay.Run(files.Load(t, flags...), report.Commands{})
	check.Must(t, err)
	return r
}

// troubled has every kind of trouble, and the word PRIVATE in every message and error.
func troubled() *sessiontest.Builder {
	b := sessiontest.NewOfVersion("s", 4).User("PRIVATE")
	for range 6 {
		b.Read("PRIVATE", "PRIVATE [Content truncated]")
	}
	b.Fail("429 PRIVATE").Fail("401 PRIVATE").Fail("PRIVATE").Fail("prompt is too long PRIVATE")
	b.CompactTo("Summary unavailable PRIVATE").User("PRIVATE go").Say("PRIVATE").CompactTo("PRIVATE")
	for range 10 {
		b.User("PRIVATE again").Say("PRIVATE")
	}
	b.Model = "claude-haiku-4-5"
	return b.Reset().User("PRIVATE too").Fail("429 PRIVATE")
}

func TestATroubledSessionFitsOneScreenAndQuotesNothing(t *testing.T) {
	r := replayed(t, fixture.Transcripts(troubled()))
	d := Replay(r)
	if lines := d.Height(); lines > 40 {
		t.Errorf("the default view has %d lines", lines)
	}
	var brief, json strings.Builder
	screen := doc.NewScreen(&brief, doc.Terminal{Width: 80})
	screen.Print(d)
	check.Must(t, screen.Close())
	check.Shows(t, sentences(brief.String()),
		"overflowed its context window once", "stuck in a loop once", "spent 10 turns on repeated messages",
		"hit a rate limit or quota twice", "had 2 other failed requests", "Its last request failed.",
		"1 left no summary and 1 freed next to nothing", "was the system prompt", "more events, which --verbose tells")

	check.Must(t, ReplayJSON(&json, r))
	check.Hides(t, brief.String()+onScreen(d.Blocks...)+json.String(), "PRIVATE")
}

func TestTheChartGivesWayWhereTheWordsNeedItsRoom(t *testing.T) {
	r := replayed(t, fixture.Transcripts(troubled()))
	r.LikelyWindow = &replay.LikelyWindow{Model: strings.Repeat("a long name ", 50)}
	if lines := Replay(r).Height(); lines > 40 {
		t.Errorf("the default view has %d lines", lines)
	}
}

func TestWhatWentWrongEndsWithWhatWouldPreventIt(t *testing.T) {
	r := replayed(t, fixture.Transcripts(troubled()))
	for i := range r.Events {
		e := &r.Events[i]
		isTrouble := e.Kind != replay.Reset && e.Kind != replay.ModelChange
		check.Same(t, string(e.Kind), prevention(r, e) != "", isTrouble)
	}
}

func TestPruningIsHeldAgainstTheBill(t *testing.T) {
	for name, c := range map[string]struct {
		billed, off, replayed float64
		recordedPrunes        int
		want                  string
	}{
		"it would save":          {10, 10, 8, 0, "and take about $2.00 (20%) off the bill."},
		"it would cost":          {10, 10, 11, 0, "and add about $1.00 (10%) to the bill."},
		"it has saved already":   {10, 30, 10.1, 2, "about $20.00 (200%) higher."},
		"it would save more":     {10, 30, 8, 2, "and take about $2.00 (20%) off the bill."},
		"it cost less than now":  {10, 9, 15, 2, "which added about $1.00 (10%) to the bill."},
		"the replay is the bill": {10, 9, 10.1, 2, "and give about the same bill."},
	} {
		r := replayed(t, fixture.Transcripts(fixture.Chat(sessiontest.New("s"), 1, time.Minute)))
		r.Billed.Cost, r.RecordedPrunes = c.billed, c.recordedPrunes
		r.Totals = replay.Totals{Rounds: 2, RecordedCost: &c.billed, OffCost: &c.off, Cost: &c.replayed}
		if got := pruningAnswer(r); !strings.Contains(got, c.want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestAModelThatIsNeverPrunedIsPromisedNoSaving(t *testing.T) {
	b := sessiontest.New("s")
	b.Provider, b.API = "ollama", "ollama"
	r := replayed(t, fixture.Transcripts(fixture.Chat(fixture.Prunable(b), 1, 2*time.Hour)), "window=30000")
	check.Shows(t, pruningAnswer(r), "OpenClaw never prunes ollama/", "If it did")
	check.Same(t, "prunes in the replay", r.Totals.Rounds, 1)
	for _, point := range replayTimeline(r).Points {
		check.Same(t, "the chart", point.Value, point.Before)
	}
}
