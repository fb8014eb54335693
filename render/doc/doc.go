// Package doc is a document and its three printers: terminal, Markdown and HTML.
//
// A view in package render turns one report into a [Document]. It chooses the words and the pictures, and
// escapes nothing: any string may come from a transcript, and each printer makes it safe for its own medium.
// A printer knows no report.
//
//	d := &doc.Document{Title: "Cost", Facts: []string{"3 sessions", "July"}}
//	d.Add(
//		doc.Answer("Heartbeats are 69% of a bill of $5.91."),
//		doc.Heading{Title: "What started the turn"},
//		doc.Bars{Brief: 5, Noun: "job", Rows: []doc.Bar{
//			{Label: "heartbeat", Value: 4.09, Figures: []string{"$4.09", "69%"}},
//		}},
//		doc.Verbose(doc.Note("Compactions are not on the bill.")),
//		doc.PageOnly(days),
//		doc.Command{Why: "To cut it", Line: "prunectl tune"},
//	)
//
// [NewScreen] and [Screen.Print] then write it to a terminal, and [Markdown] and [HTML] to a file for other people.
//
// A block is shown everywhere unless it is wrapped in [Brief], [Verbose], [PageOnly] or [TextOnly]. A table or a
// set of bars is given all its rows, and says how many of them the default view shows.
//
// The words are in words.go and the pictures in pictures.go. The other files are named for their printer.
package doc

// Document is one report, in words and pictures.
type Document struct {
	// Title names the kind of report, for Markdown and HTML. A terminal has just been told it.
	Title string
	// Facts say what the report is about, the subject first. Empty ones are left out.
	Facts  []string
	Blocks []Block
	// Warnings end a document for other people. In a terminal they belong on standard error.
	Warnings []string
}

// Add appends blocks.
func (d *Document) Add(blocks ...Block) { d.Blocks = append(d.Blocks, blocks...) }

// Block is a part of a document. A nil block is left out, so a view's helper may return one.
type Block interface {
	onScreen(*Screen)
	inMarkdown(*markdown)
	onPage(*page)
}

// Redact takes what is private out of a document for other people. Printers pass every string through it, and say
// whether that is a quote from a transcript.
type Redact func(text string, isQuote bool) string

type medium uint8

const (
	briefScreen medium = 1 << iota
	verboseScreen
	markdownFile
	htmlPage
)

// group is blocks that only some media show.
type group struct {
	media  medium
	blocks []Block
}

// Group makes one block of several.
func Group(blocks ...Block) Block { return group{^medium(0), blocks} }

// Brief marks blocks for the default view alone, where they stand for something longer.
func Brief(blocks ...Block) Block { return group{briefScreen, blocks} }

// Verbose marks blocks for the whole report: --verbose, Markdown and HTML.
func Verbose(blocks ...Block) Block { return group{^briefScreen, blocks} }

// PageOnly marks blocks for HTML alone.
func PageOnly(blocks ...Block) Block { return group{htmlPage, blocks} }

// TextOnly marks blocks for the terminal and Markdown, where they stand for a picture on the page.
func TextOnly(blocks ...Block) Block { return group{^htmlPage, blocks} }

// ScreenOnly marks blocks for the terminal, such as a hint about a flag.
func ScreenOnly(blocks ...Block) Block { return group{briefScreen | verboseScreen, blocks} }

func (g group) onScreen(s *Screen)     { s.Write(g) }
func (g group) inMarkdown(m *markdown) { m.write(g) }
func (g group) onPage(p *page)         { p.write(g) }

// shownIn lists the blocks that a medium shows, without their groups.
func shownIn(m medium, blocks []Block) (shown []Block) {
	for _, block := range blocks {
		if g, isGroup := block.(group); !isGroup && block != nil {
			shown = append(shown, block)
		} else if g.media&m != 0 {
			shown = append(shown, shownIn(m, g.blocks)...)
		}
	}
	return shown
}
