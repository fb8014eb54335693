package cmd_test

import (
	"encoding/csv"
	"encoding/xml"
	"path/filepath"
	"runtime"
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
	b.User("[media attached: a"+"\x1b[2J\u009b"+"]", sessiontest.Block{Type: "image", Data: []byte("PIXELS"), MimeType: hostile})
	b.Read(hostile, strings.Repeat(hostile+"\n", 2000))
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
		[]string{"simulate", path, "--find=title"}, []string{"stats", path, "--max-ratio=0"}, []string{"simulate", path + "x"})
	for _, args := range views {
		r := runWith(nil, args...)
		if i := strings.IndexAny(r.out+r.errOut, "\x1b\a\u009b\u202e\x7f\r"); i >= 0 {
			t.Errorf("%s %q: a raw control character at byte %d", args[0], args[2:], i)
		}
		const base64Pixels = "UElYRUxT"
		if strings.Contains(r.out, base64Pixels) && args[2] != "--format=context" {
			t.Errorf("%s %q printed image data", args[0], args[2:])
		}
	}
	mustContain(t, run(t, "simulate", path, "--window=10000"), `\x1b]0;title\x07\x1b[2J\u009b31m\u202e\x7f`)
}

func TestNamesStayTextInReports(t *testing.T) {
	const tool = "a|b`<script>&*[x](y)]]>@team"
	b := sessiontest.New("s").User("SECRET question").Read("SECRET path", "SECRET output").Say("SECRET answer")
	transcript := strings.NewReplacer(`"toolName":"read"`, `"toolName":"`+tool+`"`, `"provider":"anthropic"`, `"provider":"=cmd()"`).Replace(string(b.Bytes()))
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
			mustContain(t, r.out, "| <code>a&#124;b&#96;&#60;script&#62;&#38;&#42;&#91;x&#93;&#40;y&#41;&#93;&#93;&#62;&#64;team</code> |")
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

func TestViewsFitTheWidth(t *testing.T) {
	b := sessiontest.New("s").User("go")
	for range 300 {
		b.Read(strings.Repeat("很长的路径/", 30), strings.Repeat(strings.Repeat("漢字😀\t", 40)+"\n", 30)).Say("ok").Wait(time.Hour).User("more")
	}
	path := write(t, filepath.Join(t.TempDir(), strings.Repeat("会话", 30)+".jsonl"), b.Bytes())
	for _, args := range [][]string{
		{"simulate", path}, {"simulate", path, "--mode=off"}, {"simulate", path, "--find=漢"}, {"stats", path}, {"replay", path},
		{"simulate", "--demo"}, {"replay", "--demo"}, {"tune", "--demo", "--engine=2026.9"}, {"replay", sample("three-reads")},
	} {
		for _, columns := range []int{40, 46, 80, 200} {
			r := runAtWidth(columns, append(args, "--color=always")...)
			for line := range strings.Lines(r.out) {
				if width := ansi.StringWidth(line); width > columns || r.code != 0 {
					t.Errorf("%s: a line of %d in %d columns: %s", args[0], width, columns, line)
				}
			}
		}
	}
}
