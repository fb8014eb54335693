package replay

import (
	"slices"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func pruning(members string) string {
	return fixture.OAuth + "agents: {defaults: {contextPruning: {" + members + "}}},"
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
	files := fixture.Installed(pruning(`mode: "cache-ttl", ttl: "5m"`), returning(sessiontest.New("s")))
	r := replayOf(t, files, "window=30000")
	const withheld = 3 * float64(15_000-fixture.TrimmedChars)
	check.Same(t, "rounds", r.Totals.Rounds, 1)
	check.Near(t, "saving", *r.Totals.OffCost-*r.Totals.Cost, withheld/4*sessiontest.WritePrice)
	check.Near(t, "peak loss", r.Totals.PeakLoss, withheld/45_000)
	// The requests hold 0, 1 and 2 results, and then five hold all 3.
	check.Near(t, "loss", r.Totals.Loss, withheld/(18*15_000))
}

func TestDiagnosis(t *testing.T) {
	fresh := func() *sessiontest.Builder { return sessiontest.New("s") }
	const hour, off, soon = `mode: "cache-ttl", ttl: "1h"`, `mode: "off"`, `mode: "cache-ttl", ttl: "5m"`
	for name, c := range map[string]struct {
		b              *sessiontest.Builder
		config, window string
		want           []Problem
	}{
		"pruning pays":  {returning(fresh()), soon, "30000", nil},
		"pruning costs": {working(fresh()), soon, "30000", []Problem{PruningCosts}},
		"no long gap":   {returning(fresh()), hour, "30000", []Problem{NeverIdleEnough}},
		"off":           {returning(fresh()), off, "30000", []Problem{StoppedAtGate}},
		"a peak of 23%": {returning(fresh()), soon, "50000", []Problem{NeverFullEnough}},
		"read denied":   {returning(fresh()), soon + `, tools: {deny: ["read"]}`, "30000", []Problem{ToolsProtected}},
	} {
		var got []Problem
		for _, f := range replayOf(t, fixture.Installed(pruning(c.config), c.b), "window="+c.window).Diagnosis {
			got = append(got, f.Problem)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestDearHeartbeatsAreSettledOnceIsolated(t *testing.T) {
	b := fixture.Prunable(sessiontest.New("s"))
	for range 3 {
		b.Wait(30 * time.Minute).Heartbeat()
	}
	const isolated = `agents: {defaults: {heartbeat: {isolatedSession: true}}}`
	for config, want := range map[string]bool{"": false, isolated: true} {
		found := replayOf(t, fixture.Installed(config, b), "window=30000").Diagnosis[0]
		check.Same(t, "problem", found.Problem, DearHeartbeats)
		check.Same(t, config, found.IsSettled, want)
	}
}

func TestAPrunedResultThatIsFetchedAgain(t *testing.T) {
	ls := func(b *sessiontest.Builder, output string) *sessiontest.Builder {
		return b.Call("exec", "command", "ls", []sessiontest.Block{sessiontest.Text(output)}).Say("Done")
	}
	b := ls(sessiontest.NewOfVersion("s", 4).User("Go"), sessiontest.Filler(9000))
	ls(returning(b).User("Again"), "a")
	r := replayOf(t, fixture.Installed(pruning(`mode: "cache-ttl", ttl: "5m"`), b), "window=30000")
	check.Same(t, "finding", r.Diagnosis[0], Finding{Problem: FetchedAgain, Setting: "tools.deny", Count: 1})
	check.Same(t, "tool", r.Refetched[0].Tool, "exec")
}

func TestEveryBillCountsOnce(t *testing.T) {
	const sameMoment = 1_800_000_000_000
	paid := func(b *sessiontest.Builder, dollars float64) *sessiontest.Builder {
		return b.Say("Hi").Bill(1000*dollars, 0, 0, 0).Price(dollars, 0, 0, 0)
	}
	b := paid(sessiontest.New("s").User("Hello"), 1)
	paid(b.User("Rewound"), 2).User("Kept").From(3)
	paid(b, 4).Set("message.timestamp", sameMoment)
	paid(b, 4).Set("message.timestamp", sameMoment)

	totals := replayOf(t, fixture.Transcripts(b)).Totals
	check.Same(t, "requests", totals.Requests, 2)
	check.Near(t, "rewound", totals.AbandonedCost, 2)
	for _, cost := range []*float64{totals.RecordedCost, totals.OffCost, totals.Cost} {
		check.Near(t, "cost", *cost, 7)
	}
}

func TestTheCacheLifeNamesItsModelAmongSeveral(t *testing.T) {
	b := fixture.Chat(sessiontest.New("s"), 1, 0)
	check.Same(t, "one model", replayOf(t, fixture.Transcripts(b)).CacheLifeOf, "")
	b.Model = "other"
	check.Same(t, "two", replayOf(t, fixture.Transcripts(fixture.Chat(b, 1, 0))).CacheLifeOf, "anthropic/other")
}
