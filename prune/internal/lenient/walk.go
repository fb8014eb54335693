package lenient

import (
	"errors"

	"github.com/go-faster/jx"
)

// deepest is the most objects and arrays that may lie within each other.
const deepest = 10_000

// ErrTooDeep is for JSON that nests deeper than that.
var ErrTooDeep = errors.New("nested too deeply")

var (
	errSyntax    = errors.New("not valid JSON")
	errLeftEarly = errors.New("a value was left half read")
)

// types has the type of a value by its first byte.
var types = [256]jx.Type{
	'"': jx.String, '{': jx.Object, '[': jx.Array, 't': jx.Bool, 'f': jx.Bool, 'n': jx.Null, '-': jx.Number,
	'0': jx.Number, '1': jx.Number, '2': jx.Number, '3': jx.Number, '4': jx.Number,
	'5': jx.Number, '6': jx.Number, '7': jx.Number, '8': jx.Number, '9': jx.Number,
}

var isSpacing = [256]bool{' ': true, '\n': true, '\r': true, '\t': true}

// fail keeps the first error, and moves to the end so that there is nothing more to read.
func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.at = len(r.json)
}

// peek returns the next byte, or 0 at the end.
func (r *Reader) peek() byte {
	if r.at < len(r.json) {
		return r.json[r.at]
	}
	return 0
}

// moveTo goes to a place, and past any spacing there.
func (r *Reader) moveTo(at int) {
	for at < len(r.json) && isSpacing[r.json[at]] {
		at++
	}
	r.at = at
}

// take passes over the next byte if it is that one.
func (r *Reader) take(c byte) (wasThere bool) {
	if r.peek() != c {
		return false
	}
	r.moveTo(r.at + 1)
	return true
}

// enter opens an object or an array. It passes over one that is empty, and over a value of another type.
func (r *Reader) enter(t jx.Type, closing byte) (hasMembers bool) {
	if !r.Is(t) {
		return false
	}
	if r.depth == deepest {
		r.fail(ErrTooDeep)
		return false
	}
	r.moveTo(r.at + 1)
	if r.take(closing) {
		return false
	}
	r.depth++
	return true
}

// goOn passes over what follows a member.
func (r *Reader) goOn(closing byte) (hasMore bool) {
	if r.take(',') {
		return true
	}
	if !r.take(closing) {
		r.fail(errSyntax)
	}
	r.depth--
	return false
}

// readKey reads a key and its colon.
func (r *Reader) readKey() []byte {
	start := r.at
	quoted, isString := r.Quoted()
	key := quoted.Escaped()
	if quoted.Escapes > 0 {
		r.at = start
		key = []byte(r.Text())
	}
	if !isString || !r.take(':') {
		r.fail(errSyntax)
	}
	return key
}

func (r *Reader) skipScalar() {
	r.scalar.ResetBytes(r.json[r.at:])
	written, err := r.scalar.Raw()
	if err != nil {
		r.fail(err)
		return
	}
	r.moveTo(r.at + len(written))
}
