package tune

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

// busyDay reads 30,000 tokens, has twelve heartbeats, and then comes back to read more.
func busyDay() *sessiontest.Builder {
	b := sessiontest.New("s")
	b.Model = "claude-sonnet-4-5"
	fixture.Reads(b, 8, 15_000)
	for range 12 {
		b.Wait(30 * time.Minute).Heartbeat()
	}
	return fixture.Chat(b, 2, 2*time.Hour)
}

func planOf(t *testing.T, config string, b *sessiontest.Builder, options Options) Plan {
	t.Helper()
	r, err := open(t, fixture.Installed(config, b)).Report(t.Context(), options)
	check.Must(t, err)
	return r.Plan
}

func TestThePlanTakesTheGentlestStepsAndAddsUp(t *testing.T) {
	plan := planOf(t, "", busyDay(), Options{})
	// Isolated heartbeats read each other's system prompt within the hour, but the owner's turns would be written at
	// the higher price. A reset after 4h takes the first return, and one after 1h little more.
	check.Same(t, "steps", labels(plan.Steps), []string{
		"heartbeat-isolated", "heartbeat-model=anthropic/claude-haiku-4-5", "heartbeat-every=2h", "idle-reset=4h",
	})
	left := plan.StartCost
	for _, step := range plan.Steps {
		left -= step.Saving
		check.Near(t, step.Choice.String(), step.Cost, left)
		check.Same(t, "saves 2%", step.Saving >= 0.02*plan.StartCost, true)
	}
	check.Near(t, "total", plan.Saving, plan.StartCost-left)
}

func TestAStricterValueReplacesAMilderOne(t *testing.T) {
	b := fixture.Reads(sessiontest.NewOfVersion("s", 4), 8, 15_000).Wait(5 * time.Hour)
	fixture.Chat(fixture.Reads(b, 8, 15_001), 3, 2*time.Hour)
	study := open(t, fixture.Installed("", b))
	study.begin()
	milder, stricter := choices(t, "idle-reset=4h"), choices(t, "idle-reset=1h")
	check.Same(t, "the milder pays", study.pays(nil, milder[0]), true)
	check.Same(t, "steps", study.choose(append(milder, stricter...), 0), stricter)
}

func TestATargetStopsThePlan(t *testing.T) {
	plan := planOf(t, "", busyDay(), Options{Target: 0.3})
	check.Same(t, "steps", labels(plan.Steps), []string{"heartbeat-isolated"})
	check.Same(t, "reached", plan.ReachesTarget(), true)
	check.Same(t, "out of reach", new(planOf(t, "", busyDay(), Options{Target: 0.99})).ReachesTarget(), false)
}

func TestAskedOptionsAreThePlanInAnyOrder(t *testing.T) {
	for _, asked := range [][]string{
		{"idle-reset=1h", "idle-reset=4h", "retention=long"}, {"retention=long", "idle-reset=4h", "idle-reset=1h"},
	} {
		plan := planOf(t, "", busyDay(), Options{Asked: choices(t, asked...)})
		check.Same(t, "steps", labels(plan.Steps), []string{"retention=long", "idle-reset=1h"})
		check.Shows(t, string(plan.Patch.Config), `"idleMinutes":60`, `"cacheRetention":"long"`)
		check.Hides(t, string(plan.Patch.Config), "contextPruning", "heartbeat")
	}
}

func TestWhatTheConfigHasAlreadyGivesTheStart(t *testing.T) {
	const isolated = "agents: {defaults: {heartbeat: {isolatedSession: true, lightContext: true}}}"
	r := reportOf(t, open(t, fixture.Installed(isolated, fixture.OneHeartbeat())))
	check.Same(t, "already set", fmt.Sprint(r.Plan.AlreadySet), "[heartbeat-isolated]")
	check.Near(t, "start", r.Plan.StartCost, 89_375)
	check.Same(t, "options", labels(r.Options), []string{"heartbeat-off", "retention=long"})
	check.Near(t, "what is left to save", r.Options[0].Saving, 89_375-76_250)

	const never = `agents: {defaults: {heartbeat: {every: "0m"}}}`
	off := reportOf(t, open(t, fixture.Installed(never, fixture.OneHeartbeat())))
	check.Same(t, "with heartbeats off", labels(off.Options), []string{"retention=long"})
}

func TestASessionPutOnAnotherModelByHandPredatesNothing(t *testing.T) {
	const primary = `agents: {defaults: {model: {primary: "anthropic/claude-haiku-4-5"}}}`
	onHaiku := func(wait time.Duration) *sessiontest.Builder {
		b := sessiontest.New("haiku")
		b.Model = "claude-haiku-4-5"
		return fixture.Chat(b, 1, wait).Bill(1000, 0, 0, 0)
	}
	dear := fixture.Chat(sessiontest.New("dear"), 1, time.Hour)
	for wait, want := range map[time.Duration]int{0: 0, 2 * time.Hour: 1} {
		r := reportOf(t, open(t, fixture.Installed(primary, dear, onHaiku(wait))))
		check.Same(t, fmt.Sprint("the primary is first used after ", wait), len(r.Plan.AlreadySet), want)
	}
}

func TestAModelWhoseWindowIsTooSmallIsNoStep(t *testing.T) {
	b := sessiontest.New("s")
	b.Model = "claude-sonnet-4-6"
	b.Heartbeat().Bill(0, 0, 300_000, 1)
	r := reportOf(t, open(t, fixture.Installed("", b)))
	check.Hides(t, fmt.Sprint(labels(r.Plan.Steps), labels(r.Options)), "haiku")
}

func TestTheCheaperModelIsOneThatHasWorkedHere(t *testing.T) {
	on := func(model string, wait time.Duration, dollars float64) *sessiontest.Builder {
		b := sessiontest.New(model).Wait(wait)
		b.Model = model
		return b.Heartbeat().Bill(1000, 0, 0, 0).Price(dollars, 0, 0, 0)
	}
	for dollars, want := range map[float64]string{0.005: "claude-own", 0.0051: "claude-haiku-4-5"} {
		study := open(t, fixture.Installed("", on("claude-own", 0, dollars), on("claude-dear", time.Hour, 0.01)))
		cheaper, _ := study.cheaperFor(HeartbeatModel.kind())
		check.Same(t, fmt.Sprint(dollars), cheaper.ID, want)
	}
}

func TestAModelWithNoPriceIsRefused(t *testing.T) {
	asked := Options{Asked: choices(t, "model=house/unlisted")}
	_, err := open(t, fixture.Installed("", busyDay())).Report(t.Context(), asked)
	check.Shows(t, fmt.Sprint(err), "--price house/unlisted=")
}

func TestAPeriodSelectsRequests(t *testing.T) {
	filter := store.Filter{Since: time.Date(2026, time.July, 14, 9, 40, 0, 0, time.UTC)}
	folder := fixture.Transcripts(fixture.OneHeartbeat()).Write(t)
	check.Must(t, os.Chtimes(filepath.Join(folder, "a.jsonl"), filter.Since, filter.Since))
	study, err := Open(t.Context(), fixture.OpenFolder(t, folder, filter))
	check.Must(t, err)
	r := reportOf(t, study, "heartbeat-off")
	check.Near(t, "the last request", r.Bill.Cost, 30_400*1.25+500)
	check.Near(t, "which would not have held the heartbeat", r.Plan.Saving, 200*1.25)
}

func TestThePresentRateIsThatOfTheLastThirtyDays(t *testing.T) {
	const day = 24 * time.Hour
	spending := func(gaps ...time.Duration) float64 {
		b := fixture.Unlisted(sessiontest.New("s"))
		for _, gap := range gaps {
			fixture.Chat(b, 1, gap).Bill(1000, 0, 0, 0)
		}
		return reportOf(t, open(t, fixture.Transcripts(b))).MonthlyCost
	}
	check.Near(t, "2,000 in three days", spending(0, 2*day), 20_000)
	check.Near(t, "an old bill is left out", spending(0, 100*day, day), 2000)
}

func TestAStepThatALaterOneLeavesIdleIsDropped(t *testing.T) {
	b := fixture.Chat(fixture.Prunable(sessiontest.NewOfVersion("s", 4)), 2, 2*time.Hour)
	study := open(t, fixture.Installed("", b), "window=30000")
	study.begin()
	both := choices(t, "pruning=1h", "idle-reset=1h")
	check.Same(t, "pruning pays", study.pays(nil, both[0]), true)
	check.Same(t, "but never fires after a reset", study.choose(both, 0), both[1:])
}

func TestASwitchAwayFromThePrimaryPredatesNothing(t *testing.T) {
	b := turnOn(haiku, 0, "Hello")
	b.Model = sonnet
	files := fixture.Installed(`agents: {defaults: {model: "anthropic/claude-haiku-4-5"}}`, fixture.Chat(b, 3, 0))
	check.Same(t, "already set", reportOf(t, open(t, files)).Plan.AlreadySet, nil)
}

func TestAnAgentThatNoLongerBeatsHasNoHeartbeatsToSave(t *testing.T) {
	const other = `agents: {list: [{id: "main"}, {id: "other", heartbeat: {every: "30m"}}]}`
	plan := planOf(t, other, busyDay(), Options{})
	check.Same(t, "already set", fmt.Sprint(plan.AlreadySet), "[heartbeat-off]")
	check.Hides(t, fmt.Sprint(labels(plan.Steps)), "heartbeat")
}

func TestAnHourThatOnlyTheConfigShowsIsPaidFor(t *testing.T) {
	// With no pause, no bill shows the cache's life, and 2026.7 records each write at the five-minute price.
	b := sessiontest.New("s").User("Hello").Say("Yes").Bill(0, 0, 10_000, 0).Price(0, 0, 0.0375, 0)
	plan := planOf(t, `agents: {defaults: {params: {cacheRetention: "long"}}}`, b, Options{})
	check.Near(t, "start", plan.StartCost, 0.06)
	check.Same(t, "steps", labels(plan.Steps), []string{"retention=short"})
	check.Near(t, "cost", plan.Cost, 0.0375)
}

func TestAStepMustSaveTwoPercent(t *testing.T) {
	// Isolating the heartbeat saves 25,375, which is 2% of its own 114,750 and 230,800 more tokens of output.
	for output, want := range map[float64]int{230_000: 1, 232_000: 0} {
		other := fixture.Chat(fixture.Unlisted(sessiontest.New("other")), 1, 24*time.Hour).Bill(1, 0, 0, output)
		study := open(t, fixture.Installed("", fixture.OneHeartbeat(), other))
		check.Same(t, fmt.Sprint(output), len(study.choose(choices(t, "heartbeat-isolated"), 0)), want)
	}
}

func TestAStepMustSaveOnTheLowSideOfItsRange(t *testing.T) {
	// The hour's cache pays only if the one request after a pause hits it.
	study := open(t, fixture.Installed("", fixture.ThreeRequests()))
	check.Same(t, "likely to pay", reportOf(t, study, "retention=long").Plan.Saving > 0.02*35_600, true)
	check.Same(t, "steps", labels(reportOf(t, study).Plan.Steps), nil)
}

func TestAnOptionThatCannotBeWrittenIsNotTried(t *testing.T) {
	// On 2026.7, a retention for all models would switch on Gemini's paid cache.
	const gemini = `agents: {defaults: {model: {fallbacks: ["google/gemini-2.5-flash"]}}}`
	for config, want := range map[string][]string{"": {"retention=long"}, gemini: nil} {
		r := reportOf(t, open(t, fixture.Installed(config, fixture.ThreeRequests())))
		check.Same(t, config, labels(r.Options), want)
	}
}
