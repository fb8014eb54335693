package cmd_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"prunectl/cmd"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/fixture"
)

// A machine has an installation, with sessions in files and in a database, and a cache folder.
type machine struct {
	t           *testing.T
	root, cache string
	environment map[string]string
}

const (
	databasePath = "agents/work/agent/openclaw-agent.sqlite"
	recordsPath  = fixture.Sessions + "sessions.json"
)

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, root: t.TempDir(), cache: t.TempDir(), environment: map[string]string{"TTL": "5m"}}
	m.write("openclaw.json", `{agents: {defaults: {$include: "./defaults.json"}}}`)
	m.write("defaults.json", `{contextPruning: {mode: "cache-ttl", ttl: "${TTL}"}}`)
	for i, id := range []string{"a", "b", "c"} {
		m.write(fixture.Sessions+id+".jsonl", transcriptOf(id, i+1))
	}
	m.write(databasePath, "")
	m.execute(`CREATE TABLE transcript_events (session_id, seq, event_json, created_at, PRIMARY KEY (session_id, seq));
		CREATE TABLE session_nodes (session_key, current_session_id, entry_json);
		CREATE TABLE transcript_rewrite_watermarks (session_id, generation);
		INSERT INTO transcript_rewrite_watermarks VALUES ('marked', 'g');
		INSERT INTO session_nodes VALUES ('agent:work:main', 'marked', '{}')`)
	m.appendRows("marked", 2)
	m.appendRows("unmarked", 3)
	return m
}

// transcriptOf starts with the same lines whatever its number of turns.
func transcriptOf(id string, turns int) string {
	b := fixture.Reads(sessiontest.New(id).Wait(time.Duration(id[0])*time.Hour), 2, 15_000)
	for range turns {
		b.Wait(20 * time.Minute).User("PRIVATE words").Say("More of them.").Heartbeat()
	}
	return fixture.Text(b)
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) write(name, text string) { write(m.t, m.path(name), []byte(text)) }

// rewrite changes a file's model, and leaves its size and its time of modification as they were.
func (m *machine) rewrite(name string) {
	before, err := os.Stat(m.path(name))
	if err != nil {
		return
	}
	text, err := os.ReadFile(m.path(name))
	m.must(err)
	m.write(name, strings.NewReplacer(`-4-5"`, `-4-6"`, `-4-6"`, `-4-5"`).Replace(string(text)))
	m.must(os.Chtimes(m.path(name), before.ModTime(), before.ModTime()))
}

func (m *machine) execute(statements string, args ...any) {
	db, err := sql.Open("sqlite", m.path(databasePath)+"?_pragma=synchronous(off)")
	m.must(err)
	_, err = db.Exec(statements, args...)
	m.must(err)
	m.must(db.Close())
}

func (m *machine) appendRows(id string, turns int) {
	lines := strings.ReplaceAll(strings.TrimSpace(transcriptOf(id, turns)), "\n", ",")
	m.execute("INSERT OR IGNORE INTO transcript_events SELECT ?, key, value, 0 FROM json_each(?)", id, "["+lines+"]")
}

func (m *machine) rewriteRows(id string) {
	m.execute(`UPDATE transcript_events SET event_json = iif(event_json LIKE '%-4-5"%',
			replace(event_json, '-4-5"', '-4-6"'), replace(event_json, '-4-6"', '-4-5"')) WHERE session_id = ?1;
		UPDATE transcript_rewrite_watermarks SET generation = generation || 'x' WHERE session_id = ?1`, id)
}

// settle outlasts the tick of the file system's clock, within which nothing is indexed.
func (m *machine) settle() { time.Sleep(25 * time.Millisecond) }

func (m *machine) run(args ...string) result {
	var out, errOut bytes.Buffer
	code := cmd.Run(context.Background(), append(args, "--state-dir", m.root), &cmd.Streams{
		Out: &out, Err: &errOut,
		Getenv:      func(name string) string { return m.environment[name] },
		CacheFolder: func() (string, error) { return m.cache, nil },
	})
	return result{code, out.String(), errOut.String()}
}

func (m *machine) mustAgree(t rapid.TB, args ...string) result {
	t.Helper()
	got, want := m.run(args...), m.run(append(args, "--no-index")...)
	if got != want {
		t.Fatalf("%v\nwith the index: %v\nwithout it: %v", args, got, want)
	}
	return got
}

func (m *machine) indexFiles() (files []fs.FileInfo) {
	entries, _ := os.ReadDir(filepath.Join(m.cache, "prunectl"))
	for _, entry := range entries {
		info, err := entry.Info()
		m.must(err)
		files = append(files, info)
	}
	return files
}

// changes are all that may happen between two runs. Each takes a number from 1, and another number has another effect.
func (m *machine) changes() map[string]func(n int) {
	file := func(n int) string { return fixture.Sessions + string(rune('a'+n%3)) + ".jsonl" }
	pick := func(n int, choices ...string) string { return choices[n%len(choices)] }
	model := sessiontest.New("")
	return map[string]func(int){
		"append":  func(n int) { m.write(file(n), transcriptOf(string(rune('a'+n%3)), 3+n)) },
		"tear":    func(n int) { m.write(file(n), transcriptOf("z", n)+"{\"type\n{") },
		"rewrite": func(n int) { m.rewrite(file(n)) },
		"rename":  func(n int) { _ = os.Rename(m.path(file(n)), m.path(file(n+1))) },
		"archive": func(n int) { _ = os.Rename(m.path(file(n)), m.path(file(n)+".reset.2026-07-01T00-00-00.000Z")) },
		"delete":  func(n int) { _ = os.Remove(m.path(file(n))) },
		"record": func(n int) {
			m.write(recordsPath, fmt.Sprintf(
				`{"agent:main:signal:direct:+15551234567": {"sessionId": "a", "contextTokens": %d}}`, 9000+n))
		},
		"append marked rows":    func(n int) { m.appendRows("marked", 3+n) },
		"append unmarked rows":  func(n int) { m.appendRows("unmarked", 3+n) },
		"rewrite marked rows":   func(int) { m.rewriteRows("marked") },
		"rewrite unmarked rows": func(int) { m.rewriteRows("unmarked") },
		"drop the first rows": func(n int) {
			m.execute("DELETE FROM transcript_events WHERE session_id = 'marked' AND seq < ?", 2+n)
		},
		"database record": func(n int) {
			m.execute("UPDATE session_nodes SET entry_json = json_object('contextTokens', ?)", 9000+n)
		},
		"include": func(n int) {
			m.write("defaults.json", fmt.Sprintf(
				`{contextTokens: %d, contextPruning: {mode: "cache-ttl", ttl: "${TTL}"}}`, 8000+n))
		},
		"variable": func(n int) { m.environment["TTL"] = pick(n, "1m", "", "2h") },
		"route": func(n int) {
			m.environment["ANTHROPIC_API_KEY"] = pick(n, "", "sk-ant-api03-x", "sk-ant-oat01-x")
		},
		".env": func(n int) { m.write(".env", pick(n, "ANTHROPIC_OAUTH_TOKEN=x", "TTL=1m", "what?")) },
		"models.json": func(n int) {
			m.write("agents/main/agent/models.json", fmt.Sprintf(
				`{providers: {%q: {models: [{id: %q, cost: {input: %d, output: 9}}]}}}`,
				model.Provider, model.Model, n))
		},
		".prunectl.yaml": func(n int) { write(m.t, ".prunectl.yaml", fmt.Appendf(nil, "window: %d\n", 7000+n)) },
	}
}

var indexedCommands = []string{"cost", "stats", "tune"}

func TestTheIndexChangesNoOutput(t *testing.T) {
	setFlagForTest(t, "rapid.checks", "12")
	setFlagForTest(t, "rapid.steps", "12")
	flags := []string{
		"--format=json", "--format=markdown", "--verbose", "--engine=2026.9", "--window=9000", "--ttl=1m",
		"--auth=oauth", "--agent=work", "--exclude=b", "--until=2026-07-18T11:30Z", "--since=2026-07-18T11:30Z",
	}
	rapid.Check(t, func(r *rapid.T) {
		t.Chdir(t.TempDir())
		m := newMachine(t)
		command := rapid.SampledFrom(indexedCommands).Draw(r, "command")
		actions := map[string]func(*rapid.T){"": func(r *rapid.T) {
			if rapid.IntRange(0, 3).Draw(r, "pause") > 0 {
				m.settle()
			}
			m.mustAgree(r, command, "--format=json")
			m.mustAgree(r, command, rapid.SampledFrom(flags).Draw(r, "flag"))
		}}
		for name, change := range m.changes() {
			actions[name] = func(r *rapid.T) { change(rapid.IntRange(1, 6).Draw(r, "n")) }
		}
		r.Repeat(actions)
	})
}

// setFlagForTest gives way to a value on the command line.
func setFlagForTest(t *testing.T, name, value string) {
	if given := flag.Lookup(name); given.Value.String() == given.DefValue {
		_ = given.Value.Set(value)
		t.Cleanup(func() { _ = given.Value.Set(given.DefValue) })
	}
}

// The property could miss a kind of change, or make one that shows nowhere.
func TestTheIndexSeesEachKindOfChange(t *testing.T) {
	for name := range new(machine).changes() {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			m := newMachine(t)
			reports := func() (all string) {
				m.settle()
				for _, command := range indexedCommands {
					all += m.mustAgree(t, command, "--format=json", "--engine=2026.9").out
				}
				return all
			}
			before := reports()
			m.changes()[name](1)
			if reports() == before {
				t.Error("the change shows in no report")
			}
		})
	}
}

func TestASecondRunFindsEverySessionInTheIndex(t *testing.T) {
	for _, command := range indexedCommands {
		m := newMachine(t)
		m.settle()
		if r := m.run(command); r.code != 0 {
			t.Fatal(r)
		}
		// A session that was read would have been put in a new file.
		isSame := func(a, b fs.FileInfo) bool { return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) }
		first := m.indexFiles()
		m.run(command)
		if second := m.indexFiles(); len(first) == 0 || !slices.EqualFunc(first, second, isSame) {
			t.Errorf("%s: the index was %v, and is %v", command, first, second)
		}

		// A run on fewer sessions keeps the others. It searches among other settings, so that table may change.
		m.run(command, "--agent=work")
		m.run(command)
		isSearch := func(file fs.FileInfo) bool { return strings.HasPrefix(file.Name(), "search-") }
		first = slices.DeleteFunc(first, isSearch)
		if last := slices.DeleteFunc(m.indexFiles(), isSearch); len(last) != 1 || !isSame(first[0], last[0]) {
			t.Errorf("%s: after a run on one agent, the index was %v, and is %v", command, first, last)
		}
	}
}

// What the search finds in a session also follows from the other sessions, and from the period.
func TestTheSearchInTheIndexFollowsTheBook(t *testing.T) {
	t.Chdir(t.TempDir())
	m := &machine{t: t, root: t.TempDir(), cache: t.TempDir()}
	m.write("openclaw.json", "{"+fixture.OAuth+"}")
	m.write(fixture.Sessions+"a.jsonl", transcriptOf("a", 6))
	costWithPruningOff := func(flags ...string) float64 {
		m.settle()
		var report struct{ Off struct{ Cost float64 } }
		out := m.mustAgree(t, append(flags, "tune", "--format=json", "--window=20000")...).out
		m.must(json.Unmarshal([]byte(out), &report))
		return report.Off.Cost
	}
	whole := costWithPruningOff()
	if part := costWithPruningOff("--until=2026-07-18T11:00Z"); part <= 0 || part >= whole {
		t.Errorf("a part of the session cost %v, and the whole %v", part, whole)
	}
	costWithPruningOff()
	// The first replies now belong to a shorter copy, and must not be counted twice.
	m.write(fixture.Sessions+"0.jsonl", transcriptOf("a", 2))
	if withCopy := costWithPruningOff(); math.Abs(withCopy-whole) > 1e-9 {
		t.Errorf("the session cost %v, and beside a copy of its start %v", whole, withCopy)
	}
}

func TestTheIndexHoldsNoSessionThatAPeriodLeftOut(t *testing.T) {
	m := newMachine(t)
	m.settle()
	for _, until := range []string{"2026-07-05", "2026-12-31", "2026-07-05"} {
		m.mustAgree(t, "stats", "--format=json", "--until="+until)
	}
}

func TestWhatKeepsNoIndex(t *testing.T) {
	m := newMachine(t)
	m.settle()
	for _, args := range [][]string{
		{"stats", "--max-ratio=99%"}, {"cost", "--max-daily=999"}, {"cost", "--no-index"}, {"cost", "--demo"},
		{"simulate", "a"}, {"replay", "a"}, {"find", "words"}, {"config"}, {"scrub", "--out", t.TempDir() + "/copy"},
	} {
		m.run(args...)
		if left, _ := os.ReadDir(m.cache); len(left) > 0 {
			t.Fatalf("%v left %v", args, left)
		}
	}
	m.cache = m.path(".cache")
	m.run("cost")
	if _, err := os.Stat(m.cache); err == nil {
		t.Error("an index was made within the installation")
	}
}
