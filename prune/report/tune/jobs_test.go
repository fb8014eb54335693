package tune

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

const sonnet, haiku = "claude-sonnet-4-5", "claude-haiku-4-5"

// turnOn is a session of one turn, which starts after some hours and is billed for 10,000 tokens at list prices.
// Those cost $0.03 on Sonnet and $0.01 on Haiku.
func turnOn(model string, hours time.Duration, prompt string) *sessiontest.Builder {
	b := sessiontest.New(fmt.Sprint(model, int(hours))).Wait(hours * time.Hour)
	b.Model = model
	return b.User(prompt).Say("Done").Bill(10_000, 0, 0, 0)
}

func TestACheaperModelTakesOnlyTheCronJobsThatGainByIt(t *testing.T) {
	cheaperStill := sessiontest.New("flash").Wait(9 * time.Hour)
	cheaperStill.Provider, cheaperStill.Model = "deepseek", "deepseek-v4-flash"
	files := fixture.Installed(september,
		turnOn(sonnet, 0, "[cron:moved A] Go"), turnOn(sonnet, 2, "[cron:moved A] Go"),
		turnOn(sonnet, 4, "[cron:dear B] Go"), turnOn(haiku, 6, "[cron:moved A] Go"),
		cheaperStill.User("[cron:cheap C] Go").Say("Done").Bill(10_000, 0, 0, 0))
	plan := reportOf(t, open(t, files)).Plan
	check.Same(t, "commands", plan.Patch.Commands,
		[]string{"openclaw automations edit dear --model anthropic/" + haiku})
	check.Near(t, "saving", plan.Saving, 0.02)

	dearer := reportOf(t, open(t, files), "cron-model=anthropic/claude-opus-4-5").Plan
	check.Same(t, "a dearer model that is asked for takes all", len(dearer.Patch.Commands), 3)
}

func TestTheCheaperModelIsCheaperThanWhatTheConfigHasToday(t *testing.T) {
	for config, want := range map[string]string{
		``:                                   "anthropic",
		`heartbeat: {model: "ollama/qwen3"}`: "",
		`heartbeat: {model: "house/own"}`:    "",
		`model: {primary: "openai/gpt-5.5"}`: "openai",
	} {
		study := open(t, fixture.Installed("agents: {defaults: {"+config+"}}",
			turnOn(sonnet, 0, "Hello"), turnOn(sonnet, 2, sessiontest.HeartbeatPoll)))
		cheaper, _ := study.cheaperFor(HeartbeatModel.kind())
		check.Same(t, config, cheaper.Provider, want)
	}
}

func TestWhatAStoredHeartbeatShowsIsAlreadySet(t *testing.T) {
	sessions := []*sessiontest.Builder{busyDay()}
	for _, hours := range []time.Duration{20, 22, 24} {
		sessions = append(sessions, turnOn(haiku, hours, sessiontest.HeartbeatPoll))
	}
	const november = `meta: {lastTouchedVersion: "2026.11.5"},`
	plan := reportOf(t, open(t, fixture.Installed(november, sessions...))).Plan
	check.Same(t, "already set", fmt.Sprint(plan.AlreadySet),
		"[heartbeat-isolated heartbeat-model=anthropic/claude-haiku-4-5 heartbeat-every=2h]")
	check.Hides(t, fmt.Sprint(labels(plan.Steps)), "heartbeat")

	for name, files := range map[string]fixture.Files{
		"where the config tells": fixture.Installed(september, sessions...),
		"after one heartbeat":    fixture.Installed(november, sessions[:2]...),
	} {
		check.Same(t, name, reportOf(t, open(t, files)).Plan.AlreadySet, nil)
	}
}

func TestTheOneHourCacheIsNotAdvisedOnceTheBillsShowIt(t *testing.T) {
	// Each turn comes after 20 minutes, so it misses the five-minute cache and would have hit the other.
	before := sessiontest.New("before").User(fixture.Tokens(20_000)).Say("Yes.").Bill(0, 0, 30_000, 1)
	for range 6 {
		before.Wait(20*time.Minute).User("And?").Say("Yes.").Bill(0, 0, 30_000, 1)
	}
	check.Same(t, "before", labels(reportOf(t, open(t, fixture.Installed("", before))).Plan.Steps)[0], "retention=long")

	since := sessiontest.New("since").Wait(48*time.Hour).User("Hello").Say("Yes.").Bill(0, 0, 10_000, 1)
	plan := reportOf(t, open(t, fixture.Installed("", before, since.Set("message.usage.cacheWrite1h", 10_000)))).Plan
	check.Same(t, "already set", fmt.Sprint(plan.AlreadySet), "[retention=long]")
	check.Hides(t, fmt.Sprint(labels(plan.Steps)), "retention=long")
}
