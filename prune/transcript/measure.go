package transcript

import (
	"bytes"
	"encoding/binary"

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

// In a mask, the low bit of each byte stands for that byte of a word.
const (
	ones     = 0x0101010101010101
	oddBytes = 0x0100010001000100
)

// countEscapes counts the escapes in a valid JSON string, eight bytes at a time.
// respelled reports a \u or \/ among them, whose text could be written in another way.
func countEscapes(escaped []byte) (count int32, respelled bool) {
	i := bytes.IndexByte(escaped, '\\')
	if i < 0 {
		return 0, false
	}
	// Of the letters that may follow a backslash, only u and / are odd.
	var letters, total uint64
	for ; i+9 <= len(escaped); i += 8 {
		window := escaped[i : i+9 : i+9]
		starts := escapeStarts(binary.LittleEndian.Uint64(window))
		next := binary.LittleEndian.Uint64(window[1:])
		letters |= next & starts
		total += starts * ones >> 56
		// A word must not begin with an escaped backslash.
		if uint8(starts>>56)*window[8] == '\\' {
			i++
		}
	}
	for ; i+1 < len(escaped); i++ {
		if escaped[i] == '\\' {
			i++
			letters, total = letters|uint64(escaped[i]&1), total+1
		}
	}
	return int32(total), letters != 0
}

// escapeStarts marks every second backslash of each run. The borrow of a subtraction finds which those are.
func escapeStarts(word uint64) uint64 {
	const low7 = 0x7F * ones
	other := word ^ '\\'*ones
	slashes := ^((other&low7 + low7) | other) >> 7 & ones
	return (((slashes<<8 | oddBytes) - slashes) ^ oddBytes) & slashes
}
