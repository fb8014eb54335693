package scrub

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"prunectl/prune/internal/jstext"
)

// An alphabet is some characters that every rule measures alike, and that take the same bytes in JSON.
// The first is plain filler. The others serve as the digits of a serial number.
type alphabet struct {
	chars string
	// width is the bytes of each.
	width int
}

func (a alphabet) size() int       { return len(a.chars) / a.width }
func (a alphabet) at(i int) string { return a.chars[i*a.width:][:a.width] }

var (
	// consonants spell no word that a rule looks for, and no key that a reader knows.
	consonants = alphabet{"xbcdfghjklmnpqrstvwz", 1}
	digits     = alphabet{"0123456789", 1}
	idChars    = alphabet{"0123456789bcdfghjklmnpqrstvwxz", 1}
	// tinyChars are for texts of one or two characters, of which there may be more than consonants can tell apart.
	// They lack the i, so that no key becomes id.
	tinyChars = alphabet{"xbcdfghjklmnpqrstvwz0123456789BCDFGHJKLMNPQRSTVWXZ" +
		"AEIOUYaeouy!#$%&'()*+,-./:;<=>?@[^_`{|~", 1}
	// marks end a word, and are in no tool's name.
	marks = alphabet{"?!,;", 1}

	shortEscapes = alphabet{"\"\b", 1}
	longEscapes  = alphabet{"\x01\x02\x03\x04\x05\x06\x07", 1}
	// A reader that is in a hurry counts backslashes, and one that is spelt with two counts twice.
	backslash = alphabet{`\`, 1}
	lineBreak = alphabet{"\n", 1}
	// The replacement character may stand for a single byte that is not UTF-8.
	replacement = alphabet{"\uFFFD", 3}
	// Half a surrogate pair keeps its side, so that two never join.
	highHalf = alphabet{"\xED\xA0\x80", 3}
	lowHalf  = alphabet{"\xED\xB0\x80", 3}
)

// isPlain reports whether a byte is a character that JSON writes as it is.
func isPlain(c byte) bool { return c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' }

// classify returns the alphabet of the character that starts a text, which is not plain. It also says whether
// some rule asks where the character stands: a cut falls by weight, at line breaks and around surrogate pairs.
func (f *filler) classify(text string) (a alphabet, staysInPlace bool) {
	switch c := text[0]; {
	case c == '\n':
		return lineBreak, true
	case c == '\\':
		return backslash, false
	case c == '"', c == '\b', c == '\f', c == '\r', c == '\t':
		return shortEscapes, false
	case c < ' ':
		return longEscapes, false
	}
	if half, isHalf := jstext.LeadingSurrogate(text); isHalf && half < 0xDC00 {
		return highHalf, true
	} else if isHalf {
		return lowHalf, true
	}
	r, width := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError {
		return alphabet{replacement.chars[:width], width}, false
	}
	known, found := f.classes[r]
	if !found {
		measure := measureOf(r)
		known = class{alphabets()[measure], measure.Length > 1 || measure.IsWeighted()}
		f.classes[r] = known
	}
	return known.alphabet, known.staysInPlace
}

type class struct {
	alphabet
	staysInPlace bool
}

// A measure is all that the rules see of a character beyond ASCII.
type measure struct {
	jstext.Extent
	bytes int
}

func measureOf(r rune) measure { return measure{jstext.Measure(string(r)), utf8.RuneLen(r)} }

// alphabets has one for each measure: its first letters or, where it has none, its first other characters.
var alphabets = sync.OnceValue(func() map[measure]alphabet {
	const lastWeighted, mostChars = 0x3347F, 2048
	letters, others := map[measure][]rune{}, map[measure][]rune{}
	for r := rune(utf8.RuneSelf); r <= lastWeighted; r++ {
		if !utf8.ValidRune(r) || r == utf8.RuneError || jstext.IsSpace(r) || unicode.IsUpper(r) {
			continue
		}
		list, m := others, measureOf(r)
		if unicode.IsLetter(r) {
			list = letters
		}
		if len(list[m]) < mostChars {
			list[m] = append(list[m], r)
		}
	}
	all := map[measure]alphabet{}
	for _, list := range []map[measure][]rune{others, letters} {
		for m, runes := range list {
			all[m] = alphabet{string(runes), m.bytes}
		}
	}
	return all
})
