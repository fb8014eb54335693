package sessiontest

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Fields are the members of a JSON object.
type Fields = map[string]any

// Set changes a field of the line written last, by a path such as message.usage.input.
// Later bills do not notice.
func (b *Builder) Set(path string, value any) *Builder {
	start := bytes.LastIndexByte(bytes.TrimSuffix(b.out.Bytes(), []byte("\n")), '\n') + 1
	var line Fields
	if err := json.Unmarshal(b.out.Bytes()[start:], &line); err != nil {
		panic(err) // The builder wrote it.
	}
	object, names := line, strings.Split(path, ".")
	for _, name := range names[:len(names)-1] {
		if object[name] == nil {
			object[name] = Fields{}
		}
		object = object[name].(Fields)
	}
	object[names[len(names)-1]] = value
	b.out.Truncate(start)
	if err := json.NewEncoder(&b.out).Encode(line); err != nil {
		panic(err) // A test gave a value that has no JSON form.
	}
	return b
}

// Bill replaces the usage of the reply written last with these tokens, and no prices.
func (b *Builder) Bill(input, read, write, output float64) *Builder {
	return b.Set("message.usage", Fields{"input": input, "cacheRead": read, "cacheWrite": write, "output": output})
}

// Price gives the reply written last these dollars.
func (b *Builder) Price(input, read, write, output float64) *Builder {
	return b.Set("message.usage.cost", Fields{"input": input, "cacheRead": read, "cacheWrite": write, "output": output})
}

// Ask adds a reply that calls a tool on a path, so that it can be amended before its Result.
func (b *Builder) Ask(tool, path string) *Builder {
	call := Block{Type: "toolCall", ID: "toolu_" + lineID(b.lines), Name: tool}
	call.Arguments = map[string]string{"path": path}
	return b.reply("toolUse", []Block{call})
}

// Result answers the call that Ask has just added.
func (b *Builder) Result(tool, text string) *Builder {
	return b.add(message{
		Role: "toolResult", CallID: "toolu_" + lineID(b.lines-1), Tool: tool,
		Content: []Block{Text(text)}, IsError: new(false),
	})
}

// Clock adds the entry that OpenClaw writes after a turn while pruning is on.
func (b *Builder) Clock() *Builder {
	b.write(entry{Type: "custom"})
	data := Fields{"timestamp": b.now.UnixMilli(), "provider": b.Provider, "modelId": b.Model}
	return b.Set("customType", "openclaw.cache-ttl").Set("data", data)
}

// Reset adds an entry that starts the conversation afresh, which releases honour from 2026.8.
func (b *Builder) Reset() *Builder {
	b.write(entry{Type: "reset"})
	b.prompt, b.cached = SystemTokens, 0
	return b
}

// From makes the entry written last follow an earlier line, which abandons those between.
func (b *Builder) From(line int) *Builder { return b.Set("parentId", lineID(line)) }

// Filler returns that many chars of lines, which bill at one token for every four.
func Filler(chars int) string {
	const line = "abc def ghi jkl mno pqr stu vwx yz 0123\n"
	return strings.Repeat(line, chars/len(line)) + strings.Repeat(".", chars%len(line))
}
