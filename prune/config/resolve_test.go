package config

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/settings"
)

func dotEnv(text string) texts { return texts{"home/.env": text} }

func TestAuthAndSmartDefaults(t *testing.T) {
	const both = `profiles: {k: {provider: "anthropic", mode: "api_key"}, c: {provider: "claude-cli"}, ` +
		`o: {provider: "openai", mode: "oauth"}}`
	clocked, bare := Turn{opus, true}, Turn{opus, false}
	for name, c := range map[string]struct {
		setup
		want string // auth, mode, ttl, heartbeat
	}{
		"the flag": {setup{config: oauth, flags: texts{"auth": "other"}, session: turns(clocked)},
			"other off 5m 30m"},
		"order.anthropic": {setup{config: `auth: {` + both +
			`, order: {anthropic: ["o", "k"], "claude-cli": ["c"]}}`}, "api-key cache-ttl 1h 30m"},
		"order.claude-cli": {setup{config: `auth: {` + both + `, order: {"claude-cli": ["c"]}}`},
			"oauth cache-ttl 1h 1h"},
		"profiles before keys": {setup{config: oauth, files: dotEnv("ANTHROPIC_API_KEY=x")}, "oauth cache-ttl 1h 1h"},
		"mixed profiles":       {setup{config: `auth: {` + both + `}`, session: turns(bare)}, "other off 5m 30m"},
		"a token before a key": {setup{config: `env: {ANTHROPIC_OAUTH_TOKEN: "x"}`,
			files: dotEnv("ANTHROPIC_API_KEY=x")}, "oauth cache-ttl 1h 1h"},
		"a key": {setup{config: september, files: dotEnv("export ANTHROPIC_API_KEY='x'")},
			"api-key cache-ttl 1h 30m"},
		"an empty key": {setup{config: september, files: dotEnv("ANTHROPIC_API_KEY="), session: turns(bare)},
			"other off 5m 30m"},
		"this shell's key": {
			setup{config: `env: {ANTHROPIC_API_KEY: "${K}"}`, env: texts{apiKeyName: "x", "K": "x"},
				session: turns(bare)}, "other off 5m 30m",
		},
		"a mode forgoes the ttl": {setup{config: oauth + defaults(`contextPruning: {mode: "cache-ttl"}`)},
			"oauth cache-ttl 5m 1h"},
		"the turn before last": {setup{config: september, session: turns(bare, Turn{qwen, false}, clocked)},
			"anthropic cache-ttl 1h 30m?"},
		"an older turn":    {setup{config: september, session: turns(bare, bare, clocked)}, "other off 5m 30m"},
		"no eligible turn": {setup{config: september, session: turns(Turn{qwen, true})}, "other? off? 5m 30m?"},
		"nothing known": {setup{files: dotEnv("ANTHROPIC_OAUTH_TOKEN=x"), session: turns(bare)},
			"anthropic? cache-ttl? 1h? 30m?"},
	} {
		r := c.resolve(t)
		var got []string
		for _, key := range []string{"auth", "contextPruning.mode", "contextPruning.ttl", "heartbeat.every"} {
			row := rowOf(r, key)
			got = append(got, row.Value.String()+map[bool]string{true: "?"}[row.Assumed])
		}
		same(t, name, strings.Join(got, " "), c.want)
		same(t, name+", preview", r.Preview, name == "nothing known")
	}
}

func TestServerSide(t *testing.T) {
	provider := func(members string) string {
		return september + "models: {providers: {anthropic: {" + members + "}}},"
	}
	shell := texts{apiKeyName: secret}
	for name, c := range map[string]struct {
		setup
		serverSide, assumed bool
	}{
		"a profile":       {setup{config: september + apiKey}, true, false},
		"before 2026.9.2": {setup{config: apiKey, flags: texts{"engine": "2026.9.1"}}, false, false},
		"oauth":           {setup{config: september + oauth, env: shell}, false, false},
		"a proxy":         {setup{config: apiKey + provider(`baseUrl: "https://proxy.example"`)}, false, false},
		"a proxy in .env": {setup{config: september + apiKey,
			files: dotEnv("ANTHROPIC_BASE_URL=https://proxy.example")}, false, false},
		"the provider's URL": {setup{config: apiKey + provider(`baseUrl: "https://api.anthropic.com/v1"`),
			files: dotEnv("ANTHROPIC_BASE_URL=https://proxy.example")}, true, false},
		"an unset URL":        {setup{config: apiKey + provider(`baseUrl: "${URL}"`)}, false, true},
		"the provider's key":  {setup{config: provider(`apiKey: "${K}"`), files: dotEnv("K=" + secret)}, true, false},
		"a token as that key": {setup{config: provider(`apiKey: "sk-ant-oat01-x"`)}, false, false},
		"a token in .env": {setup{config: september, files: dotEnv("ANTHROPIC_API_KEY=sk-ant-oat01-x")}, false,
			false},
		"this shell's key": {setup{config: september, env: shell, session: turns(Turn{opus, true})}, true, true},
		"no key in sight":  {setup{config: september, session: turns(Turn{opus, true})}, false, true},
		"nothing known":    {setup{flags: texts{"engine": "2026.9"}, env: shell}, false, true},
		"another provider": {setup{config: september + apiKey, session: Session{Last: qwen}}, false, false},
	} {
		r := c.resolve(t)
		same(t, name, [...]bool{r.Route(r.Model).ServerSide, r.AuthAssumed}, [...]bool{c.serverSide, c.assumed})
	}
	same(t, "a provider's key switches nothing on", setup{config: provider(`apiKey: "x"`)}.resolve(t).Settings.Mode,
		settings.ModeOff)
}

func TestEligibility(t *testing.T) {
	gpt := prune.Model{Provider: "openai", ID: "gpt-5.4"}
	for members, want := range map[string]bool{
		``: true, `baseUrl: "https://proxy.example"`: false,
		`baseUrl: "https://proxy.example", models: [{id: "gpt-5.4", compat: {supportsPromptCacheKey: true}}]`: true,
		`models: [{id: "gpt-5.4", compat: {supportsPromptCacheKey: false}}]`:                                  false,
	} {
		same(t, members, setup{config: september + "models: {providers: {openai: {" + members +
			"}}}"}.resolve(t).Eligible(gpt), want)
	}
	for harness, want := range map[string]string{"": "", "pi": "", "openclaw": "", "codex": "codex"} {
		r := setup{session: Session{Harness: harness}}.resolve(t)
		same(t, "runtime", r.Runtime, want)
		same(t, harness+" in a preview", [...]bool{r.Eligible(opus), r.Route(opus).Eligible},
			[...]bool{want == "", want == ""})
	}
}

func TestNextModel(t *testing.T) {
	s := setup{
		config: `models: {providers: {proxy: {api: "anthropic-messages"}}}, agents: {defaults: {model: "a/b"}, ` +
			`list: [{id: "ops", model: {primary: "c/d/e"}}]}`,
		session: Session{Last: qwen, Uses: []Use{{Model: opus}, {Model: qwen}}},
	}
	same(t, "the last request's", s.resolve(t).Model, qwen)
	s.session.Recorded = prune.Model{Provider: opus.Provider, ID: opus.ID}
	same(t, "the record's", s.resolve(t).Model, opus)
	s.flags = texts{"model": "ollama/other"}
	same(t, "the API of the provider's last request", s.resolve(t).Model,
		prune.Model{Provider: "ollama", ID: "other", API: "ollama"})
	s.flags = texts{"model": "proxy/x/y"}
	same(t, "the config's API", s.resolve(t).Model,
		prune.Model{Provider: "proxy", ID: "x/y", API: "anthropic-messages"})
	s.session.Agent = "ops"
	same(t, "the agent's", s.resolve(t).primaryModel, prune.Model{Provider: "c", ID: "d/e"})
	shows(t, setup{flags: texts{"model": "opus"}}.failure(t), "a provider and a model")
}

func TestWindow(t *testing.T) {
	const row = `models: {providers: {anthropic: {models: [{id: "claude-opus-4-5", ` +
		`contextWindow: 90, contextTokens: 80}]}}},`
	billed := func(tokens int) Session { return Session{Uses: []Use{{opus, tokens}, {qwen, 2_000_000}}} }
	record := Session{Recorded: opus, RecordedWindow: 70, Uses: billed(300_000).Uses}
	for name, c := range map[string]struct {
		setup
		window, stated int
	}{
		"the flag": {setup{config: row + defaults("contextTokens: "+
			"50"), flags: texts{"window": "99"}}, 99, 99},
		"the row":                {setup{config: row, session: record}, 80, 80},
		"the record":             {setup{session: record}, 70, 70},
		"another model's record": {setup{session: Session{Recorded: qwen, RecordedWindow: 70}}, 200_000, 200_000},
		"bills that fit":         {setup{session: billed(200_000)}, 200_000, 200_000},
		"bills that do not":      {setup{session: billed(200_001)}, 262_144, 200_000},
		"bills at a usual size":  {setup{session: billed(400_000)}, 400_000, 200_000},
		"bills beyond all":       {setup{session: billed(3_000_000)}, 2_097_152, 200_000},
		"the cap":                {setup{config: defaults("contextTokens: 50"), session: billed(300_000)}, 50, 50},
		"the retired cap":        {setup{config: september + defaults("contextTokens: 50")}, 200_000, 200_000},
		"an agent's cap": {setup{config: `agents: {list: [{id: "main", contextTokens: 50}]}`}, 200_000,
			200_000},
	} {
		r := c.resolve(t)
		same(t, name, [...]int{r.Window(opus).Value, r.StatedWindow(opus).Value}, [...]int{c.window, c.stated})
		same(t, name+", source", r.Window(opus).Source == SourceBills, c.window != c.stated)
	}
}

func TestWhichAgentsBeat(t *testing.T) {
	for agents, want := range map[string]string{
		`list: [{id: "main"}, {id: "ops"}]`:                                                    "30m0s 0s",
		`list: [{id: "main"}, {id: "Ops", default: true}]`:                                     "0s 30m0s",
		`entries: {main: {}, ops: {}}, defaults: {heartbeat: {every: "2h"}}`:                   "2h0m0s 2h0m0s",
		`entries: {main: {}, ops: {heartbeat: {}}}, defaults: {heartbeat: {every: "2h"}}`:      "0s 2h0m0s",
		`list: [{id: "main", heartbeat: {every: "0m"}}, {id: "ops", heartbeat: {every: "9"}}]`: "0s 9m0s",
	} {
		every := func(id string) time.Duration {
			return setup{config: "agents: {" + agents + "}",
				session: Session{Agent: id}}.resolve(t).Heartbeat.Every.Value
		}
		same(t, agents, fmt.Sprint(every("main"), every("ops")), want)
	}
}

func TestHeartbeatKeepsClockRunning(t *testing.T) {
	const main = "agent:main:main"
	for _, c := range []struct {
		heartbeat, key string
		want           bool
	}{
		{``, main, true},
		{``, "agent:main:slack:group:1", false},
		{`every: "61m"`, main, false},
		{`every: "0m"`, main, false},
		{`isolatedSession: true`, main, false},
		{`model: "ollama/qwen3"`, main, false},
		{`model: "anthropic/claude-opus-4-5"`, main, true},
		{`session: "slack:group:1"`, main, false},
		{`session: "slack:group:1"`, "agent:main:slack:group:1", true},
	} {
		r := setup{config: oauth + defaults("heartbeat: {"+c.heartbeat+"}"), session: Session{Key: c.key}}.resolve(t)
		same(t, c.heartbeat+" in "+c.key, [...]bool{r.Heartbeat.KeepsClockRunning(),
			strings.Contains(warningsOf(r), "heartbeat")}, [...]bool{c.want, c.want})
	}
	guessed := setup{config: defaults(`contextPruning: {mode: "cache-ttl", ttl: "45m"}`), session: Session{Key: main}}
	same(t, "an interval that may be 1h", guessed.resolve(t).Heartbeat.KeepsClockRunning(), false)
}

func TestCacheRetention(t *testing.T) {
	same(t, "unset", setup{}.resolve(t).CacheRetention(opus), Sourced[time.Duration]{5 * time.Minute, SourceDefault})
	const agents = `agents: {defaults: {params: {%s}, models: {"anthropic/claude-opus-4-5": {params: {%s}}}},
		list: [{id: "main", models: {"anthropic/claude-opus-4-5": {params: {%s}}}, params: {%s}}]}`
	for last := range 4 {
		params := []any{"", "", "", ""}
		for i := range last {
			params[i] = `cacheRetention: "short"`
		}
		params[last] = []string{`cacheRetention: "long"`, `cacheControlTtl: "1h"`}[last%2]
		same(t, fmt.Sprint("level ", last), setup{config: fmt.Sprintf(agents,
			params...)}.resolve(t).CacheRetention(opus).Value, time.Hour)
	}
}

func TestHistoryLimit(t *testing.T) {
	const channels = `channels: {chat: {historyLimit: 1, dmHistoryLimit: 2, dms: {"@a:b": {historyLimit: 3}, ` +
		`free: {historyLimit: 0}}}}`
	for key, want := range map[string]int{
		"chat:group:9": 1, "chat:channel:9:thread:1": 1, "chat:direct:x": 2, "chat:dm:@a:b": 3,
		"chat:direct:@a:b:thread:12": 3,
		"chat:direct:@a:b:topic:4":   3, "chat:dm:free": 0, "other:group:9": 0, "main": 0,
	} {
		same(t, key, setup{config: channels, session: Session{Key: "agent:main:" + key}}.resolve(t).HistoryLimit.Value,
			want)
	}
}

func TestResultMaxChars(t *testing.T) {
	s := setup{config: `agents: {defaults: {contextLimits: {toolResultMaxChars: 1}}, list: [{id: "main"}, ` +
		`{id: "ops", contextLimits: {toolResultMaxChars: 2}}]}`}
	same(t, "the defaults", s.resolve(t).ResultMaxChars.Value, 1)
	s.session.Agent = "ops"
	same(t, "the agent", s.resolve(t).ResultMaxChars.Value, 2)
	s.flags = texts{flagResultMax: "3"}
	same(t, "the flag", s.resolve(t).ResultMaxChars.Value, 3)
	s.flags = texts{"engine": "2026.8"}
	same(t, "retired", s.resolve(t).ResultMaxChars.IsSet(), false)
	shows(t, setup{flags: texts{flagResultMax: "1000001"}}.failure(t), "from 1 to 1000000")
}

func TestContextTokensNeverRaiseAWindow(t *testing.T) {
	same(t, "window", setup{config: defaults("contextTokens: 900000")}.resolve(t).Window(opus).Value, 200_000)
}

func TestAKnownInstallationIsPreviewedOnlyWhenAsked(t *testing.T) {
	same(t, "unasked", setup{config: oauth}.resolve(t).Preview, false)
	same(t, "asked", setup{config: oauth, flags: texts{"mode": "cache-ttl"}}.resolve(t).Preview, true)
}

func TestOnlyAMistakeInALimitOnSizesIsAFlaw(t *testing.T) {
	r := setup{config: defaults(`contextTokens: "many", heartbeat: {every: "often"}`)}.resolve(t)
	same(t, "warnings and flaws", [2]int{len(r.Warnings), len(r.Flaws)}, [2]int{2, 1})
	shows(t, r.Flaws[0].Warning, "contextTokens")
}
