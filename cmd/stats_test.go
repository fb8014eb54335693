package cmd_test

import (
	"fmt"
	"strings"
	"testing"

	"prunectl/prune/sessiontest"
)

func TestStatsFitsAScreenHoweverManyBudgetsFail(t *testing.T) {
	t.Chdir(t.TempDir())
	leave := func(chars int) {
		for i := range 30 {
			b := sessiontest.New(fmt.Sprint("s", i))
			b.Provider, b.Model = "house", "unlisted"
			b.User("Go").Read("a", sessiontest.Filler(chars)).Say("Done").User("More").Fail("prompt is too long")
			write(t, fmt.Sprintf("runs/%d.jsonl", i), b.Bytes())
		}
	}
	leave(1000)
	write(t, "old.json", []byte(run(t, "stats", "runs", "--format=json")))
	leave(2000)
	holding := []string{"--max-ratio=200%", "--max-result-chars=9000", "--max-prompt-tokens=90000", "--max-growth=900%"}
	failing := []string{"--max-ratio=0", "--max-result-chars=1", "--max-prompt-tokens=1", "--max-growth=0"}
	for n := range len(failing) + 1 {
		args := append([]string{"stats", "runs", "--baseline=old.json"}, failing[:n]...)
		out := runWith(nil, append(args, holding[n:]...)...).out
		if lines := strings.Count(out, "\n"); lines > 40 || strings.Count(out, "FAIL") != n {
			t.Errorf("with %d budgets failing, there are %d lines:\n%s", n, lines, out)
		}
	}
}

func TestAFailureGivesTheBillsInEveryFormatWhereTheyAreWellBelow(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.jsonl", sessiontest.New("s").User(sessiontest.Filler(59_996)).Say("Done").Bill(8000, 0, 0, 1).Bytes())
	for _, format := range []string{"text", "markdown", "html", "junit"} {
		got := runWith(nil, "stats", "a.jsonl", "--window=20000", "--max-ratio=50%", "--format="+format)
		mustContain(t, got.out, "filled 75.0%", "only 40.0% (8,000 tokens)")
	}
}
