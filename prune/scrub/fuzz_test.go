package scrub

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/marker"
	"prunectl/prune/transcript"
)

// canary is in no word that a rule looks for.
const canary = "ж ж"

// FuzzLines holds any bytes to both promises, as far as the reader can tell without a report.
func FuzzLines(f *testing.F) {
	for _, message := range []string{
		`"role":"user","content":"[cron:a b] ж ж [media attached: ж ж] \u6587\ud83d\/\u003c",` +
			`"ж ж":[1e2,-0.50,"\u000a"]`,
		`"role":"user","content":"[Inter-session message] sourceTool=t isUser=false\nж ж","provenance":{"kind":"k"}`,
		`"role":"assistant","model":"m","stopReason":"error","errorMessage":"429 ж ж","usage":{"input":1,"n":2}`,
		`"role":"assistant","content":[{"type":"toolCall","id":"a|1","name":"a b","partialJson":"{}",` +
			`"arguments":{"a":1.0,"b":[12345678901234567890123,"ж ж"],"notify":"true","path":"ж ж/SOUL.md"}},` +
			`{"type":"thinking","thinking":"ж ж","signature":" "},{"type":"text","text":"**HEARTBEAT_OK** ж ж"}]`,
		`"role":"toolResult","toolCallId":"functions.f:1","content":{"type":"text","text":"ж ж Error }` + "\xFF" + `"}`,
		`"role":"toolResult","content":[null,{"type":"text","text":{"a":1,"b":2}},{"type":"image","data":"AA=="}]`,
	} {
		const start = `{"type":"message","id":"a","parentId":null,"timestamp":1790000000,"message":{`
		f.Add([]byte(start + message + "}}\r\n"))
	}
	f.Add([]byte(`{"type":"custom","customType":"openclaw.cache-ttl","data":{"timestamp":1,"prunedToolResults":` +
		`[{"key":"tool:a2:1","mode":"soft"}],"frozenToolResults":[{"key":"k","sourceHash":"h","texts":["ж ж"]}]}}`))
	f.Add([]byte("\n {\"torn\":\"ж ж\x00\n[1]\n" +
		`{"type":"compaction","summary":"Summary unavailable ж ж"}` + "\n{\"a"))
	f.Add([]byte("{"))
	f.Add([]byte("{\"a\":\"\xB6\\u7000\"}"))
	f.Fuzz(func(t *testing.T, lines []byte) {
		original := append([]byte(`{"type":"session","version":3}`+"\n"), lines...)
		want, err := factsOf(original)
		if err != nil {
			return
		}
		s := New()
		s.memory = newMemory()
		for line := range bytes.Lines(original) {
			s.line(line)
		}
		if got, err := factsOf(s.out); err != nil || got != want {
			t.Fatalf("%s\nreads as (%v)\n%s\nand not as\n%s", s.out, err, got, want)
		}
		if bytes.Contains(s.out, []byte(canary)) && !s.IsPublic(canary) {
			t.Fatalf("the canary is left in %s", s.out)
		}
	})
}

// factsOf lists what the reader finds in a transcript, other than names.
func factsOf(text []byte) (string, error) {
	source, _ := transcript.FromReader(bytes.NewReader(text))
	t, err := transcript.Read(source, transcript.Options{Workers: 1})
	if err != nil {
		return "", err
	}
	defer t.Close()
	var facts strings.Builder
	fmt.Fprintln(&facts, t.Warnings, t.HasMarks, t.TornBytes)
	for _, e := range t.Entries {
		fmt.Fprintln(&facts, e.Line, e.Bytes, e.Kind, e.Time, e.SetsClock, e.Side, e.Excluded)
		m := e.Message
		if m == nil || !m.Role.HasContent() {
			continue
		}
		fmt.Fprintln(&facts, m.Role, m.Time)
		if m.Reply != nil {
			fmt.Fprintln(&facts, m.Reply.Stop, m.Reply.Tokens, m.Reply.TotalTokens, m.Reply.Failure())
		}
		for i := range m.Blocks {
			b := &m.Blocks[i]
			fmt.Fprintln(&facts, b.Kind, b.Extent, b.Has(prune.Blank), b.Has(prune.Unsigned), b.Has(prune.Notifies))
			if b.Kind == prune.Text && m.Role == prune.RoleUser {
				t.Text(b, func(text string) { fmt.Fprintln(&facts, marker.StartOf(text, "", "").Trigger) })
			}
		}
	}
	return facts.String(), nil
}
