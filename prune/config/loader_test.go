package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"prunectl/prune/settings"
)

func withTTL(ttl string) string { return "{" + defaults(`contextPruning: {ttl: "`+ttl+`"}`) + "}" }

func TestWhichFileIsRead(t *testing.T) {
	all := texts{"home/openclaw.json": withTTL("1m"), "home/clawdbot.json": withTTL("2m"), "me/c.json": withTTL("3m"),
		"copy.json": withTTL("4m")}
	for name, c := range map[string]struct {
		setup
		minutes time.Duration
	}{
		"the new name first": {setup{files: all}, 1},
		"the old name":       {setup{files: texts{"home/clawdbot.json": withTTL("2m")}}, 2},
		"~ in the variable": {setup{files: all, env: texts{"HOME": "me"},
			options: Options{InstallationConfig: "~/c.json"}}, 3},
		"the flag": {setup{files: all, flags: texts{"openclaw-config": "copy.json"},
			options: Options{InstallationConfig: "me/c.json"}}, 4},
	} {
		same(t, name, c.resolve(t).Settings.TTL, c.minutes*time.Minute)
	}
}

func TestABrokenConfigNamesItsInstallationAndAWayRound(t *testing.T) {
	broken := setup{config: "a: " + secret}
	_, err := broken.try(t)
	mistake, _ := errors.AsType[*Error](err)
	same(t, "installation", mistake.Installation, "home")
	shows(t, err.Error(), "line 1", "--openclaw-config none")
	broken.flags = texts{"openclaw-config": "none"}
	same(t, "known", broken.resolve(t).Known, false)

	_, err = setup{config: oauth, files: texts{ProjectFile: "contextPruning: {mode: '${UNSET}'}"}}.try(t)
	mistake, _ = errors.AsType[*Error](err)
	same(t, "a shared file's installation", mistake.Installation, "")
}

func TestJSON5ThatTheLibraryRefuses(t *testing.T) {
	shows(t, setup{config: "\na: 'C:\\Program CANARY'"}.failure(t), "line 2", `backslash as \\`)
	shows(t, setup{config: `a: "\x41"`}.failure(t), "line 1", `\u0041`)
	shows(t, setup{config: "ümlaut: 1"}.failure(t), "line 1", "in quotes")
}

func TestABrokenLinkIsNotAMissingFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.Symlink("absent", ProjectFile) != nil {
		t.Skip("no links here")
	}
	if _, err := NewLoader(Options{Flags: NewLayer()}); err == nil {
		t.Error("its budgets are dropped in silence")
	}
}

func TestIncludes(t *testing.T) {
	s := setup{
		config: defaults(`contextPruning: {$include: ["a.json", "../common/b.json"], ttl: "3m", tools: {deny: ["c"]}}`),
		files:  texts{"home/a.json": `{ttl: "1m", tools: {deny: ["a"]}}`, "common/b.json": `{tools: {deny: ["b"]}}`},
	}
	shows(t, s.failure(t), "outside", includeRootsName)
	s.env = texts{includeRootsName: "absent" + string(os.PathListSeparator) + "common"}
	r := s.resolve(t)
	same(t, "a sibling key", r.Settings.TTL, 3*time.Minute)
	same(t, "a list", r.Settings.Deny, []string{"a", "b", "c"})
}

func TestVariables(t *testing.T) {
	ttl := defaults(`contextPruning: {ttl: "${IDLE}"}`)
	own := texts{"IDLE": "4m"}
	for name, c := range map[string]struct {
		setup
		minutes time.Duration
	}{
		".env first": {setup{config: ttl + `env: {vars: {IDLE: "2m"}}`, files: texts{"home/.env": "IDLE=1m"},
			env: own}, 1},
		"env.vars":        {setup{config: ttl + `env: {vars: {IDLE: "2m"}}`, env: own}, 2},
		"env":             {setup{config: ttl + `env: {IDLE: "3m"}`, env: own}, 3},
		"prunectl's own":  {setup{config: ttl, env: own}, 4},
		"unset":           {setup{config: ttl}, 5},
		"escaped":         {setup{config: defaults(`contextPruning: {ttl: "$${IDLE}"}`), env: own}, 5},
		"old line ends":   {setup{config: ttl, files: texts{"home/.env": "# a\rIDLE=8m\r"}}, 8},
		"past a bad line": {setup{config: ttl, files: texts{"home/.env": "odd-one " + secret + "\nIDLE=6m"}}, 6},
		"in a shared file": {setup{config: oauth,
			files: texts{"home/.env": "N=7", ProjectFile: "contextPruning: {ttl: '${N}m'}"}}, 7},
	} {
		r := c.resolve(t)
		same(t, name, r.Settings.TTL, c.minutes*time.Minute)
		same(t, name+", assumed", rowOf(r, "contextPruning.ttl").Assumed, name == "unset")
		shows(t, warningsOf(r))
	}
	number := setup{config: defaults(`contextPruning: {keepLastAssistants: "${N}"}`), env: texts{"N": "7"}}
	same(t, "a number", number.resolve(t).Settings.KeepLastAssistants, 7)
	number.env["N"] = secret
	shows(t, number.failure(t), "keepLastAssistants, from ${N}, must be a whole number")
}

func TestReplacedTextIsNeverShown(t *testing.T) {
	r := setup{
		config: defaults(`model: "anthropic/${KEY}", heartbeat: {every: "${KEY}", model: "${KEY}"},
			params: {cacheRetention: "${KEY}"},
			contextPruning: {mode: "cache-ttl", ttl: "${KEY}", hardClear: {placeholder: "${KEY}"},
				tools: {allow: ["${KEY}"], deny: ["${TOOL}"]}}`),
		files:   texts{"home/.env": "KEY=" + secret + "\nTOOL=Web_*"},
		session: Session{Tools: slices.Values([]string{"read", "web_fetch", "web_fetch"})},
	}.resolve(t)
	same(t, "the pattern takes effect", r.Settings.Deny, []string{"${TOOL}", "web_fetch"})
	report, err := json.Marshal(r.Report())
	must(t, err)
	shows(t, string(report), `["${TOOL}"]`, `"${KEY}"`)
	chosen := r.Settings
	chosen.Deny = append(slices.Clone(chosen.Deny), "exec")
	patch := r.Patch(Edits{Pruning: &chosen, CacheRetention: time.Hour, SubagentModel: haiku})
	shows(t, fmt.Sprint(string(patch.Config), patch.Commands, patch.Notes), `["${TOOL}","exec"]`)
	shows(t, fmt.Sprint(r.Stated(opus)))
	shows(t, fmt.Sprint(r.Settings, r.primaryModel, r.Heartbeat))
}

func TestSessionStore(t *testing.T) {
	for config, want := range map[string]string{`session: {store: "~/${DIR}/{agentId}.json"}`: "~/d/{agentId}.json",
		oauth: "", "broken": ""} {
		loader, err := setup{config: config, env: texts{"DIR": "d"}}.loader(t)
		must(t, err)
		same(t, config, loader.SessionStore("home"), want)
	}
}

func TestMisplacedAndRetiredKeys(t *testing.T) {
	for config, want := range map[string]string{
		`contextPruning: {}`: "at the top of the file; " +
			"move it to agents.defaults",
		`agents: {list: [{id: "a", contextPruning: {}}]}`:              "under agents.list[0];",
		`channels: {x: {dms: {CANARY: {contextPruning: {}}}}}`:         "under channels.x;",
		september + defaults(`contextPruning: {softTrimRatio: 0.1}`):   "doctor --fix",
		september + defaults(`contextLimits: {toolResultMaxChars: 9}`): "retired contextLimits.toolResultMaxChars",
		september + defaults(`contextTokens: 9`):                       "retired agents.defaults.contextTokens",
	} {
		shows(t, warningsOf(setup{config: config}.resolve(t)), want)
	}
	shows(t, setup{config: defaults(`contextPrunning: {}`)}.failure(t),
		"the nearest valid one is agents.defaults.contextPruning")
	shows(t, setup{config: september, flags: texts{"max-chars": "9"}}.failure(t), "--max-chars is fixed")
	shows(t, setup{config: september, flags: texts{flagResultMax: "9"}}.failure(t), "--tool-result-max-chars is fixed")
}

func TestRelease(t *testing.T) {
	for yaml, want := range map[string]string{
		"engine: 2026.10": "OpenClaw 2026.10.1 (unchecked)", "engine: 2026.7": "OpenClaw 2026.7.1",
		"engine: 2026.11": "OpenClaw 2026.11.10 (unchecked)", "engine: auto": "OpenClaw 2026.9.6",
	} {
		r := setup{config: september, files: texts{ProjectFile: yaml}}.resolve(t)
		same(t, yaml, r.ReleaseInfo().String(), want)
		same(t, "warnings", len(r.Warnings), 0)
	}
}

func TestBudgets(t *testing.T) {
	loader, err := setup{files: texts{"b.json": `{budgets: {maxPromptTokens: 80000, maxRatio: 0.1}}`},
		options: Options{ConfigFile: "b.json"}}.loader(t)
	must(t, err)
	same(t, "from JSON", loader.Budgets(), Budgets{MaxRatio: Sourced[float64]{0.1, "b.json"},
		MaxPromptTokens: Sourced[int]{80000, "b.json"}})
	same(t, "set", [...]bool{Budgets{MaxPromptTokens: Sourced[int]{0, SourceFlag}}.IsSet(), Budgets{}.IsSet()},
		[...]bool{true, false})
	shows(t, setup{files: texts{"b.json": `{budget: {maxRatio: 0.1}}`},
		options: Options{ConfigFile: "b.json"}}.failure(t), "valid one is budgets")

	shows(t, setup{flags: texts{"max-ratio": "1.5"}}.failure(t), "percentage")
	shows(t, setup{flags: texts{"max-growth": "5"}}.failure(t), "percentage")
	setup{flags: texts{"max-ratio": "1", "max-growth": "150%"}}.resolve(t)
	stored := setup{files: texts{ProjectFile: "budgets: {maxRatio: 1.5}"}}.resolve(t)
	same(t, "a stored ratio", stored.config.Budgets.MaxRatio.Value, 1.5)
	shows(t, warningsOf(stored), "means 150%")
}

func TestLimits(t *testing.T) {
	var manyKeys strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&manyKeys, "k%d: 1\n", i)
	}
	shows(t, setup{files: texts{ProjectFile: manyKeys.String()}}.failure(t), "limit of 200 keys")
	shows(t, setup{
		config: "$include: [" + strings.Repeat(`"a.json",`, 990) + "]",
		files:  texts{"home/a.json": "{}" + strings.Repeat(" ", 100_000)},
	}.failure(t), "limit of 1 MiB")
	doubling := setup{config: defaults(`contextPruning: {ttl: "${A}"}`),
		files: texts{"home/.env": "A=1\n" + strings.Repeat("A=${A}${A}\n", 60)}}
	same(t, "ttl", doubling.resolve(t).Settings.TTL, settings.Defaults().TTL)
}
