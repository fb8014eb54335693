package find

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

const needle = "Yellow Pads"

func search(t *testing.T, many session.Many) *Report {
	t.Helper()
	r, err := Run(t.Context(), many, "yELLOW pads", report.Commands{})
	check.Must(t, err)
	return r
}

// said has the text on line 2.
func said(b *sessiontest.Builder) *sessiontest.Builder { return b.User("Order " + needle).Say("Yes") }

// read has it on line 4, after that many chars of a result, and before as many more.
func read(b *sessiontest.Builder, before, after int) *sessiontest.Builder {
	return b.User("Go").Read("a", sessiontest.Filler(before)+needle+sessiontest.Filler(after)).Say("Done")
}

const (
	pruning = fixture.OAuth + `agents: {defaults: {contextPruning: {mode: "cache-ttl", ttl: "5m"}}},`
	apiKey  = `auth: {profiles: {a: {provider: "anthropic", mode: "api_key"}}},`
)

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
		"kept":                  {b: said(july()), fate: report.Kept, answer: "still sees"},
		"in the head of a trim": {b: fixture.Prunable(read(july(), 100, 9000)), config: pruning, fate: report.Kept},
		"about to be trimmed":   {b: fixture.Prunable(read(july(), 5000, 5000)), config: pruning, fate: report.Trimmed, answer: "at the next round"},
		"about to be cleared": {
			b: fixture.Prunable(read(july(), 0, 0)), config: pruning, flags: []string{"hard-clear-ratio=1%", "min-prunable-tool-chars=0"},
			fate: report.Cleared,
		},
		"capped": {b: read(july(), 20_000, 5000), fate: report.Capped, lostAt: 5, answer: "does not see"},
		// The fifth turn is the first with more than three before it.
		"replaced": {b: fixture.Chat(media, 5, 0), fate: report.Replaced, lostAt: 11},
		"cleaned up": {
			b:    fixture.Chat(july().User(sessiontest.HeartbeatPoll).Say("HEARTBEAT_OK "+needle), 1, 0),
			fate: report.CleanedUp,
		},
		"compacted":             {b: fixture.Chat(said(july()).Compact(), 1, 0).Compact(), fate: report.Compacted, lostAt: 4, answer: "kept only a summary"},
		"with a failed summary": {b: said(july()).CompactTo("Summary unavailable"), fate: report.Compacted, lostAt: 4, answer: "whose summary failed"},
		"reset":                 {b: fixture.Chat(said(september()).Reset(), 1, 0), fate: report.Compacted, lostAt: 4, answer: "lost to a reset"},
		"abandoned":             {b: said(fixture.Chat(july(), 1, 0)).User("Rather not").From(3), fate: report.OffBranch},
		// The limit is 240,000 bytes, and a turn's own messages do not count.
		"beyond the load limit": {
			b:    fixture.Chat(said(september()).User(sessiontest.Filler(250_000)).Say("Long"), 2, 0),
			fate: report.Unloaded, lostAt: 7, answer: "load limit",
		},
		"cleared by the server": {
			b: fixture.Reads(read(september(), 0, 0), 16, 15_000), config: apiKey, flags: []string{"window=100000"},
			fate: report.ServerCleared, answer: "probably",
		},
		"not yet by the server": {
			b: fixture.Reads(read(september(), 0, 0), 8, 15_000), config: apiKey, flags: []string{"window=100000"},
			fate: report.Kept,
		},
	} {
		r := search(t, fixture.Installed(c.config, c.b).Open(t, append([]string{"window=30000"}, c.flags...)...))
		if len(r.Matches) != 1 {
			t.Fatalf("%s: %d matches", name, len(r.Matches))
		}
		check.Same(t, name, r.Matches[0].Fate, c.fate)
		check.Same(t, name+", lost at", cmp.Or(r.Matches[0].LostAt, &Moment{}).Line, c.lostAt)
		check.Shows(t, r.Summary, c.answer)
	}
}

func TestALastingPruneIsDatedByItsRound(t *testing.T) {
	b := fixture.Chat(fixture.Prunable(read(sessiontest.NewOfVersion("s", 4), 5000, 5000)), 1, time.Hour)
	round := b.Line()
	s := fixture.Installed(pruning, fixture.Chat(b, 2, 0)).Load(t, "window=30000")
	made := s.Past(s.Config.Settings, len(s.Conversation.Requests)-1)
	match := NewPlaces(s, made, made.Engine.Items()).Search(NewNeedle(needle))[0]
	check.Same(t, "fate", match.Fate, report.Trimmed)
	check.Same(t, "lost at", *match.LostAt, Moment{round, report.Time(s.Conversation.Requests[made.Index-2].Start)})
}

func TestWhatCameAfterAPastRequest(t *testing.T) {
	s := fixture.Load(t, said(fixture.Chat(sessiontest.New("s"), 1, 0)))
	made := s.Past(s.Config.Settings, 0)
	check.Same(t, "fate", NewPlaces(s, made, made.Engine.Items()).Search(NewNeedle(needle))[0].Fate, report.Later)
}

const archive = fixture.Sessions + "gone.jsonl.deleted.2026-07-20T00-00-00.000Z"

func TestALiveSessionAnswersBeforeOneThatEnded(t *testing.T) {
	ended := fixture.Text(said(sessiontest.New("gone").Wait(48 * time.Hour)))
	check.Shows(t, search(t, fixture.Files{"openclaw.json": "{}", archive: ended}.Open(t)).Summary, "reset or deleted")

	files := fixture.Installed("", said(sessiontest.New("oldest")), said(sessiontest.New("newer").Wait(time.Hour)).Compact())
	files[archive] = ended
	r := search(t, files.Open(t))
	var order []string
	for _, found := range r.Matches {
		order = append(order, found.Session.ID+" "+string(found.Fate))
	}
	check.Same(t, "newest first", order, []string{"gone ended", "newer compacted", "oldest kept"})
	check.Shows(t, r.Summary, "lost to a compaction", "That is in newer, the latest live one of 3 sessions", "In oldest the model still sees it.")
	check.Shows(t, r.Command, "prunectl replay", "b.jsonl")
}

func TestACopyThatIsStillSentAnswers(t *testing.T) {
	r := search(t, fixture.Transcripts(read(said(sessiontest.New("s")), 20_000, 5000)).Open(t, "window=30000"))
	check.Shows(t, r.Summary, "still sees that text. It is on line 2")
	check.Shows(t, r.Command, "prunectl simulate", "--line=2")
}

func TestTimesSelectMessages(t *testing.T) {
	folder := fixture.Transcripts(said(said(sessiontest.New("s")).Wait(48 * time.Hour))).Write(t)
	until := func(day int) *Report {
		return search(t, fixture.OpenFolder(t, folder, store.Filter{Until: time.Date(2026, time.July, day, 0, 0, 0, 0, time.UTC)}))
	}
	check.Same(t, "matches", [3]int{len(until(14).Matches), len(until(15).Matches), len(until(17).Matches)}, [3]int{0, 1, 2})
	check.Shows(t, until(14).Summary, "No message within these filters holds that text, in 1 of 1 session.")
}

func TestAPruneThatDidNotLastIsTold(t *testing.T) {
	many := fixture.Installed(pruning, fixture.PrunedOnRecord()).Open(t, "window=30000")
	for text, isTold := range map[string]bool{strings.Repeat(sessiontest.Filler(40), 100): true, "abc def": false} {
		r, err := Run(t.Context(), many, text, report.Commands{})
		check.Must(t, err)
		check.Same(t, r.Summary, strings.Contains(r.Summary, "on record kept it from 1 request") && strings.Contains(r.Summary, "(line 18)"), isTold)
	}
}

func TestNoPruneIsPreviewedWhereNoneCanHappen(t *testing.T) {
	b := sessiontest.New("s")
	b.Provider, b.API = "ollama", "ollama"
	files := fixture.Transcripts(fixture.Chat(fixture.Reads(read(b, 4000, 4000), 1, 8000), 3, 0))
	check.Same(t, "unasked", search(t, files.Open(t, "window=11000")).Matches[0].Fate, report.Kept)
	check.Shows(t, search(t, files.Open(t, "window=11000", "mode=cache-ttl")).Summary, "never prunes", "would be trimmed")
}

func TestAPruneThatIsOnlyReplayedIsNotTold(t *testing.T) {
	// The bills show a prune on line 18. The replay makes another after the second pause, which they do not show.
	b := fixture.PrunedOnRecord().Wait(time.Hour).User("Again").Say("Done").Bill(0, 0, 18_100, 0)
	r, err := Run(t.Context(), fixture.Installed(pruning, b).Open(t, "window=30000"), strings.Repeat(sessiontest.Filler(40), 100), report.Commands{})
	check.Must(t, err)
	check.Shows(t, r.Summary, "kept it from 1 request")
}

func TestAMarkIsSaidToLast(t *testing.T) {
	r, err := Run(t.Context(), fixture.Installed(pruning, fixture.Marked()).Open(t), strings.Repeat(sessiontest.Filler(40), 100), report.Commands{})
	check.Must(t, err)
	check.Shows(t, r.Summary, "was trimmed by pruning", "no setting undoes")
}
