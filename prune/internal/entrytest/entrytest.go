// Package entrytest spells out odd transcripts an entry at a time, for tests of the rules.
// The header is line 1, so the first entry is on line 2. Each entry is a second after the last.
package entrytest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/transcript"
)

// Object is any JSON object.
type Object = map[string]any

// Entry is a line to be written. Its methods return copies.
type Entry struct {
	fields, message Object
	delay           time.Duration
}

// Claude is the model that replies unless another is named. It keeps all its signed thinking.
var Claude = prune.Model{Provider: "anthropic", ID: "claude-opus-4-5", API: "anthropic-messages"}

// Image is an image block.
var Image = Object{"type": "image", "data": "AAAA", "mimeType": "image/png"}

// Thinking returns a thinking block.
func Thinking(text, signature string) Object {
	return Object{"type": "thinking", "thinking": text, "thinkingSignature": signature}
}

// Call returns a call of the read tool, whose arguments are 2 chars.
func Call(id string) Object {
	return Object{"type": "toolCall", "id": id, "name": "read", "arguments": Object{}}
}

// Of returns an entry of any type.
func Of(kind string, fields Object) Entry { return Entry{fields: fields}.Set("type", kind) }

// message takes a string among the content for a text block.
func message(role string, content []any) Entry {
	blocks := []any{}
	for _, block := range content {
		if text, isText := block.(string); isText {
			block = Object{"type": "text", "text": text}
		}
		blocks = append(blocks, block)
	}
	return Of("message", nil).With("role", role).With("content", blocks)
}

// User returns a user message.
func User(content ...any) Entry { return message("user", content) }

// Reply returns an assistant message that ended well.
func Reply(content ...any) Entry {
	return message("assistant", content).From(Claude).Stopped("stop").With("usage", Object{"input": 1, "output": 1})
}

// Result returns a result of the read tool.
func Result(id string, content ...any) Entry {
	return message("toolResult", content).With("toolCallId", id).With("toolName", "read")
}

// Compaction returns a compaction that keeps from a line on.
func Compaction(keepsFrom int) Entry {
	return Of("compaction", Object{"summary": "so far", "firstKeptEntryId": ID(keepsFrom)})
}

// Custom returns a custom entry.
func Custom(customType string, data Object) Entry {
	return Of("custom", Object{"customType": customType, "data": data})
}

func with(fields Object, key string, value any) Object {
	changed := Object{}
	maps.Copy(changed, fields)
	changed[key] = value
	return changed
}

// Set sets a field of the entry.
func (e Entry) Set(key string, value any) Entry {
	e.fields = with(e.fields, key, value)
	return e
}

// With sets a field of the entry's message.
func (e Entry) With(key string, value any) Entry {
	e.message = with(e.message, key, value)
	return e
}

// From names the model of a reply.
func (e Entry) From(m prune.Model) Entry {
	return e.With("provider", m.Provider).With("model", m.ID).With("api", m.API)
}

// Stopped gives a reply its stop reason.
func (e Entry) Stopped(reason string) Entry { return e.With("stopReason", reason) }

// After lets more time pass before the entry.
func (e Entry) After(delay time.Duration) Entry {
	e.delay = delay
	return e
}

// ID is the id of the entry on a line.
func ID(line int) string { return fmt.Sprint("e", line) }

// Time is the time of the entry on a line, if no delay precedes it.
func Time(line int) int64 { return 1_780_000_000_000 + 1000*int64(line) }

// Timestamp is Time as an entry spells it.
func Timestamp(line int) time.Time { return time.UnixMilli(Time(line)).UTC() }

// Read writes the entries as a chain, but for those that set a parentId, and reads them back.
func Read(t testing.TB, entries ...Entry) *transcript.Transcript {
	t.Helper()
	lines := bytes.NewBufferString(`{"type":"session","version":3,"id":"s"}` + "\n")
	var parent any
	var delay time.Duration
	for i, e := range entries {
		delay += e.delay
		now := Timestamp(i + 2).Add(delay)
		line := Object{"id": ID(i + 2), "parentId": parent, "timestamp": now}
		if maps.Copy(line, e.fields); e.message != nil {
			line["message"] = with(e.message, "timestamp", now.UnixMilli())
		}
		if err := json.NewEncoder(lines).Encode(line); err != nil {
			t.Fatal(err)
		}
		parent = line["id"]
	}
	source, err := transcript.FromReader(lines)
	if err != nil {
		t.Fatal(err)
	}
	read, err := transcript.Read(source, transcript.Options{Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(read.Close)
	return read
}

// NewConversation returns the entries as a release reads them.
func NewConversation(t testing.TB, release *prune.Release, entries ...Entry) *history.Conversation {
	t.Helper()
	read := Read(t, entries...)
	source := history.Source{Texts: read.Text, Records: read.Record, HeaderBytes: read.HeaderBytes}
	return history.NewConversation(history.ActiveBranch(read.Entries), release, source)
}
