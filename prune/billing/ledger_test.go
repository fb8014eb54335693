package billing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func TestRatesAreLearntFromTheGrowthOfThePrompt(t *testing.T) {
	b := sessiontest.New("s").User(sessiontest.Filler(3000))
	b.Ask("read", "a").Bill(0, 0, 10_000, 100).Result("read", sessiontest.Filler(4000))
	b.Ask("read", "b").Bill(0, 0, 12_100, 100).Result("read", sessiontest.Filler(6000))
	b.Ask("read", "c").Bill(0, 0, 13_400, 100).Result("read", sessiontest.Filler(999))
	b.Ask("read", "d").Bill(0, 0, 14_400, 100).Result("read", sessiontest.Filler(2000))
	s := fixture.Load(t, b.Say("Done").Bill(0, 0, 16_600, 100))
	const average = (2000 + 1200) / 10_000.0
	check.Near(t, "2,000 tokens on 4,000 chars", float64(s.Rates.Of(4)), 0.5)
	check.Near(t, "1,200 tokens on 6,000 chars", float64(s.Rates.Of(6)), 0.2)
	check.Near(t, "too few chars", float64(s.Rates.Of(8)), average)
	check.Near(t, "2,100 tokens on 2,000 chars is not plausible", float64(s.Rates.Of(10)), average)
	check.Near(t, "the system prompt", s.Ledger.SystemTokens, 10_000-3000*average)
}

// falling has a prompt of 30,000 tokens, of which 20,000 are a result. After a pause the next would have 30,200.
func falling(isTracked bool, pause time.Duration, prompt float64) *sessiontest.Builder {
	b := sessiontest.New("s").User(fixture.Tokens(1000))
	b.Ask("read", "a").Bill(0, 0, 9900, 100).Result("read", fixture.Tokens(20_000))
	b.Say(fixture.Tokens(100)).Bill(0, 9900, 20_100, 100)
	if isTracked {
		b.Clock()
	}
	return b.Wait(pause).User(fixture.Tokens(100)).Say("Yes").Bill(0, 0, prompt, 0)
}

func TestWhichFallIsAPrune(t *testing.T) {
	const pause = 6 * time.Minute
	for name, c := range map[string]struct {
		b    *sessiontest.Builder
		want bool
	}{
		"under 95% of 30,000":           {falling(true, pause, 28_499), true},
		"at 95%":                        {falling(true, pause, 28_500), false},
		"with pruning not on record":    {falling(false, pause, 20_000), false},
		"after a short pause":           {falling(true, 4*time.Minute, 20_000), false},
		"by all that the results hold":  {falling(true, pause, 10_000), true},
		"by more than the results hold": {falling(true, pause, 9999), false},
		"on a switch to another model":  {falling(true, pause, 20_000).Set("message.model", "claude-haiku-4-5"), false},
	} {
		check.Same(t, name, fixture.Load(t, c.b).Ledger.WasPruned(2), c.want)
	}
}

func TestARecordedPruneIsUndone(t *testing.T) {
	added := func(flags ...string) float64 {
		l := fixture.Load(t, falling(true, 6*time.Minute, 20_000), flags...).Ledger
		check.Near(t, "withheld", l.RecordOf(2).Withheld, 30_200-20_000)
		return l.Off.Minus(l.Recorded).In(billing.InputTokens)
	}
	check.Near(t, "on a dead cache", added("cache-life=5m"), (30_200-20_000)*1.25)
	check.Near(t, "on a live cache", added("cache-life=1h"), 30_000*0.1+200*2-20_000*2)
}

// replayed returns the bills under a ttl of one minute.
func replayed(t *testing.T, b *sessiontest.Builder) (s *session.Session, bills []billing.Bill) {
	t.Helper()
	s = fixture.Load(t, b, "window=30000", "mode=cache-ttl", "ttl=1m")
	session.NewPlayer(s).Play(s.Contexts(), s.Config.Settings, func(step *session.Step) bool {
		bills = append(bills, step.Bill)
		return true
	})
	return s, bills
}

func TestAReplayedRoundShrinksThePromptAndKeepsOnlyTheSystemPrompt(t *testing.T) {
	b := fixture.Prunable(sessiontest.New("s"))
	s, bills := replayed(t, fixture.Chat(b, 1, 10*time.Minute).Bill(10, 17_000, 990, 0))
	got := bills[len(bills)-1].Usage
	prompt := 18_000 - 3*float64(15_000-fixture.TrimmedChars)/4
	check.Near(t, "system", s.Ledger.SystemTokens, sessiontest.SystemTokens)
	check.Near(t, "input", got.Input, 10)
	check.Near(t, "read", got.CacheRead, sessiontest.SystemTokens)
	check.Near(t, "written", got.CacheWrite, prompt-10-sessiontest.SystemTokens)
}

func TestAReplayNeverReadsMoreThanTheRecord(t *testing.T) {
	_, bills := replayed(t, fixture.Chat(fixture.Prunable(sessiontest.New("s")), 1, 2*time.Minute).Bill(0, 500, 17_500, 0))
	check.Near(t, "read", bills[len(bills)-1].Usage.CacheRead, 500)
}

func TestABreakpointLooksBackTwentyPositions(t *testing.T) {
	// Between the newest user message and the one that ends the old entry lie the blocks of one reply.
	for blocks, isFound := range map[int]bool{18: true, 19: false} {
		b := fixture.Prunable(sessiontest.New("s")).Set("message.content", slices.Repeat([]sessiontest.Block{sessiontest.Text("a")}, blocks))
		_, bills := replayed(t, b.Wait(2*time.Minute).User("More").Read("a", "b").Say("Done"))
		whole, restored, want := bills[len(bills)-3].Usage, bills[len(bills)-1].Usage, float64(sessiontest.SystemTokens)
		if isFound {
			want = whole.Prompt()
		}
		check.Near(t, fmt.Sprint(blocks, " blocks"), restored.CacheRead, want)
	}
}

func TestAReplayIsRoughWhereOverOneBillInTwentyCannotHaveHeldItsResults(t *testing.T) {
	for requests, want := range map[int]bool{20: false, 19: true} {
		// The first seven requests read 11,250 tokens of results.
		s := fixture.Load(t, fixture.Chat(fixture.Prunable(sessiontest.New("s")), requests-7, 0).Bill(0, 0, 11_000, 1))
		player := session.NewPlayer(s)
		player.Play(s.Contexts(), s.Config.Settings, nil)
		check.Same(t, fmt.Sprint(requests), player.IsRough(), want)
	}
}

func TestAProviderWithoutWritesMatchesUpToTheFirstDifference(t *testing.T) {
	b := fixture.Prunable(sessiontest.New("s").User(fixture.Tokens(2000)).Say("Yes"))
	fixture.Chat(b, 1, 10*time.Minute).Bill(0, 19_000, 1000, 0)
	asInput := strings.NewReplacer(`"input":`, `"cacheWrite":`, `"cacheWrite":`, `"input":`)
	s := fixture.Files{"a.jsonl": asInput.Replace(fixture.Text(b))}.Load(t, "window=30000", "mode=cache-ttl", "ttl=1m")
	got := s.Past(s.Config.Settings, len(s.Conversation.Requests)-1).Bill.Usage
	// The margin is for the few words between the long message and the first result.
	check.Within(t, "read", got.CacheRead, sessiontest.SystemTokens+2000, 10)
	check.Near(t, "written", got.CacheWrite, 0)
}

func TestAMarkedPruneGoesOnWithholding(t *testing.T) {
	b := sessiontest.NewOfVersion("s", 4).User(fixture.Tokens(1000))
	b.Ask("read", "a").Bill(0, 0, 9900, 100).Result("read", fixture.Tokens(20_000))
	b.Say(fixture.Tokens(100)).Bill(0, 9900, 20_100, 100).Wait(time.Hour).User(fixture.Tokens(100))
	b.Clock().Set("data.prunedToolResults", []sessiontest.Fields{{"key": "tool:toolu_00000002:1", "mode": "soft"}})
	b.Say("").Bill(0, 0, 20_000, 0)
	fixture.Chat(b, 1, 0).Bill(0, 20_000, 10, 0).Compact()
	l := fixture.Load(t, fixture.Chat(b, 1, 0)).Ledger
	check.Same(t, "prunes", l.RecordedPrunes, 1)
	check.Near(t, "in the round", l.RecordOf(2).Withheld, 30_200-20_000)
	check.Near(t, "after it", l.RecordOf(3).Withheld, 30_200-20_000)
	check.Near(t, "after a compaction", l.RecordOf(4).Withheld, 0)
}
