package whatif

import (
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

var long, short = Changes{Retention: billing.LongLife}, Changes{Retention: billing.ShortLife}

func TestLongRetention(t *testing.T) {
	const firstTwo = (11_000*2 + 500) + (11_000*0.1 + 2100*2 + 500)
	got := try(t, long, fixture.ThreeRequests())
	// One hit within a turn is all the evidence, so the third reads (1 + 2 × 0.9) ÷ (1 + 2) of the 13,100 before it.
	const read = 13_100 * 2.8 / 3
	isAbout(t, "estimate", got.Cost, firstTwo+read*0.1+(13_300-read)*2+500)
	isAbout(t, "low", got.Low, firstTwo+13_100*0.1+200*2+500)
	// Two standard errors are 2 × √(0.9 × 0.1 ÷ 3), which leaves 55.359%, or 7,252.
	check.Within(t, "high", got.High, firstTwo+7252*0.1+6048*2+500, 1)
}

func TestTurnsThatMissALiveCacheLowerTheChanceOfAHit(t *testing.T) {
	missing := unpriced().Wait(24*time.Hour).User(fixture.Tokens(1000)).Say(".").Bill(0, 0, 11_000, 0)
	missing.User("A").Say(".").Bill(0, 0, 11_000, 0).User("B").Say(".").Bill(0, 0, 11_000, 0)
	run := runOf(t, fixture.Installed("", fixture.ThreeRequests(), missing))
	// Two misses halve the chance that the test above has.
	const read = 13_100 * 2.8 / 3 / 2
	const changed = (11_000*2 + 500) + (11_000*0.1 + 2100*2 + 500) + read*0.1 + (13_300-read)*2 + 500
	isAbout(t, "cost", run.Try(long).Cost, changed+3*11_000*2)
}

func TestWhatTheOneHourCacheHolds(t *testing.T) {
	const pause, stable = 20 * time.Minute, 10_000 - 1500
	edited := unpriced().User(fixture.Tokens(1000)).Ask("edit", "SOUL.md").Bill(0, 0, 11_000, 0).Result("edit", "")
	thinking := opened().Reset().Set("type", "thinking_level_change").Set("thinkingLevel", "high")
	again := func(b *sessiontest.Builder) *sessiontest.Builder { return b.Say(".").Bill(0, 0, 11_000, 0) }
	for name, c := range map[string]struct {
		b    *sessiontest.Builder
		read float64
	}{
		"history":                         {again(opened().Wait(pause).User(".")), 11_000},
		"nothing after the hour":          {again(opened().Wait(time.Hour).User(".")), 0},
		"nothing after a workspace edit":  {again(edited.Wait(pause).User(".")), 0},
		"no history at another thinking":  {again(thinking.Wait(pause).User(".")), stable},
		"nothing for another side":        {again(opened().Wait(pause).User(sessiontest.HeartbeatPoll)), 0},
		"the system prompt after a reset": {again(opened().Reset().Wait(pause).User(fixture.Tokens(1000))), stable},
	} {
		check.Within(t, name, try(t, long, c.b).Low, 11_000*2+c.read*0.1+(11_000-c.read)*2, 10)
	}
}

func TestHeartbeatsReadOnlyEachOthersSystemPrompt(t *testing.T) {
	b := opened()
	for _, prompt := range []float64{11_100, 11_200} {
		b.Wait(30*time.Minute).User(poll).Say(".").Bill(0, 0, prompt, 0)
	}
	const stable = 10_000 - 1500
	isAbout(t, "in the conversation", try(t, long, b).Low, (11_000+11_100)*2+stable*0.1+(11_200-stable)*2)
	isolated := Changes{Retention: billing.LongLife, HeartbeatsIsolated: true}
	isAbout(t, "isolated", try(t, isolated, b).Low, (11_000+10_100)*2+stable*0.1+(10_100-stable)*2)
}

func TestRetentionLeavesOtherRoutesAlone(t *testing.T) {
	b := unpriced()
	b.Provider, b.API = "proxy", "openai-completions"
	got := try(t, long, fixture.Chat(b, 1, 0).Bill(0, 0, 1000, 0))
	isAbout(t, "cost", got.Cost, 1250)
	check.Same(t, "requests", got.OtherLife, 0)
}

func TestShortRetention(t *testing.T) {
	hourly := func() *sessiontest.Builder {
		b := opened().Set("message.usage.cacheWrite1h", 11_000).Wait(20 * time.Minute).User(fixture.Tokens(200))
		return b.Say(".").Bill(0, 11_000, 200, 0).Set("message.usage.cacheWrite1h", 200)
	}
	isAbout(t, "alone", try(t, short, hourly()).Cost, (11_000+11_200)*1.25)

	// Another session writes the system prompt just before, and so keeps its stable part warm.
	other := unpriced().Wait(18*time.Minute).User(fixture.Tokens(1000)).Say(".").Bill(0, 0, 11_000, 0)
	const stable = 10_000 - 1500
	isAbout(t, "beside another", try(t, short, hourly(), other).Cost, 2*11_000*1.25+stable*0.1+(11_200-stable)*1.25)
}

func TestACacheWithoutBreakpointsOutlivesHeartbeatsThatAreDropped(t *testing.T) {
	b := sessiontest.New("s")
	b.Provider, b.Model = "house", "deepseek-unlisted"
	b.User(fixture.Tokens(1000)).Say(".").Bill(11_000, 0, 0, 0)
	b.Wait(time.Hour).Heartbeat().Bill(6, 11_000, 0, 0)
	b.Wait(time.Hour).User(fixture.Tokens(100)).Say(".").Bill(100, 11_000, 0, 0)
	isAbout(t, "cost", try(t, Changes{HeartbeatsOff: true}, b).Cost, 11_000+11_000*0.1+100)
}

func TestAnEarlierHeartbeatKeepsWarmWhatADroppedOneDid(t *testing.T) {
	// This cache lives six hours, and the owner is back after nine. Only the heartbeats explain that hit.
	b := sessiontest.New("s")
	b.Provider, b.Model = "house", "deepseek-unlisted"
	b.User(fixture.Tokens(1000)).Say(".").Bill(11_000, 0, 0, 0)
	for range 8 {
		b.Wait(time.Hour).Heartbeat().Bill(0, 11_000, 0, 0)
	}
	b.Wait(time.Hour).User(".").Say(".").Bill(0, 11_000, 0, 0)
	check.Within(t, "every second one", try(t, Changes{HeartbeatEvery: 2 * time.Hour}, b).Cost, 11_000+5*1100, 200)
	check.Within(t, "only the first", try(t, Changes{HeartbeatEvery: 9 * time.Hour}, b).Cost, 2*11_000+1100, 200)
}

func TestTheCronRunsOfOneAgentShareAllButFourHundredTokens(t *testing.T) {
	const header = "[cron:1 mail] "
	runAfter := func(wait time.Duration) *sessiontest.Builder {
		return unpriced().Wait(wait).User(header+sessiontest.Filler(4000-len(header))).Say(".").Bill(0, 0, 11_000, 0)
	}
	run := runOf(t, fixture.Installed("", runAfter(0), runAfter(20*time.Minute)))
	isAbout(t, "one agent", run.Try(long).Low, 11_000*2+9600*0.1+1400*2)
	run.subjects[1].Owner = "another"
	isAbout(t, "two agents", run.Try(long).Low, 2*11_000*2)
}
