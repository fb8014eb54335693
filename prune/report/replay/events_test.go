package replay

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"prunectl/prune/report"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func replayOf(t *testing.T, files fixture.Files, flags ...string) *Report {
	t.Helper()
	r, err := Run(files.Load(t, flags...), report.Commands{})
	check.Must(t, err)
	return r
}

// started has a header and one turn, on lines 1 to 3.
func started() *sessiontest.Builder { return sessiontest.NewOfVersion("s", 4).User("Hello").Say("Hi") }

func repeating(b *sessiontest.Builder, calls int) *sessiontest.Builder {
	for range calls {
		b.Read("same", "Same")
	}
	return b
}

const tooLong = "400 Prompt is too long"

func TestEvents(t *testing.T) {
	stored := func(marker string) *sessiontest.Builder { return started().User("Go").Read("a", marker).Say("Done") }
	asked := func() *sessiontest.Builder { return started().User("Go") }
	fell := fixture.Reads(sessiontest.New("s"), 1, 40_000).Clock().Wait(time.Hour).User("More").Say("Yes")
	// Each event is its kind, line, count, and any cause.
	for name, c := range map[string]struct {
		b    *sessiontest.Builder
		want string
	}{
		"nothing":            {started(), ""},
		"a run of overflows": {asked().Fail(tooLong).User("Go").Fail("context size"), "overflow 5 2 system;"},
		"a success between two": {
			asked().Fail(tooLong).Say("Hi").Fail(tooLong), "overflow 5 1 system;overflow 7 1 system;",
		},
		"an overflow, rewound": {asked().Fail(tooLong).Wait(time.Second).Say("Hi").From(4), "overflow 5 1 system;"},
		"failures by cause": {
			asked().Fail("429").Fail("out of credit").Fail("401").Fail("overloaded"),
			"failure 5 2 limit;failure 7 1 auth;failure 8 1 other;",
		},
		"failures, rewound": {
			asked().Fail("429").Wait(time.Second).Fail("429").Wait(time.Second).Say("Hi").From(4), "failure 5 2 limit;",
		},
		"two runs of failures":  {asked().Fail("429").Say("Hi").Fail("429"), "failure 5 1 limit;failure 7 1 limit;"},
		"an aborted reply":      {asked().Fail("stopped").Set("message.stopReason", "aborted"), ""},
		"a reset":               {started().Reset().User("Go"), "reset 4 1;"},
		"another model":         {asked().Say("Hi").Set("message.model", "claude-haiku-4-5"), "model-change 5 1;"},
		"a recorded prune":      {fell.Bill(0, 0, 8000, 1), "recorded-prune 8 1;"},
		"a cut by the cap":      {stored("[... 9 more characters truncated]"), "stored-cut 6 1;"},
		"a cut by the guard":    {stored("[truncated: output exceeded context limit]"), "stored-cut 6 1;"},
		"a compacted result":    {stored("[compacted: tool output removed to free context]"), "stored-cut 6 1;"},
		"a cut by the tool":     {stored("[Content truncated]"), "stored-cut 6 1;"},
		"a user's quote of one": {started().User("[Content truncated]"), ""},
		"five calls alike":      {repeating(asked(), 5), "loop 5 5;"},
	} {
		var got string
		for _, e := range replayOf(t, fixture.Transcripts(c.b)).Events {
			got += strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.Line, " ", e.Count, " ", e.Cause)) + ";"
		}
		check.Same(t, name, got, c.want)
	}
}

func TestTheLoadLimitIsToldOnce(t *testing.T) {
	// The limit is 8 bytes for each token of the window.
	b := fixture.Chat(started().User(sessiontest.Filler(90_000)).Say("Long"), 2, 0)
	events := replayOf(t, fixture.Transcripts(b), "window=10000").Events
	check.Same(t, "events", len(events), 1)
	check.Same(t, "event", fmt.Sprint(events[0].Kind, " ", events[0].Line), "unloaded 7")
}

func TestWhatCameOfACompaction(t *testing.T) {
	// The prompt before it is 20,000 tokens. It keeps only the last reply.
	compacted := func(droppedChars int, summary string, nextPrompt float64) *sessiontest.Builder {
		b := sessiontest.New("s").User(sessiontest.Filler(droppedChars)).Say("Hi").Bill(20_000, 0, 0, 1)
		return b.CompactTo(summary).User("Go").Say("Hi").Bill(nextPrompt, 0, 0, 1)
	}
	short, long := strings.Repeat("a", 399), strings.Repeat("a", 400)
	for name, c := range map[string]struct {
		b    *sessiontest.Builder
		want Outcome
	}{
		"no summary":             {compacted(40_000, "Summary unavailable.", 19_000), Failed},
		"little for much":        {compacted(40_000, short, 19_000), Empty},
		"little for less":        {compacted(39_999, short, 7000), Summarised},
		"enough for much":        {compacted(40_000, long, 17_999), Summarised},
		"nine tenths are left":   {compacted(40_000, long, 18_000), Futile},
		"a reset followed it":    {started().CompactTo(short).Reset().User("Go").Say("Hi"), Summarised},
		"no request followed it": {started().CompactTo(short), Summarised},
	} {
		check.Same(t, name, replayOf(t, fixture.Transcripts(c.b)).Events[0].Outcome, c.want)
	}
}

func TestALoopCostsWhatCameAfterItsFirstCall(t *testing.T) {
	r := replayOf(t, fixture.Transcripts(repeating(started().User("Go"), 5).Say("Done")))
	var want float64
	for _, q := range r.Requests[2:6] {
		want += *q.Cost
	}
	check.Near(t, "excess", r.Events[0].ExcessCost, want)
}
