package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const mainSessions = "agents/main/sessions/"

func TestMovedStore(t *testing.T) {
	contents, err := os.ReadFile(newDatabase(t, currentSchema+headerRow))
	must(t, err)
	database, file := string(contents), conversation(1, 1)
	const index = `{"agent:ops:main":{"sessionId":"f"}}`
	type files map[string]string
	for _, c := range []struct {
		store string
		files files
		want  string
	}{
		{"~/x/{agentId}/sessions.json", files{"x/a/f.jsonl": file, "x/b/" + databaseName: database,
			"x/a/deep/g.jsonl": file}, "a/f b/s"},
		{"~/x/agents/{agentId}/sessions/sessions.json", files{"x/agents/a/agent/" + databaseName: database}, "a/s"},
		{"~/x/sessions.json", files{"x/sessions.json": index, "x/f.jsonl": file, "x/g.jsonl.reset.1": file},
			"ops/f main/g"},
		{"~/x/all.json", files{"x/all.sqlite": database, "x/all.ops.2.sqlite": database, "x/other.sqlite": database},
			"main/s main/s"},
		{"~/x/{agentId}.json", files{"x/ops.json": index, "x/f.jsonl": file}, "ops/f"},
		{"~/x/{agentId}.sqlite", files{"x/main.sqlite": database}, "main/s"},
		{"../x/db.sqlite", files{"x/db.sqlite": database}, "main/s"},
		// A copy of an installation keeps to its own sessions.
		{"~/x/agents/{agentId}/sessions/sessions.json",
			files{"x/openclaw.json": "{}", "x/" + mainSessions + "f.jsonl": file,
				".openclaw/" + mainSessions + "own.jsonl": file}, "main/own"},
	} {
		home := t.TempDir()
		root := filepath.Dir(put(t, home, ".openclaw/openclaw.json", "{}"))
		for name, contents := range c.files {
			put(t, home, name, contents)
		}
		finder := &Finder{Installation: root, home: home, StorePath: func(string) string { return c.store }}
		t.Cleanup(finder.Close)
		for _, args := range [][]string{nil, {root}} {
			listing, err := finder.Glance(args)
			must(t, errors.Join(err, Unreadable(listing.Skipped)))
			same(t, names(listing.Sessions), c.want)
			for _, s := range listing.Sessions {
				byPath, err := finder.One([]string{s.Path})
				must(t, err)
				same(t, s.Installation, root)
				same(t, byPath.Installation, root)
			}
		}
	}
	_, err = one(t, &Finder{Installation: t.TempDir(), StorePath: func(string) string { return "/absent/CANARY.json" }})
	wantError(t, err, "session.store")
	same(t, strings.Contains(err.Error(), "CANARY"), false)
}

func TestReusedID(t *testing.T) {
	root := t.TempDir()
	live := put(t, root, mainSessions+"id.jsonl", conversation(3, 4))
	put(t, root, mainSessions+"id.jsonl.reset.2026-07-03", conversation(3, 2))
	other := put(t, root, mainSessions+"id.jsonl.deleted.2026-07-02", conversation(1, 3))
	put(t, root, mainSessions+"id.jsonl.reset.2026-07-01", conversation(1, 1))
	finder := &Finder{Installation: root}
	listing := listAll(t, finder)
	if len(listing.Sessions) != 2 || len(listing.Skipped) != 2 {
		t.Fatalf("got %s, and skipped %v", names(listing.Sessions), listing.Skipped)
	}
	same(t, listing.Sessions[1].Ended, true)
	for arg, path := range map[string]string{"id": live, "i": live, listing.Sessions[1].Arguments()[0]: other} {
		s, err := finder.One([]string{arg})
		must(t, err)
		same(t, s.Path, path)
	}
}

func TestNamesInAScan(t *testing.T) {
	for name, isSession := range map[string]bool{
		"db-backup.jsonl": true, "a.jsonl.b.jsonl": true, "a.jsonl.gz": true, "a.jsonl.deleted.1.zst": true,
		"a.jsonl.bak-2": false, "a.jsonl.pre-backup": false, "a.checkpoint.1.jsonl": false, "a.trajectory.jsonl": false,
		"a.jsonl.lock": false,
	} {
		same(t, whyNotASession(name) == "", isSession)
	}
}

func TestNamedFilesAreJudgedByContent(t *testing.T) {
	root := t.TempDir()
	var args []string
	for _, name := range []string{"a.trajectory.jsonl", "b.jsonl.bak", "c/sessions.json", "d.sqlite", "e.lock"} {
		args = append(args, put(t, root, name, conversation(1, 1)))
	}
	args = append(args, put(t, root, "x.trajectory.jsonl", `{"traceSchema":1}`),
		put(t, root, indexName, "{\n\"k\": {}\n}"), put(t, root, "x.lock", "{\n\"pid\": 1\n}"))
	listing := listAll(t, &Finder{}, args...)
	must(t, Unreadable(listing.Skipped))
	same(t, fmt.Sprint(len(listing.Sessions), len(listing.Skipped)), "5 3")
}

func TestChooserCountsOnlySessions(t *testing.T) {
	root := t.TempDir()
	for i := range 25 {
		put(t, root, fmt.Sprint(i, ".jsonl"), conversation(1, 1))
		put(t, root, fmt.Sprint(i, "-log.jsonl"), `{"level":"info"}`)
	}
	_, err := one(t, &Finder{}, root)
	wantError(t, err, "holds 25 sessions")
}

func TestDamagedIndexIsAFlaw(t *testing.T) {
	for index, isFlaw := range map[string]bool{
		`{"k":{"sessionId":"a"},"gone":null}`:                      false,
		`{"k":{"sessionId":"a","systemPromptReport":{"tools":7}}}`: false,
		`{"k":{"sessionId":"a"},"other":7}`:                        false,

		``: true, `[]`: true, `{"k":{"sessionId":"a"`: true, `{}{`: true, `{"k":7}`: true,
		`{"k":{"sessionId":"a","contextTokens":"9"}}`: true,
	} {
		root := t.TempDir()
		put(t, root, indexName, index)
		s, err := one(t, &Finder{}, put(t, root, "a.jsonl", conversation(1, 1)))
		must(t, err)
		if len(s.Flaws) > 0 != isFlaw {
			t.Errorf("%s gives the flaws %q", index, s.Flaws)
		}
	}
}

func TestLostTranscript(t *testing.T) {
	root := t.TempDir()
	put(t, root, mainSessions+"live.jsonl", conversation(1, 1))
	put(t, root, mainSessions+"archived.jsonl.deleted.1", conversation(1, 1))
	put(t, root, mainSessions+"emptied.jsonl", "")
	put(t, root, mainSessions+indexName, `{"a":{"sessionId":"live","updatedAt":9,"totalTokens":1},
		"b":{"sessionId":"new"},
		"c":{"sessionId":"archived","totalTokens":1},
		"d":{"sessionId":"codex","totalTokens":1,"agentHarnessId":"codex"},
		"e":{"sessionId":"lost","updatedAt":5,"totalTokens":1},
		"f":{"sessionId":"emptied","updatedAt":5,"inputTokens":1}}`)
	finder := &Finder{Installation: root}
	err := Unreadable(listAll(t, finder).Skipped)
	wantError(t, err, "(session lost)")
	wantError(t, err, "(session emptied)")
	same(t, strings.Count(fmt.Sprint(err), "(session"), 2)

	// An older loss does not stand in the way of the latest session.
	_, err = finder.One(nil)
	must(t, err)
	must(t, os.Remove(filepath.Join(root, mainSessions, "live.jsonl")))
	put(t, root, mainSessions+"new.jsonl", conversation(1, 1))
	put(t, root, mainSessions+indexName,
		`{"a":{"sessionId":"live","updatedAt":9,"totalTokens":1}, "b":{"sessionId":"new","updatedAt":8}}`)
	next, err := finder.One(nil)
	must(t, err)
	same(t, next.ID, "new")
	same(t, strings.Contains(fmt.Sprint(next.Warnings), "(session live): "+
		"this later session has lost its transcript"), true)
}

func TestMissingDatabase(t *testing.T) {
	for _, trace := range []string{"agents/main/agent/" + databaseName + walSuffix, mainSessions + "cold/a.jsonl.zst"} {
		root := t.TempDir()
		put(t, root, trace, "x")
		wantError(t, Unreadable(listAll(t, &Finder{Installation: root}).Skipped), "the database is missing")
	}
}

func TestAFileDoesNotStandInForAnUnreadableDatabase(t *testing.T) {
	root := t.TempDir()
	put(t, root, mainSessions+"old.jsonl", conversation(1, 1))
	put(t, root, mainSessions+indexName, `{"agent:main:main":{"sessionId":"old"}}`)
	put(t, root, "agents/other/agent/"+databaseName, "S")
	same(t, names(listAll(t, &Finder{Installation: root}, "agent:main:main").Sessions), "main/old")

	broken := []Skip{{Path: "copy/agents/main/agent/" + databaseName, Unreadable: true, agent: "main"}}
	must(t, checkNotSuperseded(&Session{Agent: "main", Place: InDatabase}, broken))

	put(t, root, "agents/main/agent/"+databaseName, "S")
	_, err := (&Finder{Installation: root, Selector: "agent:main:main"}).All(nil)
	wantError(t, err, "a later session may be in")
	_, err = one(t, &Finder{Installation: root}, "agent:main:main")
	wantError(t, err, "a later session may be in")
}

func TestSystemPromptReport(t *testing.T) {
	r := parseSessionInfo("k", []byte(`{"systemPromptReport":{"workspaceDir":"/home/a",
		"systemPrompt":{"chars":900},"skills":{"promptChars":40},
		"injectedWorkspaceFiles":[{"name":"/home/a/SOUL.md","path":"/home/a","injectedChars":300},null],
		"tools":{"schemaChars":70,"entries":[{"name":"read","schemaChars":60}]}}}`))
	same(t, fmt.Sprint(*r.systemPrompt, r.damaged), "{900 40 70 [{SOUL.md 300}] [{read 60}]} false")
}

func TestPrivateKey(t *testing.T) {
	for _, key := range []string{
		"", "global", "agent:main:main", "agent:main:main:heartbeat", "agent:main:gw", "agent:a:cron:123456:run:9",
		"agent:dm:subagent:12345678-0000-4000-8000-00000000abcd",
	} {
		same(t, PrivateKey(key), key)
	}
	for key, start := range map[string]string{
		"agent:main:whatsapp:direct:+15551234567":        "agent:main:whatsapp:direct:#",
		"agent:main:dm:5551234":                          "agent:main:dm:#",
		"agent:main:telegram:group:-5551234:topic:7":     "agent:main:telegram:group:#",
		"agent:main:slack:channel:C5551234:thread:1.2":   "agent:main:slack:channel:#",
		"agent:main:main:thread:5551234":                 "agent:main:main:thread:#",
		"agent:main:matrix:direct:@5551234:a.org":        "agent:main:matrix:direct:#",
		"agent:main:signal:+15551234567:direct:bob":      "agent:main:signal:#",
		"agent:main:telegram:slash:5551234":              "agent:main:telegram:#",
		"agent:main:cron:remind-+15551234567":            "agent:main:cron:#",
		"agent:main:subagent:15551234567":                "agent:main:subagent:#",
		"agent:main:wa-1-555-1234-567x":                  "agent:main:#",
		"agent:main:whatsapp:biz-15551234567:direct:bob": "agent:main:whatsapp:#",
		"whatsapp:+15551234567":                          "whatsapp:#",
		"+15551234567":                                   "#",
	} {
		private := PrivateKey(key)
		if !strings.HasPrefix(private, start) || strings.Contains(private, "5551234") ||
			PrivateKey(private) != private || PrivateKey(key+"0") == private {
			t.Errorf("%s becomes %s", key, private)
		}
	}
}

func TestShortID(t *testing.T) {
	same(t, (&Session{ID: "éééééééé-more"}).ShortID(), "éééééééé")
}
