package session_test

import (
	"strings"
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/transcript"
)

func TestTheNextRequestIsTheSameAfterAWalk(t *testing.T) {
	for _, shape := range sessiontest.Shapes {
		for _, engine := range []string{"2026.7", "2026.9"} {
			s := fixture.Files{"a.jsonl": string(shape.Generate(400_000, 1))}.Load(t, "engine="+engine, "window=50000")
			walk := s.NewWalk(s.Config.Settings)
			for i := range s.Conversation.Requests {
				walk.Measure(i)
			}
			walked, alone := walk.Next(nil), s.Next(s.Config.Settings, nil)
			what := shape.Name + " under " + engine
			check.Same(t, what, []int{walked.Before.Chars, walked.AfterChars},
				[]int{alone.Before.Chars, alone.AfterChars})
			if alone.Prompt != nil {
				check.Near(t, what, walked.Prompt.After, alone.Prompt.After)
			}
		}
	}
}

func TestManyTrimsOfWeightedTextAreEachSized(t *testing.T) {
	const results, length = 1100, 5000
	b := sessiontest.New("many").User("go")
	for range results {
		b.Read("a", strings.Repeat("文", length))
	}
	b.Say("1").User("go").Say("2").User("go").Say("3")
	s := fixture.Load(t, b, "window=1000000", "hard-clear=false")
	made := s.Next(s.Config.Settings, nil)
	trimmed := 4*(1500+1500) + len("\n...\n") +
		len("\n\n[Tool result trimmed: kept first 1500 chars and last 1500 chars of 5000 chars.]")
	check.Same(t, "verdict", made.Verdict, prune.SoftTrimmed)
	check.Same(t, "chars taken", made.Before.Chars-made.AfterChars, results*(4*length-trimmed))
}

func TestOverflowsEndAtASuccessOrACompaction(t *testing.T) {
	b := sessiontest.New("full").User("go").Fail("Prompt is too long").Fail("context_length_exceeded").
		Compact().Fail("request too large")
	b.Say("ok").Wait(time.Minute).User("go").Fail("rate limited").Fail("Context overflow")
	var counts []int
	for _, overflow := range fixture.Load(t, b).Overflows() {
		counts = append(counts, overflow.Count)
	}
	check.Same(t, "failed requests", counts, []int{2, 1, 1})
}

func TestRoughResultsAreExactForASCIIAndCountOtherTextByItsBytes(t *testing.T) {
	lines, weighted := strings.Repeat("cd \"C:\\\"\n", 200), strings.Repeat("文", 1000)
	b := sessiontest.New("rough").User(weighted).Read("a", lines).Read("b", weighted).
		Read("c", weighted+"[media attached: x]").Say("ok")
	many, rough := fixture.Transcripts(b).Open(t), session.Selection{Shortcut: transcript.RoughResults}
	all, err := session.Collect(t.Context(), many, rough, func(s *session.Session) (sizes []int) {
		for _, m := range s.Conversation.Messages {
			if m.Role != prune.RoleAssistant {
				sizes = append(sizes, s.Conversation.Release.Size(m).Chars)
			}
		}
		return sizes
	})
	check.Must(t, err)
	check.Same(t, "sizes", all.Results[0], []int{4000, 1800, 3000, 4000 + len("[media attached: x]")})
}

func TestNoChargesLeavesOutTheDollarsAndNothingElse(t *testing.T) {
	b := sessiontest.New("paid").User("go").Say("ok").Bill(1, 20, 300, 4000).Price(0.5, 0, 0, 0.25)
	replyUnder := func(shortcut transcript.Shortcut) prune.Reply {
		selection := session.Selection{Shortcut: shortcut}
		all, err := session.Collect(t.Context(), fixture.Transcripts(b).Open(t), selection,
			func(s *session.Session) prune.Reply { return *s.Conversation.Requests[0].Reply.Reply })
		check.Must(t, err)
		return all.Results[0]
	}
	want := replyUnder(0)
	check.Same(t, "dollars", want.Charge.Dollars, prune.Usage{Input: 0.5, Output: 0.25})
	want.Charge = prune.Charge{}
	check.Same(t, "without them", replyUnder(transcript.NoCharges), want)
}

func TestOneBadSessionLeavesTheRestCollected(t *testing.T) {
	files := fixture.Transcripts(sessiontest.New("good").User("go").Say("ok"))
	files["b.jsonl"] = "\x00\x01"
	all, err := session.Collect(t.Context(), files.Open(t), session.Selection{}, (*session.Session).ID)
	check.Must(t, err)
	check.Same(t, "results", all.Results, []string{"good"})
	if all.Problem() == nil {
		t.Fatal("the binary file is passed over in silence")
	}
	check.Shows(t, all.Problem().Error(), "b.jsonl")
}
