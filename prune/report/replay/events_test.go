package replay

import (
	"fmt"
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

func TestEvents(t *testing.T) {
	const tooLong = "400 Prompt is too long PRIVATE"
	stored := func(marker string) *sessiontest.Builder {
		return started().User("Go").Read("a", "PRIVATE "+marker).Say("Done")
	}
	fell := fixture.Reads(sessiontest.New("s"), 1, 40_000).Clock().Wait(time.Hour).User("More").Say("Yes").Bill(0, 0, 8000, 1)
	for name, c := range map[string]struct {
		b *sessiontest.Builder
		// want has the kind, line and count of each event.
		want, detail string
	}{
		"a quiet session": {started(), "", ""},
		"another failure": {started().User("Go").Fail("overloaded"), "", ""},
		"a run of overflows": {
			started().User("Go").Read("a", sessiontest.Filler(9000)).Fail(tooLong).User("Go").Fail("model_context_window_exceeded"),
			"overflow 7 2;", "2 requests failed as too long, after 9,000 chars from 1 read result; the largest has 9,000 (line 6)",
		},
		"a success between two": {started().User("Go").Fail("Request too large").Say("Hi").Fail("context length"), "overflow 5 1;overflow 7 1;", ""},
		"a compaction between":  {started().User("Go").Fail(tooLong).Compact().Fail("context overflow"), "overflow 5 1;compaction 6 1;overflow 7 1;", ""},
		// The system prompt and one token of "Hello".
		"a compaction":          {started().CompactTo("PRIVATE"), "compaction 4 1;", "6,001 tokens were replaced by a summary of 7 chars"},
		"a failed summary":      {started().CompactTo("Summary unavailable PRIVATE"), "compaction 4 1;", "the summary failed"},
		"a reset":               {started().Reset().User("Go"), "reset 4 1;", ""},
		"another model":         {fixture.Chat(started(), 1, 0).Set("message.model", "claude-haiku-4-5"), "model-change 5 1;", "to anthropic/claude-haiku-4-5"},
		"a recorded prune":      {fell, "recorded-prune 8 1;", "the prompt fell to 8,000 tokens"},
		"a cut by the cap":      {stored("[... 9 more characters truncated]"), "stored-cut 6 1;", "a result of read"},
		"a cut by the guard":    {stored("[truncated: output exceeded context limit]"), "stored-cut 6 1;", ""},
		"a compacted result":    {stored("[compacted: tool output removed to free context]"), "stored-cut 6 1;", ""},
		"a cut by the tool":     {stored("[Content truncated]"), "stored-cut 6 1;", ""},
		"a user's quote of one": {started().User("[Content truncated]"), "", ""},
		"five calls alike":      {repeating(started().User("Go"), 5), "loop 5 5;", "read was called 5 times"},
		"four":                  {repeating(started().User("Go"), 4), "", ""},
		"six, with another":     {repeating(repeating(started().User("Go"), 3).Read("other", "Same"), 3), "", ""},
		"six, in two turns":     {repeating(repeating(started().User("Go"), 3).User("Again"), 3), "", ""},
	} {
		r := replayOf(t, fixture.Transcripts(c.b))
		var got, details string
		for _, e := range r.Events {
			got, details = got+fmt.Sprintf("%s %d %d;", e.Kind, e.Line, e.Count), details+e.Detail
		}
		check.Same(t, name, got, c.want)
		check.Shows(t, details, c.detail)
		check.Hides(t, details+r.Story.Gist, "PRIVATE")
	}
}

func TestTheLoadLimitIsToldOnce(t *testing.T) {
	// The limit is 8 bytes for each token of the window.
	b := fixture.Chat(started().User(sessiontest.Filler(90_000)).Say("Long"), 2, 0)
	events := replayOf(t, fixture.Transcripts(b), "window=10000").Events
	check.Same(t, "events", len(events), 1)
	check.Same(t, "event", fmt.Sprint(events[0].Kind, " ", events[0].Line), "unloaded 7")
}

func TestTheStoryKeepsWhatMattersMost(t *testing.T) {
	events := []Event{{Kind: Overflow, Line: 1}, {Kind: Compaction, Line: 2, summaryFailed: true}}
	for line := 3; line <= 14; line++ {
		events = append(events, Event{Kind: Loop, Line: line})
	}
	story := tell(events)
	check.Shows(t, story.Gist, "overflowed once, was compacted once", "The summary failed once")
	// The first two, and the latest eight loops.
	check.Same(t, "lines, and left", [4]int{story.Events[0].Line, story.Events[1].Line, story.Events[2].Line, story.Left}, [4]int{1, 2, 7, 4})
}
