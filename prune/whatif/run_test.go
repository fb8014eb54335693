package whatif

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/settings"
)

// drawDay has chat, tool results, heartbeats, compactions, failures and misses that nothing explains.
func drawDay(t *rapid.T) *sessiontest.Builder {
	b := sessiontest.NewOfVersion("s", rapid.IntRange(3, 4).Draw(t, "version"))
	for range rapid.IntRange(1, 40).Draw(t, "turns") {
		b.Wait(time.Duration(rapid.SampledFrom([]int{0, 3, 30, 200}).Draw(t, "minutes")) * time.Minute)
		switch rapid.IntRange(0, 8).Draw(t, "kind") {
		case 0, 1:
			fixture.Reads(b, 2, rapid.IntRange(1, 70_000).Draw(t, "chars"))
		case 2:
			b.Heartbeat()
		case 3:
			b.User(sessiontest.HeartbeatPoll).Read("a", "b").Say("NO_REPLY")
		case 4:
			fixture.Chat(b, 1, 0).Compact()
		case 5:
			b.User("Look", sessiontest.Image(sessiontest.Chart(1))).Say("Yes")
		case 6:
			b.User("Go").Ask("read", "never answered").User("Again").Fail("overloaded")
		case 7:
			fixture.Chat(b, 1, 0).Bill(0, float64(rapid.IntRange(0, 9000).Draw(t, "read")), 7000, 1)
		default:
			fixture.Chat(b, 1, 0).Reset()
		}
	}
	return b
}

func TestAnyChangesKeepTheirBearings(t *testing.T) {
	pruning := settings.Defaults()
	pruning.Mode = settings.ModeCacheTTL
	rapid.Check(t, func(draws *rapid.T) {
		window := rapid.SampledFrom([]string{"window=200000", "window=20000"}).Draw(draws, "window")
		files := fixture.Installed("", drawDay(draws))
		run := runOf(t, files, window)
		check.Near(t, "with no change", run.Try(Changes{}).Cost, run.book.Cost)
		// These go through the whole replay, and can change nothing.
		idle := Changes{HeartbeatEvery: time.Millisecond, WindowTokens: 5_000_000, Retention: billing.ShortLife}
		if run.book.Accounts[0].Requests == nil || run.book.Corrections.LongWrites == 0 {
			check.Near(t, "with changes that do not act", run.Try(idle).Cost, run.book.Cost)
		}

		changes := Changes{
			HeartbeatsIsolated: rapid.Bool().Draw(draws, "isolated"),
			HeartbeatEvery:     rapid.SampledFrom([]time.Duration{0, 2 * time.Hour}).Draw(draws, "every"),
			IdleReset:          rapid.SampledFrom([]time.Duration{0, time.Hour}).Draw(draws, "reset"),
			WindowTokens:       rapid.SampledFrom([]int{0, 40_000}).Draw(draws, "smaller window"),
			Retention:          rapid.SampledFrom([]time.Duration{0, time.Hour}).Draw(draws, "retention"),
			Pruning:            rapid.SampledFrom([]*settings.Pruning{nil, &pruning}).Draw(draws, "pruning"),
		}
		got := run.Try(changes)
		if !(got.Low <= got.Cost+1e-9 && got.Cost <= got.High+1e-9) {
			draws.Fatalf("the cost is outside its range: %+v", got)
		}
		check.Same(t, "whatever was tried before", got, runOf(t, files, window).Try(changes))
	})
}

func TestHeartbeatsOffAndIsolated(t *testing.T) {
	// The last prompt loses the heartbeat's 200 tokens.
	const others = (30_000+30_200)*1.25 + 2*500
	check.Near(t, "off", try(t, Changes{HeartbeatsOff: true}, fixture.OneHeartbeat()).Cost, others)
	// Apart, the heartbeat has the system prompt and its own 100 tokens.
	isolated := try(t, Changes{HeartbeatsIsolated: true}, fixture.OneHeartbeat())
	check.Near(t, "isolated", isolated.Cost, others+10_100*1.25+500)
	check.Same(t, "heartbeats", [2]int{isolated.Isolated, isolated.IsolatedWithWork}, [2]int{1, 1})
}

func TestWithoutHeartbeatsTheCacheThatTheyKeptWarmExpires(t *testing.T) {
	b := opened().Wait(4*time.Minute).Heartbeat().Bill(0, 11_000, 6, 0)
	b.Wait(4*time.Minute).User(fixture.Tokens(100)).Say("Yes").Bill(0, 11_000, 100, 0)
	isAbout(t, "cost", try(t, Changes{HeartbeatsOff: true}, b).Cost, (11_000+11_100)*1.25)
}

func TestRarerHeartbeatsAreCountedOverAllSessionsOfAnAgent(t *testing.T) {
	// One is kept from 95% of an hour after the last one kept.
	at := func(after time.Duration, reply string) *sessiontest.Builder {
		return sessiontest.New(after.String()).Wait(after).User(sessiontest.HeartbeatPoll).Say(reply)
	}
	const ok, work = "HEARTBEAT_OK", "The disk is full."
	got := try(t, Changes{HeartbeatEvery: time.Hour},
		at(0, ok), at(57*time.Minute, ok), at(114*time.Minute-time.Second, work), at(114*time.Minute, ok))
	check.Same(t, "kept, and with work", [2]int{got.Heartbeats, got.HeartbeatsWithWork}, [2]int{3, 0})
}

func TestLightHeartbeatsLoseTheWorkspaceFiles(t *testing.T) {
	run := runOf(t, fixture.Installed("", fixture.OneHeartbeat()))
	check.Near(t, "with no record of them", run.Try(Changes{HeartbeatsLight: true}).Cost, 114_750)
	run.subjects[0].WorkspaceChars = 8000
	check.Near(t, "8,000 chars", run.Try(Changes{HeartbeatsLight: true}).Cost, 114_750-2000*1.25)
}

func TestIdleReset(t *testing.T) {
	// The third prompt is the system prompt and the new message.
	const withReset = 14_250 + 4225 + 10_100*1.25 + 500
	check.Near(t, "10m", try(t, Changes{IdleReset: 10 * time.Minute}, fixture.ThreeRequests()).Cost, withReset)
	check.Near(t, "1h", try(t, Changes{IdleReset: time.Hour}, fixture.ThreeRequests()).Cost, 35_600)

	// A request after the reset grows as it did, by 200, and reads what the reset left.
	longer := fixture.ThreeRequests().User(fixture.Tokens(100)).Say("Yes").Bill(0, 13_300, 200, 0)
	check.Near(t, "after it", try(t, Changes{IdleReset: 10 * time.Minute}, longer).Cost, withReset+10_100*0.1+200*1.25)
}

func TestAHeartbeatNeitherResetsNorPutsOffAReset(t *testing.T) {
	// The owner is away for 50 minutes, with a heartbeat after 30. Only their own prompt shrinks, to 10,100.
	for _, idle := range []time.Duration{25 * time.Minute, 45 * time.Minute} {
		got := try(t, Changes{IdleReset: idle}, fixture.OneHeartbeat())
		check.Near(t, idle.String(), got.Cost, 114_750-(30_400-10_100)*1.25)
	}
}

func TestAMissThatNothingExplainsStaysAMiss(t *testing.T) {
	b := fixture.ThreeRequests().User(fixture.Tokens(100)).Say("Yes").Bill(0, 0, 13_500, 0)
	check.Near(t, "cost", try(t, Changes{IdleReset: 10 * time.Minute}, b).Cost, 31_600+10_300*1.25)
}

func TestRepeatsSaveNothing(t *testing.T) {
	got := try(t, Changes{HeartbeatsOff: true}, fixture.OneHeartbeat(), fixture.OneHeartbeat())
	check.Near(t, "the fork", got.BySession[1], 0)
	check.Near(t, "in all", got.Cost, 76_250)
}

func TestACheaperModelTakesOnlyItsJobs(t *testing.T) {
	// The builder's prices are three times those of the cheaper model, and the jobs are too far apart to share a cache.
	job := func(hours time.Duration, prompt string) *sessiontest.Builder {
		return sessiontest.New(fmt.Sprint(hours)).Wait(hours*time.Hour).User(prompt).Read("a", "b").Say("Done")
	}
	run := runOf(t, fixture.Installed("",
		job(0, "Hello"), job(1, sessiontest.HeartbeatPoll), job(2, "[cron:1 mail] Go"),
		job(3, "[Subagent Context] Go")))
	cheap := haiku(t, run)
	for i, changes := range []Changes{
		{MainModel: cheap}, {HeartbeatModel: cheap}, {CronModel: cheap}, {SubagentModel: cheap},
	} {
		got := run.Try(changes)
		for j, account := range run.book.Accounts {
			want := 0.0
			if i == 0 || account.Bills[0].Start == run.timeline[2*i].subject.Bills[0].Start {
				want = -billing.Total(account.All, billing.Dollars).Cost * 2 / 3
			}
			check.Near(t, fmt.Sprint("change ", i, ", session ", j), got.BySession[j], want)
		}
	}
	cheap.WindowTokens = 6000
	check.Same(t, "requests that do not fit", run.Try(Changes{CronModel: cheap}).Overflows, 2)
}

func TestPruningStartsOnceHeartbeatsNoLongerHoldItsClock(t *testing.T) {
	b := fixture.Prunable(sessiontest.NewOfVersion("s", 4))
	for range 3 {
		b.Wait(30 * time.Minute).Heartbeat()
	}
	const hourly = `agents: {defaults: {contextPruning: {mode: "cache-ttl", ttl: "1h"}}},`
	run := runOf(t, fixture.Installed(fixture.OAuth+hourly, fixture.Chat(b, 1, 10*time.Minute)), "window=30000")
	check.Same(t, "as it ran", run.Try(Changes{}).Rounds, 0)
	check.Same(t, "on a model of their own", run.Try(Changes{HeartbeatModel: haiku(t, run)}).Rounds, 1)
	got := run.Try(Changes{HeartbeatsIsolated: true})
	check.Same(t, "isolated", [2]int{got.Rounds, got.WithheldChars}, [2]int{1, 3 * (15_000 - fixture.TrimmedChars)})
}

func TestPruningOffGivesBackWhatTheBillsShowWasPruned(t *testing.T) {
	files := fixture.Installed(fixture.OAuth, fixture.PrunedOnRecord())
	s, run := files.Load(t, "window=30000"), runOf(t, files, "window=30000")
	check.Same(t, "rounds on record", run.Try(Changes{}).Rounds, 1)
	off, closeUp := run.Try(Changes{Pruning: new(settings.Defaults())}), prunerOf(s).OffCost
	check.Same(t, "rounds", off.Rounds, 0)
	check.Within(t, "beside the close-up", off.Cost, closeUp, 0.05*closeUp)
}

func TestAFreeModelIsPaidForOnceItsTurnsMove(t *testing.T) {
	local := sessiontest.New("local")
	local.Provider, local.Model = "ollama", "qwen3"
	local.Heartbeat().Bill(1000, 0, 0, 0)
	run := runOf(t, fixture.Installed("", local, fixture.Chat(sessiontest.New("paid"), 1, time.Hour)))
	// Haiku writes a million tokens for $1.25.
	check.Near(t, "added", run.Try(Changes{HeartbeatModel: haiku(t, run)}).Cost-run.book.Cost, 0.00125)
}

func TestARetriedReplyGoesWithItsJob(t *testing.T) {
	b := sessiontest.New("s").User(sessiontest.HeartbeatPoll)
	poll := b.Line()
	run := runOf(t, fixture.Installed("", b.Say("First try").Wait(time.Hour).Say("HEARTBEAT_OK").From(poll)))
	check.Same(t, "abandoned", len(run.book.Accounts[0].Abandoned), 1)
	check.Within(t, "off", run.Try(Changes{HeartbeatsOff: true}).Cost, 0, 1e-12)
	check.Near(t, "at a third of the price", run.Try(Changes{HeartbeatModel: haiku(t, run)}).Cost, run.book.Cost/3)
}
