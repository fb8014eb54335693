package whatif

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

// talking has prompts of 60,000, 75,000 and 90,000 tokens, with a system prompt of 10,000, on a live cache.
func talking(version int) *sessiontest.Builder {
	b := fixture.Unlisted(sessiontest.NewOfVersion("s", version))
	b.User(fixture.Tokens(50_000)).Say(".").Bill(0, 0, 60_000, 0)
	b.User(fixture.Tokens(15_000)).Say(".").Bill(0, 60_000, 15_000, 0)
	return b.User(fixture.Tokens(15_000)).Say(".").Bill(0, 75_000, 15_000, 0)
}

func TestASmallerWindowCompacts(t *testing.T) {
	const (
		firstTwo = 60_000*1.25 + 60_000*0.1 + 15_000*1.25
		// The third keeps the message before it beside a summary of 2,000, and reads the stable system prompt.
		third = 8500*0.1 + (10_000+2000+15_000+15_000-8500)*1.25
		// The flush writes the whole prompt, and the summariser reads the first message and writes 3,000 tokens.
		compaction = (90_000+50_000)*1.25 + 3000*5
	)
	isAbout(t, "cost", try(t, Changes{WindowTokens: 100_000}, talking(4)).Cost, firstTwo+third+compaction)
	// It starts within 20,000 tokens of the window.
	for window, want := range map[int]int{110_000: 1, 110_001: 0} {
		check.Same(t, fmt.Sprint(window), try(t, Changes{WindowTokens: window}, talking(4)).Compactions, want)
	}
	late := runOf(t, fixture.Installed("", talking(4)), "engine=2026.12.22")
	for window, want := range map[int]int{105_000: 1, 106_000: 0} {
		check.Same(t, fmt.Sprint("at 85% of ", window), late.Try(Changes{WindowTokens: window}).Compactions, want)
	}
}

func TestWithinATurnOnlyAFullWindowCompacts(t *testing.T) {
	for window, want := range map[int]int{85_000: 1, 85_010: 0} {
		b := fixture.Unlisted(sessiontest.NewOfVersion("s", 4)).User(fixture.Tokens(50_000)).Say(".").
			Bill(0, 0, 60_000, 0)
		b.User(".").Say(fixture.Tokens(25_000)).Bill(0, 60_000, 0, 25_000).Set("message.stopReason", "toolUse")
		b.Say(".").Bill(0, 60_000, 25_000, 0)
		check.Same(t, fmt.Sprint(window), try(t, Changes{WindowTokens: window}, b).Compactions, want)
	}
}

func TestTheOlderReleaseCompactsOnItsOwnCountOfToolText(t *testing.T) {
	// Five results of 30,000 chars count 0.6 × 150,000 = 90,000 against 80,000, though the prompt has 43,500 tokens.
	for version, want := range map[int]int{3: 1, 4: 0} {
		b := fixture.Chat(reading(sessiontest.NewOfVersion("s", version), 5, 7500, 0), 1, 0)
		check.Same(t, fmt.Sprint(version), try(t, Changes{WindowTokens: 100_000}, b).Compactions, want)
	}
}

func TestASmallerWindowLowersTheCapOnEachResult(t *testing.T) {
	got := try(t, Changes{WindowTokens: 80_000}, reading(sessiontest.New("s"), 2, 7500, 0))
	check.Same(t, "results, and their cap", [2]int{got.CappedResults, got.CapChars}, [2]int{2, 16_000})
	check.Within(t, "largest prompt", got.LargestPromptTokens, sessiontest.SystemTokens+2*4000, 20)
}

func TestACompactionOnRecordIsDecidedAgain(t *testing.T) {
	// The owner is away before the third turn, and history is compacted after it.
	day := func(afterwards int) *sessiontest.Builder {
		b := reading(reading(sessiontest.New("s"), 2, 10_000, 0), 1, 10_000, 2*time.Hour).CompactTo(fixture.Tokens(100))
		return fixture.Chat(reading(b, afterwards, 10_001, 0), 1, 0)
	}
	check.Same(t, "with history as it was", try(t, Changes{Retention: time.Hour}, day(0)).Compactions, 1)

	spared := try(t, Changes{IdleReset: time.Hour}, day(0))
	check.Same(t, "after a reset", spared.Compactions, 0)
	check.Within(t, "which keeps what it would have dropped", spared.LargestPromptTokens, 26_000, 50)
	check.Same(t, "once history is that large again", try(t, Changes{IdleReset: time.Hour}, day(2)).Compactions, 1)
}

func TestACompactionOnRecordNeedsNineTenthsOfItsHistory(t *testing.T) {
	// A reset takes the first read away, and leaves 20,000 tokens of 22,000 or of 22,500.
	for first, want := range map[int]int{2000: 1, 2500: 0} {
		b := reading(sessiontest.New("s"), 1, first, 0).Wait(2 * time.Hour)
		fixture.Chat(reading(b, 2, 10_000, 0).CompactTo(fixture.Tokens(100)), 1, 0)
		check.Same(t, fmt.Sprint(first), try(t, Changes{IdleReset: time.Hour}, b).Compactions, want)
	}
}
