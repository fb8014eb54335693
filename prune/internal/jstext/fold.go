package jstext

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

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
	return string(folded)
}

// foldRun folds the text up to the end of its first run beyond ASCII. No form reaches across the start of an ASCII
// character, so only that run and the letter before it need the slow look at forms.
func foldRun(folded []byte, text string) (_ []byte, rest string) {
	for len(text) > 1 && text[0]|text[1] < utf8.RuneSelf {
		c := text[0]
		if c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		}
		folded, text = append(folded, c), text[1:]
	}
	end := 1
	for end < len(text) && text[end] >= utf8.RuneSelf {
		end++
	}
	for _, r := range norm.NFKC.String(text[:end]) {
		folded = utf8.AppendRune(folded, foldRune(r))
	}
	return folded, text[end:]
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
