package doc

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
)

// Terminal is where a screen is shown, and how much of a document it wants.
type Terminal struct {
	Width   int
	Color   bool
	Verbose bool
}

// Screen prints to a terminal. The first write error is reported by Close.
type Screen struct {
	Terminal
	out *bufio.Writer
	// hasText: the last line was not empty. wantsGap: an empty one is due before the next.
	hasText, wantsGap bool
}

const (
	narrowest = 40
	// widestProse keeps sentences easy to follow on a wide screen.
	widestProse = 110
	gutter      = 2
)

var indent = Span{Plain, "  "}

// NewScreen starts a screen.
func NewScreen(w io.Writer, t Terminal) *Screen {
	t.Width = max(t.Width, narrowest)
	return &Screen{Terminal: t, out: bufio.NewWriterSize(w, 16<<10)}
}

// Close writes what is buffered.
func (s *Screen) Close() error { return s.out.Flush() }

// Print writes a document.
func (s *Screen) Print(d *Document) {
	s.facts(d.Facts)
	s.Write(Gap{})
	s.Write(d.Blocks...)
}

// Height is the lines that the default view takes at 80 columns, with some more blocks at its end.
func (d *Document) Height(more ...Block) int {
	var printed strings.Builder
	screen := NewScreen(&printed, Terminal{Width: 80})
	screen.Print(d)
	screen.Write(more...)
	_ = screen.Close() // A strings.Builder does not fail.
	return strings.Count(printed.String(), "\n")
}

// Write writes blocks.
func (s *Screen) Write(blocks ...Block) {
	m := briefScreen
	if s.Verbose {
		m = verboseScreen
	}
	for _, block := range shownIn(m, blocks) {
		block.onScreen(s)
	}
}

// magenta and blue only tell the parts of a picture apart.
const (
	magenta = Quote + 1 + iota
	blue
)

// escapes holds what starts and ends each style. Only the terminal's own
// colours are used, so they suit its background without asking what it is.
var escapes = sync.OnceValue(func() (pairs [blue + 1][2]string) {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	base := renderer.NewStyle()
	colored := func(color lipgloss.Color) lipgloss.Style { return base.Foreground(color) }
	for style, look := range map[Style]lipgloss.Style{
		Bold: base.Bold(true), Dim: base.Faint(true), Selected: base.Reverse(true),
		Bad: colored("1"), Good: colored("2"), Warn: colored("3"),
		blue: colored("4"), magenta: colored("5"), Accent: colored("6"),
	} {
		pairs[style][0], pairs[style][1], _ = strings.Cut(look.Render("|"), "|")
	}
	return pairs
})

func (s *Screen) put(text string) { _, _ = s.out.WriteString(text) } // Flush reports errors.

// safeLine writes spans that are already inert.
func (s *Screen) safeLine(spans ...Span) {
	if s.wantsGap && s.hasText {
		s.put("\n")
	}
	s.wantsGap, s.hasText = false, len(spans) > 0
	for _, span := range spans {
		if !s.Color || span.Style == Plain || span.Text == "" {
			s.put(span.Text)
			continue
		}
		s.put(escapes()[span.Style][0])
		s.put(span.Text)
		s.put(escapes()[span.Style][1])
	}
	s.put("\n")
}

// Line writes one line, clipped to the width.
func (s *Screen) Line(spans ...Span) {
	room, safe := s.Width, make([]Span, len(spans))
	for i, span := range spans {
		safe[i] = Span{span.Style, clipEnd(span.Text, room)}
		room -= width(safe[i].Text)
	}
	s.safeLine(safe...)
}

// WholeLine writes a line that must not lose anything, and leaves wrapping to the terminal.
func (s *Screen) WholeLine(spans ...Span) { s.safeLine(inertSpans(spans)...) }

// PatchLine writes a line for another program to read, which keeps its tabs.
func (s *Screen) PatchLine(line Span) { s.safeLine(Span{line.Style, inert(line.Text, "\t")}) }

// Wrapped wraps text after a lead, which later lines hang from.
func (s *Screen) Wrapped(lead []Span, text ...Span) {
	lead = inertSpans(lead)
	hang := widthOf(lead)
	for _, line := range wrapSpans(inertSpans(text), max(min(s.Width, widestProse)-hang, narrowest/4)) {
		s.safeLine(slices.Concat(lead, line)...)
		lead = []Span{{Plain, spaces(hang)}}
	}
}

// facts writes short facts on as few lines as will hold them.
func (s *Screen) facts(facts []string) {
	var line []Span
	for _, fact := range facts {
		switch fact = Inert(fact); {
		case fact == "":
		case line == nil:
			line = []Span{{Bold, clipStart(fact, s.Width)}}
		case widthOf(line)+len(" - ")+width(fact) > s.Width:
			s.Line(line...)
			line = []Span{{Plain, fact}}
		default:
			line = append(line, Span{Dim, " · "}, Span{Plain, fact})
		}
	}
	if line != nil {
		s.Line(line...)
	}
}

func (Gap) onScreen(s *Screen) { s.wantsGap = true }

func (h Heading) onScreen(s *Screen) {
	s.Write(Gap{})
	text := []Span{{Bold, h.Title}}
	if h.Aside != "" {
		text = append(text, Span{Dim, "  " + h.Aside})
	}
	s.Wrapped(nil, text...)
}

func (a Answer) onScreen(s *Screen) { Paragraph{Text: []Span{{Bold, string(a)}}}.onScreen(s) }

func (p Paragraph) onScreen(s *Screen) {
	lead := []Span{indent}
	if p.Sign.Text != "" {
		lead = append(lead, p.Sign, Span{Plain, " "})
	}
	if !p.isEmpty() {
		s.Wrapped(lead, p.Text...)
	}
}

func (e Excerpt) onScreen(s *Screen) { s.Line(indent, Span{Dim, "│ "}, Span{Quote, string(e)}) }

func (c Command) onScreen(s *Screen) {
	if c.Line == "" {
		return
	}
	line := []Span{indent, {Dim, "→ "}, {Accent, c.Line}}
	if together := slices.Insert(slices.Clone(line), 1, Span{Plain, c.Why + " "}); c.Why != "" {
		if widthOf(inertSpans(together)) <= s.Width {
			line = together
		} else {
			s.Write(Say(c.Why + ":"))
		}
	}
	s.WholeLine(line...)
}

func (c Code) onScreen(s *Screen) {
	for line := range strings.Lines(c.Text) {
		s.WholeLine(indent, indent, Span{Accent, strings.TrimSuffix(line, "\n")})
	}
}

func inertSpans(spans []Span) []Span {
	safe := make([]Span, len(spans))
	for i, span := range spans {
		safe[i] = Span{span.Style, Inert(span.Text)}
	}
	return safe
}

func widthOf(safe []Span) (columns int) {
	for _, span := range safe {
		columns += width(span.Text)
	}
	return columns
}

// wrap breaks only at spaces where it can, so that a flag or a path stays in one piece.
func wrap(safe string, columns int) (lines []string) {
	line, used := "", 0
	for word := range strings.SplitSeq(strings.TrimSpace(safe), " ") {
		switch w := width(word); {
		case used > 0 && used+1+w <= columns:
			line, used = line+" "+word, used+1+w
			continue
		case used > 0:
			lines = append(lines, line)
		}
		pieces := strings.Split(ansi.Hardwrap(word, columns, true), "\n")
		lines, line = append(lines, pieces[:len(pieces)-1]...), pieces[len(pieces)-1]
		used = width(line)
	}
	return append(lines, line)
}

// wrapSpans wraps the spans as one text, and gives each piece of a line the style that it had.
func wrapSpans(safe []Span, columns int) (lines [][]Span) {
	text, end := joined(safe), 0
	for _, line := range wrap(text, columns) {
		start := end + max(0, strings.Index(text[end:], line))
		end = min(start+len(line), len(text))
		var pieces []Span
		spanStart := 0
		for _, span := range safe {
			if from, to := max(start, spanStart), min(end, spanStart+len(span.Text)); from < to {
				pieces = append(pieces, Span{span.Style, text[from:to]})
			}
			spanStart += len(span.Text)
		}
		lines = append(lines, pieces)
	}
	return lines
}

func padEnd(safe string, columns int) string   { return safe + spaces(columns-width(safe)) }
func padStart(safe string, columns int) string { return spaces(columns-width(safe)) + safe }

func spaces(n int) string { return strings.Repeat(" ", max(0, n)) }

// canvas is a line being drawn. It joins neighbouring cells of one style into spans.
type canvas []Span

func (c *canvas) put(style Style, text string) {
	if last := len(*c) - 1; last >= 0 && (*c)[last].Style == style {
		(*c)[last].Text += text
	} else if text != "" {
		*c = append(*c, Span{style, text})
	}
}

// trimmed drops the spaces at the end.
func (c canvas) trimmed() canvas {
	for len(c) > 0 {
		last := &c[len(c)-1]
		if last.Text = strings.TrimRight(last.Text, " "); last.Text != "" {
			break
		}
		c = c[:len(c)-1]
	}
	return c
}
