package transcript

import (
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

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
	if p.err == nil && p.decoder.Next() == t {
		return true
	}
	p.skip()
	return false
}

// expect notes a next value that is neither of a type nor null.
func (p *parser) expect(t jx.Type) {
	next := p.next()
	p.isMisshapen = p.isMisshapen || next != t && next != jx.Null
}

// object yields the keys of an object. The loop's body must read or skip each value.
func (p *parser) object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if p.is(jx.Object) {
			p.keep(p.decoder.ObjBytes(func(_ *jx.Decoder, key []byte) error { return p.after(yield(key)) }))
		}
	}
}

// array yields the indexes of an array. The loop's body must read or skip each value.
func (p *parser) array() iter.Seq[int] {
	return func(yield func(int) bool) {
		if i := -1; p.is(jx.Array) {
			p.keep(p.decoder.Arr(func(*jx.Decoder) error {
				i++
				return p.after(yield(i))
			}))
		}
	}
}

var errLeftEarly = errors.New("a value was left half read")

// after tells jx whether to go on.
func (p *parser) after(wantsMore bool) error {
	if !wantsMore {
		return errLeftEarly
	}
	return p.err
}

// keep records an error if it is the first.
func (p *parser) keep(err error) {
	if p.err == nil {
		p.err = err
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
func (p *parser) name() string { return p.intern(p.text()) }

// kind is name for a type or a role, which is nearly always one of a few.
func (p *parser) kind() string {
	text := p.text()
	for _, usual := range [...]string{"message", "text", "assistant", "toolCall", "toolResult", "thinking", "user"} {
		if text == usual {
			return usual
		}
	}
	return p.intern(text)
}

func (p *parser) intern(text string) string {
	name, known := p.names[text]
	if !known {
		name = strings.Clone(text)
		p.names[name] = name
	}
	return name
}

// id returns a string of which a transcript has many.
func (p *parser) id() string { return strings.Clone(p.text()) }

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
