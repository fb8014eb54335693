package jstext

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTrimTakesJavaScriptsWhiteSpace(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "a b": "a b", "\uFEFF\u00A0a\u3000\n": "a", "a ": "a", "\u0085a\u200B": "\u0085a\u200B",
	} {
		if got := Trim(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestWordCharsAreASCIILettersDigitsAndUnderscore(t *testing.T) {
	const all = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	for r := range rune(0x300) {
		if IsWordChar(r) != strings.ContainsRune(all, r) {
			t.Errorf("%U: got %t", r, IsWordChar(r))
		}
	}
}

func TestHalfAPairIsOneUnitAndSurvives(t *testing.T) {
	for half := rune(0xD800); half <= 0xDFFF; half++ {
		text := string(AppendSurrogate(nil, half))
		got, ok := LeadingSurrogate(text)
		if got != half || !ok || Length(text) != 1 || (Ruler{PerUnit: 2}).First(text+"a", 2) != text {
			t.Fatalf("%U came back as %U, of length %d", half, got, Length(text))
		}
	}
	if _, ok := LeadingSurrogate("\uD7FF"); ok {
		t.Error("the code point before the surrogates was taken for one")
	}
}

func TestQuotingAgreesWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := textOf("a", `"`, `\`, "/", "\b", "\f", "\n", "\r", "\t", "\x00", "\x1f", "\x7f", "한", "\uD7FF", "😀")
		text := texts.Draw(t, "text")
		if want, _ := json.Marshal(text); string(AppendQuoted(nil, text)) != string(want) {
			t.Fatalf("got %s, want %s", AppendQuoted(nil, text), want)
		}
	})
}

func TestQuotingEscapesHalfAPairButNoMarkup(t *testing.T) {
	if got, want := string(AppendQuoted(nil, "<\xed\xa0\xbd>\u2028")), `"<\ud83d>`+"\u2028\""; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
