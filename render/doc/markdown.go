package doc

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// markdown prints for a pull request or a bug report.
type markdown struct {
	out    *bufio.Writer
	redact Redact
	// inList: the last block was an item, which the next one joins without an empty line.
	inList bool
}

// Markdown writes the whole of a document, in GitHub's dialect.
func Markdown(w io.Writer, d *Document, redact Redact) error {
	m := &markdown{out: bufio.NewWriter(w), redact: redact}
	m.put("## " + m.prose(d.Title) + "\n")
	var facts []string
	for _, fact := range d.Facts {
		if fact != "" {
			facts = append(facts, m.prose(fact))
		}
	}
	m.block(strings.Join(facts, " · "))
	m.write(d.Blocks...)
	m.write(d.warnings())
	return m.out.Flush()
}

// warnings is the section that ends a document for other people.
func (d *Document) warnings() Block {
	if len(d.Warnings) == 0 {
		return nil
	}
	blocks := []Block{Heading{Title: "Warnings"}}
	for _, warning := range d.Warnings {
		blocks = append(blocks, Item(Span{Warn, "!"}, warning))
	}
	return Group(blocks...)
}

func (m *markdown) put(text string) { _, _ = m.out.WriteString(text) } // Flush reports errors.

func (m *markdown) write(blocks ...Block) {
	for _, block := range shownIn(markdownFile, blocks) {
		block.inMarkdown(m)
	}
}

func (m *markdown) block(text string) {
	if text != "" {
		m.put("\n" + text + "\n")
		m.inList = false
	}
}

// fenced writes inert lines between more backticks than they hold in a row.
func (m *markdown) fenced(language string, safe []string) {
	text, fence := strings.Join(safe, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if text != "" {
		m.block(fence + language + "\n" + text + "\n" + fence)
	}
}

func (Gap) inMarkdown(*markdown)           {}
func (Figures) inMarkdown(*markdown)       {}
func (Strips) inMarkdown(*markdown)        {}
func (w Waterfall) inMarkdown(m *markdown) { w.bars().inMarkdown(m) }
func (s Stacks) inMarkdown(m *markdown)    { s.bars().inMarkdown(m) }
func (a Answer) inMarkdown(m *markdown)    { m.block(m.spans(Span{Bold, string(a)})) }

func (e Excerpt) inMarkdown(m *markdown) { m.block("> " + m.spans(Span{Quote, string(e)})) }

func (h Heading) inMarkdown(m *markdown) {
	if h.Aside != "" {
		h.Title += " (" + h.Aside + ")"
	}
	m.block("### " + m.prose(h.Title))
}

func (p Paragraph) inMarkdown(m *markdown) {
	switch {
	case p.isEmpty():
	case p.Sign.Text == "":
		m.block(m.spans(p.Text...))
	default:
		if !m.inList {
			m.put("\n")
		}
		m.put("- " + m.spans(append([]Span{p.Sign, {Plain, " "}}, p.Text...)...) + "\n")
		m.inList = true
	}
}

func (c Command) inMarkdown(m *markdown) {
	if c.Why != "" && c.Line != "" {
		m.block(m.prose(c.Why + ":"))
	}
	Code{"sh", c.Line}.inMarkdown(m)
}

func (c Code) inMarkdown(m *markdown) { m.fenced(c.Language, inertLines(m.redact(c.Text, false))) }

func inertLines(text string) []string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i := range lines {
		lines[i] = Inert(lines[i])
	}
	return lines
}

func (t Table) inMarkdown(m *markdown) {
	if len(t.Rows) == 0 {
		return
	}
	t = t.withoutEmptyColumns()
	titles, rule := "|", "|"
	for _, column := range t.Columns {
		titles += " " + m.prose(column.Title) + " |"
		if column.Fit == Right {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	m.block(titles + "\n" + rule)
	for _, row := range t.Rows {
		m.put("|")
		for _, cell := range row {
			if cell.Style == Bold {
				cell.Style = Plain // A column of bold only shouts.
			}
			m.put(" " + m.spans(cell) + " |")
		}
		m.put("\n")
	}
}

func (b Bars) inMarkdown(m *markdown) {
	const barColumns = 20
	scale, figures := b.scale(), b.figureColumns()
	t := Table{Columns: slices.Concat([]Column{{}}, slices.Repeat([]Column{{Fit: Right}}, figures))}
	for _, key := range b.Keys {
		t.Columns = append(t.Columns, Column{Title: key.Name, Fit: Right})
	}
	t.Columns = append(t.Columns, Column{}, Column{})
	for _, row := range b.Rows {
		cells := []Span{{Plain, row.Label}}
		for i := range figures {
			cells = append(cells, Span{Plain, row.figure(i)})
		}
		// Textures need a fixed font, so the parts of a stack are given as shares.
		for i := range b.Keys {
			share := ""
			if i < len(row.Parts) && row.Parts[i] > 0 {
				share = fmt.Sprintf("%.0f%%", 100*row.Parts[i]/sum(row.Parts))
			}
			cells = append(cells, Span{Plain, share})
		}
		bar := eighthsBar((row.Value+sum(row.Parts))/scale, barColumns, barColumns)
		t.Rows = append(t.Rows, append(cells, Span{Plain, bar}, Span{Plain, row.Note}))
	}
	t.inMarkdown(m)
	var limits []string
	for _, limit := range b.Limits {
		limits = append(limits, limit.Label)
	}
	if len(limits) > 0 && len(b.Rows) > 0 {
		m.block(m.prose("Against: " + strings.Join(limits, ", ") + "."))
	}
}

// A timeline is the terminal's, in a fixed font.
func (t Timeline) inMarkdown(m *markdown) {
	var drawn strings.Builder
	screen := NewScreen(&drawn, Terminal{Width: 100})
	screen.Write(t)
	_ = screen.Close() // A strings.Builder does not fail.
	Code{"text", drawn.String()}.inMarkdown(m)
}

func (d Diff) inMarkdown(m *markdown) {
	m.block(m.spans(append(slices.Clone(d.Title), Span{Plain, " " + d.Aside})...))
	var lines []string
	for _, line := range d.lines() {
		text := m.redact(line.text, true)
		if d.Whole {
			text = Inert(text)
		} else {
			text = clipMiddle(text, 2*widestProse)
		}
		lines = append(lines, line.change.Marker().Text+" "+text)
	}
	m.fenced("diff", lines)
}

func (m *markdown) spans(spans ...Span) string {
	var text strings.Builder
	for _, span := range spans {
		words := strings.TrimSpace(span.Text)
		if strings.HasPrefix(span.Text, " ") {
			text.WriteString(" ")
		}
		switch {
		case words == "":
			continue
		case span.Style == Quote:
			text.WriteString(literal(m.redact(words, true)))
		case span.Style == Bold:
			text.WriteString("**" + m.prose(words) + "**")
		default:
			text.WriteString(m.prose(words))
		}
		if strings.HasSuffix(span.Text, " ") {
			text.WriteString(" ")
		}
	}
	return strings.TrimSpace(text.String())
}

// prose shows sentences that may hold a tool's or a model's name. Any word that is not plainly one becomes code.
func (m *markdown) prose(sentences string) string {
	words := strings.Fields(Inert(m.redact(sentences, false)))
	for i, word := range words {
		rest := strings.TrimLeft(word, `("`)
		bare := strings.TrimRight(rest, `)",.:;?!`)
		shown := literal(bare)
		if plainWord().MatchString(bare) {
			shown = escapeSigns.Replace(bare)
		}
		words[i] = word[:len(word)-len(rest)] + shown + rest[len(bare):]
	}
	return strings.Join(words, " ")
}

var escapeSigns = strings.NewReplacer("$", `\$`, "~", `\~`, "<", `&lt;`)

// plainWord matches a word, a figure, a date or a time, or symbols that mean nothing to Markdown.
var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\pL\pN]+(['-]\pL+)*|[-+−~<]?\$?\d[\d,.:-]*[%kMG×]?|[^\x00-\x7F]*)$`)
})

// literal shows untrusted text as it is. Inside code, forges also make no links or mentions.
func literal(text string) string {
	isPlain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ./:#=,%-_", r)
	}
	text = Inert(text)
	if strings.TrimSpace(text) != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isPlain(r) }) {
		return "`" + text + "`"
	}
	var escaped strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII || isPlain(r) && !strings.ContainsRune("_:.", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "&#%d;", r)
		}
	}
	return "<code>" + escaped.String() + "</code>"
}
