package replay

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func pruning(members string) string {
	return fixture.OAuth + "agents: {defaults: {contextPruning: {" + members + "}}},"
}

func diagnosis(r *Report) (problems, advice string) {
	for _, finding := range r.Diagnosis {
		problems, advice = problems+finding.Problem, advice+finding.Advice
	}
	return problems, advice
}

// returning comes back once to a dead cache and only talks, so that a round saves.
func returning(b *sessiontest.Builder) *sessiontest.Builder {
	return fixture.Chat(fixture.Prunable(b), 1, 10*time.Minute)
}

// working comes back to a dead cache and calls a tool, so that the full text is written after all.
func working(b *sessiontest.Builder) *sessiontest.Builder {
	return fixture.Prunable(b).Wait(10*time.Minute).User("More").Read("a", "b").Say("Done")
}

func TestWhatOneRoundSavesAndWithholds(t *testing.T) {
	r := replayOf(t, fixture.Installed(pruning(`mode: "cache-ttl", ttl: "5m"`), returning(sessiontest.New("s"))), "window=30000")
	const withheld = 3 * float64(15_000-fixture.TrimmedChars)
	check.Same(t, "rounds", r.Totals.Rounds, 1)
	check.Near(t, "saving", *r.Totals.OffCost-*r.Totals.Cost, withheld/4*sessiontest.WritePrice)
	check.Near(t, "peak loss", r.Totals.PeakLoss, withheld/45_000)
	// The requests hold 0, 1 and 2 results, and then five hold all 3.
	check.Near(t, "loss", r.Totals.Loss, withheld/(18*15_000))
}

func TestAdviceIsGivenOnlyWhereItHolds(t *testing.T) {
	fresh := func() *sessiontest.Builder { return sessiontest.New("s") }
	rough := fixture.Chat(working(fresh()), 1, 0).Bill(0, 0, 7000, 1)
	const hour, off, soon = `mode: "cache-ttl", ttl: "1h"`, `mode: "off"`, `mode: "cache-ttl", ttl: "5m"`
	for name, c := range map[string]struct {
		b                       *sessiontest.Builder
		config, window          string
		problem, advice, follow string
	}{
		"a shorter ttl saves": {returning(fresh()), hour, "30000", "never expires", "Set ttl to 5m", "ttl=5m"},
		"a shorter ttl costs": {working(fresh()), hour, "30000", "never expires", "", ""},
		"switching on saves":  {returning(fresh()), off, "30000", "Pruning is off", "Switch it on", "mode=cache-ttl"},
		"switching on costs":  {working(fresh()), off, "30000", "Pruning is off", "", ""},
		"the replay is rough": {rough, soon, "30000", "a prune lasts one request", "", ""},
		// The peak is 22.6%, and the highest round ratio under half of that is 0.1.
		"a lower ratio saves":     {returning(fresh()), soon, "50000", "below the 30%", "Lower softTrimRatio to 0.1", "soft-trim-ratio=0.1"},
		"nothing is large enough": {fixture.Chat(fixture.Reads(fresh(), 15, 3000), 4, 10*time.Minute), soon, "50000", "below the 30%", "", ""},
	} {
		files := fixture.Installed(pruning(c.config), c.b)
		r := replayOf(t, files, "window="+c.window)
		problems, advice := diagnosis(r)
		check.Shows(t, problems, c.problem)
		if c.advice == "" {
			check.Same(t, name, advice, "")
			continue
		}
		followed := replayOf(t, files, "window="+c.window, c.follow)
		saving := *r.Totals.Cost - *followed.Totals.Cost
		check.Same(t, name, saving > 0, true)
		check.Shows(t, advice, c.advice, "saves about "+billing.Dollars.Format(saving))
	}
}

func TestSwitchingOffSavesOnlyWhatWasPaid(t *testing.T) {
	const config = `mode: "cache-ttl", ttl: "5m"`
	_, advice := diagnosis(replayOf(t, fixture.Installed(pruning(config), working(sessiontest.New("s"))), "window=30000"))
	check.Shows(t, advice, "Set mode to off", "it paid none of that")
	check.Hides(t, advice, "$")

	r := replayOf(t, fixture.Installed(pruning(config), fixture.PrunedOnRecord()), "window=30000")
	check.Same(t, "recorded prunes", r.RecordedPrunes, 1)
	_, advice = diagnosis(r)
	saving := min(*r.Totals.RecordedCost, *r.Totals.Cost) - *r.Totals.OffCost
	check.Shows(t, advice, "would have saved about "+billing.Dollars.Format(saving)+" of this bill")
	check.Shows(t, replayOf(t, fixture.Installed(pruning(config), fixture.PrunedOnRecord()), "ttl=3h").Summary, "it ran with other settings")
}

func TestAbandonedBillsAreMentioned(t *testing.T) {
	b := sessiontest.New("s").User("Hello").Say("Hi").User("One").Say("Lost").User("Two").From(3).Say("Kept")
	check.Shows(t, fmt.Sprint(replayOf(t, fixture.Transcripts(b)).Notes), "leave out 1 billed request on abandoned branches")
}

func TestNoAdviceRestsOnARoundThatOpenClawNeverMakes(t *testing.T) {
	for _, c := range []struct {
		use func(*sessiontest.Builder) *sessiontest.Builder
		ttl string
	}{{working, "ttl=5m"}, {returning, "ttl=1h"}} {
		b := sessiontest.New("s")
		b.Provider, b.API = "ollama", "ollama"
		c.use(b)
		b.Provider, b.API = "anthropic", "anthropic-messages"
		r := replayOf(t, fixture.Transcripts(fixture.Chat(b, 1, 0)), "window=30000", c.ttl)
		problems, advice := diagnosis(r)
		check.Same(t, c.ttl+", has a finding", problems != "", true)
		check.Same(t, c.ttl, advice, "")
	}
}

func TestDearHeartbeatsComeBeforeMorePruning(t *testing.T) {
	b := fixture.Prunable(sessiontest.New("s"))
	for range 3 {
		b.Wait(30 * time.Minute).Heartbeat()
	}
	problems, advice := diagnosis(replayOf(t, fixture.Installed(pruning(`mode: "off"`), b), "window=30000"))
	check.Shows(t, problems+advice, "Heartbeats are", "Isolating them")
	check.Hides(t, advice, "Switch it on")

	_, advice = diagnosis(replayOf(t, fixture.Installed(`agents: {defaults: {heartbeat: {isolatedSession: true}}}`, b), "window=30000"))
	check.Same(t, "once they are isolated", advice, "")
}

func TestAPrunedResultThatIsFetchedAgain(t *testing.T) {
	b := sessiontest.NewOfVersion("s", 4).User("Go").Call("exec", "command", "ls", []sessiontest.Block{sessiontest.Text(sessiontest.Filler(9000))}).Say("Done")
	returning(b).User("Again").Call("exec", "command", "ls", []sessiontest.Block{sessiontest.Text("a")}).Say("Done")
	r := replayOf(t, fixture.Installed(pruning(`mode: "cache-ttl", ttl: "5m"`), b), "window=30000")
	problems, advice := diagnosis(r)
	check.Same(t, "problem", problems, "The agent fetched 1 pruned result again, from exec.")
	check.Shows(t, advice, "add exec to tools.deny")
}

func TestTheCacheLifeNamesItsModelAmongSeveral(t *testing.T) {
	b := fixture.Chat(sessiontest.New("s"), 1, 0)
	check.Same(t, "one model", replayOf(t, fixture.Transcripts(b)).CacheLifeOf, "")
	b.Model = "other"
	check.Same(t, "two", replayOf(t, fixture.Transcripts(fixture.Chat(b, 1, 0))).CacheLifeOf, "anthropic/other")
}

func TestOnlyABillThatWasPrunedCanBeFarFromTheReplay(t *testing.T) {
	const far = "replay far from the bill"
	config := pruning(`mode: "cache-ttl", ttl: "5m"`)
	check.Hides(t, fmt.Sprint(replayOf(t, fixture.Installed(config, working(sessiontest.New("s"))), "window=30000").Notes), far)
	// The last bill read nearly all from the cache, which no replay of a prune can.
	pruned := fixture.PrunedOnRecord().Bill(0, 17_900, 100, 0).Price(0, 0.009, 0.0006, 0)
	check.Shows(t, fmt.Sprint(replayOf(t, fixture.Installed(config, pruned), "window=30000", "head-chars=7000", "tail-chars=7000").Notes), far)

	_, advice := diagnosis(replayOf(t, fixture.Installed(config, pruned), "window=30000", "head-chars=7000", "tail-chars=7000"))
	check.Same(t, "where the real prune saved, advice to switch it off", advice, "")
}
