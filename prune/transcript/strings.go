package transcript

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"prunectl/prune/internal/jstext"

	fastutf8 "github.com/segmentio/asm/utf8"
	"golang.org/x/text/encoding/unicode"
)

// view returns bytes as a string without copying. It is valid only while the bytes stay as they are.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// bytesOf returns a string's bytes without copying. They must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// validUTF8 replaces what is not UTF-8 as Node does when it reads a file.
func validUTF8(b []byte) []byte {
	if fastutf8.Valid(b) {
		return b
	}
	repaired, _ := unicode.UTF8.NewDecoder().Bytes(b) // This decoder replaces, and never fails.
	return repaired
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// repair returns part of the line as valid UTF-8.
func (p *parser) repair(part []byte) []byte {
	if p.validUTF8 {
		return part
	}
	return validUTF8(part)
}

// decode returns the text of a string, which is valid until the next is decoded.
func (p *parser) decode(escaped []byte) string { return unescape(&p.scratch, p.repair(escaped)) }

// unescape turns the inside of a JSON string into WTF-8. Unlike jx it keeps
// half a surrogate pair. The result is a view of escaped or of scratch.
func unescape(scratch *[]byte, escaped []byte) string {
	i := bytes.IndexByte(escaped, '\\')
	if i < 0 {
		return view(escaped)
	}
	if cap(*scratch) < len(escaped) {
		*scratch = make([]byte, len(escaped)+len(escaped)/4)
	}
	text := (*scratch)[:0]
	for ; i >= 0 && i+1 < len(escaped); i = bytes.IndexByte(escaped, '\\') {
		text = append(text, escaped[:i]...)
		r, ok := unicodeEscape(escaped[i:])
		if !ok {
			text = append(text, unescaped[escaped[i+1]])
			escaped = escaped[i+2:]
			continue
		}
		escaped = escaped[i+unicodeEscapeBytes:]
		if !utf16.IsSurrogate(r) {
			text = utf8.AppendRune(text, r)
		} else if low, _ := unicodeEscape(escaped); utf16.DecodeRune(r, low) != utf8.RuneError {
			text, escaped = utf8.AppendRune(text, utf16.DecodeRune(r, low)), escaped[unicodeEscapeBytes:]
		} else {
			text = jstext.AppendSurrogate(text, r)
		}
	}
	return view(append(text, escaped...))
}

const unicodeEscapeBytes = len(`\u0000`)

func unicodeEscape(b []byte) (r rune, ok bool) {
	if len(b) < unicodeEscapeBytes || b[1] != 'u' || b[0] != '\\' {
		return 0, false
	}
	for _, digit := range b[2:unicodeEscapeBytes] {
		r = r<<4 | rune(digit&0xF+9*(digit>>6))
	}
	return r, true
}
