package transcript

import (
	"slices"

	"github.com/go-faster/jx"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/internal/lenient"
)

// readContent fills p.blocks.
func (p *parser) readContent() {
	p.blocks = p.blocks[:0]
	for i := range p.contentBlocks {
		var b prune.Block
		if i == wholeString {
			b = p.readText()
		} else {
			b = p.readBlock()
		}
		b.Line, b.Index = p.line, int32(max(i, 0))
		p.blocks = append(p.blocks, b)
	}
}

// wholeString is the index of content that is a string and not a list of blocks.
const wholeString = -1

// contentBlocks yields the index of each block. The loop's body must read or skip it.
func (p *parser) contentBlocks(yield func(int) bool) {
	switch p.Next() {
	case jx.String:
		yield(wholeString)
	case jx.Object:
		yield(0)
	default:
		p.Array()(yield)
	}
}

// readText returns a block that is not Text when the value is not a string.
func (p *parser) readText() prune.Block {
	text, ok := p.Quoted()
	if !ok {
		return prune.Block{}
	}
	b := p.measureText(text)
	b.Stored = p.spanOf(text.Escaped())
	return b
}

// blockFields gathers a block's keys, which may come in any order.
type blockFields struct {
	kind                   string
	text                   prune.Block
	thinking               lenient.String
	signature, data        []byte
	call                   prune.Call
	arguments              jstext.Extent
	hasArguments, hasInput bool
	signedOtherwise        bool
	traits                 prune.Traits
}

func (p *parser) readBlock() prune.Block {
	var f blockFields
	for key := range p.Object() {
		switch string(key) {
		case "type":
			f.kind = p.kind()
		case "text":
			f.text = p.readText()
		case "thinking":
			f.thinking, _ = p.Quoted()
		case "thinkingSignature":
			f.signature, _ = p.Escaped()
		case "signature", "thought_signature", "textSignature":
			f.signedOtherwise = jstext.Trim(p.text()) != "" || f.signedOtherwise
		case "data":
			f.data, _ = p.Escaped()
		case "id":
			f.call.ID = p.id()
		case "name":
			f.call.Tool = p.name()
		case "arguments":
			f.hasArguments = p.Next() != jx.Null
			arguments := p.stringify()
			f.arguments, f.call.Arguments = arguments.Extent, arguments.hash
			if arguments.notifies {
				f.traits |= prune.Notifies
			}
			if arguments.namesMarkdown {
				f.traits |= prune.NamesMarkdown
			}
		case "input":
			f.hasInput = string(p.Raw()) != "null"
		case "partialJson":
			if _, ok := p.Escaped(); ok {
				f.traits |= prune.PartialCall
			}
		default:
			p.Skip()
		}
	}

	switch f.kind {
	case "text":
		if f.text.Kind != prune.Text {
			return prune.Block{Kind: prune.MalformedText}
		}
		if f.signedOtherwise {
			f.text.Traits |= prune.SignedText
		}
		return f.text
	case "image":
		return prune.Block{Kind: prune.Image}
	case "thinking":
		f.data = nil
		return p.thinkingBlock(&f)
	case "redacted_thinking":
		return p.thinkingBlock(&f)
	case "toolCall":
		return p.callBlock(&f)
	}
	return prune.Block{}
}

func (p *parser) thinkingBlock(f *blockFields) prune.Block {
	b := prune.Block{Kind: prune.Thinking, Extent: p.measure(f.thinking)}
	signed := f.signedOtherwise
	for _, escaped := range [...][]byte{f.signature, f.data} {
		signature := p.decode(escaped)
		b.Extent, signed = b.Plus(jstext.Measure(signature)), signed || jstext.Trim(signature) != ""
	}
	if !signed {
		b.Traits = prune.Unsigned
	}
	return b
}

func (p *parser) callBlock(f *blockFields) prune.Block {
	b := prune.Block{Kind: prune.ToolCall, Traits: f.traits, Extent: f.arguments, Call: p.calls.Keep(f.call)}
	if !f.hasArguments {
		b.Length = int32(len("{}"))
	}
	if !f.hasArguments && !f.hasInput {
		b.Traits |= prune.NoArguments
	}
	return b
}

// measureMalformed sizes the text blocks that have no text. They count as their
// own JSON, which is known only once the block has been read, so this reads it again.
func measureMalformed(m *prune.Message, line []byte) {
	if !slices.ContainsFunc(m.Blocks, func(b prune.Block) bool { return b.Kind == prune.MalformedText }) {
		return
	}
	stored, p := splitMessage(line), newParser()
	for i := range m.Blocks {
		if b := &m.Blocks[i]; b.Kind == prune.MalformedText {
			p.Reset(stored.blocks[i])
			b.Extent = p.stringify().Extent
		}
	}
}
