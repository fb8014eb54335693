package jstext

import (
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func TestFoldAgreesWithStrings(t *testing.T) {
	var all strings.Builder
	for r := range rune(0x20000) {
		all.WriteRune(r)
	}
	// Quotes, dashes and spaces are folded too, so they are left out of the comparison.
	withoutMarks := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.P, unicode.White_Space) || r == 'ʼ' || r == '−' {
				return '.'
			}
			return r
		}, text)
	}
	for shift := range 9 {
		text := strings.Repeat("Z", shift) + "CAFE\u0301文Ｅ\u0301，Ａ。e\u0301＝\u0338" + all.String() +
			"Mixed 文 CASE to the End"
		if withoutMarks(Fold(text)) != withoutMarks(strings.ToLower(strings.ToUpper(norm.NFKC.String(text)))) {
			t.Errorf("they differ after %d letters", shift)
		}
	}
}
