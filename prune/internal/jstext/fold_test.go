package jstext

import (
	"strings"
	"testing"
	"unicode"
)

func TestFoldAgreesWithStrings(t *testing.T) {
	var all strings.Builder
	for r := range rune(0x20000) {
		if r < 0x80 || !unicode.In(r, unicode.P, unicode.White_Space, unicode.Sm, unicode.Lm) {
			all.WriteRune(r)
		}
	}
	for shift := range 8 {
		text := strings.Repeat("Z", shift) + all.String() + "Mixed 文 CASE to the End"
		if Fold(text) != strings.ToLower(strings.ToUpper(text)) {
			t.Errorf("they differ after %d letters", shift)
		}
	}
}
