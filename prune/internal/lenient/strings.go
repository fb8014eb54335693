package lenient

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// A String is a JSON string as it is written.
type String struct {
	// Written has the quotes.
	Written []byte
	// Escapes counts them. Each is one byte longer than its text, unless the string is respelled.
	Escapes int32
	// IsRespelled says that it has a \u or a \/, whose text could be written in another way.
	IsRespelled bool
}

// Escaped is what lies between the quotes.
func (s String) Escaped() []byte {
	if s.Written == nil {
		return nil
	}
	return s.Written[1 : len(s.Written)-1]
}

var isUsualEscape = [256]bool{'n': true, '"': true, 't': true, 'r': true, '\\': true, 'b': true, 'f': true}

// readString reads the string that starts at the next byte.
func (r *Reader) readString() (s String) {
	rest := r.json[r.at+1:]
	for at := 0; ; at += len(`\n`) {
		at = nextSpecial(rest, at)
		switch {
		case at < len(rest) && rest[at] == '"':
			end := r.at + at + len(`""`)
			s.Written = r.json[r.at:end]
			r.moveTo(end)
			return s
		case at+1 < len(rest) && rest[at] == '\\' && isUsualEscape[rest[at+1]]:
		case startsRespelling(rest[at:]):
			s.IsRespelled = true
		default:
			r.fail(errSyntax)
			return String{}
		}
		s.Escapes++
	}
}

func startsRespelling(text []byte) bool {
	const escapeBytes = len(`\u0000`)
	if len(text) >= escapeBytes && string(text[:2]) == `\u` {
		_, err := strconv.ParseUint(string(text[2:escapeBytes]), 16, 16)
		return err == nil
	}
	return len(text) >= 2 && string(text[:2]) == `\/`
}

// nextSpecial returns the place of the next quote, backslash or control character, or else the end.
func nextSpecial(text []byte, at int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		// A subtraction borrows at each byte that is less. With one bit flipped, a quote is the next after the control
		// characters. A borrow may mark the bytes after its own too, but only the first counts.
		word := binary.LittleEndian.Uint64(text[at:])
		quotesAndControls := (word ^ 0x02*ones) - 0x21*ones
		backslashes := (word ^ '\\'*ones) - ones
		if special := (quotesAndControls | backslashes) &^ word & highBits; special != 0 {
			return at + bits.TrailingZeros64(special)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}
