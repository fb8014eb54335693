package transcript

import (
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
	i, found := slices.BinarySearchFunc(t.Entries, line, func(e *prune.Entry, line int) int {
		return cmp.Compare(int(e.Line), line)
	})
	if !found {
		return nil
	}
	return t.fetch(nil, t.spans[i])
}

var textBuffers = sync.Pool{New: func() any { return new(make([]byte, roomyBytes)) }}

// Text implements [prune.Texts].
func (t *Transcript) Text(b *prune.Block, use func(string)) {
	if b.Kind != prune.Text {
		use(compact(t.storedBlock(b)))
		return
	}
	t.lend(b.Stored, func(escaped []byte) {
		// Unescaping never lengthens text, so it can work in place.
		escaped = validUTF8(escaped)
		use(unescape(&escaped, escaped))
	})
}

func (t *Transcript) lend(span prune.Span, use func([]byte)) {
	buffer := textBuffers.Get().(*[]byte)
	defer textBuffers.Put(buffer)
	stored := t.fetch(*buffer, span)
	if cap(stored) > cap(*buffer) {
		*buffer = stored
	}
	use(stored)
}

// WithRawText lends the text of a stored Text block as it is written, escapes and all. That is quicker than Text.
func (t *Transcript) WithRawText(b *prune.Block, use func(string)) {
	t.lend(b.Stored, func(escaped []byte) { use(view(escaped)) })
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
	p.Reset(line)
	for key := range p.Object() {
		if string(key) != "message" || p.Next() != jx.Object {
			entry.add(key, p.Raw())
			continue
		}
		message = storedMessage{}
		for key := range p.Object() {
			message.add(key, p.Raw())
		}
	}
	if message.fields == nil {
		message = entry
	}
	p.Reset(message.content)
	for i := range p.contentBlocks {
		block := p.Raw()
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
