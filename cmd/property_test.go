package cmd_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"prunectl/prune"
	"prunectl/prune/sessiontest"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func anyText(t *rapid.T) string {
	piece := rapid.SampledFrom([]string{"line of text\n", "文字 ", "😀", `"\`, "[media attached: a.png] "}).
		Draw(t, "piece")
	return "text " + strings.Repeat(piece, rapid.SampledFrom([]int{1, 40, 700, 3000}).Draw(t, "times"))
}

func anySession(t *rapid.T) []byte {
	b := sessiontest.New("s")
	if rapid.Bool().Draw(t, "bootstrap") {
		b.Read("bootstrap", strings.Repeat("b", 9000))
	}
	for range rapid.IntRange(1, 8).Draw(t, "turns") {
		b.Wait(rapid.SampledFrom([]time.Duration{0, 2 * time.Hour}).Draw(t, "gap")).User(anyText(t))
		for range rapid.IntRange(0, 3).Draw(t, "calls") {
			result := []sessiontest.Block{sessiontest.Text(anyText(t))}
			if rapid.IntRange(0, 4).Draw(t, "image") == 0 {
				result = append(result, sessiontest.Image([]byte("png")))
			}
			b.Call(rapid.SampledFrom([]string{"read", "exec"}).Draw(t, "tool"), "n", "1", result,
				sessiontest.Thinking("hm"))
		}
		if b.Say(anyText(t)); rapid.IntRange(0, 3).Draw(t, "heartbeat") == 0 {
			b.Wait(30 * time.Minute).Heartbeat()
		}
	}
	return b.Bytes()
}

type sentMessage struct {
	Role, ToolName string
	Content        []struct {
		Type, Text, Thinking, ThinkingSignature string
		Arguments                               json.RawMessage
	}
}

// forAnyRequest checks a property over seeded sessions and settings. ask runs a command on them.
func forAnyRequest(t *testing.T,
	property func(t *rapid.T, release *prune.Release, ask func(command string, more ...string) string)) {
	rapid.Check(t, func(t *rapid.T) {
		transcript, release := anySession(t), rapid.SampledFrom(prune.Releases).Draw(t, "release")
		flags := []string{"-", "--engine=" + release.Name, "--deny=exec",
			fmt.Sprint("--window=", rapid.SampledFrom([]int{1000, 8000, 30_000}).Draw(t, "window"))}
		if !release.FixedThresholds {
			flags = append(flags, "--min-prunable-tool-chars=0",
				fmt.Sprint("--head-chars=", rapid.IntRange(0, 2000).Draw(t, "head")))
		}
		property(t, release, func(command string, more ...string) string {
			r := runWith(bytes.NewReader(transcript), slices.Concat([]string{command}, more, flags)...)
			if r.code != 0 {
				t.Fatalf("exit %d: %s", r.code, r.errOut)
			}
			return r.out
		})
	})
}

func decode[T any](t *rapid.T, text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func contextChars(t *rapid.T, release *prune.Release, context string) (chars int) {
	for line := range strings.Lines(context) {
		for _, block := range decode[sentMessage](t, line).Content {
			chars += release.TextChars(block.Text+block.Thinking+block.ThinkingSignature) + len(block.Arguments)
			if block.Type == "image" {
				chars += prune.ImageChars
			}
		}
	}
	return chars
}

func TestSizesAreThoseOfTheContextsPrinted(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, release *prune.Release, ask func(string, ...string) string) {
		report := decode[simulated](t, ask("simulate", "--format=json"))
		sent := contextChars(t, release, ask("simulate", "--format=context"))
		taken := 0
		for _, change := range report.Changes {
			taken += change.BeforeChars - change.AfterChars
		}
		if report.After.Chars != sent || report.Before.Chars != sent+taken {
			t.Fatalf("%d → %d, but %d are sent and %d taken", report.Before.Chars, report.After.Chars, sent, taken)
		}
		if off := decode[simulated](t, ask("simulate", "--format=json", "--mode=off")); len(off.Changes) == 0 {
			whole := contextChars(t, release, ask("simulate", "--format=context", "--mode=off"))
			if whole != report.Before.Chars {
				t.Fatalf("before is %d, and the whole context %d", report.Before.Chars, whole)
			}
		}
	})
}

func TestOnlyUnprotectedResultsArePruned(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, _ *prune.Release, ask func(string, ...string) string) {
		on := slices.Collect(strings.Lines(ask("simulate", "--format=context")))
		off := slices.Collect(strings.Lines(ask("simulate", "--format=context", "--mode=off")))
		if len(on) != len(off) {
			t.Fatalf("%d messages became %d", len(off), len(on))
		}
		roles := func(lines []string, role string) int {
			return strings.Count(strings.Join(lines, ""), `{"role":"`+role+`"`)
		}
		for i := range on {
			m := decode[sentMessage](t, off[i])
			prunable := m.Role == "toolResult" && m.ToolName != "exec" && roles(off[:i], "user") > 0 &&
				roles(off[i:], "assistant") >= 3
			if on[i] != off[i] && !prunable {
				t.Fatalf("message %d was changed", i)
			}
		}
	})
}

func TestReplayAgreesWithSimulateAt(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, release *prune.Release, ask func(string, ...string) string) {
		request := rapid.SampledFrom(decode[replayed](t, ask("replay", "--format=json")).Requests).Draw(t, "request")
		at := fmt.Sprint("--at=", request.Line)
		got := decode[simulated](t, ask("simulate", at, "--format=json"))
		if got.Before.Chars != request.BeforeChars || got.After.Chars != request.AfterChars ||
			got.Verdict != request.Verdict ||
			*got.After.PromptTokens != *request.PromptTokens || *request.PromptTokens < 0 || *request.Cost < 0 {
			t.Fatalf("simulate gives %+v, and replay %+v", got, request)
		}
		if sent := contextChars(t, release, ask("simulate", at, "--format=context")); sent != request.AfterChars {
			t.Fatalf("%d chars are sent, not %d", sent, request.AfterChars)
		}
	})
}

func TestStatsAgreesWithSimulate(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, _ *prune.Release, ask func(string, ...string) string) {
		want := decode[simulated](t, ask("simulate", "--format=json"))
		got := decode[struct{ Sessions []simulated }](t, ask("stats", "--format=json")).Sessions[0]
		if got.Verdict != want.Verdict || got.Before.Chars != want.Before.Chars ||
			got.After.Ratio != want.After.Ratio || *got.After.PromptTokens != *want.After.PromptTokens {
			t.Fatalf("stats gives %+v, and simulate %+v", got, want)
		}
	})
}

// FuzzTranscript runs every view on whatever can be read.
func FuzzTranscript(f *testing.F) {
	f.Add(sessiontest.New("s").User("[media attached: a]").Read("a", "0123456789\n0123456789").Say("a").
		Wait(2 * time.Hour).Compact().User("u").Say("b").Bytes())
	f.Add(unzip(f, sample("reset-keeps")))
	f.Add(unzip(f, sample("partial-calls")))
	f.Fuzz(func(t *testing.T, transcript []byte) {
		tiny := []string{"--engine=2026.7", "--keep-last-assistants=0", "--max-chars=3", "--head-chars=1",
			"--tail-chars=2", "--ttl=1s"}
		for _, args := range [][]string{
			append([]string{"simulate"}, tiny...), append([]string{"simulate", "--format=diff"}, tiny...),
			append([]string{"replay"}, tiny...),
			{"simulate", "--find=a", "--format=json"}, {"replay", "--engine=2026.9", "--format=json"}, {"stats"},
			{"cost"}, {"cost", "--format=csv"}, {"find", "a"}, {"tune", "--engine=2026.9"},
		} {
			r := runWith(bytes.NewReader(transcript), append(args, "-", "--window=2")...)
			if r.code != 0 && (r.code != 2 || !strings.Contains(r.errOut, "standard input")) ||
				strings.Contains(r.out+r.errOut, "\x1b") {
				t.Fatalf("%s: exit %d: %s", args, r.code, r.errOut)
			}
		}
	})
}
