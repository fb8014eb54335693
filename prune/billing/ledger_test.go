package billing_test

import (
	"testing"
	"time"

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

func TestWhichFallIsAPrune(t *testing.T) {
	const pause = 6 * time.Minute
	for name, c := range map[string]struct {
		b    *sessiontest.Builder
		want bool
	}{
		"under 95% of 30,000":           {fixture.Falling(true, pause, 28_499), true},
		"at 95%":                        {fixture.Falling(true, pause, 28_500), false},
		"with pruning not on record":    {fixture.Falling(false, pause, 20_000), false},
		"after a short pause":           {fixture.Falling(true, 4*time.Minute, 20_000), false},
		"by all that the results hold":  {fixture.Falling(true, pause, 10_000), true},
		"by more than the results hold": {fixture.Falling(true, pause, 9999), false},
		"on a switch to another model": {
			fixture.Falling(true, pause, 20_000).Set("message.model", "claude-haiku-4-5"), false,
		},
	} {
		check.Same(t, name, fixture.Load(t, c.b).Ledger.WasPruned(2), c.want)
	}
}

func TestADipWithNoPauseIsAPruneIfThePromptComesBack(t *testing.T) {
	for next, want := range map[float64]bool{30_300: true, 20_300: false} {
		b := fixture.Chat(fixture.Falling(true, 0, 20_000), 1, 0).Bill(0, 0, next, 0)
		check.Same(t, "pruned", fixture.Load(t, b).Ledger.WasPruned(2), want)
	}
}

func TestAHeartbeatsSmallerSystemPromptIsNoPrune(t *testing.T) {
	// The prompt was 30,000 tokens, of which the system prompt is about 9,000.
	for prompt, want := range map[float64]bool{25_000: false, 20_000: true} {
		b := fixture.Falling(true, 0, 30_000).Wait(time.Hour).Heartbeat().Bill(0, 0, prompt, 0)
		check.Same(t, "pruned", fixture.Load(t, b).Ledger.WasPruned(3), want)
	}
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
	check.Near(t, "in the round", l.ReceiptOf(2).Withheld, 30_200-20_000)
	check.Near(t, "after it", l.ReceiptOf(3).Withheld, 30_200-20_000)
	check.Near(t, "after a compaction", l.ReceiptOf(4).Withheld, 0)
}
