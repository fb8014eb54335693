package prune

import (
	"strings"
	"testing"
)

// Written blocks need no transcript.
var noTexts Texts

var samples = []string{"plain ASCII text", "文字 and 漢字 mixed", "😀😀😀😀😀😀", "a😀b𠀀c·d😀e"}

func TestAJoinIsMeasuredAsItsText(t *testing.T) {
	var blocks []Block
	for n, text := range samples {
		blocks = append(blocks, Written(text))
		joined, want := noTexts.Join(blocks, "\n"), strings.Join(samples[:n+1], "\n")
		if got := noTexts.Of(&joined); got != want || joined.Extent != MeasureText(want).Extent {
			t.Errorf("got %q of %v, want %q", got, joined.Extent, want)
		}
	}
}

func TestEndsAreMeasuredAsTheirText(t *testing.T) {
	for _, text := range samples {
		for _, keepPairsWhole := range []bool{false, true} {
			for n := range 5 {
				ends := noTexts.Ends(new(Written(text)), n, "...", n+1, "[note]", keepPairsWhole)
				if made := noTexts.Of(&ends); ends.Extent != MeasureText(made).Extent {
					t.Errorf("%q is said to be %v", made, ends.Extent)
				}
			}
		}
	}
}

func TestSameFetchesOnlyWhenNothingElseTells(t *testing.T) {
	stored, fetches := []string{"abc", "abc", "abd", "abcd"}, 0
	texts := Texts(func(b *Block, use func(string)) {
		fetches++
		use(stored[b.Line])
	})
	for line, want := range []struct {
		same    bool
		fetches int
	}{{true, 0}, {true, 2}, {false, 2}, {false, 0}} {
		a, b := MeasureText(stored[0]), MeasureText(stored[line])
		b.Line, fetches = int32(line), 0
		if same := texts.Same(&a, &b); same != want.same || fetches != want.fetches {
			t.Errorf("line %d: same %t after %d fetches", line, same, fetches)
		}
	}
}

func TestTextsHaveTraits(t *testing.T) {
	for text, want := range map[string]Traits{
		"": Blank, " \n\uFEFF": Blank, "...": 0, "[": 0, "😀": HasPairs,
		"[x] [IMAGE: a]": MayHoldMedia, "[Media Attached: a]": MayHoldMedia, "[media://inbound/a": MayHoldMedia,
	} {
		if got := MeasureText(text).Traits; got != want {
			t.Errorf("%q: got %b, want %b", text, got, want)
		}
	}
}

func TestAnOpeningIsFoundPastSpacesAndPunctuation(t *testing.T) {
	for text, want := range map[string]bool{
		"NO_REPLY": true, " «no_reply»": true, "NO_REPL": false, "so NO_REPLY": false, "": false,
	} {
		if block := MeasureText(text); block.MayOpenWith("NO_REPLY") != want {
			t.Errorf("%q: got %t", text, !want)
		}
	}
}

func TestValidToolNames(t *testing.T) {
	for name, want := range map[string]bool{
		" mcp:fs.read_file-2 ": true, strings.Repeat("a", 64): true, strings.Repeat("a", 65): false, " ": false,
		"a/b": false, "é": false,
	} {
		if ValidToolName(name) != want {
			t.Errorf("%q: got %t", name, !want)
		}
	}
}
