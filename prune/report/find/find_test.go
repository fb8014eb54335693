package find

import (
	"strings"
	"testing"
	"time"

	"prunectl/prune/report"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

const needle = "Yellow Pads"

// said has the text on line 2.
func said(b *sessiontest.Builder) *sessiontest.Builder { return b.User("Order " + needle).Say("Yes") }

// read has it on line 4, after that many chars of a result, and before as many more.
func read(b *sessiontest.Builder, before, after int) *sessiontest.Builder {
	return b.User("Go").Read("a", sessiontest.Filler(before)+needle+sessiontest.Filler(after)).Say("Done")
}

const (
	pruning = fixture.OAuth + `agents: {defaults: {contextPruning: {mode: "cache-ttl", ttl: "5m"}}},`
)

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

func TestTextIsTakenAsPeopleTypeIt(t *testing.T) {
	const said = "Don’t deploy the “Caf\u00e9”\n\t on\u00a0Friday – ＯＫ… a a a b"
	for typed, isFound := range map[string]bool{
		"don't deploy": true, "DON‘T": true, "\"cafe\u0301\"": true, "” on friday": true, " friday - ok... ": true,
		"a a b": true, "dont": false, "cafe": false, "de ploy": false, "onfriday": false, "a b c": false,
	} {
		check.Same(t, typed, NewNeedle(typed).isIn(said), isFound)
	}
}

func TestAnExcerptStartsOnTheLineOfTheMatch(t *testing.T) {
	for text, want := range map[string]string{
		"one\ntwo\nCafe\u0301 is ＯＫ…\nfour":           "Café is OK...\nfour",
		"one\n" + strings.Repeat("ﬁ", 500) + " ok...": "…i" + strings.Repeat("fi", 9) + " ok...",
		"ok..." + strings.Repeat("\nx", 500):          "ok..." + strings.Repeat("\nx", 97) + "\n",
	} {
		got, _ := NewNeedle("OK...").excerpt(text)
		check.Same(t, "excerpt", got, want)
	}
}
