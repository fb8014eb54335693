package tune

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

const onSonnet = `model: "anthropic/claude-sonnet-4-5",`

// withOps adds a transcript of a second agent.
func withOps(files fixture.Files, b *sessiontest.Builder) fixture.Files {
	files[fmt.Sprint("agents/ops/sessions/", len(files), ".jsonl")] = fixture.Text(b)
	return files
}

func TestJobsOnAModelOfTheirOwnDoNotPredateThePrimary(t *testing.T) {
	for _, prompt := range []string{"[cron:a A] Go", sessiontest.HeartbeatPoll} {
		files := fixture.Installed("agents: {defaults: {"+onSonnet+"}}", turnOn(haiku, 0, prompt))
		check.Near(t, prompt, planAsked(t, files).StartCost, 0.01)
	}
}

func TestEachAgentHasMainModelsOfItsOwn(t *testing.T) {
	const opus = "model=anthropic/claude-opus-4-5"
	// A turn on Opus writes its prompt to the cache, for $0.0625. The job stays, though another agent talks on Haiku.
	files := withOps(fixture.Installed("", turnOn(sonnet, 0, "Hello"), turnOn(haiku, 2, "[cron:a A] Go")),
		turnOn(haiku, 4, "Hello"))
	check.Near(t, "a job", planAsked(t, files, opus).Saving, 0.03+0.01-2*0.0625)

	files = fixture.Installed(`agents: {defaults: {heartbeat: {model: "anthropic/claude-haiku-4-5"}}}`,
		turnOn(haiku, 0, "Hello"), turnOn(haiku, 2, sessiontest.HeartbeatPoll))
	check.Near(t, "a heartbeat that is set to one", planAsked(t, files, opus).Saving, 0.01-0.0625)

	files = fixture.Installed(`agents: {defaults: {model: "anthropic/claude-haiku-4-5"}}`,
		turnOn(haiku, 0, "[cron:a A] Go"), turnOn(sonnet, 2, "Hello"))
	check.Near(t, "a primary that only a job has used", planAsked(t, files).StartCost, 0.02)
}

func TestAnOwnerWhoPicksAnotherModelPredatesNothing(t *testing.T) {
	const primary = `agents: {defaults: {model: "anthropic/claude-haiku-4-5"}}`
	chat := fixture.Chat(turnOn(sonnet, 0, "Hello"), 1, 4*time.Hour)
	plan := planAsked(t, fixture.Installed(primary, chat, turnOn(haiku, 2, sessiontest.HeartbeatPoll)))
	check.Same(t, "already set", plan.AlreadySet, nil)
}

func TestASubagentThatWasGivenAnotherModelPredatesNothing(t *testing.T) {
	const config = `agents: {defaults: {subagents: {model: "anthropic/claude-haiku-4-5"}}}`
	const task = "[Subagent Context] Go"
	files := fixture.Installed(config, turnOn(sonnet, 0, task), turnOn(haiku, 2, task), turnOn(sonnet, 4, task))
	check.Near(t, "only the first moves", planAsked(t, files).StartCost, 0.01+0.01+0.03)
}

func TestAnAgentKeepsAModelThatIsCheaperStill(t *testing.T) {
	local := func(prompt string) *sessiontest.Builder {
		b := sessiontest.New("local")
		b.Provider, b.Model = "ollama", "qwen3"
		return b.User(prompt).Say("Done").Bill(10_000, 0, 0, 0)
	}
	for _, c := range []struct{ prompt, agents, want string }{
		{
			sessiontest.HeartbeatPoll, `entries: {main: {heartbeat: {}}, ops: {heartbeat: {model: "ollama/qwen3"}}}`,
			`{"agents":{"entries":{"main":{"heartbeat":{"model":"anthropic/claude-haiku-4-5"}}}}}`,
		},
		{
			"[Subagent Context] Go", `defaults: {subagents: {model: "ollama/qwen3"}},
				entries: {main: {subagents: {model: "anthropic/claude-sonnet-4-5"}}, ops: {}}`,
			`{"agents":{"entries":{"main":{"subagents":{"model":"anthropic/claude-haiku-4-5"}}}}}`,
		},
	} {
		files := fixture.Installed(september+"agents: {"+c.agents+"}", turnOn(sonnet, 0, c.prompt))
		plan := planAsked(t, withOps(files, local(c.prompt)))
		check.Same(t, c.prompt, string(plan.Patch.Config), c.want)
		check.Near(t, c.prompt, plan.Saving, 0.03-0.0125)
	}
}

// growing is a session on some model with a prompt that grows by 30,000 tokens a turn.
func growing(provider, model string, turns int, after time.Duration) *sessiontest.Builder {
	b := sessiontest.NewOfVersion(model, 4).Wait(after)
	b.Provider, b.Model = provider, model
	for turn := range turns {
		b.Wait(time.Hour).User(fixture.Tokens(30_000)).Say(".").Bill(float64(30_000*(turn+1)), 0, 0, 0)
	}
	return b
}

func TestAWindowIsThatOfOneModel(t *testing.T) {
	limited := func(tokens int) string {
		return fmt.Sprintf(`%s agents: {defaults: {%s}}, models: {providers: {anthropic: {models: [
			{id: "claude-sonnet-4-5", contextTokens: %d}]}}}`, september, onSonnet, tokens)
	}
	gemini := growing("google", "gemini-2.5-pro", 8, 2*time.Hour)
	plan := planAsked(t, fixture.Installed(limited(100_000), turnOn(sonnet, 0, "Hello"), gemini), "window=100000")
	check.Same(t, "already set", plan.AlreadySet, nil)
	check.Same(t, "saves", plan.Saving > 0, true)
	check.Shows(t, string(plan.Patch.Config), "gemini-2.5-pro")

	// Compaction starts at 140,000 and at 115,000 tokens, and the last two prompts are 120,000 and 150,000.
	for tokens, want := range map[int]string{160_000: "[]", 135_000: "[window=135000]"} {
		plan = planAsked(t, fixture.Installed(limited(tokens), growing("anthropic", sonnet, 5, 0)))
		check.Same(t, "already set", fmt.Sprint(plan.AlreadySet), want)
	}
	// None passes 190,000, but two in a row pass 170,000.
	b := growing("anthropic", sonnet, 6, 0).User("And?").Say(".").Bill(180_001, 0, 0, 0)
	plan = planAsked(t, fixture.Installed(limited(190_000), b))
	check.Same(t, "ignored twice", fmt.Sprint(plan.AlreadySet), "[window=190000]")
}

func planAsked(t *testing.T, files fixture.Files, asked ...string) Plan {
	t.Helper()
	return reportOf(t, open(t, files), asked...).Plan
}

func TestARetentionIsThatOfOneModel(t *testing.T) {
	const sonnetOnly = september + `agents: {defaults: {` + onSonnet +
		`models: {"anthropic/claude-sonnet-4-5": {params: {cacheRetention: "long"}}}}}`
	// 10,000 tokens are written. That costs $0.06 for an hour on Sonnet; on Haiku $0.02, or $0.0125 for five minutes.
	written := func(model, prompt string, dollars float64, long int) *sessiontest.Builder {
		b := sessiontest.NewOfVersion(model, 4)
		b.Model = model
		return b.User(prompt).Say(".").Bill(0, 0, 10_000, 0).Price(0, 0, dollars, 0).
			Set("message.usage.cacheWrite1h", long)
	}
	beat := written(sonnet, sessiontest.HeartbeatPoll, 0.06, 10_000)
	files := fixture.Installed(sonnetOnly, beat, written(haiku, "[cron:a A] Go", 0.0125, 0))
	check.Near(t, "the job is not taken to have it", planAsked(t, files).StartCost, 0.0725)

	files = fixture.Installed(sonnetOnly, beat)
	const moved = "heartbeat-model=anthropic/" + haiku
	check.Near(t, "nor does it go along", planAsked(t, files, moved).Cost, 0.0125)
	check.Near(t, "unless it is asked for", planAsked(t, files, moved, "retention=long").Cost, 0.02)
}

func TestTheBillsTellWhetherHeartbeatsAreLight(t *testing.T) {
	// The workspace files are 8,000 of the owner's 20,000 tokens, and a heartbeat has 3,000 fewer for its tools.
	const whole, light = 17_000, 9000
	planWith := func(config string, tokens float64) Plan {
		turn := func(id string, hours time.Duration, prompt string, tokens float64) *sessiontest.Builder {
			b := fixture.Unlisted(sessiontest.New(id)).Wait(hours * time.Hour)
			return b.User(prompt).Say(".").Bill(tokens, 0, 0, 0)
		}
		files := fixture.Installed(config, turn("a", 0, "Hello", 20_000))
		for _, hours := range []time.Duration{2, 4, 6} {
			id := hours.String()
			files[fixture.Sessions+id+".jsonl"] = fixture.Text(turn(id, hours, sessiontest.HeartbeatPoll, tokens))
		}
		files[fixture.Sessions+"sessions.json"] = `{"agent:main:main": {"sessionId": "a", "systemPromptReport":
			{"injectedWorkspaceFiles": [{"name": "AGENTS.md", "injectedChars": 32000}]}}}`
		return planAsked(t, files)
	}
	const stated = `agents: {defaults: {heartbeat: {lightContext: true}}}`
	check.Near(t, "bills that predate it", planWith(stated, whole).StartCost, 20_000+3*light)
	check.Near(t, "bills that do not", planWith(stated, light).StartCost, 20_000+3*light)

	const november = `meta: {lastTouchedVersion: "2026.11.5"}`
	check.Same(t, "a job without it", labels(planWith(november, whole).Steps), []string{"heartbeat-light"})
	check.Same(t, "a job with it", labels(planWith(november, light).Steps), nil)
}

func TestAResetOnRecordIsNotMadeAgain(t *testing.T) {
	b := fixture.Reads(sessiontest.NewOfVersion("s", 4), 1, 8000).Wait(2*time.Hour).Reset().
		Set("firstKeptEntryId", "00000002")
	plan := planAsked(t, fixture.Installed(september, fixture.Chat(b, 1, 0)), "idle-reset=1h")
	check.Near(t, "saving", plan.Saving, 0)
}

func TestAnHourThatWasJustSetIsNotAdvisedAway(t *testing.T) {
	// Each run has a session of its own, and wrote the system prompt afresh after 20 minutes.
	var runs []*sessiontest.Builder
	for i := range time.Duration(6) {
		b := fixture.Unlisted(sessiontest.New(i.String())).Wait(i * 20 * time.Minute)
		runs = append(runs, b.User("[cron:a A] Go").Say(".").Bill(0, 0, 30_000, 0))
	}
	before := planAsked(t, fixture.Installed("", runs...))
	check.Same(t, "before", labels(before.Steps), []string{"retention=long"})
	after := planAsked(t, fixture.Installed(`agents: {defaults: {params: {cacheRetention: "long"}}}`, runs...))
	check.Near(t, "start", after.StartCost, before.Cost)
	check.Same(t, "after", labels(after.Steps), nil)
}

func TestBillsCanPredateATTL(t *testing.T) {
	// Pruning was on, and let the results be after each pause of 20 minutes.
	b := fixture.Prunable(sessiontest.NewOfVersion("s", 4)).Clock()
	for range 3 {
		fixture.Chat(b, 1, 20*time.Minute).Clock()
	}
	planWith := func(ttl string, asked ...string) Plan {
		config := fixture.OAuth + september + `models: {providers: {anthropic: {models: [{id: "` + b.Model +
			`", contextWindow: 30000}]}}},
			agents: {defaults: {contextPruning: {mode: "cache-ttl", ttl: "` + ttl + `"}}}`
		return planAsked(t, fixture.Installed(config, b), asked...)
	}
	before, after := planWith("1h", "pruning=5m"), planWith("5m")
	check.Same(t, "before", before.AlreadySet, nil)
	check.Same(t, "after", fmt.Sprint(after.AlreadySet), "[pruning=5m]")
	check.Near(t, "start", after.StartCost, before.Cost)
}

func TestWhatIsStatedMayMatterOnlyTogether(t *testing.T) {
	// The limit is on the new primary, and so reaches the bills only once they have moved there.
	const config = september + `agents: {defaults: {` + onSonnet + `}},
		models: {providers: {anthropic: {models: [{id: "claude-sonnet-4-5", contextTokens: 100000}]}}}`
	plan := planAsked(t, fixture.Installed(config, growing("anthropic", "claude-opus-4-5", 6, 0)))
	check.Same(t, "already set", fmt.Sprint(plan.AlreadySet), "[window=100000 model=anthropic/claude-sonnet-4-5]")
}
