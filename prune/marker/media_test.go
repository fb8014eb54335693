package marker

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func textOf(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), func(all []string) string {
		return strings.Join(all, "")
	})
}

func TestMediaReferencesMatchTheirPatterns(t *testing.T) {
	const space = `\s\x{a0}`
	patterns := []*regexp.Regexp{
		regexp.MustCompile(`(?i)\[media attached([` + space + `]+\d+/\d+)?:[^\]]+\]`),
		regexp.MustCompile(`(?i)\[image:[` + space + `]*source:[^\]]+\]`),
		regexp.MustCompile(`\bmedia://inbound/[^\]/\\` + space + `]+`),
	}
	texts := textOf("[media attached", "[MEDIA attached:", "[media attached 1/2:", "[Image:", "[image: SOURCE:",
		"source:", "media://inbound/", ":", " ", "\u00a0", "\n", "1/2", "]", "a]", "a", "/", `\`, "_")
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		want := text
		for _, pattern := range patterns {
			want = pattern.ReplaceAllLiteralString(want, MediaRemoved)
		}
		if got, _ := ReplaceMediaReferences(text); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if want != text && !MayHaveReference(text) {
			t.Fatal("the reader would have missed it")
		}
	})
}

func TestReplacingMediaReferencesIsIdempotent(t *testing.T) {
	texts := textOf("[media attached: a.png]", "[Image: source: b]", "media://inbound/c.jpg",
		" ", "\n", "text", "]", "/")
	rapid.Check(t, func(t *rapid.T) {
		once, _ := ReplaceMediaReferences(texts.Draw(t, "text"))
		if twice, references := ReplaceMediaReferences(once); twice != once || len(references) > 0 {
			t.Fatalf("%q was changed again", once)
		}
	})
}
