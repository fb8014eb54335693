package scrub

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"prunectl/prune/internal/jstext"
	"prunectl/prune/transcript"
)

// quote writes a string in the bytes that the original took. OpenClaw spells all strings one way, but a file that
// has been through another program may have more escapes, or bytes that are not UTF-8.
func (s *Scrubber) quote(text string, original []byte) {
	start := len(s.out)
	s.out = jstext.AppendQuoted(slices.Grow(s.out, len(original)), text)
	if len(s.out)-start == len(original) {
		return
	}
	quoted := respell(string(s.out[start:]), original)
	if excess := len(quoted) - len(original); excess > 0 {
		quoted = strings.Replace(quoted, replacement.chars, "\xFF", (excess+1)/2)
	}
	s.out = append(s.out[:start], quoted...)
	s.pad(len(original) - len(quoted))
}

// A spelling is how JSON writes a character when it escapes no more than it must.
type spelling struct {
	bytes, backslashes int
	// isReplacement: the original may have had fewer bytes here.
	isReplacement bool
}

func spellingOf(quoted string) spelling {
	return spelling{len(quoted), strings.Count(quoted, `\`), quoted == replacement.chars}
}

const unicodeEscapeBytes = len(`\u0000`)

// respell writes as many characters of each spelling as \uXXXX as the original does.
func respell(quoted string, original []byte) string {
	wanted, escapes := needlessEscapes(original), map[string]string{}
	out := append(make([]byte, 0, len(original)), '"')
	for char := range spelt(quoted) {
		// The words that stay are also looked for as they are spelt. In them, an x always follows an e.
		isFiller := len(char) > 1 || char == consonants.at(0) && out[len(out)-1] != 'e'
		if !isFiller || wanted[spellingOf(char)] == 0 {
			out = append(out, char...)
			continue
		}
		wanted[spellingOf(char)]--
		if escapes[char] == "" {
			for _, unit := range utf16.Encode([]rune(transcript.Unquote([]byte(`"` + char + `"`)))) {
				escapes[char] += fmt.Sprintf(`\u%04x`, unit)
			}
		}
		out = append(out, escapes[char]...)
	}
	return string(append(out, '"'))
}

// needlessEscapes counts the characters that a JSON string writes as \uXXXX, by their shorter spelling.
func needlessEscapes(json []byte) map[spelling]int {
	counts := map[spelling]int{}
	for {
		_, after, found := bytes.Cut(json, []byte(`\`))
		if !found {
			return counts
		}
		json = json[len(json)-len(after)-1:]
		length := 0
		for bytes.HasPrefix(json[length:], []byte(`\u`)) {
			length += unicodeEscapeBytes
		}
		run := transcript.Unquote(slices.Concat([]byte(`"`), json[:length], []byte(`"`)))
		for char := range spelt(string(jstext.AppendQuoted(nil, run))) {
			if len(char) < unicodeEscapeBytes {
				counts[spellingOf(char)]++
			}
		}
		json = json[max(length, len(`\n`)):]
	}
}

// spelt yields each character of a JSON string as it is spelt.
func spelt(quoted string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := quoted[1 : len(quoted)-1]; rest != ""; {
			_, width := utf8.DecodeRuneInString(rest)
			if strings.HasPrefix(rest, `\u`) {
				width = unicodeEscapeBytes
			} else if rest[0] == '\\' {
				width = len(`\n`)
			}
			if !yield(rest[:width]) {
				return
			}
			rest = rest[width:]
		}
	}
}
