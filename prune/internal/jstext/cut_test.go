package jstext

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func textOf(pieces ...string) *rapid.Generator[string] {
	join := func(all []string) string { return strings.Join(all, "") }
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), join)
}

func TestCutsCountUTF16Units(t *testing.T) {
	wtf8 := func(units []uint16) string {
		var text []byte
		for i := 0; i < len(units); i++ {
			switch r := rune(units[i]); {
			case !utf16.IsSurrogate(r):
				text = append(text, string(r)...)
			case r < 0xDC00 && i+1 < len(units):
				i++
				text = append(text, string(utf16.DecodeRune(r, rune(units[i])))...)
			default:
				text = AppendSurrogate(text, r)
			}
		}
		return string(text)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := textOf("a", "0123456789", "é", "文字", "😀", "😀😀😀").Draw(t, "text")
		units := utf16.Encode([]rune(text))
		n := rapid.IntRange(0, len(units)).Draw(t, "n")
		if got, want := Head(text, n, false), wtf8(units[:n]); got != want {
			t.Fatalf("head: got %q, want %q", got, want)
		}
		if got, want := Tail(text, n, false), wtf8(units[len(units)-n:]); got != want {
			t.Fatalf("tail: got %q, want %q", got, want)
		}
		if got, want := Head(text, n, true), strings.ToValidUTF8(wtf8(units[:n]), ""); got != want {
			t.Fatalf("head of whole pairs: got %q, want %q", got, want)
		}
		if got, want := Tail(text, n, true), strings.ToValidUTF8(wtf8(units[len(units)-n:]), ""); got != want {
			t.Fatalf("tail of whole pairs: got %q, want %q", got, want)
		}
	})
}

func TestARulerAgreesWithASumOverCodePoints(t *testing.T) {
	// The weights are those of 2026.9. Other code points count by the unit.
	weights := map[rune]int{'·': 4, '文': 4, 'ｱ': 8, '𠀀': 16}
	rapid.Check(t, func(t *rapid.T) {
		ruler := Ruler{
			Scale:   rapid.SampledFrom([]Scale{Unweighted, September}).Draw(t, "scale"),
			PerUnit: rapid.IntRange(1, 2).Draw(t, "per unit"),
		}
		size := func(runes []rune) (size int) {
			for _, r := range runes {
				if weights[r] > 0 && ruler.Scale == September {
					size += weights[r]
				} else {
					size += utf16.RuneLen(r) * ruler.PerUnit
				}
			}
			return size
		}
		text := textOf("a", "é", "·", "文", "ｱ", "𠀀", "😀").Draw(t, "text")
		first, last := []rune(text), []rune(text)
		if got := ruler.Size(text); got != size(first) {
			t.Fatalf("size: got %d, want %d", got, size(first))
		}
		limit := rapid.IntRange(0, size(first)).Draw(t, "limit")
		for size(first) > limit {
			first = first[:len(first)-1]
		}
		for size(last) > limit {
			last = last[1:]
		}
		head, tail := ruler.First(text, limit), ruler.Last(text, limit)
		if head != string(first) || tail != string(last) {
			t.Fatalf("got %q and %q, want %q and %q", head, tail, string(first), string(last))
		}
	})
}
