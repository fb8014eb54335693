// Package lenient reads JSON whose shape cannot be trusted, without allocating.
//
// Most of a transcript is long strings, which must be both checked and sized. strings.go does the two in one pass,
// which saves an eighth of a run. jx cannot be moved past a string that it has not read, so walk.go goes from one value
// to the next, and jx reads the other scalars.
package lenient

import (
	"iter"

	"github.com/go-faster/jx"
)

// A Reader reads one JSON value piece by piece. A piece of the wrong type reads as its zero. The first syntax error
// is kept, and makes every later read do nothing.
type Reader struct {
	// IsMisshapen says that a value was not of the type that [Reader.Expect] was told. The caller may set it too.
	IsMisshapen bool

	json []byte
	// at is the place of the next byte that is no spacing, and depth counts the objects and arrays around it.
	at, depth int
	scalar    jx.Decoder
	err       error
}

// Of returns a reader of some JSON.
func Of(json []byte) *Reader {
	r := &Reader{}
	r.Reset(json)
	return r
}

// Reset starts on other JSON.
func (r *Reader) Reset(json []byte) {
	*r = Reader{json: json}
	r.moveTo(0)
}

// Err returns the first syntax error.
func (r *Reader) Err() error { return r.err }

// Ended reports whether all was valid, and nothing follows the value just read.
func (r *Reader) Ended() bool { return r.err == nil && r.at == len(r.json) }

// Next returns the type of the next value.
func (r *Reader) Next() jx.Type { return types[r.peek()] }

// Skip passes over the next value.
func (r *Reader) Skip() {
	switch r.Next() {
	case jx.String:
		r.readString()
	case jx.Object:
		for range r.Object() {
			r.Skip()
		}
	case jx.Array:
		for range r.Array() {
			r.Skip()
		}
	default:
		r.skipScalar()
	}
}

// Is reports whether the next value has that type, and skips it if not.
func (r *Reader) Is(t jx.Type) bool {
	if r.Next() == t {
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
		for hasMore := r.enter(jx.Object, '}'); hasMore; hasMore = r.goOn('}') {
			key := r.readKey()
			if r.err == nil && !yield(key) {
				r.fail(errLeftEarly)
			}
		}
	}
}

// Array yields the indexes of an array. The loop's body must read or skip each value.
func (r *Reader) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		i := 0
		for hasMore := r.enter(jx.Array, ']'); hasMore; hasMore = r.goOn(']') {
			if !yield(i) {
				r.fail(errLeftEarly)
			}
			i++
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

// Raw returns the next value as it is written.
func (r *Reader) Raw() []byte {
	start := r.at
	r.Skip()
	if r.err != nil {
		return nil
	}
	end := r.at
	for isSpacing[r.json[end-1]] {
		end--
	}
	return r.json[start:end]
}

// Quoted returns a string as it is written.
func (r *Reader) Quoted() (text String, ok bool) {
	if !r.Is(jx.String) {
		return String{}, false
	}
	text = r.readString()
	return text, r.err == nil
}

// Escaped is Quoted for the bytes alone.
func (r *Reader) Escaped() (text []byte, ok bool) {
	quoted, ok := r.Quoted()
	return quoted.Escaped(), ok
}

// Text returns a copy of a string, in which a lone surrogate has become U+FFFD.
func (r *Reader) Text() (text string) {
	if r.Is(jx.String) {
		r.scalar.ResetBytes(r.Raw())
		text, _ = r.scalar.Str() // Raw has kept any error.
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
