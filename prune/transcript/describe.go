package transcript

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"prunectl/prune"
)

// Part is a block as a person would read it. It never holds image data.
type Part struct {
	Kind prune.BlockKind
	// Text is the text, the thinking, or a call's tool and arguments.
	Text string
	// MimeType and Bytes describe an image.
	MimeType string
	Bytes    int
}

// Parts returns the readable content of a message.
func (t *Transcript) Parts(m *prune.Message) []Part {
	if len(m.Blocks) == 0 && m.Line > 0 {
		return t.entryParts(m.Line)
	}
	parts := make([]Part, 0, len(m.Blocks))
	lines := lineCache{t: t}
	for i := range m.Blocks {
		if b := &m.Blocks[i]; b.Kind == prune.Text {
			parts = append(parts, Part{Kind: prune.Text, Text: prune.Texts(t.Text).Of(b)})
		} else if b.Kind != prune.OtherBlock {
			parts = append(parts, describeBlock(lines.block(b), b.Kind))
		}
	}
	return parts
}

// entryParts reads a message whose text the rules never need, such as a summary.
func (t *Transcript) entryParts(line int) (parts []Part) {
	stored := splitMessage(t.fetchLine(line))
	p := newParser()
	for _, f := range stored.fields {
		if f.key == "summary" || f.key == "command" || f.key == "output" {
			p.Reset(f.value)
			parts = append(parts, Part{Kind: prune.Text, Text: strings.Clone(p.text())})
		}
	}
	for _, block := range stored.blocks {
		p.Reset(block)
		if kind := p.readBlock().Kind; kind != prune.OtherBlock {
			parts = append(parts, describeBlock(block, kind))
		}
	}
	return parts
}

func describeBlock(block []byte, kind prune.BlockKind) Part {
	part := Part{Kind: kind}
	if kind == prune.MalformedText {
		part.Text = compact(block)
		return part
	}
	var name, arguments string
	p := newParser()
	p.Reset(block)
	for key := range p.Object() {
		switch string(key) {
		case "text", "thinking":
			part.Text = strings.Clone(p.text())
		case "name":
			name = p.name()
		case "arguments":
			arguments = compact(p.Raw())
		case "mimeType":
			part.MimeType = p.name()
		case "data":
			part.Bytes = len(strings.TrimRight(p.text(), "=")) * 3 / 4
		default:
			p.Skip()
		}
	}
	if kind == prune.ToolCall {
		part.Text = name + " " + arguments
	}
	return part
}

// Strings returns every text that a message shows the model, unescaped, for searching.
func (t *Transcript) Strings(m *prune.Message) (texts []string) {
	for _, part := range t.Parts(m) {
		if part.Kind != prune.ToolCall {
			texts = append(texts, part.Text)
			continue
		}
		tool, arguments, _ := strings.Cut(part.Text, " ")
		texts = append(texts, tool, unescape(new([]byte), []byte(arguments)))
	}
	return texts
}

// Summary returns the text of a compaction's summary.
func (t *Transcript) Summary(summary *prune.Message) string {
	return stringAt(t.fetchLine(summary.Line), "summary")
}

func stringAt(json []byte, path ...string) (text string) {
	p := new(parser)
	p.Reset(json)
	for range p.Within(path...) {
		text = strings.Clone(p.text())
	}
	return text
}

// tellingKeys name the argument that best says what a call did, best first.
var tellingKeys = []string{
	"path", "file_path", "filePath", "file", "command", "cmd", "url", "targetUrl", "query", "pattern", "action",
}

// TellingArgument returns a call's path, command, URL or the like, or "".
func (t *Transcript) TellingArgument(call *prune.Block) (argument string) {
	best := len(tellingKeys)
	p := new(parser)
	p.Reset(t.storedBlock(call))
	for range p.Within("arguments") {
		for key := range p.Object() {
			if rank, text := slices.Index(tellingKeys, string(key)), p.text(); rank >= 0 && rank < best && text != "" {
				best = rank
				argument = strings.Clone(text)
			}
		}
	}
	return argument
}

// compact returns JSON without its spacing.
func compact(value []byte) string {
	var compacted bytes.Buffer
	if json.Compact(&compacted, validUTF8(value)) != nil {
		return ""
	}
	return compacted.String()
}

// lineCache spares reading a line again for each of its blocks.
type lineCache struct {
	t      *Transcript
	line   int
	stored storedMessage
}

func (c *lineCache) message(line int) storedMessage {
	if c.line != line {
		c.line = line
		c.stored = splitMessage(c.t.fetchLine(line))
	}
	return c.stored
}

func (c *lineCache) block(b *prune.Block) []byte { return c.t.blockOf(c.message(int(b.Line)), b) }
