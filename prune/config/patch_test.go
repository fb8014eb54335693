package config

import (
	"strings"
	"testing"
	"time"

	"prunectl/prune/settings"
)

// opusRow has the limits and prices that Anthropic gives for the model.
const opusRow = `{"id":"claude-opus-4-5","name":"Claude Opus 4.5","reasoning":true,"input":["text","image"],` +
	`"contextWindow":200000,"contextTokens":100000,"maxTokens":64000,` +
	`"cost":{"input":5,"output":25,"cacheRead":0.5,"cacheWrite":6.25}}`

func TestPatch(t *testing.T) {
	const set = "openclaw config set "
	rarer, off := Edits{HeartbeatEvery: new(2 * time.Hour)}, Edits{HeartbeatEvery: new(time.Duration(0))}
	idle, window, long := Edits{IdleReset: 4 * time.Hour}, Edits{WindowTokens: 100_000},
		Edits{CacheRetention: time.Hour}
	pruning := settings.Defaults()
	pruning.Mode, pruning.TTL, pruning.MaxChars = settings.ModeCacheTTL, time.Hour, 8000
	for name, c := range map[string]struct {
		config                   string
		edits                    Edits
		fragment, commands, note string
	}{
		"nothing": {oauth, Edits{}, `{}`, "", ""},
		"pruning keeps the smart ttl": {oauth, Edits{Pruning: &pruning},
			`{"agents":{"defaults":{"contextPruning":{"mode":"cache-ttl","ttl":"1h","softTrim":{"maxChars":8000}}}}}`,
			"", "holds contextPruning.softTrim.maxChars."},
		"pruning, later": {september, Edits{Pruning: &pruning},
			`{"agents":{"defaults":{"contextPruning":{"mode":"cache-ttl","ttl":"1h"}}}}`, "", ""},

		"one agent": {oauth, off, `{"agents":{"defaults":{"heartbeat":{"every":"0m"}}}}`, "", ""},
		"all agents": {`agents: {defaults: {heartbeat: {}}, list: [{id: "a"}, {id: "b"}]}`, rarer,
			`{"agents":{"defaults":{"heartbeat":{"every":"2h"}}}}`, "", ""},
		"a list's first": {`agents: {list: [{id: "a"}, {id: "b"}]}`, rarer, `{}`,
			set + `'agents.list[0].heartbeat.every' 2h`, ""},
		"the default entry": {september + `agents: {entries: {a: {}, b: {default: true}}}`,
			Edits{HeartbeatIsolated: true},
			`{"agents":{"entries":{"b":{"heartbeat":{"isolatedSession":true}}}}}`, "", ""},
		"several entries": {september + `agents: {ownership: "explicit", entries: {a: {heartbeat: {}}, ` +
			`b: {heartbeat: {}}, c: {}}}`, rarer,
			`{"agents":{"entries":{"a":{"heartbeat":{"every":"2h"}},"b":{"heartbeat":{"every":"2h"}}},` +
				`"ownership":"explicit"}}`, "", ""},
		"none beats more": {`agents: {list: [{id: "a", heartbeat: {every: "0m"}}, ` +
			`{id: "b", heartbeat: {every: "9h"}}, {id: "c", heartbeat: {}}]}`, rarer,
			`{}`, set + `'agents.list[2].heartbeat.every' 2h`, ""},
		"already off": {defaults(`heartbeat: {every: "0m"}`), rarer, `{}`, "", "off already"},
		"before jobs": {`meta: {lastTouchedVersion: "2026.11.4"}`, rarer,
			`{"agents":{"defaults":{"heartbeat":{"every":"2h"}}}}`, "", ""},
		"a stored job": {november, rarer, `{}`, "openclaw automations edit JOB --every 2h", "JOB"},
		"a job, off":   {november, off, `{}`, "openclaw automations disable JOB", "JOB"},
		"a job, isolated": {november, Edits{HeartbeatIsolated: true}, `{}`,
			"openclaw automations edit JOB --session isolated", "JOB"},

		"daily by default": {oauth, idle, `{"session":{"reset":{"mode":"daily","idleMinutes":240}}}`, "", ""},
		"idle as before": {`session: {reset: {mode: "idle"}}`, idle,
			`{"session":{"reset":{"mode":"idle","idleMinutes":240}}}`, "", ""},
		"idle, later": {september, idle, `{"session":{"reset":{"mode":"idle","idleMinutes":240}}}`, "", ""},
		"daily as before": {september + `session: {reset: {mode: "daily"}}`, idle,
			`{"session":{"reset":{"mode":"daily","idleMinutes":240}}}`, "", ""},

		"the cap": {oauth, window, `{"agents":{"defaults":{"contextTokens":100000}}}`, "",
			"holds agents.defaults.contextTokens"},
		"a row": {september + `models: {providers: {anthropic: {models: [{id: "x"}, {id: "claude-opus-4-5"}]}}}`,
			window,
			`{}`, set + `'models.providers.anthropic.models[1].contextTokens' 100000`, ""},
		"a new row": {september, window, `{"models":{"providers":{"anthropic":{"models":[` + opusRow + `]}}}}`, "", ""},
		"a row for a list": {september + `models: {providers: {Anthropic: {models: []}}}`, window,
			`{}`, set + `models.providers.Anthropic.models '[` + opusRow + `]' --strict-json --merge`, ""},

		"no allowlist": {defaults(`models: {"a/b": {}}`), long,
			`{"agents":{"defaults":{"params":{"cacheRetention":"long"}}}}`, "", ""},
		"a listed model": {defaults(`models: {"anthropic/claude-opus-4-5": {}}`), long,
			`{"agents":{"defaults":{"models":{"anthropic/claude-opus-4-5":{"params":{"cacheRetention":"long"}}}}}}`, "",
			""},
		"an agent's own": {`agents: {list: [{id: "a", params: {cacheRetention: "short"}}]}`, long,
			`{"agents":{"defaults":{"params":{"cacheRetention":"long"}}}}`,
			set + `'agents.list[0].params.cacheRetention' long`, ""},
	} {
		patch := setup{config: c.config}.resolve(t).Patch(c.edits)
		same(t, name, string(patch.Config), c.fragment)
		same(t, name+", commands", strings.Join(patch.Commands, "\n"), c.commands)
		same(t, name+", has notes", len(patch.Notes) > 0, c.note != "")
		shows(t, strings.Join(patch.Notes, "\n"), c.note)
	}
}

func TestAnIdleResetMindsTheOtherResets(t *testing.T) {
	patchOf := func(session string) Patch {
		return setup{config: september + "session: {" + session + "}"}.resolve(t).Patch(Edits{IdleReset: time.Hour})
	}
	shows(t, string(patchOf("reset: {idleMinutes: 600}").Config), `"mode":"daily"`)
	shows(t, string(patchOf("reset: {atHour: 4}").Config), `"mode":"daily"`)
	const own = `reset: {mode: "idle", idleMinutes: 30}, resetByType: {group: {}, direct: {idleMinutes: 240}},
		resetByChannel: {discord: {mode: "daily"}, slack: {mode: "idle", idleMinutes: 10}}`
	same(t, "only the looser rules", string(patchOf(own).Config), `{"session":{`+
		`"resetByChannel":{"discord":{"mode":"daily","idleMinutes":60}},`+
		`"resetByType":{"direct":{"mode":"idle","idleMinutes":60}}}}`)
}

func TestASessionsOwnResetRuleComesFirst(t *testing.T) {
	const config = `session: {reset: {idleMinutes: 30}, resetByChannel: {discord: {mode: "daily"}},
		resetByType: {group: {}, dm: {idleMinutes: 240}, thread: {mode: "none"}}}`
	resets := setup{config: config}.resolve(t).config.gateway.sessions.resets
	for key, want := range map[string]time.Duration{
		"agent:main:main": 4 * time.Hour, "agent:main:telegram:group:1": 30 * time.Minute,
		"agent:main:telegram:group:1:topic:2": 0, "agent:main:discord:direct:1": 0,
	} {
		same(t, key, resets.idleLimitOf(key), want)
	}
}
