// Package sessiontest writes transcripts for tests, benchmarks and the demo.
//
// A [Builder] bills each reply as a provider with a prompt cache would, had
// nothing been pruned.
package sessiontest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// Prices in dollars a token, and the other terms of the bills.
const (
	ReadPrice   = 0.3e-6
	WritePrice  = 3.75e-6
	OutputPrice = 15e-6

	SystemTokens = 6000
	imageTokens  = 1600
)

// HeartbeatPoll is the user message that starts a heartbeat.
const HeartbeatPoll = "[OpenClaw heartbeat poll]"

// Block is one piece of a message's content.
type Block struct {
	Type      string            `json:"type"`
	Text      *string           `json:"text,omitempty"`
	Thinking  string            `json:"thinking,omitempty"`
	Signature string            `json:"thinkingSignature,omitempty"`
	Data      []byte            `json:"data,omitempty"`
	MimeType  string            `json:"mimeType,omitempty"`
	ID        string            `json:"id,omitempty"`
	Name      string            `json:"name,omitempty"`
	Arguments map[string]string `json:"arguments,omitempty"`
}

// Text returns a text block.
func Text(text string) Block { return Block{Type: "text", Text: &text} }

// Thinking returns a signed thinking block.
func Thinking(text string) Block {
	return Block{Type: "thinking", Thinking: text, Signature: "c2lnbmVk"}
}

// Image returns a block that holds a PNG.
func Image(png []byte) Block { return Block{Type: "image", Data: png, MimeType: "image/png"} }

type entry struct {
	Type      string    `json:"type"`
	Version   int       `json:"version,omitempty"`
	ID        string    `json:"id"`
	ParentID  *string   `json:"parentId"`
	Timestamp time.Time `json:"timestamp"`
	Message   *message  `json:"message,omitempty"`

	Summary      string `json:"summary,omitempty"`
	FirstKept    string `json:"firstKeptEntryId,omitempty"`
	TokensBefore int    `json:"tokensBefore,omitempty"`
}

type message struct {
	Role       string  `json:"role"`
	CallID     string  `json:"toolCallId,omitempty"`
	Tool       string  `json:"toolName,omitempty"`
	Content    []Block `json:"content"`
	IsError    *bool   `json:"isError,omitempty"`
	API        string  `json:"api,omitempty"`
	Provider   string  `json:"provider,omitempty"`
	Model      string  `json:"model,omitempty"`
	Usage      *usage  `json:"usage,omitempty"`
	StopReason string  `json:"stopReason,omitempty"`
	Error      string  `json:"errorMessage,omitempty"`
	Timestamp  int64   `json:"timestamp"`
}

type parts struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
}

type usage struct {
	parts
	Cost parts `json:"cost"`
}

// Builder writes a transcript. Its fields may be changed between messages.
type Builder struct {
	API, Provider, Model string
	CacheLife            time.Duration
	// BytesPerToken is the rate at which text is billed.
	BytesPerToken float64
	// Unbilled leaves usage out.
	Unbilled bool

	out            bytes.Buffer
	lines          int
	now, cachedAt  time.Time
	prompt, cached int
}

// New starts a transcript on a Claude model with a window of 200,000 tokens.
func New(id string) *Builder { return NewOfVersion(id, 3) }

// NewOfVersion gives the header another version. From 4 it stands for OpenClaw 2026.9.
func NewOfVersion(id string, version int) *Builder {
	b := &Builder{
		API: "anthropic-messages", Provider: "anthropic", Model: "claude-opus-4-5",
		CacheLife: 5 * time.Minute, BytesPerToken: 4,
		now: time.Date(2026, time.July, 14, 9, 0, 0, 0, time.UTC), prompt: SystemTokens,
	}
	b.write(entry{Type: "session", Version: version, ID: id})
	return b
}

func lineID(line int) string { return fmt.Sprintf("%08x", line) }

func (b *Builder) write(e entry) {
	if b.lines++; b.lines > 1 {
		e.ID = lineID(b.lines)
	}
	if b.lines > 2 {
		e.ParentID = new(lineID(b.lines - 1))
	}
	e.Timestamp = b.now
	encoder := json.NewEncoder(&b.out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		panic(err) // Every field can be encoded.
	}
}

func (b *Builder) tokens(content []Block) (tokens int) {
	for _, block := range content {
		size := len(block.Thinking)
		if block.Text != nil {
			size += len(*block.Text)
		}
		for name, value := range block.Arguments {
			size += len(name) + len(value)
		}
		if tokens += int(float64(size) / b.BytesPerToken); block.Data != nil {
			tokens += imageTokens
		}
	}
	return tokens
}

func (b *Builder) add(m message) *Builder {
	m.Timestamp = b.now.UnixMilli()
	b.now = b.now.Add(2 * time.Second)
	b.prompt += b.tokens(m.Content)
	b.write(entry{Type: "message", Message: &m})
	return b
}

func (b *Builder) reply(stopReason string, content []Block) *Builder {
	m := message{
		Role: "assistant", Content: content, API: b.API, Provider: b.Provider, Model: b.Model, StopReason: stopReason,
	}
	if b.now.Sub(b.cachedAt) > b.CacheLife {
		b.cached = 0
	}
	if !b.Unbilled {
		t := parts{
			Output: float64(b.tokens(content)), CacheRead: float64(b.cached), CacheWrite: float64(b.prompt - b.cached),
		}
		dollars := parts{
			Output: t.Output * OutputPrice, CacheRead: t.CacheRead * ReadPrice, CacheWrite: t.CacheWrite * WritePrice,
		}
		m.Usage = &usage{t, dollars}
	}
	b.cached, b.cachedAt = b.prompt, b.now
	return b.add(m)
}

// User adds a user message.
func (b *Builder) User(text string, more ...Block) *Builder {
	return b.add(message{Role: "user", Content: append([]Block{Text(text)}, more...)})
}

// Say adds a reply that ends the turn.
func (b *Builder) Say(text string) *Builder { return b.reply("stop", []Block{Text(text)}) }

// Fail adds a reply that ended in an error, and was not billed.
func (b *Builder) Fail(why string) *Builder {
	return b.add(message{
		Role: "assistant", Content: []Block{}, API: b.API, Provider: b.Provider, Model: b.Model,
		StopReason: "error", Error: why,
	})
}

// Heartbeat adds a heartbeat that finds nothing to do.
func (b *Builder) Heartbeat() *Builder { return b.User(HeartbeatPoll).Say("HEARTBEAT_OK") }

// Call adds a reply that calls a tool with one argument, after any other blocks, and then the result.
func (b *Builder) Call(tool, argument, value string, result []Block, before ...Block) *Builder {
	call := Block{Type: "toolCall", ID: "toolu_" + lineID(b.lines), Name: tool}
	call.Arguments = map[string]string{argument: value}
	b.reply("toolUse", append(before, call))
	return b.add(message{Role: "toolResult", CallID: call.ID, Tool: tool, Content: result, IsError: new(false)})
}

// Read adds a call of the read tool, and its result.
func (b *Builder) Read(path, text string) *Builder {
	return b.Call("read", "path", path, []Block{Text(text)})
}

// Wait lets time pass.
func (b *Builder) Wait(d time.Duration) *Builder {
	b.now = b.now.Add(d)
	return b
}

// Compact adds a compaction that keeps only the last message.
func (b *Builder) Compact() *Builder { return b.CompactTo("The story so far.") }

// CompactTo does so with a summary.
func (b *Builder) CompactTo(summary string) *Builder {
	b.write(entry{Type: "compaction", Summary: summary, FirstKept: lineID(b.lines), TokensBefore: b.prompt})
	b.prompt, b.cached = SystemTokens+100, 0
	return b
}

// Line is the number of the line written last.
func (b *Builder) Line() int { return b.lines }

// Bytes returns the transcript so far.
func (b *Builder) Bytes() []byte { return b.out.Bytes() }
