package transcript

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"prunectl/prune"
)

// Most of a transcript is long strings of which only the size is needed. These
// are measured as they are written, less one for each escape, without unescaping.

// measureText gives the block for the inside of a JSON string.
func (p *parser) measureText(escaped []byte) prune.Block {
	const openingBytes = 48
	if len(escaped) > 2*openingBytes && p.validUTF8 {
		if escapes, respelled := countEscapes(escaped); !respelled && prune.OpensOrdinarily(unescape(&p.scratch, escaped[:openingBytes])) {
			b := prune.MeasureOrdinaryText(view(escaped))
			b.Length -= escapes
			return b
		}
	}
	return prune.MeasureText(p.decode(escaped))
}

func (p *parser) measure(escaped []byte) prune.Extent {
	escapes, respelled := countEscapes(escaped)
	if respelled || !p.validUTF8 {
		return prune.Measure(p.decode(escaped))
	}
	extent := prune.Measure(view(escaped))
	extent.Length -= escapes
	return extent
}

// countEscapes counts the escapes in a valid JSON string. respelled reports a \u
// or \/ among them, whose text could be written in another way; the count is then 0.
func countEscapes(escaped []byte) (count int32, respelled bool) {
	backslashes := bytes.Count(escaped, []byte{'\\'})
	if backslashes == 0 {
		return 0, false
	}
	for i := nextUnusualEscape(escaped, 0); i >= 0; i = nextUnusualEscape(escaped, i+2) {
		switch escaped[i+1] {
		case '\\':
			backslashes--
		case 'u', '/':
			return 0, true
		}
	}
	return int32(backslashes), false
}

// nextUnusualEscape finds a \\, \u or \/, 32 bytes at a time, or returns -1.
func nextUnusualEscape(escaped []byte, i int) int {
	for ; i+33 <= len(escaped); i += 32 {
		window := (*[33]byte)(escaped[i : i+33])
		a, b, c, d := unusualEscapes(window[0:]), unusualEscapes(window[8:]), unusualEscapes(window[16:]), unusualEscapes(window[24:])
		if (a|b|c|d)&highBits != 0 {
			return i + bits.TrailingZeros64(gather(a)|gather(b)<<8|gather(c)<<16|gather(d)<<24)
		}
	}
	for ; i+1 < len(escaped); i++ {
		if next := escaped[i+1]; escaped[i] == '\\' && (next == '\\' || next == 'u' || next == '/') {
			return i
		}
	}
	return -1
}

const ones, highBits = 0x0101010101010101, 0x8080808080808080

// unusualEscapes sets the high bit of the first of eight bytes that starts such an escape, and of none before it.
func unusualEscapes(b []byte) uint64 {
	other, next := binary.LittleEndian.Uint64(b)^'\\'*ones, binary.LittleEndian.Uint64(b[1:])
	// Times this, with the carry from its backslash, a \, u or / has its high bit set, and an n, r, t or " has not.
	const separator, firstCarry = 135, '\\' * 135 >> 8
	return (other - ones) &^ other & (next*separator + firstCarry)
}

// gather packs the high bits of eight bytes into one byte.
func gather(word uint64) uint64 { return word & highBits * 0x0002040810204081 >> 56 }
