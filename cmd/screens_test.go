package cmd_test

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
)

var everyReport = []string{"simulate", "find lost", "config", "stats", "replay", "cost", "tune"}

const markup = `</pre></svg><script>alert(1)</script><img src=x onerror=alert(1)>`

// sessionOfMarkup has HTML wherever a transcript can, and 30 results that pruning cuts around a numbered line.
func sessionOfMarkup() []byte {
	b := sessiontest.New("s")
	b.Model += markup
	b.User(markup).Call(markup, "a", markup, []sessiontest.Block{sessiontest.Text("from a broken call")})
	for i := range 30 {
		filler := sessiontest.Filler(6000)
		b.Read(fmt.Sprint(i, markup), fmt.Sprintf("%s\nlost-%d %s\n%s", filler, i, markup, filler))
	}
	for range 4 {
		b.Say("ok").Wait(2 * time.Hour).User("more")
	}
	return b.Say("ok").Bytes()
}

func TestSimulateIsShortAndItsPageIsWhole(t *testing.T) {
	path := save(t, sessionOfMarkup())
	for _, source := range []string{"--demo", path} {
		for _, flag := range []string{"--window=64000", "--window=4000", "--mode=off", "--auth=api-key"} {
			if lines := strings.Count(run(t, "simulate", source, flag), "\n"); lines > 60 {
				t.Errorf("simulate %s %s has %d lines", source, flag, lines)
			}
		}
	}
	page := run(t, "simulate", path, "--format=html")
	check.Hides(t, page, "<script", "<img")
	check.Shows(t, page, "from a broken call")
	for i := range 30 {
		check.Shows(t, html.UnescapeString(page), fmt.Sprintf("lost-%d %s", i, markup))
	}
}

// installation has a session that is nearly empty, after a full one in a group chat.
func installation(t *testing.T) (root string) {
	root = filepath.Join(t.TempDir(), "private folder", "state")
	sessions := filepath.Join(root, "agents/main/sessions")
	write(t, filepath.Join(sessions, "full1111.jsonl"), append(sessiontest.Demo(), "damaged\n\n"...))
	write(t, filepath.Join(sessions, "tiny2222.jsonl"), sessiontest.New("tiny2222").User("lost").Say("ok").Bytes())
	write(t, filepath.Join(sessions, "sessions.json"), []byte(`{
		"agent:main:whatsapp:group:120363041234@g.us":
			{"sessionId": "full1111", "updatedAt": 1, "label": "Ann Lee"},
		"agent:main:signal:direct:+15551234567": {"sessionId": "tiny2222", "updatedAt": 2}}`))
	return root
}

func TestANearlyEmptySessionPointsAtTheFullest(t *testing.T) {
	root := "--state-dir=" + installation(t)
	mustContain(t, run(t, "simulate", root), "nearly empty", "Ann Lee", "prunectl simulate full1111")
	check.Hides(t, run(t, "simulate", root, "tiny2222"), "nearly empty")
}

func TestReportsForOthersNameACronJob(t *testing.T) {
	check.Shows(t, run(t, "simulate", "--demo", "--session=e7c2385a", "--format=html"), "Cron: Order report")
}

func TestReportsForOthersHoldNoPeerNoChatNameAndNoOutsidePath(t *testing.T) {
	root := installation(t)
	scopes := [][]string{
		{"--state-dir=" + root}, {"--state-dir=" + root, "full1111"}, {root, "--session=full"},
		{filepath.Join(root, "agents/main/sessions/full1111.jsonl")},
	}
	for _, command := range everyReport {
		for _, scope := range scopes {
			for _, format := range []string{"--format=markdown", "--format=html"} {
				out := html.UnescapeString(run(t, append(append(strings.Fields(command), format), scope...)...))
				check.Hides(t, out, "120363041234", "5551234", "Ann", "private", "folder", t.Name())
			}
		}
	}
}

func TestASessionNamedByItsIDKeepsThatNameInSuggestions(t *testing.T) {
	root := "--state-dir=" + installation(t)
	for _, command := range []string{"simulate", "replay", "cost", "stats"} {
		out := run(t, command, "full1", root)
		check.Shows(t, out, " full1 ")
		check.Hides(t, out, ".jsonl")
	}
}

func TestAPastRequestSaysThatItOverflowed(t *testing.T) {
	path := save(t, sessiontest.New("s").User("Go").Say("Yes").User("More").Fail("prompt is too long").Bytes())
	check.Shows(t, unwrapped(run(t, "simulate", path, "--at=5")), "refused it as too long")
	check.Hides(t, run(t, "simulate", path, "--at=3"), "refused")
}

func TestASessionIsNotCalledByAFileThatOnlyRepeatsItsID(t *testing.T) {
	root := t.TempDir()
	for _, id := range []string{"aaaa1111", "bbbb2222"} {
		write(t, filepath.Join(root, id+".jsonl"), sessiontest.New(id).User("Hi").Say("Hi").Bytes())
	}
	check.Shows(t, run(t, "stats", root), "The fullest session fills")
	write(t, filepath.Join(root, "nightly.jsonl"), sessiontest.Demo())
	check.Shows(t, run(t, "stats", root), "The fullest session, nightly.jsonl, fills")
}

func TestABranchThatBreaksOffAtItsStartCountsNothingAsLost(t *testing.T) {
	lines := strings.SplitAfter(string(sessiontest.New("s").User("Go").Say("Yes").User("On").Say("Ok").Bytes()), "\n")
	out := run(t, "simulate", save(t, []byte(lines[0]+strings.Join(lines[2:], ""))), "--format=json")
	check.Shows(t, out, "breaks off at line 2, whose parent is unknown; the transcript may have lost its start")
}
