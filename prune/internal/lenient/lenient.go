// Package lenient reads JSON whose shape cannot be trusted, without allocating.
package lenient

import (
	"errors"
	"io"
	"iter"

	"github.com/go-faster/jx"
)

// A Reader reads one JSON value piece by piece. A piece of the wrong type reads as its zero. The first syntax error
// is kept, and makes every later read do nothing.
type Reader struct {
	// IsMisshapen says that a value was not of the type that [Reader.Expect] was told. The caller may set it too.
	IsMisshapen bool

	decoder jx.Decoder
	err     error
}

// Of returns a reader of some JSON.
func Of(json []byte) *Reader {
	r := &Reader{}
	r.Reset(json)
	return r
}

// Reset starts on other JSON.
func (r *Reader) Reset(json []byte) {
	r.decoder.ResetBytes(json)
	r.err = nil
	r.IsMisshapen = false
}

// Err returns the first syntax error.
func (r *Reader) Err() error { return r.err }

// Ended reports whether all was valid, and nothing follows the value just read.
func (r *Reader) Ended() bool {
	// A wrapped EOF is from inside a further value.
	return r.err == nil && r.decoder.Skip() == io.EOF //nolint:errorlint // As above.
}

// Next returns the type of the next value.
func (r *Reader) Next() jx.Type {
	if r.err != nil {
		return jx.Invalid
	}
	return r.decoder.Next()
}

// Skip passes over the next value.
func (r *Reader) Skip() {
	if r.err == nil {
		r.err = r.decoder.Skip()
	}
}

// Is reports whether the next value has that type, and skips it if not.
func (r *Reader) Is(t jx.Type) bool {
	if r.err == nil && r.decoder.Next() == t {
		return true
	}
	r.Skip()
	return false
}

// Expect notes a next value that is neither of a type nor null.
func (r *Reader) Expect(t jx.Type) {
	next := r.Next()
	r.IsMisshapen = r.IsMisshapen || next != t && next != jx.Null
}

// Object yields the keys of an object. The loop's body must read or skip each value.
func (r *Reader) Object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if r.Is(jx.Object) {
			r.keep(r.decoder.ObjBytes(func(_ *jx.Decoder, key []byte) error { return r.after(yield(key)) }))
		}
	}
}

// Array yields the indexes of an array. The loop's body must read or skip each value.
func (r *Reader) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		if i := -1; r.Is(jx.Array) {
			r.keep(r.decoder.Arr(func(*jx.Decoder) error {
				i++
				return r.after(yield(i))
			}))
		}
	}
}

// Within yields at each value under a path of keys, and skips all else.
func (r *Reader) Within(path ...string) func(yield func() bool) {
	return func(yield func() bool) {
		if len(path) == 0 {
			yield()
			return
		}
		for key := range r.Object() {
			if string(key) == path[0] {
				r.Within(path[1:]...)(yield)
			} else {
				r.Skip()
			}
		}
	}
}

var errLeftEarly = errors.New("a value was left half read")

// after tells jx whether to go on.
func (r *Reader) after(wantsMore bool) error {
	if !wantsMore {
		return errLeftEarly
	}
	return r.err
}

// keep records an error if it is the first.
func (r *Reader) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Raw returns the next value as it is written.
func (r *Reader) Raw() (value []byte) {
	if r.err != nil {
		return nil
	}
	value, r.err = r.decoder.Raw()
	for len(value) > 0 && value[0] <= ' ' {
		value = value[1:]
	}
	return value
}

// Escaped returns a string as it is written, without its quotes.
func (r *Reader) Escaped() (text []byte, ok bool) {
	text = r.Raw()
	if len(text) == 0 || text[0] != '"' {
		return nil, false
	}
	return text[1 : len(text)-1], true
}

// Text returns a copy of a string, in which a lone surrogate has become U+FFFD.
func (r *Reader) Text() (text string) {
	if r.Is(jx.String) {
		text, r.err = r.decoder.Str()
	}
	return text
}

// Number returns a number. One that is out of range is infinite, as in JavaScript.
func (r *Reader) Number() float64 {
	written := r.Raw()
	if len(written) == 0 || written[0] != '-' && written[0]-'0' > 9 {
		return 0
	}
	return ParseNumber(written)
}

// IsTrue reports whether the next value is true.
func (r *Reader) IsTrue() bool { return string(r.Raw()) == "true" }
