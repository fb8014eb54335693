package cmd_test

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"prunectl/prune"
)

// recordedCase is a question and the answer that a real OpenClaw release gave.
type recordedCase struct {
	Command, File, Engine string
	Window, Cap           int
	Pruning               json.RawMessage
	Expect                struct {
		BeforeChars, AfterChars int
		Unloaded                int
		Changes, Requests       json.RawMessage
		Digest                  string
	}
}

// mode is given as a flag, so that providers which OpenClaw never prunes are previewed.
func (c recordedCase) mode(t *testing.T) string {
	pruning := struct{ Mode string }{"cache-ttl"}
	if err := json.Unmarshal(c.Pruning, &pruning); err != nil {
		t.Fatal(err)
	}
	return pruning.Mode
}

func unzip(t testing.TB, path string) []byte {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	reader, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestAgreesWithOpenClaw(t *testing.T) {
	for _, release := range prune.Releases {
		for line := range strings.Lines(string(unzip(t, "../testdata/cases-"+release.Name+".jsonl.gz"))) {
			var c recordedCase
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatal(err)
			}
			t.Run(fmt.Sprintf("%s/%s/%s/%d", c.Engine, c.Command, c.File, c.Window), func(t *testing.T) {
				t.Parallel()
				settings := write(t, filepath.Join(t.TempDir(), "settings.json"),
					fmt.Appendf(nil, `{"contextPruning":%s}`, c.Pruning))
				args := []string{
					c.Command, filepath.Join("../testdata/transcripts", c.File), "--mode=" + c.mode(t),
					"--engine=" + c.Engine, fmt.Sprint("--window=", c.Window), "--config=" + settings,
				}
				if c.Cap > 0 {
					args = append(args, fmt.Sprint("--tool-result-max-chars=", c.Cap))
				}
				if c.Command == "simulate" {
					checkSimulate(t, c, args)
				} else {
					checkReplay(t, c, args)
				}
			})
		}
	}
}

func sameRows(t *testing.T, got []string, want json.RawMessage) {
	t.Helper()
	if rows := "[" + strings.Join(got, ",") + "]"; rows != string(want) {
		t.Errorf("got  %s\nwant %s", rows, want)
	}
}

func checkSimulate(t *testing.T, c recordedCase, args []string) {
	report := runJSON[struct {
		simulated
		Unloaded int
	}](t, args...)
	if report.Unloaded != c.Expect.Unloaded {
		t.Errorf("unloaded: got %d, want %d", report.Unloaded, c.Expect.Unloaded)
	}
	if report.Before.Chars != c.Expect.BeforeChars || report.After.Chars != c.Expect.AfterChars {
		t.Errorf("chars: got %d → %d, want %d → %d", report.Before.Chars, report.After.Chars, c.Expect.BeforeChars,
			c.Expect.AfterChars)
	}
	var rows []string
	for _, change := range report.Changes {
		if change.Role == "toolResult" && change.Line > 0 {
			rows = append(rows, fmt.Sprintf("[%d,%d,%d]", change.Line, change.BeforeChars, change.AfterChars))
		}
	}
	sameRows(t, rows, c.Expect.Changes)
	if got := digest(t, run(t, append(args, "--format=context")...)); got != c.Expect.Digest {
		t.Errorf("digest of the context: got %s, want %s", got, c.Expect.Digest)
	}
}

func checkReplay(t *testing.T, c recordedCase, args []string) {
	var rows []string
	for _, r := range runJSON[replayed](t, args...).Requests {
		rows = append(rows, fmt.Sprintf("[%d,%d,%d,%t]", r.Line, r.BeforeChars, r.AfterChars, r.Pruned))
	}
	sameRows(t, rows, c.Expect.Requests)
}

// digest is testdata/openclaw/digest.mjs.
func digest(t *testing.T, context string) string {
	var hashed strings.Builder
	for line := range strings.Lines(context) {
		var head struct{ Role string }
		var message struct {
			Content []struct{ Type, Text json.RawMessage }
		}
		if err := json.Unmarshal([]byte(line), &head); err != nil {
			t.Fatal(err)
		}
		if hashed.WriteString(head.Role + "\n"); head.Role != "user" && head.Role != "toolResult" {
			continue
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatal(err)
		}
		var blocks []string
		for _, block := range message.Content {
			blocks = append(blocks, "["+stringify(block.Type)+","+stringify(block.Text)+"]")
		}
		hashed.WriteString("[" + strings.Join(blocks, ",") + "]")
	}
	sum := sha256.Sum256([]byte(hashed.String()))
	return hex.EncodeToString(sum[:8])
}

var escape = regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.`)

// stringify respells a JSON value as JavaScript would, which keeps half a surrogate pair escaped.
func stringify(value json.RawMessage) string {
	if value == nil {
		return "null"
	}
	if text := string(value); !strings.Contains(text, `\u`) && !strings.Contains(text, `\/`) {
		return text
	}
	return escape.ReplaceAllStringFunc(string(value), func(escaped string) string {
		var char string
		_ = json.Unmarshal([]byte(`"`+escaped+`"`), &char)
		if char == "\uFFFD" && !strings.EqualFold(escaped, `\ufffd`) {
			return strings.ToLower(escaped)
		}
		if char < " " || char == `"` || char == `\` {
			quoted, _ := json.Marshal(char)
			return string(quoted[1 : len(quoted)-1])
		}
		return char
	})
}
