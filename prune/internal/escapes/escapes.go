// Package escapes counts the escapes of a JSON string, 64 bytes at a time.
package escapes

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A stride is 64 bytes of a string, and the byte after them.
type stride [strideBytes + 1]byte

const strideBytes = 64

// Count counts the escapes in a valid JSON string. respelled reports a \u
// or \/ among them, whose text could be written in another way; the count is then 0.
func Count(escaped []byte) (count int32, respelled bool) {
	backslashes := bytes.Count(escaped, []byte{'\\'})
	for backslashes > 0 && len(escaped) > 0 {
		var s *stride
		if len(escaped) > strideBytes {
			s, escaped = (*stride)(escaped), escaped[strideBytes:]
		} else {
			s = new(stride)
			escaped = escaped[copy(s[:], escaped):]
		}
		unusual := s.unusual(0) | s.unusual(8) | s.unusual(16) | s.unusual(24) |
			s.unusual(32) | s.unusual(40) | s.unusual(48) | s.unusual(56)
		if unusual&highBits == 0 {
			continue
		}
		all, beforeOdd := s.backslashes()
		starts := everyOther(all)
		// Of the letters that may follow a backslash, only u and / are odd.
		if starts&beforeOdd != 0 {
			return 0, true
		}
		backslashes -= bits.OnesCount64(all &^ starts)
		if starts>>(strideBytes-1) != 0 && s[strideBytes] == '\\' {
			backslashes--
			escaped = escaped[1:]
		}
	}
	return int32(backslashes), false
}

const ones, highBits = 0x0101010101010101, 0x8080808080808080

func (s *stride) word(at int) uint64 { return binary.LittleEndian.Uint64(s[at:]) }

// unusual sets a high bit if a backslash among eight bytes is followed by other than n, r, t or a quote.
func (s *stride) unusual(at int) uint64 {
	// Times this, with the carry from its backslash, only those four letters have no high bit.
	const separator, firstCarry = 135, '\\' * 135 >> 8
	other := s.word(at) ^ '\\'*ones
	return (other - ones) &^ other & (s.word(at+1)*separator + firstCarry)
}

// backslashes has a bit for each backslash, and for each byte that precedes an odd one.
func (s *stride) backslashes() (all, beforeOdd uint64) {
	for at := strideBytes - 8; at >= 0; at -= 8 {
		other := s.word(at) ^ '\\'*ones
		all = all<<8 | gather(^(other&^highBits + 0x7F*ones | other))
		beforeOdd = beforeOdd<<8 | gather(s.word(at+1)<<7)
	}
	return all, beforeOdd
}

// gather packs the high bits of eight bytes into one byte.
func gather(word uint64) uint64 { return word & highBits * 0x0002040810204081 >> 56 }

// everyOther keeps the first, third and so on of each run of bits.
// A borrow runs through those that start on an even one.
func everyOther(runs uint64) uint64 {
	const oddBits = 0xAAAAAAAAAAAAAAAA
	return ((runs<<1 | oddBits) - runs ^ oddBits) & runs
}
