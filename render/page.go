package render

import (
	"bufio"
	"io"
	"strings"
	"sync"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"prunectl/prune/report"
	"prunectl/prune/report/simulate"
	"prunectl/render/doc"
)

// Terminal is what a text view needs to know about where it is shown.
type Terminal struct {
	Width int
	Color bool
}

// Style is the meaning of a piece of text, which decides its colour.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Bold
	Dim
	Good
	Warn
	Bad
	Accent
	Selected
)

// escapes holds what starts and ends each style. Only the terminal's own
// colours are used, so they suit its background without asking what it is.
var escapes = sync.OnceValue(func() (pairs [Selected + 1][2]string) {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	base := renderer.NewStyle()
	for style, look := range map[Style]lipgloss.Style{
		Bold: base.Bold(true), Dim: base.Faint(true), Selected: base.Reverse(true),
		Bad: base.Foreground(lipgloss.Color("1")), Good: base.Foreground(lipgloss.Color("2")),
		Warn: base.Foreground(lipgloss.Color("3")), Accent: base.Foreground(lipgloss.Color("6")),
	} {
		pairs[style][0], pairs[style][1], _ = strings.Cut(look.Render("|"), "|")
	}
	return pairs
})

// Span is text in one style.
type Span struct {
	Style Style
	Text  string
}

func plain(text string) Span { return Span{Plain, text} }
func dim(text string) Span   { return Span{Dim, text} }
func bold(text string) Span  { return Span{Bold, text} }

// Page writes lines that fit a terminal. The first write error is reported by Close.
type Page struct {
	Terminal
	out *bufio.Writer
}

const (
	narrowest = 40
	// widestProse keeps sentences easy to follow on a wide screen.
	widestProse = 110
)

// NewPage starts a page.
func NewPage(w io.Writer, t Terminal) *Page {
	t.Width = max(t.Width, narrowest)
	return &Page{t, bufio.NewWriterSize(w, 32<<10)}
}

// Close writes what is buffered.
func (p *Page) Close() error { return p.out.Flush() }

// Write passes bytes on as they are.
func (p *Page) Write(data []byte) (int, error) { return p.out.Write(data) }

func (p *Page) write(text string) { _, _ = p.out.WriteString(text) } // Flush reports errors.

func (p *Page) paint(style Style, safe string) {
	if !p.Color || style == Plain || safe == "" {
		p.write(safe)
		return
	}
	p.write(escapes()[style][0])
	p.write(safe)
	p.write(escapes()[style][1])
}

// Line writes one line, clipped to the width.
func (p *Page) Line(spans ...Span) {
	room := p.Width
	for _, span := range spans {
		text := clipEnd(span.Text, room)
		p.paint(span.Style, text)
		room -= width(text)
	}
	p.write("\n")
}

// wholeLine writes a line that must not lose anything, and leaves wrapping to the terminal.
func (p *Page) wholeLine(spans ...Span) {
	for _, span := range spans {
		p.paint(span.Style, Inert(span.Text))
	}
	p.write("\n")
}

// Paragraph wraps text after a lead, which later lines hang from.
func (p *Page) Paragraph(text Span, lead ...Span) {
	indent := widthOf(lead)
	for _, line := range wrap(Inert(strings.TrimSpace(text.Text)), min(p.Width, widestProse)-indent) {
		p.wholeLine(append(lead, Span{text.Style, line})...)
		lead = []Span{plain(spaces(indent))}
	}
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
	for word := range strings.SplitSeq(safe, " ") {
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

var indent = plain("  ")

func (p *Page) heading(title, aside string) {
	p.Line()
	if aside != "" {
		aside = "  " + aside
	}
	p.Line(bold(title), dim(aside))
}

// facts writes short facts on as few lines as will hold them. The first is the title.
func (p *Page) facts(facts ...string) {
	line := []Span{bold(clipStart(facts[0], p.Width))}
	used := width(line[0].Text)
	for _, fact := range facts[1:] {
		if fact = Inert(fact); fact == "" {
			continue
		}
		if used += len(" - ") + width(fact); used > p.Width {
			p.Line(line...)
			line, used = []Span{plain(fact)}, width(fact)
		} else {
			line = append(line, dim(" · "), plain(fact))
		}
	}
	p.Line(line...)
}

func (p *Page) notes(style Style, notes []string) {
	for _, note := range notes {
		p.Paragraph(Span{style, note}, indent)
	}
}

// command suggests a command, if there is one. It is never clipped, so that it can be copied.
func (p *Page) command(line string) {
	if line != "" {
		p.wholeLine(indent, dim("→ "+line))
	}
}

func padEnd(safe string, columns int) string   { return safe + spaces(columns-width(safe)) }
func padStart(safe string, columns int) string { return spaces(columns-width(safe)) + safe }

func spaces(n int) string { return strings.Repeat(" ", max(0, n)) }

// Blocks writes blocks of a document.
func (p *Page) Blocks(blocks ...doc.Block) {
	screen := doc.NewScreen(p, doc.Terminal{Width: p.Width, Color: p.Color})
	screen.Write(blocks...)
	_ = screen.Close() // The page reports errors.
}

// Change writes a change's heading and diff.
func (p *Page) Change(shown *simulate.Shown, detail Detail) { p.Blocks(Change(shown, detail)) }

// Overview writes the bars and the answer.
func (p *Page) Overview(r *simulate.Report) { p.Blocks(Overview(r)) }

func (p *Page) header(h *report.Header, more string) {
	p.facts(append(sessionFacts(h, more), releaseFact(h.Release.Release))...)
}

func (p *Page) composition(c report.Composition) {
	p.heading("What fills the messages", "")
	p.Blocks(compositionBars(c))
}
