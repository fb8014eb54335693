package cmd_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"prunectl/cmd"
)

type result struct {
	code        int
	out, errOut string
}

// runWith runs a command line in process, in an empty environment.
func runWith(in io.Reader, args ...string) result {
	var out, errOut bytes.Buffer
	code := cmd.Run(context.Background(), args, &cmd.Streams{In: in, Out: &out, Err: &errOut,
		Getenv: func(string) string { return "" }})
	return result{code, out.String(), errOut.String()}
}

func runAtWidth(columns int, args ...string) result {
	var out bytes.Buffer
	environment := map[string]string{"COLUMNS": strconv.Itoa(columns)}
	code := cmd.Run(context.Background(), args, &cmd.Streams{Out: &out, Err: io.Discard,
		Getenv: func(name string) string { return environment[name] }})
	return result{code: code, out: out.String()}
}

func run(t testing.TB, args ...string) string {
	t.Helper()
	r := runWith(strings.NewReader(""), args...)
	if r.code != 0 {
		t.Fatalf("prunectl %s: exit %d\n%s", strings.Join(args, " "), r.code, r.errOut)
	}
	return r.out
}

func runJSON[Report any](t testing.TB, args ...string) (report Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(run(t, append(args, "--format=json")...)), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func write(t testing.TB, path string, contents []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, contents, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func save(t testing.TB, contents []byte) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "session.jsonl"), contents)
}

func sample(name string) string {
	return filepath.Join("..", "testdata", "transcripts", name+".jsonl.gz")
}

// unwrapped joins the lines over which a view has wrapped its sentences.
func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

func mustContain(t testing.TB, text string, wanted ...string) {
	t.Helper()
	flat := unwrapped(text)
	for _, want := range wanted {
		if !strings.Contains(flat, want) {
			t.Errorf("missing %q in:\n%s", want, text)
		}
	}
}

var suggestion = regexp.MustCompile(`(?m)^(?:.*→ | {10})(prunectl .*)$`)

// suggestions returns the commands that a text view offers for copying.
func suggestions(view string) (commands []string) {
	for _, match := range suggestion.FindAllStringSubmatch(view, -1) {
		commands = append(commands, match[1])
	}
	return commands
}

// The fields of the JSON reports that tests read.
type (
	size struct {
		Chars        int
		Ratio        float64
		PromptTokens *int
	}
	simulated struct {
		Verdict       string
		Before, After size
		Changes       []struct {
			Line, BeforeChars, AfterChars int
			Role                          string
			Actions                       []string
			AlreadyPruned                 bool
		}
		Matches []struct {
			Line int
			Fate string
		}
		Unloaded int
		Warnings []string
	}
	costRow struct {
		Name        string
		Cost, Share float64
	}
	costed struct {
		Totals struct {
			Sessions, Requests int
			Cost               float64
		}
		ByKind, ByTrigger, ByContent, ByCache, ByModel, ByAgent, ByDay, BySession []costRow
	}
	replayed struct {
		Totals struct {
			Requests, Rounds, Refetches int
			RecordedCost, OffCost, Cost *float64
			AbandonedCost               float64
			Loss, PeakLoss              float64
			CostUnit                    string
		}
		CacheLife string
		Diagnosis []struct{ Setting, Problem string }
		Marks     *struct{ Recorded, Reproduced, Extra int }
		Requests  []struct {
			Line, BeforeChars, AfterChars int
			Pruned                        bool
			Verdict, Cache                string
			PromptTokens                  *int
			Cost                          *float64
		}
	}
)
