package doc

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"prunectl/prune/phrase"
)

var (
	//go:embed page.html
	pageTemplates string
	//go:embed page.css
	styleSheet string
)

// A browser opens a page of this size without trouble. Diffs share most of it, and what still has no room is counted.
const (
	mostPageBytes = 20_000_000
	mostDiffBytes = 16_000_000
	mostPageRows  = 5000
	// mostTextBytes bounds a sentence, a name or a cell.
	mostTextBytes = 8000
)

// page prints HTML, a template for each block.
type page struct {
	out       *countingWriter
	templates *template.Template
	redact    Redact
	// diffBytes is the most text that one diff may show.
	diffBytes int
	// shortened counts the diffs that lost lines, and omitted the blocks that had no room at all.
	shortened, omitted int
	err                error
}

type countingWriter struct {
	*bufio.Writer
	written int
}

func (c *countingWriter) Write(data []byte) (int, error) {
	c.written += len(data)
	return c.Writer.Write(data)
}

// HTML writes the whole of a document as one file, which has no script and may load nothing.
func HTML(w io.Writer, d *Document, redact Redact) error {
	p := &page{out: &countingWriter{Writer: bufio.NewWriter(w)}, redact: redact}
	// Every string of a document goes through "say" or "span" in the templates.
	functions := template.FuncMap{"say": p.say, "span": p.span, "class": Style.class, "percent": percent}
	p.templates = template.Must(template.New("").Funcs(functions).Parse(pageTemplates))

	blocks := shownIn(htmlPage, append(slices.Clone(d.Blocks), d.warnings()))
	p.diffBytes = diffAllowance(blocks, mostDiffBytes)
	hash := sha256.Sum256([]byte(styleSheet))
	p.execute("start", struct {
		Title, StyleHash string
		Facts            []string
		Style            template.CSS
		Textures         []string
	}{
		d.Title, base64.StdEncoding.EncodeToString(hash[:]),
		slices.DeleteFunc(slices.Clone(d.Facts), func(fact string) bool { return fact == "" }),
		template.CSS(styleSheet), textures,
	})
	p.write(blocks...)
	p.leftOut()
	p.execute("end", slices.ContainsFunc(blocks, quotesTranscript))
	if p.err != nil {
		return p.err
	}
	return p.out.Flush()
}

func (p *page) execute(name string, data any) {
	if p.err == nil {
		p.err = p.templates.ExecuteTemplate(p.out, name, data)
	}
}

func (p *page) write(blocks ...Block) {
	for _, block := range shownIn(htmlPage, blocks) {
		if p.out.written < mostPageBytes {
			block.onPage(p)
		} else {
			p.omitted++
		}
	}
}

func (p *page) leftOut() {
	var losses []string
	if p.shortened > 0 {
		losses = append(losses, "the middle of "+phrase.Count(p.shortened, "long change"))
	}
	if p.omitted > 0 {
		losses = append(losses, "the last "+phrase.Count(p.omitted, "part")+" of the report")
	}
	if losses != nil {
		Heading{Title: "Left out"}.onPage(p)
		Say("To keep this page to about 20 MB, it leaves out " + phrase.List(losses) + ".").onPage(p)
	}
}

func quotesTranscript(block Block) bool {
	switch block := block.(type) {
	case Diff, Excerpt:
		return true
	case Table:
		return slices.ContainsFunc(block.Rows, func(row []Span) bool {
			return slices.ContainsFunc(row, func(cell Span) bool { return cell.Style == Quote })
		})
	}
	return false
}

func (p *page) say(text string) string { return p.span(Span{Plain, text}) }

func (p *page) span(span Span) string {
	text := p.redact(span.Text, span.Style == Quote)
	if len(text) > mostTextBytes {
		return clipEnd(text, mostTextBytes)
	}
	return Inert(text)
}

func (s Style) class() string {
	return [...]string{"plain", "bold", "dim", "good", "warn", "bad", "accent", "bold", "quote"}[s]
}

func percent(share float64) string { return fmt.Sprintf("%.3f%%", 100*share) }

func (Gap) onPage(*page)         {}
func (h Heading) onPage(p *page) { p.execute("heading", h) }
func (e Excerpt) onPage(p *page) { p.execute("excerpt", Span{Quote, string(e)}) }
func (f Figures) onPage(p *page) { p.execute("figures", f) }

func (a Answer) onPage(p *page) {
	if a != "" {
		p.execute("answer", string(a))
	}
}

func (g Paragraph) onPage(p *page) {
	if !g.isEmpty() {
		p.execute("paragraph", g)
	}
}

func (c Command) onPage(p *page) {
	if c.Line != "" {
		p.execute("command", c)
	}
}

// onPage picks out the values of indented JSON, which are what a reader checks before copying it.
func (c Code) onPage(p *page) {
	if c.Text == "" {
		return
	}
	type codeLine struct{ Lead, Value, End string }
	var lines []codeLine
	for _, text := range inertLines(p.redact(c.Text, false)) {
		line := codeLine{Lead: text, End: "\n"}
		key, rest, hasKey := strings.Cut(text, `": `)
		if value := strings.TrimSuffix(rest, ","); c.Language == "json" && hasKey && value != "{" && value != "[" {
			line = codeLine{key + `": `, value, rest[len(value):] + "\n"}
		}
		lines = append(lines, line)
	}
	// A pasted command then waits for Enter.
	last := &lines[len(lines)-1]
	last.End = strings.TrimSuffix(last.End, "\n")
	p.execute("code", lines)
}

// pageRows returns the rows that a page shows, and a note that counts the rest.
func pageRows[Row any](rows []Row) ([]Row, Block) {
	if len(rows) <= mostPageRows {
		return rows, nil
	}
	return rows[:mostPageRows], Note("This page leaves out " + phrase.Count(len(rows)-mostPageRows, "more row") + ".")
}

func (t Table) onPage(p *page) {
	t = t.withoutEmptyColumns()
	rows, more := pageRows(t.Rows)
	if len(rows) == 0 {
		return
	}
	classes := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		classes[i] = [...]string{"left", "right", "words", "words", "words"}[column.Fit]
		if column.MinWidth > 0 {
			classes[i] += " wide"
		}
	}
	p.execute("table", struct {
		HasTitles bool
		Columns   []Column
		Classes   []string
		Rows      [][]Span
	}{t.hasTitles(), t.Columns, classes, rows})
	p.write(more)
}
