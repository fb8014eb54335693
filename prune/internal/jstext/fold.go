package jstext

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// Fold maps text to one letter case, and its quotes, dashes and spaces to those of a keyboard, rune for rune.
// Going through upper case makes ς equal σ.
func Fold(text string) string {
	const ones = 0x0101010101010101
	folded := make([]byte, 0, len(text))
	for text != "" {
		for len(text) >= 8 {
			w := word(text)
			if w&highBits != 0 {
				break
			}
			// The first sum reaches a byte's high bit from A on, and the second after Z.
			capitals := (w + (0x80-'A')*ones) &^ (w + (0x7F-'Z')*ones) & highBits
			folded = binary.LittleEndian.AppendUint64(folded, w|capitals>>2)
			text = text[8:]
		}
		if r, bytes := utf8.DecodeRuneInString(text); bytes > 0 {
			folded = utf8.AppendRune(folded, foldRune(r))
			text = text[bytes:]
		}
	}
	return string(folded)
}

func foldRune(r rune) rune {
	// Chinese, Japanese and Korean have no case, and looking that up is slow.
	if r > 0x3000 && r <= 0x9FFF || r >= 0xAC00 && r <= 0xD7FF {
		return r
	}
	switch {
	case r < utf8.RuneSelf:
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
