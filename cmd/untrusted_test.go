package cmd_test

import (
	"encoding/csv"
	"encoding/xml"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"prunectl/prune/sessiontest"
)

const hostile = "\x1b]0;title\a\x1b[2J\u009b31m\u202e\x7f\r"

func TestEscapeSequencesAreInert(t *testing.T) {
	b := sessiontest.New(hostile)
	b.Model = "claude" + hostile
	b.User("[media attached: a"+"\x1b[2J\u009b"+"]",
		sessiontest.Block{Type: "image", Data: []byte("PIXELS"), MimeType: hostile})
	// This makes a story of a loop, stored cuts, an overflow and a compaction.
	for range 5 {
		b.Call("x"+hostile, "a", hostile, []sessiontest.Block{sessiontest.Text(hostile + " more characters truncated")})
	}
	b.Fail("prompt is too long" + hostile).User(hostile).CompactTo(hostile)
	b.User(hostile, sessiontest.Block{Type: "image", Data: []byte("PIXELS"), MimeType: hostile})
	b.Read(hostile, strings.Repeat(hostile+"\n", 2000))
	b.Model += "-other"
	for range 5 {
		b.Say(hostile).Wait(time.Hour).User(hostile)
	}
	name := "s.jsonl"
	if runtime.GOOS != "windows" {
		name = hostile + name
	}
	transcript := strings.Replace(string(b.Bytes()), `"toolName":"read"`, `"toolName":"\u001b[2J"`, 1) + "damaged\n"
	path := write(t, filepath.Join(t.TempDir(), name), []byte(transcript))

	views := append(everyView(path),
		[]string{"simulate", path, "--window=10000", "--diff=full"}, []string{"simulate", path, "--line=2"},
		[]string{"find", "title", path}, []string{"find", hostile, path}, []string{"cost", path, "--by=session"},
		[]string{"cost", path, "--agent=" + hostile},
		[]string{"simulate", path, "--find=title"}, []string{"stats", path, "--max-ratio=0"},
		[]string{"simulate", path + "x"})
	for _, args := range views {
		r := runWith(nil, args...)
		if i := strings.IndexAny(r.out+r.errOut, "\x1b\a\u009b\u202e\x7f\r"); i >= 0 {
			t.Errorf("%s %q: a raw control character at byte %d", args[0], args[1:], i)
		}
		const base64Pixels = "UElYRUxT"
		if strings.Contains(r.out, base64Pixels) && !slices.Contains(args, "--format=context") {
			t.Errorf("%s %q printed image data", args[0], args[2:])
		}
	}
	mustContain(t, run(t, "simulate", path, "--window=10000"), `\x1b]0;title\x07\x1b[2J\u009b31m\u202e\x7f`)
}

func TestNamesStayTextInReports(t *testing.T) {
	const tool = "a|b`<script>&*[x](y)]]>@team"
	b := sessiontest.New("s").User("SECRET question").Read("SECRET path", "SECRET output").Say("SECRET answer")
	transcript := strings.NewReplacer(`"toolName":"read"`, `"toolName":"`+tool+`"`, `"provider":"anthropic"`,
		`"provider":"=cmd()"`).Replace(string(b.Bytes()))
	path := write(t, filepath.Join(t.TempDir(), "it's a & b.jsonl"), []byte(transcript))

	for _, format := range []string{"text", "json", "markdown", "junit"} {
		r := runWith(nil, "stats", path, "--max-result-chars=1", "--format="+format)
		if r.code != 1 || strings.Contains(r.out+r.errOut, "SECRET") {
			t.Errorf("%s: exit %d, or message content in:\n%s", format, r.code, r.out)
		}
		switch format {
		case "text":
			mustContain(t, r.out, `it'\''s a & b.jsonl' --line=4`)
		case "markdown":
			mustContain(t, r.out,
				"| <code>a&#124;b&#96;&#60;script&#62;&#38;&#42;"+
					"&#91;x&#93;&#40;y&#41;&#93;&#93;&#62;&#64;team</code> |")
		case "junit":
			var report struct {
				Failures []string `xml:"testsuite>testcase>failure"`
			}
			if err := xml.Unmarshal([]byte(r.out), &report); err != nil || len(report.Failures) != 1 {
				t.Fatalf("%v in:\n%s", err, r.out)
			}
			mustContain(t, report.Failures[0], "it's a & b.jsonl")
		}
	}
	rows, err := csv.NewReader(strings.NewReader(run(t, "replay", path, "--format=csv"))).ReadAll()
	if err != nil || rows[1][2] != "'=cmd()/claude-opus-4-5" {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestNamesStayTextInCost(t *testing.T) {
	b := sessiontest.New("@SUM(A1)")
	b.Provider, b.Model = "=cmd()", "<b>[x](y)|@team"
	b.User("go").Call("<img>|*x*", "a", "b",
		[]sessiontest.Block{sessiontest.Text(strings.Repeat("x", 400_000))}).Say("done")
	path := save(t, b.Bytes())

	rows, err := csv.NewReader(strings.NewReader(run(t, "cost", path, "--format=csv"))).ReadAll()
	if err != nil || rows[1][0] != "'@SUM(A1)" || rows[1][4] != "'=cmd()/<b>[x](y)|@team" {
		t.Errorf("got %q, %v", rows, err)
	}
	markdown := run(t, "cost", path, "--format=markdown") + run(t, "cost", path, "--format=markdown", "--by=session")
	mustContain(t, markdown, "&#60;b&#62;&#91;x&#93;&#40;y&#41;&#124;&#64;team")
	for _, active := range []string{"<b>", "<img>", "[x]", "*x*", "@team", "@SUM"} {
		if strings.Contains(markdown, active) {
			t.Errorf("%s is not escaped in:\n%s", active, markdown)
		}
	}
}

func TestReportsForLogsHoldNoContentAndNoPeer(t *testing.T) {
	const key = "agent:main:signal:direct:+15551234567"
	root := t.TempDir()
	for _, id := range []string{"aa11", "aa22"} {
		b := sessiontest.New(id).User("SECRET question").Read("SECRET path", strings.Repeat("SECRET output\n", 9000)).
			Fail("prompt is too long: SECRET")
		b.User("SECRET").CompactTo("SECRET summary").Say(id).Wait(2 * time.Hour).Heartbeat()
		write(t, filepath.Join(root, "agents/main/sessions", id+".jsonl"), append(b.Bytes(), "SECRET damage\n\n"...))
	}
	write(t, filepath.Join(root, "agents/main/sessions/sessions.json"),
		[]byte(`{"`+key+`":{"sessionId":"aa11"},"`+key+`8":{"sessionId":"aa22"},"`+key+`9":{"sessionId":"lost"}}`))

	for command, formats := range map[string][]string{
		"stats --max-ratio=0": {"text", "json", "markdown", "junit"},
		"cost --by=session":   {"text", "json", "markdown", "csv"},
		"cost":                {"text"}, "tune": {"text", "json", "config"},
	} {
		for _, format := range formats {
			// All the sessions, one by its key, and a choice between two or of none.
			for _, which := range []string{"", key, "--session=" + key, "--session=aa", "--session=zz"} {
				args := append(strings.Fields(command+" "+which), "--state-dir="+root, "--format="+format)
				r := runWith(nil, args...)
				if all := r.out + r.errOut; all == "" || strings.Contains(all, "SECRET") ||
					strings.Contains(all, "5551234") {
					t.Errorf("%s printed content, a peer or nothing:\n%s", args, all)
				}
			}
		}
	}
	mustContain(t, run(t, "stats", "--state-dir="+root, "--session="+key), "direct:#")
	mustContain(t, runWith(nil, "simulate", "--state-dir="+root, "aa").errOut, key)
}

func TestViewsFitTheWidth(t *testing.T) {
	b := sessiontest.New("s").User("go")
	for range 300 {
		b.Read(strings.Repeat("很长的路径/", 30),
			strings.Repeat(strings.Repeat("漢字😀\t", 40)+"\n", 30)).Say("ok").Wait(time.Hour).User("more")
	}
	path := write(t, filepath.Join(t.TempDir(), strings.Repeat("会话", 30)+".jsonl"), b.Bytes())
	for _, args := range [][]string{
		{"simulate", path}, {"simulate", path, "--mode=off"}, {"simulate", path, "--find=漢"},
		{"stats", path}, {"replay", path},
		{"simulate", "--demo"}, {"replay", "--demo"}, {"tune", "--demo", "--engine=2026.9"},
		{"replay", sample("three-reads")},
		{"simulate", path, "--window=4000"}, {"simulate", path, "--engine=2026.9", "--window=4000"},
		{"simulate", path, "--engine=2026.9", "--auth=api-key"},
		{"cost", path}, {"cost", path, "--by=session"}, {"cost", "--demo"}, {"find", "漢", path},
		{"find", "Friday", "--demo"},
		{"stats", "--demo", "--sort=updated"}, {"stats", "--demo", "--max-ratio=0"}, {"config", "--demo"},
		{"tune", path, "--mode=off"},
	} {
		for _, columns := range []int{40, 46, 80, 200} {
			r := runAtWidth(columns, append(args, "--color=always")...)
			if r.out == "" {
				t.Errorf("%s printed nothing", args)
			}
			for line := range strings.Lines(r.out) {
				// A command stays whole, so that it can be copied.
				if width := ansi.StringWidth(line); width > columns && suggestions(ansi.Strip(line)) == nil ||
					r.code > 1 {
					t.Errorf("%s: a line of %d in %d columns: %s", args[0], width, columns, line)
				}
			}
		}
	}
}
