package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
	"github.com/segmentio/asm/utf8"

	"prunectl/prune"
)

// A parser reads lines. The first syntax error on a line is kept in err and
// makes every later read a no-op. A value of the wrong type reads as its zero.
type parser struct {
	decoder jx.Decoder
	err     error

	// validUTF8: the whole chunk is, so no string needs checking.
	validUTF8 bool
	line      int32
	lineEnd   int64 // in the source

	scratch          []byte
	members          []member
	blocks           []prune.Block
	lastID, lastTool string
	// notifies: the arguments just read have a notify that is true.
	notifies bool

	names    map[string]string
	models   map[prune.Model]*prune.Model
	model    *prune.Model
	ids      strings.Builder
	entries  slab[prune.Entry]
	messages slab[prune.Message]
	replies  slab[prune.Reply]
	calls    slab[prune.Call]
	content  slab[prune.Block]
}

func newParser() *parser {
	return &parser{names: map[string]string{}, models: map[prune.Model]*prune.Model{}, model: &prune.Model{}}
}

// slabSize leaves room for the allocator's header within a size class, for values of the usual sizes.
const slabSize = 63

// A slab hands out values from larger allocations.
type slab[T any] struct{ spare []T }

func (s *slab[T]) take(n int) []T {
	if len(s.spare) < n {
		s.spare = make([]T, max(n, slabSize))
	}
	taken := s.spare[:n:n]
	s.spare = s.spare[n:]
	return taken
}

func (s *slab[T]) keep(value T) *T {
	kept := &s.take(1)[0]
	*kept = value
	return kept
}

const shortestEntry = 64

func (p *parser) parseChunk(c *chunk, lines []byte) {
	count := min(c.lines, len(lines)/shortestEntry) + 1
	c.entries, c.spans = make([]*prune.Entry, 0, count), make([]prune.Span, 0, count)
	p.line, p.lineEnd, p.validUTF8 = c.firstLine-1, c.offset, utf8.Valid(lines)
	for line := range bytes.Lines(lines) {
		p.line++
		p.lineEnd += int64(len(line))
		if line = trimSpacing(line); len(line) == 0 {
			continue
		}
		if line[0] != '{' {
			c.damaged = append(c.damaged, p.line)
			continue
		}
		p.reset(line)
		var fields entryFields
		p.readEntry(&fields)
		switch {
		case p.err == nil && p.atEnd():
			p.addEntry(c, &fields, line)
		case isTooDeep(p.err):
			c.err = fmt.Errorf("line %d %w", p.line, errTooDeep)
			return
		default:
			c.damaged = append(c.damaged, p.line)
		}
	}
}

// trimSpacing trims only what JSON takes for spacing.
func trimSpacing(b []byte) []byte {
	isSpacing := func(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }
	for len(b) > 0 && isSpacing(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	for len(b) > 0 && isSpacing(b[0]) {
		b = b[1:]
	}
	return b
}

// atEnd reports whether nothing follows the value just read. The line has been trimmed.
func (p *parser) atEnd() bool {
	return p.decoder.Next() == jx.Invalid && errors.Is(p.decoder.Skip(), io.EOF)
}

// isTooDeep recognises jx's limit on nesting, which it does not export.
func isTooDeep(err error) bool {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err != nil && err.Error() == "depth: maximum"
}

func (p *parser) reset(json []byte) {
	p.decoder.ResetBytes(json)
	p.err = nil
}

// spanOf locates a part of the line in the source. bytes.Lines ends a line's capacity where the line ends.
func (p *parser) spanOf(part []byte) prune.Span {
	return prune.Span{Offset: p.lineEnd - int64(cap(part)), Bytes: int32(len(part))}
}

func (p *parser) next() jx.Type {
	if p.err != nil {
		return jx.Invalid
	}
	return p.decoder.Next()
}

func (p *parser) skip() {
	if p.err == nil {
		p.err = p.decoder.Skip()
	}
}

// is reports whether the next value has that type, and skips it if not.
func (p *parser) is(t jx.Type) bool {
	if p.next() == t {
		return true
	}
	p.skip()
	return false
}

// object yields the keys of an object. The loop's body must read or skip each value.
func (p *parser) object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !p.is(jx.Object) {
			return
		}
		var keys jx.ObjIter
		keys, p.err = p.decoder.ObjIter()
		for p.err == nil && keys.Next() && yield(keys.Key()) { //nolint:revive // The condition does the work.
		}
		if p.err == nil {
			p.err = keys.Err()
		}
	}
}

// array yields the indexes of an array. The loop's body must read or skip each value.
func (p *parser) array() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !p.is(jx.Array) {
			return
		}
		var items jx.ArrIter
		items, p.err = p.decoder.ArrIter()
		for i := 0; p.err == nil && items.Next() && yield(i); i++ { //nolint:revive // The condition does the work.
		}
		if p.err == nil {
			p.err = items.Err()
		}
	}
}

// raw returns the next value as it is written.
func (p *parser) raw() (value []byte) {
	if p.err != nil {
		return nil
	}
	for value, p.err = p.decoder.Raw(); len(value) > 0 && value[0] <= ' '; {
		value = value[1:]
	}
	return value
}

// escaped returns a string as it is written, without its quotes.
func (p *parser) escaped() (text []byte, ok bool) {
	if text = p.raw(); len(text) == 0 || text[0] != '"' {
		return nil, false
	}
	return text[1 : len(text)-1], true
}

// text returns a string that is valid until the next one is read.
func (p *parser) text() string {
	escaped, _ := p.escaped()
	return p.decode(escaped)
}

// name returns a string of which a transcript has few, such as a role or a tool.
// The likely ones are tried first, which is quicker than looking it up.
func (p *parser) name(likely ...string) string {
	escaped, _ := p.escaped()
	for _, name := range likely {
		if name == view(escaped) && strings.IndexByte(name, '\\') < 0 {
			return name
		}
	}
	text := p.decode(escaped)
	name, ok := p.names[text]
	if !ok {
		name = strings.Clone(text)
		p.names[name] = name
	}
	return name
}

// id returns a string of which a transcript has many.
func (p *parser) id() string {
	text := p.text()
	if text == p.lastID {
		return p.lastID
	}
	if p.ids.Cap()-p.ids.Len() < len(text) {
		p.ids = strings.Builder{}
		p.ids.Grow(max(len(text), 2<<10))
	}
	p.ids.WriteString(text)
	return p.ids.String()[p.ids.Len()-len(text):]
}

func (p *parser) number() float64 {
	written := p.raw()
	if len(written) == 0 || written[0] != '-' && written[0]-'0' > 9 {
		return 0
	}
	return parseNumber(written)
}

func parseNumber(written []byte) float64 {
	if whole, ok := smallInteger(written); ok {
		return float64(whole)
	}
	n, _ := strconv.ParseFloat(view(written), 64) // Out of range is infinite, as in JavaScript.
	return n
}

func smallInteger(written []byte) (n int64, ok bool) {
	const exactDigits = 15
	if len(written) > exactDigits {
		return 0, false
	}
	for _, digit := range written {
		if digit -= '0'; digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, true
}

func (p *parser) isTrue() bool { return string(p.raw()) == "true" }
