package prune

import (
	"math/bits"
	"sync"
	"unicode/utf8"
)

// A scale is one release's way of weighting code points.
type scale uint8

const (
	julyScale scale = iota
	septemberScale
	scales
)

type weightRange struct {
	first, last rune
	chars       uint8
}

var weightRanges = [scales][]weightRange{
	julyScale: {
		{0x2E80, 0xA4FF, 4}, {0xAC00, 0xD7AF, 4}, {0xF900, 0xFAFF, 4}, {0xFF01, 0xFF60, 4},
		{0xFFE0, 0xFFE6, 4}, {0x20000, 0x2FA1F, 4},
	},
	septemberScale: {
		{0xB7, 0xB7, 4}, {0x3000, 0x319F, 4}, {0x4E00, 0x9FA5, 4}, {0xAC00, 0xD7AF, 4}, {0xFF01, 0xFF60, 4},

		{0x2C7, 0x2C7, 8}, {0x2C9, 0x2CB, 8}, {0x2D9, 0x2D9, 8}, {0x2EA, 0x2EB, 8}, {0x305, 0x305, 8},
		{0x323, 0x323, 8}, {0xFE10, 0xFE4F, 8}, {0xFF61, 0xFFDC, 8}, {0xFFE0, 0xFFE6, 8},

		{0x1100, 0x11FF, 12}, {0x2E80, 0x2FFF, 12}, {0x31A0, 0x4DFF, 12}, {0x9FA6, 0xA4FF, 12},
		{0xA700, 0xA707, 12}, {0xA960, 0xA97F, 12}, {0xD7B0, 0xD7FF, 12}, {0xF900, 0xFAFF, 12},
		{0x1D360, 0x1D371, 12},

		{0x16FE0, 0x16FFF, 16}, {0x1AFF0, 0x1B16F, 16}, {0x1F200, 0x1F2FF, 16}, {0x20000, 0x2FA1F, 16},
		{0x30000, 0x3347F, 16},
	},
}

const firstAstral = 0x10000

// planeSurplus holds, for each code point of one unit, what it weighs beyond that unit: four bits for each scale.
var planeSurplus = sync.OnceValue(func() *[firstAstral]uint8 {
	var table [firstAstral]uint8
	clear(table[:]) // A fresh page that is read before it is written faults twice.
	for s, ranges := range weightRanges {
		for _, w := range ranges {
			surplus, covered := (w.chars-1)<<(4*s), table[min(w.first, firstAstral):min(w.last+1, firstAstral)]
			for i := range covered {
				covered[i] |= surplus
			}
		}
	}
	return &table
})

// astralSurplus is what a code point of two units weighs beyond them.
func astralSurplus(s scale, r rune) int32 {
	for _, w := range weightRanges[s] {
		if w.first <= r && r <= w.last {
			return int32(w.chars) - 2
		}
	}
	return 0
}

// Extent is how long a text is, and how much more it weighs on each scale.
type Extent struct {
	Length  int32
	surplus [scales]int32
}

// Plus returns the extent of both texts together.
func (e Extent) Plus(other Extent) Extent {
	e.Length += other.Length
	for s := range e.surplus {
		e.surplus[s] += other.surplus[s]
	}
	return e
}

func (e Extent) chars(s scale) int { return int(e.Length) + int(e.surplus[s]) }

// Measure returns the extent of valid WTF-8 text.
func Measure(text string) Extent {
	extent, _ := measure(text)
	return extent
}

func measure(text string) (e Extent, hasPairs bool) {
	i := skipASCII(text, 0)
	if i == len(text) {
		return Extent{Length: int32(i)}, false
	}
	table, length := planeSurplus(), len(text)
	var july, september int32
	for i < len(text) {
		var r uint16
		switch lead := text[i]; {
		case lead&0xF0 == 0xE0 && i+2 < len(text):
			r = uint16(lead)<<12 | uint16(text[i+1]&0x3F)<<6 | uint16(text[i+2]&0x3F)
			i, length = i+3, length-2
		case lead < utf8.RuneSelf:
			i = skipASCII(text, i)
			continue
		case lead < 0xE0 && i+1 < len(text):
			r = uint16(lead&0x1F)<<6 | uint16(text[i+1]&0x3F)
			i, length = i+2, length-1
		default:
			astral, bytes := utf8.DecodeRuneInString(text[i:])
			july, september = july+astralSurplus(julyScale, astral), september+astralSurplus(septemberScale, astral)
			i, length, hasPairs = i+bytes, length-bytes/2, true
			continue
		}
		july, september = july+int32(table[r]&0xF), september+int32(table[r]>>4)
	}
	return Extent{int32(length), [scales]int32{july, september}}, hasPairs
}

// skipASCII returns the offset of the first byte from i on that is not ASCII.
func skipASCII(text string, i int) int {
	const highBits = 0x8080808080808080
	rest := text[i:]
	for len(rest) >= 8 {
		if high := word(rest) & highBits; high != 0 {
			return len(text) - len(rest) + bits.TrailingZeros64(high)/8
		}
		for rest = rest[8:]; len(rest) >= 32 && (word(rest)|word(rest[8:])|word(rest[16:])|word(rest[24:]))&highBits == 0; {
			rest = rest[32:]
		}
	}
	for rest != "" && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

// word compiles to one load.
func word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
