package doc

import "slices"

// Style is the meaning of a piece of text or of a picture, which decides its look.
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
	// Selected is the row under the cursor of an interactive screen.
	Selected
	// Quote is text from a transcript, such as a call's argument.
	Quote
)

// Span is text in one style.
type Span struct {
	Style Style
	Text  string
}

// Span puts text in the style.
func (s Style) Span(text string) Span { return Span{s, text} }

// Heading starts a section. The aside is a few quiet words beside it.
type Heading struct{ Title, Aside string }

// Gap is an empty line in a terminal. Gaps never double, and headings bring their own.
type Gap struct{}

// Answer is the sentence that the reader came for.
type Answer string

// Paragraph is sentences, which wrap. One with no text is left out.
type Paragraph struct {
	// Sign makes it an item of a list, such as "✓" or "1.". Later lines hang from it.
	Sign Span
	Text []Span
}

// Say returns a plain paragraph.
func Say(sentences string) Paragraph { return Paragraph{Text: []Span{{Plain, sentences}}} }

// Note returns a quiet paragraph, for a caveat or an aside.
func Note(sentences string) Paragraph { return Paragraph{Text: []Span{{Dim, sentences}}} }

// Item returns a plain paragraph after a sign.
func Item(sign Span, sentences string) Paragraph { return Paragraph{sign, []Span{{Plain, sentences}}} }

func (p Paragraph) isEmpty() bool { return joined(p.Text) == "" }

func joined(spans []Span) (text string) {
	for _, span := range spans {
		text += span.Text
	}
	return text
}

// Excerpt is a line quoted from a transcript, which a terminal clips.
type Excerpt string

// Command suggests a command line, which is never clipped or wrapped. One with no line is left out.
type Command struct {
	// Why leads up to it, as in "To see the largest prune". It may be empty.
	Why  string
	Line string
}

// Code is lines to copy, such as a piece of a config.
type Code struct{ Language, Text string }

// Table is rows of cells. One with no rows is left out.
type Table struct {
	Columns []Column
	Rows    [][]Span
	// Brief is how many rows the default view shows, or 0 for all. It counts the rest by Noun: "and 3 more tools".
	Brief int
	Noun  string
}

// withoutEmptyColumns also fills up short rows.
func (t Table) withoutEmptyColumns() Table {
	kept := Table{Rows: make([][]Span, len(t.Rows))}
	for i, column := range t.Columns {
		hasText := func(row []Span) bool { return i < len(row) && row[i].Text != "" }
		if !slices.ContainsFunc(t.Rows, hasText) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for n, row := range t.Rows {
			var cell Span
			if hasText(row) {
				cell = row[i]
			}
			kept.Rows[n] = append(kept.Rows[n], cell)
		}
	}
	return kept
}

// Column describes a column of a table. A terminal shows no row of titles if all are empty.
type Column struct {
	Title string
	Fit   Fit
	// MinWidth is the narrowest terminal that has room for the column. A phone leaves out any column that has one.
	MinWidth int
}

// Fit is how a column is aligned, and how it gives way in a terminal that is too narrow.
type Fit uint8

// The fits. Left and Right never give way.
const (
	Left Fit = iota
	Right
	// ClipEnd is for names, and ClipStart for paths.
	ClipEnd
	ClipStart
	// Wrap is for sentences, of which nothing may be lost.
	Wrap
)

// Diff is a text before and after a change. A terminal and Markdown show the lines of it that are most worth
// reading, and a page shows both sides whole, folded.
type Diff struct {
	// Anchor is what a [StripPart] links to.
	Anchor string
	// Title names the change. Where it is too long, its Quote gives way first.
	Title []Span
	// Aside ends the title's line, and is kept whole.
	Aside string
	// Runs may be empty, for a change that is only named.
	Runs []Run
	// Whole shows every line in a terminal and in Markdown. Open starts it unfolded on a page.
	Whole, Open bool
}

// Run is neighbouring lines to which the same thing happened.
type Run struct {
	Change Change
	Lines  []string
	// OpenStart and OpenEnd say that it starts or ends within a line.
	OpenStart, OpenEnd bool
}

// Change is what happened to a run.
type Change uint8

// The changes.
const (
	Kept Change = iota
	Removed
	Added
)

// Marker returns the sign that starts a line of a diff, in its style.
func (c Change) Marker() Span { return [...]Span{{Plain, " "}, {Bad, "-"}, {Good, "+"}}[c] }
