package config

import (
	"strings"
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/settings"
)

var (
	haiku  = prune.Model{Provider: "anthropic", ID: "claude-haiku-4-5"}
	gemini = prune.Model{Provider: "google", ID: "gemini-2.5-flash"}
)

// A patchCase has a config, some edits, and the patch that they should give. In each text, HAIKU and OPUS stand for
// those models. The fragment is what stands under agents.
type patchCase struct {
	config   string
	edits    Edits
	agents   string
	commands []string
}

func checkPatches(t *testing.T, cases map[string]patchCase) {
	t.Helper()
	spell := strings.NewReplacer("HAIKU", haiku.String(), "OPUS", opus.String()).Replace
	for name, c := range cases {
		patch := setup{config: spell(c.config)}.resolve(t).Patch(c.edits)
		want := "{}"
		if c.agents != "" {
			want = `{"agents":` + spell(c.agents) + "}"
		}
		same(t, name, string(patch.Config), want)
		same(t, name+", commands", strings.Join(patch.Commands, "\n"), spell(strings.Join(c.commands, "\n")))
		same(t, name+", obstacles", patch.Obstacles, nil)
	}
}

func TestPatchOfModels(t *testing.T) {
	cron, children := Edits{CronModel: haiku, CronJobs: []string{"7", "a b", "--all"}}, Edits{SubagentModel: haiku}
	beats := Edits{HeartbeatLight: true, HeartbeatModel: haiku}
	checkPatches(t, map[string]patchCase{
		"heartbeats": {oauth, beats, `{"defaults":{"heartbeat":{"lightContext":true,"model":"HAIKU"}}}`, nil},
		"a stored heartbeat": {november, beats, "",
			[]string{"openclaw automations edit JOB --light-context --model HAIKU"}},
		"cron": {oauth, cron, "",
			[]string{"openclaw cron edit 7 --model HAIKU", "openclaw cron edit 'a b' --model HAIKU"}},
		"sub-agents": {oauth, children, `{"defaults":{"subagents":{"model":"HAIKU"}}}`, nil},
		"fallbacks stay": {defaults(`subagents: {model: {primary: "OPUS", fallbacks: ["a/b"]}}`), children,
			`{"defaults":{"subagents":{"model":{"primary":"HAIKU"}}}}`, nil},
		"agents' own": {`agents: {list: [{id: "a", model: "OPUS"}, {id: "b", model: {primary: "OPUS"}}, ` +
			`{id: "c", model: "OPUS"}]}`,
			Edits{Model: haiku, Agents: []string{"B"}}, `{"defaults":{"model":{"primary":"HAIKU"}}}`,
			[]string{"openclaw config set 'agents.list[0].model' HAIKU",
				"openclaw config set 'agents.list[1].model.primary' HAIKU"}},

		"an allowlist": {defaults(`models: {"OPUS": {}}`), children,
			`{"defaults":{"models":{"HAIKU":{}},"subagents":{"model":"HAIKU"}}}`, nil},
		"an empty map": {defaults(`models: {}`), children, `{"defaults":{"subagents":{"model":"HAIKU"}}}`, nil},
		"a wildcard": {defaults(`models: {"anthropic/*": {}}`), children,
			`{"defaults":{"subagents":{"model":"HAIKU"}}}`, nil},
		"a policy": {september + defaults(`models: {"OPUS": {}}, modelPolicy: {allow: ["OPUS"]}`),
			Edits{CronModel: haiku, CronJobs: []string{"7"}}, "",
			[]string{"openclaw config set 'agents.defaults.modelPolicy.allow[1]' HAIKU",
				"openclaw automations edit 7 --model HAIKU"}},
		"an alias in a policy": {september + defaults(`models: {"HAIKU": {alias: "small"}}, `+
			`modelPolicy: {allow: ["small"]}`),
			children, `{"defaults":{"subagents":{"model":"HAIKU"}}}`, nil},
	})
}

func TestPatchOfRetentionBesideOtherProviders(t *testing.T) {
	const long = `{"params":{"cacheRetention":"long"}}`
	beside := func(other prune.Model) Edits { return Edits{CacheRetention: time.Hour, InUse: []prune.Model{other}} }
	checkPatches(t, map[string]patchCase{
		"one provider": {september, beside(haiku), `{"defaults":` + long + `}`, nil},
		"no new allowlist": {september, beside(qwen), `{"defaults":{"models":{"OPUS":` + long + `},"modelPolicy":{}}}`,
			nil},
		"a migrated config": {`meta: {lastTouchedVersion: "2026.9.6", migrations: {modelPolicyAllowlist: true}}`,
			beside(qwen),
			`{"defaults":{"models":{"OPUS":` + long + `}}}`, nil},
		"in July": {oauth, beside(qwen), `{"defaults":` + long + `}`, nil},
		"Gemini and a map": {defaults(`models: {"a/b": {}}`), beside(gemini),
			`{"defaults":{"models":{"OPUS":` + long + `}}}`, nil},
		"with a new model": {defaults(`models: {"OPUS": {}}`),
			Edits{CacheRetention: time.Hour, RetentionFor: []prune.Model{opus, haiku}, SubagentModel: haiku},
			`{"defaults":{"models":{"HAIKU":{},"OPUS":` + long +
				`},"subagents":{"model":"HAIKU"},"params":{"cacheRetention":"long"}}}`, nil},
	})
}

func TestPatchOfPruningHoldsNoListThatTheConfigHas(t *testing.T) {
	config := defaults(`contextPruning: {softTrim: {maxChars: 9000}, tools: {deny: ["read"]}}`)
	edited := func(change func(*settings.Pruning)) Edits {
		pruning := setup{config: config}.resolve(t).Settings
		pruning.Mode = settings.ModeCacheTTL
		change(&pruning)
		return Edits{Pruning: &pruning}
	}
	const on = `{"defaults":{"contextPruning":{"mode":"cache-ttl","ttl":"5m"`
	checkPatches(t, map[string]patchCase{
		"on": {config, edited(func(*settings.Pruning) {}), on + `}}}`, nil},
		"off": {config, edited(func(p *settings.Pruning) {
			p.Mode = settings.ModeOff
		}), `{"defaults":{"contextPruning":{"mode":"off"}}}`, nil},
		"back to a default": {config, edited(func(p *settings.Pruning) { p.MaxChars = 4000 }),
			on + `,"softTrim":{"maxChars":4000}}}}`, nil},
		"another list": {config, edited(func(p *settings.Pruning) { p.Deny = []string{"exec"} }), on + `}}}`,
			[]string{`openclaw config set agents.defaults.contextPruning.tools.deny '["exec"]' --strict-json`}},
	})
}

func TestWhatCannotBeWritten(t *testing.T) {
	windowFor := func(provider, id string) Edits {
		return Edits{WindowTokens: 100_000, WindowFor: []prune.Model{{Provider: provider, ID: id}}}
	}
	for reason, c := range map[string]patchCase{
		"Gemini": {config: defaults(`model: {fallbacks: ["google/gemini-2.5-flash"]}`),
			edits: Edits{CacheRetention: time.Hour}},
		"unlisted":    {config: september, edits: windowFor("anthropic", "unlisted")},
		"my-proxy":    {config: september, edits: windowFor("my-proxy", opus.ID)},
		"job's id":    {config: oauth, edits: Edits{CronModel: haiku}},
		"off already": {config: defaults(`heartbeat: {every: "0m"}`), edits: Edits{HeartbeatLight: true}},
		"house/small": {config: `models: {providers: {house: {models: [{id: "large"}]}}}`,
			edits: Edits{Model: prune.Model{Provider: "house", ID: "small"}}},
	} {
		r := setup{config: c.config}.resolve(t)
		patch := r.Patch(c.edits)
		same(t, reason, r.CanWrite(c.edits), false)
		same(t, reason+", fragment", string(patch.Config), "{}")
		shows(t, strings.Join(patch.Notes, "\n"), reason)
	}
}

func TestAPlanIsStatedOnceItIsMerged(t *testing.T) {
	pruning := settings.Defaults()
	pruning.Mode = settings.ModeCacheTTL
	plan := Edits{
		Pruning: &pruning, HeartbeatEvery: new(2 * time.Hour), HeartbeatIsolated: true, HeartbeatLight: true,
		HeartbeatModel: haiku, SubagentModel: haiku, Model: opus,
		IdleReset: time.Hour, WindowTokens: 100_000, CacheRetention: time.Hour,
	}
	for _, release := range []string{oauth, september + oauth} {
		s := setup{config: release}
		same(t, "before", s.resolve(t).Stated(opus), Edits{})
		s.files = texts{"patch.json": string(s.resolve(t).Patch(plan).Config)}
		s.options.ConfigFile = "patch.json"
		r := s.resolve(t)
		same(t, "after", r.Stated(opus), plan)
		same(t, "warnings", warningsOf(r), "")
		for row, want := range map[string]string{
			"heartbeat.lightContext": "true", "subagents.model": haiku.String(), "model.primary": opus.String(),
			"session.reset.idleMinutes": "60",
		} {
			same(t, row, rowOf(r, row).Value.String(), want)
		}
	}
}

func TestAnIdleLimitThatDoesNotActIsNotStated(t *testing.T) {
	for session, want := range map[string]time.Duration{
		`reset: {idleMinutes: 60}`: time.Hour, `idleMinutes: 60`: time.Hour,
		`reset: {mode: "none", idleMinutes: 60}`: 0,
	} {
		same(t, session, setup{config: "session: {" + session + "}"}.resolve(t).Stated(opus).IdleReset, want)
	}
}

func TestAMistypedResetGetsAWarning(t *testing.T) {
	r := setup{config: `session: {reset: {mode: "idle.", idleMinutes: "1h"}}`}.resolve(t)
	shows(t, warningsOf(r), "session.reset.mode must be", "session.reset.idleMinutes must be")
}

func TestACodeFenceIsNamed(t *testing.T) {
	shows(t, setup{files: texts{"home/openclaw.json": "```json\n{}\n```"}}.failure(t), "code fences")
}

func TestAPatchLoosensNoLimit(t *testing.T) {
	for name, c := range map[string]patchCase{
		"heartbeats": {config: defaults(`heartbeat: {every: "4h"}`), edits: Edits{HeartbeatEvery: new(time.Hour)}},
		"a reset":    {config: `session: {reset: {idleMinutes: 30}}`, edits: Edits{IdleReset: time.Hour}},
		"a cap":      {config: defaults(`contextTokens: 60000`), edits: Edits{WindowTokens: 100_000}},
		"a window":   {config: september, edits: Edits{WindowTokens: 5_000_000}},
	} {
		patch := setup{config: c.config}.resolve(t).Patch(c.edits)
		same(t, name, string(patch.Config), "{}")
		same(t, name+", obstacles", len(patch.Obstacles), 1)
	}
}
