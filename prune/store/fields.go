package store

import (
	"io"

	"github.com/go-faster/jx"
)

// A fieldReader reads JSON in which a value of the wrong type counts as absent.
type fieldReader struct {
	*jx.Decoder
	err      error
	mistyped bool
}

func (p *fieldReader) note(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *fieldReader) skip() { p.note(p.Skip()) }

// ended reports whether all was valid JSON, with nothing after it.
func (p *fieldReader) ended() bool {
	return p.err == nil && p.Skip() == io.EOF //nolint:errorlint // A wrapped EOF is from inside a further value.
}

// expect passes over the next value unless it is of that type.
func (p *fieldReader) expect(want jx.Type) bool {
	next := p.Next()
	if next != want {
		p.mistyped = p.mistyped || next != jx.Null
		p.skip()
	}
	return next == want
}

// optional reads a value in which a wrong type does no harm.
func (p *fieldReader) optional(read func()) {
	before := p.mistyped
	read()
	p.mistyped = before
}

func (p *fieldReader) object(field func(name string)) {
	if p.expect(jx.Object) {
		p.note(p.Obj(func(_ *jx.Decoder, name string) error {
			field(name)
			return p.err
		}))
	}
}

func (p *fieldReader) array(element func()) {
	if p.expect(jx.Array) {
		p.note(p.Arr(func(*jx.Decoder) error {
			element()
			return p.err
		}))
	}
}

func (p *fieldReader) text() string {
	if !p.expect(jx.String) {
		return ""
	}
	text, err := p.Str()
	p.note(err)
	return text
}

func (p *fieldReader) number() int64 {
	if !p.expect(jx.Number) {
		return 0
	}
	number, err := p.Float64()
	p.note(err)
	return int64(min(max(number, 0), 1e15))
}

func (p *fieldReader) count() int { return int(min(p.number(), 1e12)) }

// countAt reads one field of an object.
func (p *fieldReader) countAt(field string) (count int) {
	p.object(func(name string) {
		if name == field {
			count = p.count()
		} else {
			p.skip()
		}
	})
	return count
}
