package render

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"prunectl/prune"
)

// isActive reports whether a terminal would obey a character, or reorder or break a line for it.
func isActive(r rune) bool {
	return r < ' ' || r >= 0x7F && r <= 0x9F || r >= 0x2028 && r <= 0x202E || r >= 0x2066 && r <= 0x2069
}

// Inert returns text as one line that a terminal shows and does not obey.
func Inert(text string) string { return inert(text, "    ") }

func inert(text, tab string) string {
	var safe strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; c-' ' <= '~'-' ' {
			i++
			continue
		}
		shown, bytes := showSpecial(text[i:], tab)
		if shown != "" {
			safe.WriteString(text[copied:i])
			safe.WriteString(shown)
			copied = i + bytes
		}
		i += bytes
	}
	if copied == 0 {
		return text
	}
	return safe.String() + text[copied:]
}

// showSpecial returns what stands for the character that starts text, or "" if it can stand for itself.
func showSpecial(text, tab string) (shown string, bytes int) {
	r, bytes := utf8.DecodeRuneInString(text)
	switch half, isHalf := prune.LeadingSurrogate(text); {
	case isHalf:
		return fmt.Sprintf(`\u%04x`, half), 3
	case r == '\t':
		shown = tab
	case r == '\n':
		shown = `\n`
	case r == '\r':
		shown = `\r`
	case bytes == 1:
		shown = fmt.Sprintf(`\x%02x`, text[0])
	case isActive(r):
		shown = fmt.Sprintf(`\u%04x`, r)
	}
	return shown, bytes
}

func width(safe string) int { return ansi.StringWidth(safe) }

// bytesPerColumn bounds how much of a huge line is looked at to fill a column.
const bytesPerColumn = 16

// clipEnd makes text inert and fits it, losing its end.
func clipEnd(text string, columns int) string {
	if columns <= 0 {
		return ""
	}
	if end := columns * bytesPerColumn; end < len(text) {
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end] + "…"
	}
	if text = Inert(text); len(text) <= columns {
		return text
	}
	return ansi.Truncate(text, columns, "…")
}

// clipStart makes text inert and fits it, losing its start.
func clipStart(text string, columns int) string {
	if start := len(text) - columns*bytesPerColumn; start > 0 && columns > 0 {
		for start < len(text) && !utf8.RuneStart(text[start]) {
			start++
		}
		text = "…" + text[start:]
	}
	text = Inert(text)
	// A wide character that straddles the cut is kept, so one more column may have to go.
	for extra := 1; width(text) > columns && columns > 0; extra++ {
		text = ansi.TruncateLeft(text, width(text)-columns+extra, "…")
	}
	return text
}
