package jstext

import (
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// units is how many UTF-16 code units the sequence that starts with this byte has.
func units(lead byte) int {
	switch {
	case !utf8.RuneStart(lead):
		return 0
	case lead >= 0xF0:
		return 2
	}
	return 1
}

// unitsInWord sums units over eight bytes.
func unitsInWord(w uint64) int {
	continuing, astral := w&^(w<<1)&highBits, w&(w<<1)&(w<<2)&(w<<3)&highBits
	return 8 - bits.OnesCount64(continuing) + bits.OnesCount64(astral)
}

// Head returns the first n units of text. A pair on the cut is split or left out.
func Head(text string, n int, keepPairsWhole bool) string {
	start := 0
	for ; start+8 <= len(text) && n > 16; start += 8 {
		n -= unitsInWord(word(text[start:]))
	}
	for i := start; i < len(text); i++ {
		next := units(text[i])
		if next <= n {
			n -= next
			continue
		}
		if n == 0 || keepPairsWhole {
			return text[:i]
		}
		r, _ := utf8.DecodeRuneInString(text[i:])
		high, _ := utf16.EncodeRune(r)
		return string(AppendSurrogate([]byte(text[:i]), high))
	}
	return text
}

// Tail returns the last n units of text. A pair on the cut is split or left out.
func Tail(text string, n int, keepPairsWhole bool) string {
	i := len(text)
	for ; i >= 8 && n > 16; i -= 8 {
		n -= unitsInWord(word(text[i-8:]))
	}
	for i > 0 && n > 0 {
		i--
		n -= units(text[i])
	}
	if n >= 0 {
		return text[i:]
	}
	r, bytes := utf8.DecodeRuneInString(text[i:])
	if keepPairsWhole {
		return text[i+bytes:]
	}
	_, low := utf16.EncodeRune(r)
	return string(AppendSurrogate(nil, low)) + text[i+bytes:]
}
