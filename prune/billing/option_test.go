package billing_test

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func accountOf(t *testing.T, b *sessiontest.Builder) *billing.Account {
	t.Helper()
	return fixture.Load(t, b).Book().Accounts[0]
}

func bookOf(t *testing.T, transcripts ...*sessiontest.Builder) *billing.Book {
	t.Helper()
	var statements []*billing.Statement
	for _, b := range transcripts {
		statements = append(statements, fixture.Load(t, b).Statement())
	}
	return billing.NewBook(statements, func(int64) bool { return true })
}

func costUnder(option billing.Option, a *billing.Account) float64 {
	return billing.Total(a.CountedOnBranch, billing.InputTokens).Cost + option.On(a).Change
}

func TestHeartbeatsOffAndIsolated(t *testing.T) {
	s := accountOf(t, fixture.OneHeartbeat())
	// The last prompt loses the heartbeat's 200 tokens.
	const others = (30_000+30_200)*1.25 + 2*500
	check.Near(t, "off", costUnder(billing.HeartbeatsOff, s), others)
	// Apart, the heartbeat has the system prompt and its own 100 tokens.
	check.Near(t, "isolated", costUnder(billing.HeartbeatsIsolated, s), others+10_100*1.25+500)
}

func TestWithoutHeartbeatsTheCacheThatTheyKeptWarmExpires(t *testing.T) {
	b := fixture.Unlisted(sessiontest.New("s")).User(fixture.Tokens(1000)).Say(fixture.Tokens(100)).Bill(0, 0, 11_000, 100)
	b.Wait(4*time.Minute).Heartbeat().Bill(0, 11_000, 110, 0)
	b.Wait(4*time.Minute).User(fixture.Tokens(100)).Say("Yes").Bill(0, 11_100, 100, 0)
	check.Near(t, "cost", costUnder(billing.HeartbeatsOff, accountOf(t, b)), 11_000*1.25+500+11_200*1.25)
}

func TestRarerHeartbeats(t *testing.T) {
	// One is kept from 95% of an hour after the last one kept. A turn itself takes four seconds.
	const turnTime = 4 * time.Second
	b := opened().Heartbeat()
	b.Wait(57*time.Minute - turnTime).Heartbeat()
	b.Wait(57*time.Minute - turnTime - time.Second).User(sessiontest.HeartbeatPoll).Say("The disk is full.")
	b.Heartbeat()
	b.Heartbeat()
	s, hourly := accountOf(t, b), billing.HeartbeatsEvery(time.Hour)
	check.Same(t, "dropped", hourly(s).Affected, []bool{false, false, false, true, false, true})
	effect := hourly.On(s)
	check.Same(t, "dropped, and did more", [2]int{effect.Affected, effect.DidMore}, [2]int{2, 1})
}

func TestIdleReset(t *testing.T) {
	s := accountOf(t, fixture.ThreeRequests())
	// The third prompt is the system prompt and the new message.
	check.Near(t, "10m", costUnder(billing.IdleReset(10*time.Minute), s), 14_250+4225+10_100*1.25+500)
	check.Near(t, "1h", costUnder(billing.IdleReset(time.Hour), s), 35_600)

	// A request after the cut grows as it did, by 200, and reads what the cut left.
	s = accountOf(t, fixture.ThreeRequests().User(fixture.Tokens(100)).Say("Yes").Bill(0, 13_300, 200, 0))
	check.Near(t, "after the cut", costUnder(billing.IdleReset(10*time.Minute), s), 31_600+10_100*0.1+200*1.25)
}

func TestAHeartbeatNeitherResetsNorPutsOffAReset(t *testing.T) {
	// The user is away for 50 minutes, with a heartbeat after 30.
	s := accountOf(t, fixture.OneHeartbeat())
	for _, idle := range []time.Duration{25 * time.Minute, 45 * time.Minute} {
		check.Same(t, idle.String(), billing.IdleReset(idle)(s).Affected, []bool{false, false, true})
	}
}

func TestWindow(t *testing.T) {
	b := fixture.Unlisted(sessiontest.New("s")).User(fixture.Tokens(50_000)).Say("").Bill(0, 0, 60_000, 0)
	b.User(fixture.Tokens(30_000)).Say("").Bill(0, 60_000, 30_000, 0)
	s := accountOf(t, b.User(fixture.Tokens(1000)).Say("").Bill(0, 90_000, 1000, 0))
	const (
		first = 60_000 * 1.25
		// The second is cut to 10,000 + 22,000 + 30,000, and reads only the system prompt.
		second = 10_000*0.1 + 52_000*1.25
		calls  = (60_000+(60_000-10_000-20_000))*1.25 + 2000*5
		third  = 62_000*0.1 + 1000*1.25
	)
	check.Near(t, "a cut just before the end loses", costUnder(billing.Window(100_000), s), first+second+calls+third)
	for window, want := range map[int][]bool{
		110_000: {false, true, false}, // 90,000 reaches the window less 20,000
		110_001: {false, false, true},
		111_001: {false, false, false},
		42_000:  {false, false, false}, // 42,000 × ¾ has no room for the 32,000 that a compaction leaves
	} {
		check.Same(t, fmt.Sprint(window), billing.Window(window)(s).Affected, want)
	}
}

func TestLongRetention(t *testing.T) {
	s := accountOf(t, fixture.ThreeRequests())
	estimate, low, high := billing.NewRetention([]*billing.Account{s}).ToLong()
	const firstTwo = (11_000*2 + 500) + (11_000*0.1 + 2100*2 + 500)
	// With no other evidence, the third reads 90% of the 13,100 before it.
	check.Near(t, "estimate", costUnder(estimate, s), firstTwo+11_790*0.1+1510*2+500)
	check.Near(t, "low", costUnder(low, s), firstTwo+13_100*0.1+200*2+500)
	check.Near(t, "high", costUnder(high, s), firstTwo+13_300*2+500)

	// Two turns that missed a live cache lower that to (0 + 2 × 0.9) ÷ (2 + 2) = 45%, or 5,895.
	missing := accountOf(t, turn(turn(opened(), 0), 0))
	estimate, _, _ = billing.NewRetention([]*billing.Account{s, missing}).ToLong()
	check.Near(t, "with evidence", costUnder(estimate, s), firstTwo+5895*0.1+7405*2+500)
}

func TestRetentionLeavesOtherModelsAlone(t *testing.T) {
	s := accountOf(t, oneBill("other"))
	estimate, _, _ := billing.NewRetention([]*billing.Account{s}).ToLong()
	check.Same(t, "effect", estimate.On(s), billing.Effect{})
}

func TestShortRetention(t *testing.T) {
	b := fixture.Unlisted(sessiontest.New("s")).User(fixture.Tokens(1000)).Say("").Bill(0, 0, 11_000, 0).Set("message.usage.cacheWrite1h", 11_000)
	s := accountOf(t, fixture.Chat(b, 1, 20*time.Minute).Bill(0, 11_000, 200, 0))
	check.Near(t, "alone", costUnder(billing.NewRetention([]*billing.Account{s}).ToShort(), s), (11_000+11_200)*1.25)

	other := accountOf(t, fixture.Chat(fixture.Unlisted(sessiontest.New("other")), 1, 18*time.Minute))
	check.Near(t, "where another session kept the system prompt warm",
		costUnder(billing.NewRetention([]*billing.Account{s, other}).ToShort(), s), 11_000*1.25+10_000*0.1+1200*1.25)
}

func TestRepeatsSaveNothing(t *testing.T) {
	fork := bookOf(t, fixture.OneHeartbeat(), fixture.OneHeartbeat()).Accounts[1]
	check.Same(t, "effect", billing.Option(billing.HeartbeatsOff).On(fork), billing.Effect{})
}

func TestLongRetentionAfterAChange(t *testing.T) {
	for name, c := range map[string]struct {
		b    *sessiontest.Builder
		read float64
	}{
		"a smaller prompt is read 35% of the time": {opened(), 0.35 * 8000},
		"nothing is read across a compaction":      {opened().Compact(), 0},
	} {
		s := accountOf(t, fixture.Chat(c.b, 1, 20*time.Minute).Bill(0, 0, 8000, 0))
		estimate, _, _ := billing.NewRetention([]*billing.Account{s}).ToLong()
		check.Near(t, name, costUnder(estimate, s), 10_000*2+c.read*0.1+(8000-c.read)*2)
	}
}

func TestAWindowSparesTheCompactionOnRecord(t *testing.T) {
	b := fixture.Unlisted(sessiontest.New("s")).User(fixture.Tokens(50_000)).Say("").Bill(0, 0, 60_000, 0)
	b.User(fixture.Tokens(30_000)).Say("").Bill(0, 60_000, 30_000, 0)
	s := accountOf(t, fixture.Chat(b.Compact(), 1, 0).Bill(0, 0, 20_000, 0))
	const (
		requests = 60_000*1.25 + (10_000*0.1 + 52_000*1.25) + 20_000*1.25
		paid     = (60_000+30_000)*1.25 + 2000*5
		spared   = (90_000+60_000)*1.25 + 2000*5
	)
	check.Near(t, "cost", costUnder(billing.Window(100_000), s), requests+paid-spared)
}

func TestWithinATurnOnlyAFullWindowCuts(t *testing.T) {
	for prompt, want := range map[float64]bool{100_000: false, 100_001: true} {
		b := fixture.Unlisted(sessiontest.New("s")).User(fixture.Tokens(50_000)).Ask("read", "a").Bill(0, 0, 60_000, 0)
		s := accountOf(t, b.Result("read", "Long").Say("").Bill(0, 0, prompt, 0))
		check.Same(t, fmt.Sprint(prompt), billing.Window(100_000)(s).Affected[1], want)
	}
}

func TestAnIsolatedHeartbeatReadsOnlyWhatAnotherLeft(t *testing.T) {
	poll := sessiontest.HeartbeatPoll + sessiontest.Filler(400-len(sessiontest.HeartbeatPoll))
	b := fixture.Unlisted(sessiontest.New("s")).User(fixture.Tokens(1000)).Say("").Bill(0, 0, 11_000, 0)
	b.User(poll).Say("").Bill(0, 11_000, 100, 0).User(poll).Say("").Bill(0, 11_100, 100, 0)
	check.Near(t, "cost", costUnder(billing.HeartbeatsIsolated, accountOf(t, b)), 11_000*1.25+10_100*1.25+(10_000*0.1+100*1.25))
}

func TestACompactionHasDroppedTheHeartbeatsAlready(t *testing.T) {
	s := accountOf(t, fixture.Chat(fixture.OneHeartbeat().Compact(), 1, 0).Bill(0, 0, 15_000, 0))
	check.Near(t, "cost", costUnder(billing.HeartbeatsOff, s), (30_000+30_200+15_000)*1.25+2*500)
}
