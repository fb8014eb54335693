package escapes

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEscapesAreCountedWhereverTheyFall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		var want int32
		pieces := []string{`\\`, `\n`, `\"`, `\b`, `\f`, `\r`, `\t`, "u", "/", "]", "ܐ"}
		for _, piece := range rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces") {
			repeats := rapid.IntRange(1, 40).Draw(t, "repeats")
			if text.WriteString(strings.Repeat(piece, repeats)); piece[0] == '\\' {
				want += int32(repeats)
			}
		}
		if got, respelled := Count([]byte(text.String())); got != want || respelled {
			t.Fatalf("got %d and respelled %v, want %d", got, respelled, want)
		}
		for _, last := range []string{`\/`, `\u0041`} {
			if _, respelled := Count([]byte(text.String() + last)); !respelled {
				t.Fatalf("%s was missed", last)
			}
		}
	})
}

func TestARunOfBackslashesMayStartAndEndAnywhere(t *testing.T) {
	for before := range 2 * strideBytes {
		for pairs := range strideBytes {
			start := strings.Repeat("x", before) + strings.Repeat(`\\`, pairs)
			if got, respelled := Count([]byte(start + `u\n`)); int(got) != pairs+1 || respelled {
				t.Fatalf("%d pairs after %d bytes: got %d and respelled %v", pairs, before, got, respelled)
			}
			if _, respelled := Count([]byte(start + `\/`)); !respelled {
				t.Fatalf(`%d pairs after %d bytes: \/ was missed`, pairs, before)
			}
		}
	}
}
