package replay

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func TestAnOverflowIsLaidToTheLargestPartOfItsPrompt(t *testing.T) {
	// The system prompt is 6,000 tokens, or 24,000 chars.
	for want, chars := range map[string][2]int{
		"system": {20_000, 20_000}, "conversation": {30_000, 26_000}, "tool:read": {26_000, 30_000},
	} {
		b := started().User(sessiontest.Filler(chars[0])).Read("a", sessiontest.Filler(chars[1])).Fail(tooLong)
		e := replayOf(t, fixture.Transcripts(b)).Events[0]
		check.Same(t, "cause", e.Cause, want)
		whole := float64(24_000 + chars[0] + chars[1])
		check.Within(t, want+", tokens", e.Prompt.Tokens, whole/4, 50)
		check.Within(t, want+", share", e.Prompt.Share, float64(max(24_000, chars[0], chars[1]))/whole, 0.01)
	}
}

func TestAFirstMessageOverflowsByItselfOrByTheSystemPrompt(t *testing.T) {
	const stated = "request (15000 tokens) exceeds the available context size (8192 tokens)"
	for _, c := range []struct {
		chars     int
		why, want string
		tokens    float64
	}{{20, stated, "system", 15_000}, {20, tooLong, "system", 0}, {40_000, stated, "conversation", 15_000}} {
		b := sessiontest.New("s")
		b.Unbilled = true
		e := replayOf(t, fixture.Transcripts(b.User(sessiontest.Filler(c.chars)).Fail(c.why))).Events[0]
		check.Same(t, "cause", e.Cause, c.want)
		check.Same(t, "tokens", e.Prompt.Tokens, c.tokens)
	}
}

// overflowingLater has 11,250 tokens of old results, and overflows after a pause.
func overflowingLater(pause time.Duration, why string) *sessiontest.Builder {
	return fixture.Prunable(sessiontest.NewOfVersion("s", 4)).Wait(pause).User("More").Fail(why)
}

func TestResultsThatOnlyTheReplayPrunesStillCauseAnOverflow(t *testing.T) {
	r := replayOf(t, fixture.Transcripts(overflowingLater(2*time.Hour, tooLong)), "window=30000")
	check.Same(t, "prunes", r.Totals.Rounds, 1)
	check.Same(t, "cause", r.Events[0].Cause, "tool:read")
}

func TestResultsThatOpenClawReallyPrunedCauseNoOverflow(t *testing.T) {
	b := fixture.PrunedOnRecord().Wait(2 * time.Hour).User("More").Fail(tooLong)
	events := replayOf(t, fixture.Transcripts(b), "window=30000").Events
	check.Same(t, "cause", events[len(events)-1].Cause, "system")
}

func TestARefusedPromptIsTheLastBilledOneAndWhatWasAdded(t *testing.T) {
	b := started().User("Go").Say("Hi").Bill(50_000, 0, 0, 0).User(sessiontest.Filler(4000)).Fail(tooLong)
	check.Within(t, "tokens", replayOf(t, fixture.Transcripts(b)).Events[0].Prompt.Tokens, 51_000, 5)
}

func TestPruningIsARemedyOnlyWhereItWouldHaveWorked(t *testing.T) {
	remedy := func(b *sessiontest.Builder, flags ...string) *Remedy {
		return replayOf(t, fixture.Transcripts(b), append(flags, "window=30000")...).Events[0].Prompt.Remedy
	}
	worked := remedy(overflowingLater(10*time.Minute, tooLong))
	if worked == nil {
		t.Fatal("no remedy after a pause")
	}
	check.Same(t, "ttl", worked.TTL, 5*time.Minute)
	check.Within(t, "prompt", worked.PromptTokens, sessiontest.SystemTokens+3*float64(fixture.TrimmedChars)/4, 100)

	check.Same(t, "with no pause", remedy(overflowingLater(time.Minute, tooLong)), nil)
	check.Same(t, "where it lasts one request", remedy(overflowingLater(time.Hour, tooLong), "engine=2026.7"), nil)
	tooSmall := overflowingLater(10*time.Minute, "prompt is too long: 17300 tokens > 8000 maximum")
	check.Same(t, "where the pruned prompt is still too long", remedy(tooSmall), nil)
	local := sessiontest.NewOfVersion("s", 4)
	local.Provider, local.API = "ollama", "ollama"
	fixture.Prunable(local).Wait(10 * time.Minute).User("More").Fail(tooLong)
	check.Same(t, "on a model that is never pruned", remedy(local), nil)
}

func TestASmallerWindowIsARemedyOnlyForWhatBuiltUpOverTurns(t *testing.T) {
	const refusal = "prompt is too long: 66500 tokens > 65536 maximum"
	talk, oneTurn := started(), started().User("Go")
	// Each step adds 2,000 tokens to a system prompt of 6,000.
	for i := range 29 {
		talk.User(fmt.Sprint(i, sessiontest.Filler(8000))).Say("Yes")
		oneTurn.Read(fmt.Sprint(i), sessiontest.Filler(8000))
	}
	remedy := func(b *sessiontest.Builder) *Remedy {
		events := replayOf(t, fixture.Transcripts(b.Fail(refusal))).Events
		return events[len(events)-1].Prompt.Remedy
	}
	worked := remedy(talk.User("More"))
	if worked == nil {
		t.Fatal("no remedy for a long conversation")
	}
	// That is nine tenths of the limit, and OpenClaw compacts within a quarter of it.
	check.Same(t, "window", worked.WindowTokens, 58_000)
	check.Within(t, "largest prompt", worked.PromptTokens, 0.75*58_000, 2000)
	check.Same(t, "within one turn", remedy(oneTurn), nil)
}

func TestOverflowsJustUnderOneSizeAreTheWindow(t *testing.T) {
	likely := func(flags []string, prompts ...float64) int {
		b := started()
		for _, prompt := range prompts {
			b.User("Go").Say("Hi").Bill(prompt, 0, 0, 1).User("On").Fail(tooLong).Compact()
		}
		if window := replayOf(t, fixture.Transcripts(b), flags...).LikelyWindow; window != nil {
			return window.Tokens
		}
		return 0
	}
	check.Same(t, "a usual size", likely(nil, 61_000, 64_500, 58_000), 65_536)
	check.Same(t, "an unusual one", likely(nil, 47_200, 46_000), 48_000)
	check.Same(t, "only one", likely(nil, 64_000), 0)
	check.Same(t, "far apart", likely(nil, 64_000, 30_000), 0)
	check.Same(t, "the assumed window", likely(nil, 195_000, 190_000), 0)
	check.Same(t, "a stated window", likely([]string{"window=200000"}, 61_000, 64_500), 0)
}
