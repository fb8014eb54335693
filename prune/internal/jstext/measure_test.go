package jstext

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func encode(r rune) string {
	if utf16.IsSurrogate(r) {
		return string(AppendSurrogate(nil, r))
	}
	return string(r)
}

func TestEveryCodePointMeasuresAsItsRangeSays(t *testing.T) {
	padding := strings.Repeat("x", 2*stretchBytes)
	for r := rune(0); r <= unicode.MaxRune; r++ {
		want := extentOf(r)
		if got := Measure(encode(r)); got != want {
			t.Fatalf("%U alone: got %v, want %v", r, got, want)
		}
		// A character is at a stretch's start, or runs over its end.
		for _, before := range []int{0, stretchBytes - 1} {
			got, hasPairs := Scan(padding[:before] + encode(r) + padding)
			if got.Length -= int32(before + len(padding)); got != want || hasPairs != (r > 0xFFFF) {
				t.Fatalf("%U after %d bytes: got %v and pairs %v, want %v", r, before, got, hasPairs, want)
			}
		}
	}
}

func TestATextMeasuresAsTheSumOfItsCodePoints(t *testing.T) {
	edges := []rune{'x', 'é', '开', '这', '\uFFFD', 0xD800, '😀'}
	for _, ranges := range weightRanges {
		for _, w := range ranges {
			edges = append(edges, w.first-1, w.first, w.last, w.last+1)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		var want Extent
		for _, r := range rapid.SliceOf(rapid.SampledFrom(edges)).Draw(t, "code points") {
			for range rapid.IntRange(1, 40).Draw(t, "repeats") {
				text.WriteString(encode(r))
				want = want.Plus(extentOf(r))
			}
		}
		if got := Measure(text.String()); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
