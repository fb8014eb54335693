package transcript

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/segmentio/asm/utf8"

	"prunectl/prune"
	"prunectl/prune/internal/lenient"
	"prunectl/prune/internal/slab"
)

// A parser reads lines, each with a fresh start of its Reader. It sets IsMisshapen for a line that lacks a field that
// the figures need, or has one in a form that OpenClaw never writes.
type parser struct {
	lenient.Reader

	// validUTF8 says that the whole chunk is valid, so that no string needs checking.
	validUTF8 bool
	line      int32
	// lineEnd is the offset in the source at which the line ends.
	lineEnd int64

	shortcut Shortcut
	// isRough says that RoughResults applies to the message in hand.
	isRough bool

	scratch   []byte
	respelled []byte
	members   []member
	blocks    []prune.Block

	names    map[string]string
	models   map[prune.Model]*prune.Model
	model    *prune.Model
	entries  slab.Of[prune.Entry]
	ids      slab.Of[byte]
	messages slab.Of[prune.Message]
	replies  slab.Of[prune.Reply]
	calls    slab.Of[prune.Call]
	content  slab.Of[prune.Block]
}

func newParser() *parser {
	return &parser{names: map[string]string{}, models: map[prune.Model]*prune.Model{}, model: &prune.Model{}}
}

const shortestEntry = 64

func (p *parser) parseChunk(c *chunk, lines []byte) {
	count := min(c.lines, len(lines)/shortestEntry) + 1
	c.entries = make([]*prune.Entry, 0, count)
	c.spans = make([]prune.Span, 0, count)
	p.line = c.firstLine - 1
	p.lineEnd = c.offset
	p.validUTF8 = utf8.Valid(lines)
	var fields entryFields
	for line := range bytes.Lines(lines) {
		p.line++
		p.lineEnd += int64(len(line))
		text, isEnded := bytes.CutSuffix(line, []byte("\n"))
		storedBytes := len(bytes.TrimSuffix(text, []byte("\r"))) + 1
		line = trimSpacing(line)
		if len(line) == 0 {
			continue
		}
		if line[0] != '{' {
			c.damaged = append(c.damaged, p.line)
			continue
		}
		p.Reset(line)
		fields = entryFields{}
		p.readEntry(&fields)
		switch {
		case p.Ended():
			fields.Bytes = int32(storedBytes)
			p.addEntry(c, &fields, line)
		case errors.Is(p.Err(), lenient.ErrTooDeep):
			c.err = fmt.Errorf("line %d %w", p.line, errTooDeep)
			return
		default:
			c.damaged = append(c.damaged, p.line)
			// No writer leaves NUL bytes: they are what a crash or a bad disk put in place of entries.
			if !isEnded && bytes.IndexByte(line, 0) < 0 {
				c.tornBytes = len(line)
			}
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

// spanOf locates a part of the line in the source. bytes.Lines ends a line's capacity where the line ends.
func (p *parser) spanOf(part []byte) prune.Span {
	return prune.Span{Offset: p.lineEnd - int64(cap(part)), Bytes: int32(len(part))}
}
