package jstext

import "unicode/utf16"

// A Scale is one release's way of weighting code points.
type Scale uint8

// The scales.
const (
	Unweighted Scale = iota
	July
	September
)

type weightRange struct {
	first, last rune
	chars       uint8
}

var weightRanges = [...][]weightRange{
	July: {
		{0x2E80, 0xA4FF, 4}, {0xAC00, 0xD7AF, 4}, {0xF900, 0xFAFF, 4}, {0xFF01, 0xFF60, 4},
		{0xFFE0, 0xFFE6, 4}, {0x20000, 0x2FA1F, 4},
	},
	September: {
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

// surplus returns what a code point of so many units weighs beyond them.
func (s Scale) surplus(r rune, units int32) int32 {
	for _, w := range weightRanges[s] {
		if w.first <= r && r <= w.last {
			return int32(w.chars) - units
		}
	}
	return 0
}

// extentOf measures one code point.
func extentOf(r rune) Extent {
	units := int32(max(1, utf16.RuneLen(r)))
	return Extent{units, July.surplus(r, units), September.surplus(r, units)}
}

// Extent is how long a text is, and how much more it weighs on each scale.
type Extent struct {
	Length int32
	// An array would keep the value out of registers.
	july, september int32
}

// Plus returns the extent of both texts together.
func (e Extent) Plus(other Extent) Extent {
	return Extent{e.Length + other.Length, e.july + other.july, e.september + other.september}
}

func (e Extent) minus(other Extent) Extent {
	return Extent{e.Length - other.Length, e.july - other.july, e.september - other.september}
}

// Chars is the weighted length.
func (e Extent) Chars(s Scale) int {
	switch s {
	case July:
		return int(e.Length + e.july)
	case September:
		return int(e.Length + e.september)
	}
	return int(e.Length)
}

// IsWeighted reports whether the text weighs more than its length on some scale.
func (e Extent) IsWeighted() bool { return e.july != 0 || e.september != 0 }
