// Package jstext measures and cuts text as JavaScript would. A length is in UTF-16
// code units. Strings are WTF-8, so that half a surrogate pair survives.
package jstext

import (
	"strings"
	"unicode"
)

// Length counts UTF-16 code units.
func Length(text string) int { return int(Measure(text).Length) }

// IsSpace is JavaScript's idea of white space.
func IsSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }

// IsWordChar is JavaScript's \w.
func IsWordChar(r rune) bool {
	return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '_'
}

// Trim removes white space from both ends.
func Trim(text string) string {
	if text != "" && IsWordChar(rune(text[0])) && IsWordChar(rune(text[len(text)-1])) {
		return text
	}
	return strings.TrimFunc(text, IsSpace)
}

// HasPrefixFold is strings.HasPrefix in any letter case.
func HasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// AppendSurrogate appends half a surrogate pair as WTF-8.
func AppendSurrogate(dst []byte, r rune) []byte {
	return append(dst, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}

// LeadingSurrogate decodes the half of a surrogate pair that starts text, if one does.
func LeadingSurrogate(text string) (rune, bool) {
	if len(text) < 3 || text[0] != 0xED || text[1] < 0xA0 {
		return 0, false
	}
	return 0xD000 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), true
}
