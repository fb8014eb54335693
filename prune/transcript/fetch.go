package transcript

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/go-faster/jx"

	"prunectl/prune"
)

// Err reports the first failure to fetch text. After one, fetched text is empty.
func (t *Transcript) Err() error {
	if err := t.fetchErr.Load(); err != nil {
		return *err
	}
	return nil
}

func (t *Transcript) fail(err error) { t.fetchErr.CompareAndSwap(nil, &err) }

func (t *Transcript) fetch(buffer []byte, span prune.Span) []byte {
	b := slices.Grow(buffer[:0], int(span.Bytes))[:span.Bytes]
	if err := t.source.readAt(b, span.Offset); err != nil {
		t.fail(err)
		return nil
	}
	return b
}

func (t *Transcript) fetchLine(line int) []byte {
	i, found := slices.BinarySearchFunc(t.Entries, line, func(e *prune.Entry, line int) int { return cmp.Compare(int(e.Line), line) })
	if !found {
		return nil
	}
	return t.fetch(nil, t.spans[i])
}

var textBuffers = sync.Pool{New: func() any { return new(make([]byte, roomyBytes)) }}

// Text implements [prune.Texts].
func (t *Transcript) Text(b *prune.Block, ends int, use func(string)) {
	if b.Kind != prune.Text {
		use(compact(t.storedBlock(b)))
		return
	}
	buffer := textBuffers.Get().(*[]byte)
	defer textBuffers.Put(buffer)
	*buffer = t.fetch(*buffer, b.Stored)
	// Unescaping never lengthens text, so it can work in place.
	escaped := validUTF8(withoutMiddle(*buffer, int(b.Length), ends))
	use(unescape(&escaped, escaped))
}

// withoutMiddle shortens an escaped string of that length, keeping at least so many units at each end.
func withoutMiddle(escaped []byte, length, ends int) []byte {
	// No unit takes more than an escape, and all of them together take only so many extra bytes.
	const margin = 2 * unicodeEscapeBytes
	window := min(ends*unicodeEscapeBytes, ends+len(escaped)-length) + margin
	if ends == 0 || 2*window >= len(escaped) {
		return escaped
	}
	// A space is never part of an escape or of a longer character.
	middle := escaped[window : len(escaped)-window]
	first, last := bytes.IndexByte(middle, ' '), bytes.LastIndexByte(middle, ' ')
	if first < 0 {
		return escaped
	}
	return append(escaped[:window+first], escaped[window+last:]...)
}

func (t *Transcript) storedBlock(b *prune.Block) []byte {
	return t.blockOf(splitMessage(t.fetchLine(int(b.Line))), b)
}

func (t *Transcript) blockOf(stored storedMessage, b *prune.Block) []byte {
	if int(b.Index) >= len(stored.blocks) {
		t.fail(ErrChanged)
		return nil
	}
	return stored.blocks[b.Index]
}

// storedMessage is a message's JSON, taken apart.
type storedMessage struct {
	fields []field // all but content
	// content is as written, and blocks has each of its blocks as an object.
	content []byte
	blocks  [][]byte
}

type field struct {
	key   string
	value []byte
}

// splitMessage takes apart an entry's message, or the entry itself when it has none.
func splitMessage(line []byte) storedMessage {
	var entry, message storedMessage
	p := new(parser)
	p.reset(line)
	for key := range p.object() {
		if string(key) != "message" || p.next() != jx.Object {
			entry.add(key, p.raw())
			continue
		}
		message = storedMessage{}
		for key := range p.object() {
			message.add(key, p.raw())
		}
	}
	if message.fields == nil {
		message = entry
	}
	p.reset(message.content)
	for i := range p.contentBlocks {
		block := p.raw()
		if i == wholeString {
			block = slices.Concat([]byte(textBlockStart), block, []byte("}"))
		}
		message.blocks = append(message.blocks, block)
	}
	return message
}

const textBlockStart = `{"type":"text","text":`

func (m *storedMessage) add(key, value []byte) {
	if string(key) == "content" {
		m.content = value
	} else {
		m.fields = append(m.fields, field{string(key), value})
	}
}

// Marks returns the marks that the entry on a line lists.
func (t *Transcript) Marks(line int) (marks []prune.Mark) {
	p := newParser()
	p.reset(t.fetchLine(line))
	for range p.within("data", marksKey) {
		for range p.array() {
			if mark := p.readMark(); mark.Key != "" && mark.Action != 0 {
				marks = append(marks, mark)
			}
		}
	}
	return marks
}

func (p *parser) readMark() prune.Mark {
	mark := prune.Mark{Placeholder: prune.DefaultPlaceholder}
	for key := range p.object() {
		switch string(key) {
		case "key":
			mark.Key = p.id()
		case "placeholder":
			mark.Placeholder = p.name()
		case "mode":
			switch p.text() {
			case "soft":
				mark.Action = prune.SoftTrim
			case "hard":
				mark.Action = prune.HardClear
			}
		default:
			p.skip()
		}
	}
	return mark
}

// within yields at each value under a path of keys, and skips all else.
func (p *parser) within(path ...string) func(yield func() bool) {
	return func(yield func() bool) {
		if len(path) == 0 {
			yield()
			return
		}
		for key := range p.object() {
			if string(key) == path[0] {
				p.within(path[1:]...)(yield)
			} else {
				p.skip()
			}
		}
	}
}
