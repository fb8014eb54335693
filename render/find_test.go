package render

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"prunectl/prune/report"
	"prunectl/prune/report/find"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

const needle = "Yellow Pads"

func search(t *testing.T, many session.Many) *find.Report {
	t.Helper()
	r, err := find.Run(t.Context(), many, "yELLOW pads", report.Commands{})
	check.Must(t, err)
	return r
}

// saidNeedle has the text on line 2.
func saidNeedle(b *sessiontest.Builder) *sessiontest.Builder {
	return b.User("Order " + needle).Say("Yes")
}

// readNeedle has it on line 4, after that many chars of a result, and before as many more.
func readNeedle(b *sessiontest.Builder, before, after int) *sessiontest.Builder {
	return b.User("Go").Read("a", sessiontest.Filler(before)+needle+sessiontest.Filler(after)).Say("Done")
}

const apiKey = `auth: {profiles: {a: {provider: "anthropic", mode: "api_key"}}},`

func foundAnswer(r *find.Report) string { return sentences(findAnswer(r), amongOthers(r)) }

const archive = fixture.Sessions + "gone.jsonl.deleted.2026-07-20T00-00-00.000Z"

func TestFates(t *testing.T) {
	july := func() *sessiontest.Builder { return sessiontest.New("s") }
	september := func() *sessiontest.Builder { return sessiontest.NewOfVersion("s", 4) }
	media := july().User("[media attached: " + needle + ".png (image/png)]").Say("Yes")
	for name, c := range map[string]struct {
		b      *sessiontest.Builder
		config string
		flags  []string
		fate   report.Fate
		// lostAt is a line, or 0.
		lostAt int
		answer string
	}{
		"kept": {b: saidNeedle(july()), fate: report.Kept, answer: "still sees"},
		"in the head of a trim": {b: fixture.Prunable(readNeedle(july(), 100, 9000)), config: pruningOn,
			fate: report.Kept},
		"about to be trimmed": {b: fixture.Prunable(readNeedle(july(), 5000, 5000)), config: pruningOn,
			fate: report.Trimmed, answer: "at the next prune"},
		"about to be cleared": {
			b: fixture.Prunable(readNeedle(july(), 0, 0)), config: pruningOn,
			flags: []string{"hard-clear-ratio=1%", "min-prunable-tool-chars=0"},
			fate:  report.Cleared,
		},
		"capped": {b: readNeedle(july(), 20_000, 5000), fate: report.Capped, lostAt: 5, answer: "does not see"},
		// The fifth turn is the first with more than three before it.
		"replaced": {b: fixture.Chat(media, 5, 0), fate: report.Replaced, lostAt: 11},
		"cleaned up": {
			b:    fixture.Chat(july().User(sessiontest.HeartbeatPoll).Say("HEARTBEAT_OK "+needle), 1, 0),
			fate: report.CleanedUp,
		},
		"compacted": {b: fixture.Chat(saidNeedle(july()).Compact(), 1, 0).Compact(),
			fate: report.Compacted, lostAt: 4, answer: "kept only a summary"},
		"with a failed summary": {b: saidNeedle(july()).CompactTo("Summary unavailable"), fate: report.Compacted,
			lostAt: 4, answer: "whose summary failed"},
		"reset": {b: fixture.Chat(saidNeedle(september()).Reset(), 1, 0), fate: report.Compacted,
			lostAt: 4, answer: "lost to a reset"},
		"abandoned": {b: saidNeedle(fixture.Chat(july(), 1, 0)).User("Rather not").From(3),
			fate: report.OffBranch},
		// The limit is 240,000 bytes, and a turn's own messages do not count.
		"beyond the load limit": {
			b:    fixture.Chat(saidNeedle(september()).User(sessiontest.Filler(250_000)).Say("Long"), 2, 0),
			fate: report.Unloaded, lostAt: 7, answer: "history that it loads",
		},
		"cleared by the server": {
			b: fixture.Reads(readNeedle(september(), 0, 0), 16, 15_000), config: apiKey,
			flags: []string{"window=100000"},
			fate:  report.ServerCleared, answer: "probably",
		},
		"not yet by the server": {
			b: fixture.Reads(readNeedle(september(), 0, 0), 8, 15_000), config: apiKey,
			flags: []string{"window=100000"},
			fate:  report.Kept,
		},
	} {
		r := search(t, fixture.Installed(c.config, c.b).Open(t, append([]string{"window=30000"}, c.flags...)...))
		if len(r.Matches) != 1 {
			t.Fatalf("%s: %d matches", name, len(r.Matches))
		}
		check.Same(t, name, r.Matches[0].Fate, c.fate)
		check.Same(t, name+", lost at", cmp.Or(r.Matches[0].LostAt, &find.Moment{}).Line, c.lostAt)
		check.Shows(t, foundAnswer(r), c.answer)
	}
}

func TestALiveSessionAnswersBeforeOneThatEnded(t *testing.T) {
	ended := fixture.Text(saidNeedle(sessiontest.New("gone").Wait(48 * time.Hour)))
	check.Shows(t, foundAnswer(search(t, fixture.Files{"openclaw.json": "{}", archive: ended}.Open(t))),
		"reset or deleted")

	files := fixture.Installed("", saidNeedle(sessiontest.New("oldest")),
		saidNeedle(sessiontest.New("newer").Wait(time.Hour)).Compact())
	files[archive] = ended
	r := search(t, files.Open(t))
	var order []string
	for _, found := range r.Matches {
		order = append(order, found.Session.ID+" "+string(found.Fate))
	}
	check.Same(t, "newest first", order, []string{"gone ended", "newer compacted", "oldest kept"})
	check.Shows(t, foundAnswer(r), "lost to a compaction", "That is in newer, the latest live one of 3 sessions",
		"In oldest the model still sees it.")
	check.Shows(t, r.Command, "prunectl replay", "b.jsonl")
}

func TestACopyThatIsStillSentAnswers(t *testing.T) {
	r := search(t, fixture.Transcripts(readNeedle(saidNeedle(sessiontest.New("s")), 20_000, 5000)).Open(t,
		"window=30000"))
	check.Shows(t, foundAnswer(r), "still sees that text. It is on line 2")
	check.Shows(t, r.Command, "prunectl simulate", "--line=2")
}

func TestTimesSelectMessages(t *testing.T) {
	folder := fixture.Transcripts(saidNeedle(saidNeedle(sessiontest.New("s")).Wait(48 * time.Hour))).Write(t)
	until := func(day int) *find.Report {
		return search(t, fixture.OpenFolder(t, folder,
			store.Filter{Until: time.Date(2026, time.July, day, 0, 0, 0, 0, time.UTC)}))
	}
	check.Same(t, "matches", [3]int{len(until(14).Matches), len(until(15).Matches), len(until(17).Matches)},
		[3]int{0, 1, 2})
	check.Shows(t, foundAnswer(until(14)), "No message within these filters holds that text, in 1 of 1 session.")
}

func TestAPruneThatDidNotLastIsTold(t *testing.T) {
	many := fixture.Installed(pruningOn, fixture.PrunedOnRecord()).Open(t, "window=30000")
	for text, isTold := range map[string]bool{strings.Repeat(sessiontest.Filler(40), 100): true, "abc def": false} {
		r, err := find.Run(t.Context(), many, text, report.Commands{})
		check.Must(t, err)
		check.Same(t, foundAnswer(r), strings.Contains(foundAnswer(r), "on record kept it from 1 request") &&
			strings.Contains(foundAnswer(r), "(line 18)"), isTold)
	}
}

func TestNoPruneIsPreviewedWhereNoneCanHappen(t *testing.T) {
	b := sessiontest.New("s")
	b.Provider, b.API = "ollama", "ollama"
	files := fixture.Transcripts(fixture.Chat(fixture.Reads(readNeedle(b, 4000, 4000), 1, 8000), 3, 0))
	check.Same(t, "unasked", search(t, files.Open(t, "window=11000")).Matches[0].Fate, report.Kept)
	check.Shows(t, foundAnswer(search(t, files.Open(t, "window=11000", "mode=cache-ttl"))), "never prunes",
		"would be trimmed")
}

func TestAPruneThatIsOnlyReplayedIsNotTold(t *testing.T) {
	// The bills show a prune on line 18. The replay makes another after the second pause, which they do not show.
	b := fixture.PrunedOnRecord().Wait(time.Hour).User("Again").Say("Done").Bill(0, 0, 18_100, 0)
	r, err := find.Run(t.Context(), fixture.Installed(pruningOn, b).Open(t, "window=30000"),
		strings.Repeat(sessiontest.Filler(40), 100), report.Commands{})
	check.Must(t, err)
	check.Shows(t, foundAnswer(r), "kept it from 1 request")
}

func TestAMarkIsSaidToLast(t *testing.T) {
	r, err := find.Run(t.Context(), fixture.Installed(pruningOn, fixture.Marked()).Open(t),
		strings.Repeat(sessiontest.Filler(40), 100), report.Commands{})
	check.Must(t, err)
	check.Shows(t, foundAnswer(r), "was trimmed by pruning", "no setting undoes")
}

func TestTheDefaultViewIsShortAndShowsTheMatchThatAnswers(t *testing.T) {
	for _, tool := range []string{"broken call", strings.Repeat("長い名前", 30)} {
		b := saidNeedle(sessiontest.New("s")).User("Go")
		for range 9 {
			b.Call(tool, "a", "b", []sessiontest.Block{sessiontest.Text(needle)})
		}
		d := Find(search(t, fixture.Transcripts(b.Say("Done")).Open(t)))
		var out strings.Builder
		screen := doc.NewScreen(&out, doc.Terminal{Width: 80})
		screen.Print(d)
		check.Must(t, screen.Close())
		check.Same(t, "fits", d.Height() <= screenLines, true)
		check.Same(t, "stories", strings.Count(out.String(), "It is left out"), 1)
		check.Shows(t, out.String(), "It is on line 2,", "kept  line 2 ")
	}
}
