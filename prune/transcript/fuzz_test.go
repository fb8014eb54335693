package transcript

import (
	"bytes"
	"encoding/json"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func read(text string) (*Transcript, error) {
	source, err := FromReader(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return Read(source, Options{Workers: 2})
}

const sessionHeader = `{"type":"session","version":3,"id":"s"}` + "\n"

func length(text string) int32 { return int32(len(utf16.Encode([]rune(text)))) }

var surrogateEscape = regexp.MustCompile(`(?i)\\ud[89a-f]`)

type failer interface {
	Fatalf(format string, args ...any)
}

// checkString holds the reader against encoding/json for the inside of one string.
func checkString(t failer, escaped string) {
	var want string
	valid := json.Unmarshal([]byte(`"`+escaped+`"`), &want) == nil
	if !valid || !utf8.ValidString(escaped) ||
		strings.ContainsRune(want, utf8.RuneError) && surrogateEscape.MatchString(escaped) {
		return
	}
	tr, err := read(sessionHeader + `{"type":"message","message":{"role":"user","content":"` + escaped + `"}}`)
	if err != nil || len(tr.Entries) != 1 {
		t.Fatalf("not read: %v", err)
	}
	got, plain := tr.Entries[0].Message.Blocks[0], prune.MeasureText(want)
	text := prune.Texts(tr.Text).Of(&got)
	if text != want || got.Length != length(want) || got.Extent != plain.Extent || got.Traits != plain.Traits {
		t.Fatalf("got %q as %+v, want %q as %+v", text, got, want, plain)
	}
	var back string
	if err := json.Unmarshal(jstext.AppendQuoted(nil, want), &back); err != nil || back != want {
		t.Fatalf("%q came back as %q: %v", want, back, err)
	}
}

func TestStringsAgreeWithEncodingJSON(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		`\n`, `\\`, `\\\\\\`, `\"`, `\t`, `\/`, `\u00e9`, `\ud83d\ude00`, "u", "/", "]", " ", ".", "文", "😀", "é",
		"NO_REPLY",
		"[media attached: a]", "[OpenClaw heartbeat poll]", strings.Repeat("word ", 20), strings.Repeat(`\n`, 50),
	})
	rapid.Check(t, func(t *rapid.T) {
		checkString(t, strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces"), ""))
	})
}

func FuzzString(f *testing.F) {
	f.Add(strings.Repeat(`line\n\\u \"文\"`, 12))
	f.Add(`\ud83d\ude00\/\u0000`)
	f.Fuzz(func(t *testing.T, escaped string) { checkString(t, escaped) })
}

// FuzzLine checks that a line is taken for an entry exactly when it is a JSON
// object, and that whatever is then asked of it gives valid JSON.
func FuzzLine(f *testing.F) {
	f.Add(`{"type":"message","id":"a","parentId":null,"message":{"role":"assistant",` +
		`"usage":{"input":1e3,"cost":{"input":0.5}},"content":[` +
		`{"type":"thinking","thinking":"a","thinkingSignature":"b"},` +
		`{"type":"toolCall","id":"c","name":"read","arguments":{"a":[1.0,{"b":null}]}}]}}`)
	f.Add(`{"type":"message","message":{"role":"toolResult","toolCallId":"c",` +
		`"content":[{"type":"text"},null,{"type":"image","data":"AA=="}]}}`)
	f.Add(`{"type":"custom","customType":"openclaw.cache-ttl",` +
		`"data":{"prunedToolResults":[{"key":"k","mode":"hard","placeholder":"p"}]}}`)
	f.Add(`{"type":"compaction","summary":"s","firstKeptEntryIndex":1,"timestamp":"2026-01-01T00:00:00Z"}`)
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "\n") {
			return
		}
		tr, err := read(sessionHeader + line + "\n")
		if err != nil {
			return
		}
		trimmed := bytes.Trim([]byte(line), " \t\r")
		isObject := json.Valid(trimmed) && trimmed[0] == '{'
		damaged := strings.Contains(strings.Join(tr.Warnings, ""), "damaged")
		if len(trimmed) > 0 && damaged == isObject {
			t.Fatalf("an object: %t; warnings: %q", isObject, tr.Warnings)
		}
		for _, e := range tr.Entries {
			if e.Kind == prune.RecordEntry {
				tr.Record(e)
			}
			if e.Message == nil {
				continue
			}
			tr.Strings(e.Message)
			if sent := tr.AppendJSON(nil, e.Message); !json.Valid(sent) || tr.Err() != nil {
				t.Fatalf("sent %s: %v", sent, tr.Err())
			}
		}
	})
}

// The lengths are those of JSON.stringify(JSON.parse(arguments)).
func TestArgumentsAreMeasuredAsJavaScriptWritesThem(t *testing.T) {
	for arguments, want := range map[string]string{
		`{ "a" : [ 1.0, 1e3, -0, -0.50 ] }`:   `{"a":[1,1000,0,-0.5]}`,
		`[1e21, 1e-7, 123456789012345678901]`: `[1e+21,1e-7,123456789012345680000]`,
		`[1e999, 0.000001, {}, []]`:           `[null,0.000001,{},[]]`,
		`{"a":1,"b":2,"a":"last"}`:            `{"a":"last","b":2}`,
		`{"\u0061\n":"\/\u00e9\u0001\u000a"}`: `{"a\n":"/é\u0001\n"}`,
		`"\ud83d\ude00 \uD83D"`:               `"😀 \ud83d"`,
	} {
		tr, err := read(sessionHeader + `{"type":"message","message":{"role":"assistant",` +
			`"content":[{"type":"toolCall","arguments":` + arguments + `}]}}`)
		if err != nil {
			t.Fatal(err)
		}
		if got := tr.Entries[0].Message.Blocks[0].Length; got != length(want) {
			t.Errorf("%s: got %d, want the %d of %s", arguments, got, length(want), want)
		}
	}
}

func TestIDsAndNamesKeepHalfASurrogatePair(t *testing.T) {
	tr, err := read(sessionHeader + `{"type":"message","id":"a\ud800",` +
		`"message":{"role":"toolResult","toolCallId":"b\udc00","toolName":"c\ud801"}}`)
	if err != nil || len(tr.Entries) != 1 {
		t.Fatalf("not read: %v", err)
	}
	e := tr.Entries[0]
	got := []string{e.ID, e.Message.CallID, e.Message.Tool}
	want := []string{"a\xED\xA0\x80", "b\xED\xB0\x80", "c\xED\xA0\x81"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
