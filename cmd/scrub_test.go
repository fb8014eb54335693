package cmd_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// findingKeys are those of the strings in a report that are findings, and not names or sentences.
var findingKeys = []string{
	"actions", "cache", "costUnit", "engine", "kind", "mode", "outcome", "role", "status", "trigger", "verdict",
	"version",
}

// figuresOf lists a JSON report's exit code, numbers and findings.
func figuresOf(r result) []string {
	figures := []string{fmt.Sprint("exit ", r.code)}
	var walk func(path, key string, value any)
	walk = func(path, key string, value any) {
		switch value := value.(type) {
		case object:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk(path+"."+key, key, value[key])
			}
		case []any:
			figures = append(figures, fmt.Sprint(path, " has ", len(value)))
			for _, item := range value {
				walk(path, key, item)
			}
		case float64:
			figures = append(figures, fmt.Sprintf("%s %.9g", path, value))
		case string:
			if slices.Contains(findingKeys, key) || strings.HasSuffix(path, "byTrigger.name") ||
				strings.HasSuffix(path, "byCache.name") {
				figures = append(figures, path+" "+value)
			}
		default:
			figures = append(figures, fmt.Sprint(path, " ", value))
		}
	}
	var report any
	_ = json.Unmarshal([]byte(r.out), &report) // A run that fails has only its exit code.
	walk("", "", report)
	// Rows that tie are listed by their names, which change.
	slices.Sort(figures)
	return figures
}

func mustHaveSameFigures(t *rapid.T, command string, original, scrubbed result) {
	want, got := figuresOf(original), figuresOf(scrubbed)
	if !slices.Equal(want, got) {
		onlyIn := func(some, others []string) []string {
			isInOthers := func(figure string) bool { return slices.Contains(others, figure) }
			return slices.DeleteFunc(slices.Clone(some), isInOthers)
		}
		t.Fatalf("%s lost %q and gained %q", command, onlyIn(want, got), onlyIn(got, want))
	}
}

func mustHoldNoSecret(t *rapid.T, text string) {
	for _, secret := range secrets {
		if strings.Contains(strings.ToLower(text), strings.ToLower(secret)) {
			t.Fatalf("%q is left in:\n%s", secret, text)
		}
	}
}

func scrubbedText(t *rapid.T, text string) string {
	r := runWith(strings.NewReader(text), "scrub", "-")
	if r.code != 0 {
		t.Fatalf("exit %d: %s", r.code, r.errOut)
	}
	return r.out
}

func TestScrubKeepsEveryFigure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := drawPrivateSession(t, "Private").text(strings.NewReplacer())
		scrubbed := scrubbedText(t, original)
		if len(scrubbed) != len(original) {
			t.Fatalf("%d bytes became %d", len(original), len(scrubbed))
		}
		t.Log(original, "\n", scrubbed)
		window := fmt.Sprint("--window=", pick(t, 2000, 8000, 30_000))
		for _, engine := range []string{"--engine=2026.7", "--engine=2026.9"} {
			for _, command := range []string{"simulate", "replay", "cost", "stats"} {
				args := []string{command, "-", "--format=json", engine, window}
				before := runWith(strings.NewReader(original), args...)
				if command == "simulate" && before.code != 0 {
					t.Fatalf("exit %d: %s", before.code, before.errOut)
				}
				mustHaveSameFigures(t, command+" "+engine, before, runWith(strings.NewReader(scrubbed), args...))
			}
		}
	})
}

// If other secrets give the very same copy, then it holds nothing by which to confirm a guess at them.
func TestScrubTellsNothingOfWhatWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		session := drawPrivateSession(t, "Private")
		scrubbed := scrubbedText(t, session.text(strings.NewReplacer()))
		mustHoldNoSecret(t, scrubbed)
		twin := strings.Split(scrubbedText(t, session.text(twinSwap())), "\n")
		for i, line := range strings.Split(scrubbed, "\n") {
			if line != twin[i] {
				t.Fatalf("line %d depends on the secrets:\n%s\n%s", i+1, line, twin[i])
			}
		}
	})
}

const privateConfig = `{
	meta: {lastTouchedVersion: "%s"}, gateway: {auth: {token: "Private"}}, env: {Private: "Private",
		M: "Private/秘密", N: "4915551234567"},
	auth: {profiles: {"anthropic:Private": {provider: "anthropic", mode: "%s", email: "Private"}}},
	channels: {Private: {token: "Private", historyLimit: 1, dms: {"+5551234": {historyLimit: 2}}}},
	session: {mainKey: "Private", reset: {mode: "idle", idleMinutes: 60}},
	models: {providers: {
		anthropic: {baseUrl: "%s", apiKey: "Private"},
		Private: {baseUrl: "https://Private.example", apiKey: "${M}", headers: {Private: "Private"}, models: [
			{id: "/home/Private/qwen3", name: "Private", contextWindow: 9000, maxTokens: "${N}",
				cost: {input: 1, output: 2}}]}}},
	agents: {
		defaults: {workspace: "/home/Private", model: {primary: "hush money", fallbacks: ["${M}"]},
			models: {"anthropic/claude-opus-4-5": {alias: "hush money", params: {cacheRetention: "long"}}},
			heartbeat: {every: "4m", prompt: "Private", to: "+5551234"},
			contextPruning: {mode: "cache-ttl", hardClear: {placeholder: "[秘密]"}, tools: {deny: ["ex*", "${M}*"]}}},
		list: [{id: "main"}, {id: "Private", name: "Ивана", contextLimits: {toolResultMaxChars: 3000}}]},
}`

// drawPrivateInstallation writes some sessions, each with a record or as an archive, and a config.
func drawPrivateInstallation(t *rapid.T, outer *testing.T) (root string) {
	root = outer.TempDir()
	write(outer, filepath.Join(root, "openclaw.json"), fmt.Appendf(nil, privateConfig, pick(t, "2026.7.1", "2026.9.6"),
		pick(t, "oauth", "api_key"), pick(t, "https://api.anthropic.com/Private", "http://Private:5551")))
	agent := pick(t, "main", "Private")
	folder := filepath.Join(root, "agents", agent, "sessions")
	index := object{}
	keys := rapid.Permutation([]string{
		"Private", "Private:direct:+5551234", "Private:group:5551234", "cron:Private:run:5551234", "subagent:Private",
		"hook:Private", "Private:heartbeat", "dreaming-Private", "signal:dm:Ивана", "",
	}).Draw(t, "keys")
	for i, key := range keys[:3] {
		id := fmt.Sprint("Private-", i)
		session := drawPrivateSession(t, id)
		name := id + ".jsonl"
		if key == "" {
			name += ".reset.2026-09-21T10-00-00.000Z.Private"
		} else {
			index["agent:"+agent+":"+key] = object{
				"sessionId": id, "updatedAt": session.now + int64(i), "contextTokens": 20_000, "totalTokens": 5551234,
				"label": pick(t, "Private", "Cron: hush money"), "channel": pick(t, "slack", "Private", "+5551234"),
				"spawnedBy": "agent:" + agent + ":" + keys[0], "origin": object{"from": "Ивана"},
				"systemPromptReport": object{
					"systemPrompt": object{"chars": 9000},
					"injectedWorkspaceFiles": []object{
						{"name": "SOUL.md", "path": "/home/Private", "injectedChars": 900},
						{"name": "秘密.md", "injectedChars": 90},
					},
				},
			}
		}
		write(outer, filepath.Join(folder, name), []byte(session.text(strings.NewReplacer())))
	}
	write(outer, filepath.Join(folder, "sessions.json"), []byte(marshal(index)))
	return root
}

// contentsOf returns the path and the text of every file in a folder.
func contentsOf(t testing.TB, root string) string {
	var all strings.Builder
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, path))
		all.WriteString(path + "\n" + string(text) + "\n")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}

func TestScrubKeepsAnInstallationsFiguresAndNoneOfItsSecrets(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		root, out := drawPrivateInstallation(t, outer), outer.TempDir()
		if r := runWith(nil, "scrub", "--state-dir", root, "--out", out); r.code != 0 {
			t.Fatalf("exit %d: %s", r.code, r.errOut)
		}
		mustHoldNoSecret(t, contentsOf(outer, out))
		for _, command := range []string{"simulate", "replay", "cost", "stats"} {
			ask := func(root string) result { return runWith(nil, command, "--format=json", "--state-dir", root) }
			mustHaveSameFigures(t, command, ask(root), ask(out))
		}
	})
}

func TestABaselineFromOneCopyFitsTheCopyOfTheNextRun(t *testing.T) {
	// Two runs differ in their ids, in what is said, and in which sub-agent starts first.
	keys := []string{"cron:daily", "cron:night", "signal:direct:111", "signal:direct:222", "subagent:", "subagent:"}
	copyOfRun := func(ids, starts []int, said string) string {
		root, out := t.TempDir(), t.TempDir()
		folder, index := filepath.Join(root, "agents", "main", "sessions"), object{}
		for i := range ids {
			id := fmt.Sprintf("%08d-aaaa-4aaa-8aaa-aaaaaaaaaaaa", ids[i])
			if i < len(keys) {
				index["agent:main:"+strings.Replace(keys[i], "subagent:", "subagent:"+id, 1)] = object{"sessionId": id}
			}
			write(t, filepath.Join(folder, id+".jsonl"), fmt.Appendf(nil, `{"type":"session","version":3,"id":%q}
{"type":"message","id":"a","parentId":null,"timestamp":"2026-07-01T09:00:0%dZ","message":{"role":"user","content":%q}}
{"type":"message","id":"b","parentId":"a","message":{"role":"assistant","model":"m","content":%q}}
`, id, starts[i], fmt.Sprint(said, i), strings.Repeat("a", 100<<i)))
		}
		write(t, filepath.Join(folder, "sessions.json"), []byte(marshal(index)))
		if r := runWith(nil, "scrub", root, "--out", out); r.code != 0 {
			t.Fatalf("exit %d: %s", r.code, r.errOut)
		}
		return out
	}
	first := copyOfRun([]int{1, 2, 3, 4, 5, 6, 7, 8}, []int{1, 2, 3, 4, 5, 6, 7, 8}, "four")
	next := copyOfRun([]int{8, 7, 6, 5, 4, 3, 2, 1}, []int{1, 2, 3, 4, 6, 5, 8, 7}, "no")
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	write(t, baseline, []byte(runWith(nil, "stats", first, "--format=json").out))
	if r := runWith(nil, "stats", next, "--baseline", baseline, "--max-growth=10%"); r.code != 0 || r.errOut != "" {
		t.Errorf("exit %d: %s%s", r.code, r.out, r.errOut)
	}
}

func TestScrubWritesBesideADatabaseThatWasCopiedOutOfItsInstallation(t *testing.T) {
	m := newMachine(t)
	database, err := os.ReadFile(m.path(databasePath))
	m.must(err)
	t.Chdir(t.TempDir())
	write(t, "copy.sqlite", database)
	run(t, "scrub", "./copy.sqlite", "--out=safe")
	mustContain(t, run(t, "stats", "safe"), "2 sessions")

	beside := filepath.Join(filepath.Dir(m.path(databasePath)), "safe")
	if r := m.run("scrub", m.path(databasePath), "--out", beside); r.code != 2 {
		t.Errorf("it wrote within the installation: %v", r)
	}
}
