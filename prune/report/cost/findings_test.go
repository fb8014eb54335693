package cost

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/marker"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

// A request of these tests has 10,000 tokens of plain input, at $1 a million on the cheap model and $5 on the dear.
const (
	cheap, dear         = "cheap", "dear"
	cheapBill, dearBill = 0.01, 0.05
	onCheap             = `agents: {defaults: {model: {primary: "house/cheap"}}},`
)

func house(id string) *sessiontest.Builder {
	b := sessiontest.New(id)
	b.Provider, b.API = "house", "openai-completions"
	return b
}

func answer(b *sessiontest.Builder, model string) *sessiontest.Builder {
	b.Model = model
	dollars := map[string]float64{cheap: cheapBill, dear: dearBill}[model]
	return b.Say("Yes").Bill(10_000, 0, 0, 0).Price(dollars, 0, 0, 0)
}

func fail(b *sessiontest.Builder, model, why string) *sessiontest.Builder {
	b.Model = model
	return b.Fail(why)
}

func ask(b *sessiontest.Builder) *sessiontest.Builder {
	return b.Wait(time.Minute).User(fmt.Sprint("Question ", b.Line()))
}

func chat(b *sessiontest.Builder, model string, turns int) *sessiontest.Builder {
	for range turns {
		answer(ask(b), model)
	}
	return b
}

func beat(b *sessiontest.Builder) *sessiontest.Builder {
	return b.Wait(time.Minute).User(sessiontest.HeartbeatPoll)
}

func hasFindings(t *testing.T, files fixture.Files, want map[FindingKind]float64) {
	t.Helper()
	found := run(t, files.Open(t)).Findings
	check.Same(t, fmt.Sprintf("count of %+v", found), len(found), len(want))
	for _, f := range found {
		check.Near(t, string(f.Kind), f.Cost, want[f.Kind])
	}
}

func TestFallback(t *testing.T) {
	const added = dearBill - cheapBill
	fall := func(b *sessiontest.Builder) *sessiontest.Builder { return answer(fail(ask(b), cheap, "429"), dear) }
	fallen := func(earlier, later int) *sessiontest.Builder {
		return chat(fall(chat(house("s"), cheap, earlier)), dear, later)
	}
	beatsFall := func() *sessiontest.Builder {
		b := answer(fail(beat(answer(beat(chat(house("s"), dear, 1)), cheap)), cheap, "429"), dear)
		return answer(beat(chat(b, dear, 5)), cheap)
	}
	thenBeats := func(b *sessiontest.Builder) *sessiontest.Builder {
		return answer(beat(answer(beat(b), dear)), dear)
	}
	fellInABeat := answer(fail(beat(chat(house("s"), cheap, 1)), cheap, "429"), dear)
	// The chat was on the dear model, which failed, and so did its cheap fallback.
	bothFail := chat(answer(fail(fail(ask(chat(house("s"), cheap, 1)), dear, "429"), cheap, "429"), dear), dear, 5)
	for name, test := range map[string]struct {
		b    *sessiontest.Builder
		want float64
	}{
		"it stays":                    {fallen(2, 2), 3 * added},
		"it stays for heartbeats":     {thenBeats(fallen(2, 0)), 3 * added},
		"they had it before":          {thenBeats(fall(answer(beat(house("s")), dear))), 0},
		"a heartbeat moves the chat":  {chat(fellInABeat, dear, 2), 3 * added},
		"it stood in":                 {chat(fallen(2, 1), cheap, 1), 0},
		"a later choice is not in it": {chat(chat(fallen(2, 4), cheap, 1), dear, 3), 5 * added},
		"a heartbeat does not end it": {chat(answer(beat(fallen(2, 1)), cheap), dear, 1), 3 * added},
		"just over 5% of the bill":    {fallen(220, 2), 3 * added},
		"just under 5% of the bill":   {fallen(230, 2), 0},
		"no failure":                  {chat(chat(house("s"), cheap, 2), dear, 5), 0},
		"to a cheaper model":          {chat(fail(ask(chat(house("s"), dear, 2)), dear, "429"), cheap, 5), 0},
		"a failed heartbeat":          {chat(fail(beat(answer(beat(house("s")), cheap)), cheap, "429"), dear, 5), 0},
		"one heartbeat falls back":    {beatsFall(), 0},
		"back to the model wanted":    {bothFail, 0},
	} {
		t.Run(name, func(t *testing.T) {
			want := map[FindingKind]float64{Fallback: test.want}
			if test.want == 0 {
				want = nil
			}
			hasFindings(t, fixture.Transcripts(test.b), want)
		})
	}
	t.Run("back to the primary", func(t *testing.T) {
		hasFindings(t, fixture.Installed(`agents: {defaults: {model: "house/dear"}},`, fallen(2, 5)), nil)
	})
	t.Run("to another kind of cache", func(t *testing.T) {
		// The usual model writes what it does not read, at $1.25 a million.
		b := answer(ask(house("s")), cheap).Bill(0, 0, 10_000, 0).Price(0, 0, 0.0125, 0)
		want := map[FindingKind]float64{Fallback: 3 * (dearBill - 0.0125)}
		hasFindings(t, fixture.Transcripts(chat(fall(b), dear, 2)), want)
	})
	t.Run("told once", func(t *testing.T) {
		files := fixture.Installed(onCheap, fallen(2, 2), chat(house("t").Wait(time.Second), cheap, 1))
		hasFindings(t, files, map[FindingKind]float64{Fallback: 3 * added})
	})
}

func TestOtherModel(t *testing.T) {
	const day = 24 * time.Hour
	odd := func() *sessiontest.Builder { return chat(house("odd").Wait(10*day+time.Hour), dear, 4) }
	usual := func(after time.Duration) *sessiontest.Builder { return chat(house("usual").Wait(after), cheap, 2) }
	beats := func() *sessiontest.Builder {
		return answer(beat(answer(beat(house("beats")), cheap).Wait(20*day)), cheap)
	}
	found := map[FindingKind]float64{OtherModel: 4 * (dearBill - cheapBill)}
	hasFindings(t, fixture.Installed(onCheap, odd(), usual(10*day)), found)
	hasFindings(t, fixture.Installed(onCheap, odd(), beats()), found)

	// Nothing shows that the primary was the agent's model at the time.
	hasFindings(t, fixture.Installed(onCheap, odd()), nil)
	hasFindings(t, fixture.Installed(onCheap, odd(), usual(0)), nil)
	hasFindings(t, fixture.Installed(onCheap, odd(), usual(11*day), beats()), nil)
	hasFindings(t, fixture.Installed("", odd(), usual(10*day)), nil)
	// A job may have a model of its own.
	hasFindings(t, fixture.Installed(onCheap, usual(0), answer(beat(house("beats").Wait(time.Hour)), dear)), nil)
}

// cached adds a turn for each letter, which hits or misses. A hit reads all 10,000 tokens, at a tenth of the price.
func cached(b *sessiontest.Builder, pause time.Duration, letters string) *sessiontest.Builder {
	for _, letter := range letters {
		answer(ask(b.Wait(pause)), cheap)
		if letter == 'h' {
			b.Bill(0, 10_000, 0, 0).Price(0, cheapBill/10, 0, 0)
		}
	}
	return b
}

func TestCacheStopped(t *testing.T) {
	const miss = 0.9 * cheapBill
	days := func(before string, laterPause time.Duration, after string) fixture.Files {
		// A session's first request shows nothing.
		return fixture.Transcripts(
			cached(house("a"), 0, "m"+before), cached(house("b").Wait(24*time.Hour), laterPause, "m"+after))
	}
	hasFindings(t, days("hhhhhhhh", 0, "mmmmmmmm"), map[FindingKind]float64{CacheStopped: 8 * miss})
	// Two of the six misses were to be expected.
	hasFindings(t, days("hhhmhhhm", 0, "mmmhmmmh"), map[FindingKind]float64{CacheStopped: 4 * miss})

	hasFindings(t, days("hhhhhhhh", 0, "mmmmmmm"), nil)
	hasFindings(t, days("hhhhhhhh", 20*time.Minute, "mmmmmmmm"), nil)
	hasFindings(t, days("hhmhmhmh", 0, "mmmmmmmm"), nil)
	hasFindings(t, days("hhhhhhhh", 0, "mmhmhmhm"), nil)
	hasFindings(t, days("mmmmmmmm", 0, "hhhhhhhh"), nil)
}

func TestALoopCostsWhatCameAfterItsFirstRound(t *testing.T) {
	b := ask(house("s"))
	for range 6 {
		b.Read("same", "nothing")
	}
	r := run(t, fixture.Transcripts(b.Say("Stuck")).Open(t))
	var later float64
	for _, request := range r.Requests[1:6] {
		later += *request.Cost
	}
	hasFindings(t, fixture.Transcripts(b), map[FindingKind]float64{Loop: later})
}

func TestFailuresAreCountedOnceOnEveryBranch(t *testing.T) {
	b := chat(house("s"), cheap, 1)
	for _, why := range []string{"429 Too Many Requests", "401 Unauthorized", "You exceeded your current quota"} {
		fail(ask(b), cheap, why)
	}
	answer(ask(b).From(3), cheap)
	r := run(t, fixture.Transcripts(b, b).Open(t))
	check.Same(t, "kinds", len(r.Failures), 2)
	limits, auth := r.Failures[0], r.Failures[1]
	check.Same(t, "limits", limits, Failures{prune.FailureLimit, 2, limits.Last})
	check.Same(t, "auth", auth, Failures{prune.FailureAuth, 1, auth.Last})
	check.Same(t, "the last limit is the later", limits.Last.After(*auth.Last), true)
}

func TestFailuresOutsideThePeriodDoNotCount(t *testing.T) {
	b := fail(ask(fail(ask(house("s")), cheap, "429").Wait(48*time.Hour)), cheap, "401")
	filter := store.Filter{Until: time.Date(2026, time.July, 15, 12, 0, 0, 0, time.UTC)}
	failures := run(t, fixture.OpenFolder(t, fixture.Transcripts(b).Write(t), filter)).Failures
	check.Same(t, "failures", failures, []Failures{{prune.FailureLimit, 1, failures[0].Last}})
}

func TestTurnsThatAHealthySessionRepeatsAreNoFinding(t *testing.T) {
	const question, flush = "What is on my calendar today, and what is the weather?", "Pre-compaction memory flush."
	twelve := func(gap time.Duration, message string, then func(*sessiontest.Builder)) *sessiontest.Builder {
		b := house("s")
		for range 12 {
			then(answer(b.Wait(gap).User(message), cheap))
		}
		return b
	}
	nothing := func(*sessiontest.Builder) {}
	news := func(b *sessiontest.Builder) {
		b.Set("message.content", []sessiontest.Block{sessiontest.Text(fmt.Sprint("Build ", b.Line(), " is done"))})
	}
	compact := func(b *sessiontest.Builder) { b.Compact() }
	for name, test := range map[string]struct {
		key      string
		b        *sessiontest.Builder
		isRepeat bool
	}{
		"a question every hour":     {"main", twelve(time.Hour, question, nothing), true},
		"a question every day":      {"main", twelve(24*time.Hour, question, nothing), false},
		"a cron job by its key":     {"cron:j1", twelve(time.Hour, question, nothing), false},
		"heartbeats by their key":   {"main:heartbeat", twelve(time.Hour, question, nothing), false},
		"dreaming":                  {"dreaming-1", twelve(time.Hour, question, nothing), false},
		"a flush to no end":         {"main", twelve(time.Hour, flush, nothing), true},
		"a flush for a compaction":  {"main", twelve(time.Hour, flush, compact), false},
		"events with one answer":    {"main", twelve(time.Hour, marker.ExecDone, nothing), true},
		"events with other answers": {"main", twelve(time.Hour, marker.ExecDone, news), false},
	} {
		files := fixture.Installed("", test.b)
		files[fixture.Sessions+"sessions.json"] = fmt.Sprintf(`{"agent:main:%s": {"sessionId": "a"}}`, test.key)
		check.Same(t, name, len(run(t, files.Open(t)).Findings) == 1, test.isRepeat)
	}
}
