package jstext

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/unicode/norm"
)

// Fold maps text to one Unicode form, NFKC, and then rune for rune to one letter case and to the quotes, dashes and
// spaces of a keyboard. Going through upper case makes ς equal σ.
func Fold(text string) string {
	const ones = 0x0101010101010101
	folded := make([]byte, 0, len(text))
	for text != "" {
		// The byte after a word may start an accent, which would join the word's last letter.
		for len(text) > 8 {
			w := word(text)
			if (w|uint64(text[8]))&highBits != 0 {
				break
			}
			// The first sum reaches a byte's high bit from A on, and the second after Z.
			capitals := (w + (0x80-'A')*ones) &^ (w + (0x7F-'Z')*ones) & highBits
			folded, text = binary.LittleEndian.AppendUint64(folded, w|capitals>>2), text[8:]
		}
		folded, text = foldRun(folded, text)
	}
	// Nothing else holds these bytes, so they need no copy.
	return unsafe.String(unsafe.SliceData(folded), len(folded))
}

// foldRun folds the text up to the end of its first run that is not ASCII. No form reaches across the start of a
// common character, so only the others, and the letter before them, need the slow look at forms.
func foldRun(folded []byte, text string) (_ []byte, rest string) {
	for len(text) > 1 && text[0]|text[1] < utf8.RuneSelf {
		folded, text = append(folded, lowerASCII(text[0])), text[1:]
	}
	first, size := utf8.DecodeRuneInString(text)
	end := size + leadingBytes(text[size:], func(r rune) bool { return !isCommon(r) })
	if end == size && isCommon(first) {
		folded = utf8.AppendRune(folded, foldRune(first))
	} else {
		for _, r := range norm.NFKC.String(text[:end]) {
			folded = utf8.AppendRune(folded, foldRune(r))
		}
	}
	ideographs := leadingBytes(text[end:], isIdeograph)
	return append(folded, text[end:end+ideographs]...), text[end+ideographs:]
}

// leadingBytes measures the characters of a kind that start a text.
func leadingBytes(text string, isOfKind func(rune) bool) int {
	for i, r := range text {
		if !isOfKind(r) {
			return i
		}
	}
	return len(text)
}

func lowerASCII(c byte) byte {
	if c >= 'A' && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func isIdeograph(r rune) bool { return r >= 0x4E00 && r <= 0x9FFF }

// isCommon is true of ASCII, of ideographs and of the punctuation that goes with them.
func isCommon(r rune) bool {
	return r < utf8.RuneSelf || isIdeograph(r) || r == '。' || r == '、' || isWideASCII(r)
}

func isWideASCII(r rune) bool { return r >= '！' && r <= '～' }

func foldRune(r rune) rune {
	// Chinese, Japanese and Korean have no case, and looking that up is slow.
	if r > 0x3000 && r <= 0x9FFF || r >= 0xAC00 && r <= 0xD7FF {
		return r
	}
	switch {
	case r < utf8.RuneSelf:
		return unicode.ToLower(r)
	case isWideASCII(r):
		return unicode.ToLower(r - '！' + '!')
	case r >= '‘' && r <= '‛', r == 'ʼ', r == '′', r == '‹', r == '›':
		return '\''
	case r >= '“' && r <= '‟', r == '«', r == '»':
		return '"'
	case r >= '‐' && r <= '―', r == '−':
		return '-'
	case unicode.IsSpace(r):
		return ' '
	}
	return unicode.ToLower(unicode.ToUpper(r))
}
