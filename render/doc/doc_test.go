package doc

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func asItIs(text string, _ bool) string { return text }

func dollars(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

func drawn(t Terminal, blocks ...Block) string {
	var out strings.Builder
	screen := NewScreen(&out, t)
	screen.Write(blocks...)
	_ = screen.Close() // A strings.Builder does not fail.
	return out.String()
}

func printed(t *testing.T, printer func(io.Writer, *Document, Redact) error, d *Document, redact Redact) string {
	t.Helper()
	var out strings.Builder
	if err := printer(&out, d, redact); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// everyBlock has one text in every string of every kind of block.
func everyBlock(text string) *Document {
	span, keys, limits := Bold.Span(text), []Key{{Name: text}, {text, Bad}, {Name: text}}, []Threshold{{text, 3}}
	format := func(amount float64) string { return dollars(amount) + text }
	timeline := Timeline{
		ValueName: text, TakenName: text, ColumnName: text, Format: format, FormatColumn: format, Thresholds: limits,
		Marks: []Mark{{text, Warn.Span("▲"), []int{20, 40}}},
	}
	stacks := Stacks{Keys: keys, Format: format, Limits: limits, Divider: text, DividerAt: 4}
	strips := Strips{BeforeLabel: text, AfterLabel: text, Keys: keys, Thresholds: limits}
	for i := range 60 {
		n := float64(i)
		timeline.Points = append(timeline.Points, Point{Label: text, Value: n/10 - float64(i/20), Before: n / 10,
			Column: n})
		if i < 9 {
			stacks.Columns = append(stacks.Columns, Stack{text, []float64{n / 3, 1, 0.5}})
			strips.Parts = append(strips.Parts, StripPart{1, 1 / float64(1+i%3), i % 3, []Span{span}, "a"})
		}
	}
	return &Document{Title: text, Facts: []string{text, text}, Warnings: []string{text}, Blocks: []Block{
		Answer(text), Figures{{text, text, text, Good}}, Say(text), Excerpt(text), Item(span, text),
		Command{text, text},
		Heading{text, text}, Code{"json", text}, Table{Columns: []Column{{text, Wrap, 0}}, Rows: [][]Span{{span}}},
		Bars{Keys: keys, Limits: limits, Rows: []Bar{{Label: text, Parts: []float64{1, 2, 1}, Figures: []string{text},
			Note: text}}},
		Waterfall{text, text, 10, []Step{{text, -4, text}, {text, 1, text}}, format}, stacks, timeline, strips,
		Diff{Anchor: "a", Title: []Span{span, Quote.Span(text)}, Aside: text, Open: true, Runs: []Run{
			{Lines: []string{text}}, {Change: Removed, Lines: slices.Repeat([]string{text}, 30)},
			{Change: Added, Lines: []string{text}},
		}},
	}}
}

func TestNoPrinterObeysText(t *testing.T) {
	d := everyBlock("\x1b[2J\u202e\r</pre><script>x</script>|[a](b)\n# ```")
	page, markdown := printed(t, HTML, d, asItIs), printed(t, Markdown, d, asItIs)
	screen := drawn(Terminal{Width: 200}, d.Blocks...)
	if strings.ContainsAny(page+markdown+screen, "\x1b\u202e\r") || strings.Contains(page, "<script") ||
		strings.Contains(page, "ZgotmplZ") { // This is what html/template puts for a value that it refuses.
		t.Errorf("active text in:\n%s\n%s\n%s", page, markdown, screen)
	}
	for i, part := range strings.Split(markdown, "\n``````") {
		if isFenced := i%2 == 1; !isFenced && (strings.Contains(part, "<script") || strings.Contains(part, "[a]")) {
			t.Errorf("active Markdown in:\n%s", part)
		}
	}
}

func TestEveryStringIsRedacted(t *testing.T) {
	redact := func(text string, _ bool) string { return strings.ReplaceAll(text, "the secret", "public") }
	d := everyBlock("the secret")
	if out := printed(t, HTML, d, redact) + printed(t, Markdown, d, redact); strings.Contains(out, "secret") {
		t.Errorf("not redacted:\n%s", out)
	}
}

func TestEveryBlockFitsTheScreen(t *testing.T) {
	for _, columns := range []int{40, 61, 80, 200} {
		for line := range strings.Lines(drawn(Terminal{Width: columns, Color: true},
			everyBlock("漢字 and more").Blocks...)) {
			if width(line) > columns {
				t.Errorf("too wide for %d: %s", columns, line)
			}
		}
	}
}

func TestEachMediumShowsItsOwn(t *testing.T) {
	d := &Document{Blocks: []Block{
		nil, Say("_all"), Brief(Say("_brief")), Verbose(Say("_verbose"), PageOnly(Say("_page"))),
		TextOnly(Say("_text")),
	}}
	shown := func(out string) (names []string) {
		for _, name := range []string{"all", "brief", "verbose", "page", "text"} {
			if strings.Contains(out, "_"+name) {
				names = append(names, name)
			}
		}
		return names
	}
	for want, out := range map[string]string{
		"[all brief text]":   drawn(Terminal{}, d.Blocks...),
		"[all verbose text]": drawn(Terminal{Verbose: true}, d.Blocks...),
		"[all verbose page]": printed(t, HTML, d, asItIs),
	} {
		wantText(t, fmt.Sprint(shown(out)), want)
	}
	wantText(t, fmt.Sprint(shown(printed(t, Markdown, d, asItIs))), "[all verbose text]")
}

func awkwardText(t *rapid.T) string {
	pieces := []string{"a", " ", "word ", "漢", "😀", "\x1b[2J", "\u009b", "\u202e", "\u2028", "\t", "\n", "\r", "\xff"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "text"), "")
}

func TestInert(t *testing.T) {
	wantText(t, Inert("é\t\n\r\x1b\x7f\u009b\u202e\xff\xed\xa0\xbd😀"), `é    \n\r\x1b\x7f\u009b\u202e\xff\ud83d😀`)
}

func TestClippedTextIsInertAndFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, columns := awkwardText(t), rapid.IntRange(4, 60).Draw(t, "columns")
		for _, got := range []string{clipEnd(text, columns), clipStart(text, columns), clipMiddle(text, columns)} {
			lostText := width(Inert(text)) <= columns && got != Inert(text)
			if width(got) > columns || !utf8.ValidString(got) || strings.ContainsFunc(got, IsActive) || lostText {
				t.Fatalf("%q in %d columns gave %q", text, columns, got)
			}
		}
	})
}

func TestWrappingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spans := inertSpans([]Span{{Bold, awkwardText(t)}, {Dim, awkwardText(t)}})
		columns, all := rapid.IntRange(4, 60).Draw(t, "columns"), ""
		for _, line := range wrapSpans(spans, columns) {
			if all += joined(line); widthOf(line) > columns {
				t.Fatalf("%v is wider than %d", line, columns)
			}
		}
		if strings.ReplaceAll(all, " ", "") != strings.ReplaceAll(joined(spans), " ", "") {
			t.Fatalf("%v in %d columns gave %q", spans, columns, all)
		}
	})
}

func TestTableGivesWayInItsTextAndPaths(t *testing.T) {
	table := Table{
		Columns: []Column{{"n", Right, 0}, {"what", ClipEnd, 0}, {"wide", Left, 42}, {"where", ClipStart, 0}},
		Rows: [][]Span{
			{{Text: "1,000"}, {Text: "a sentence that runs on and on"}, {Text: "x"},
				{Text: "a/long/path/to/the/file.jsonl"}},
			{{Text: "2"}, {}, {}, {Text: "b"}}, {{Text: "3"}}, {{Text: "4"}},
		},
		Brief: 2, Noun: "tool",
	}
	wantText(t, drawn(Terminal{Width: 41}, table), ""+
		"      n  what             where\n"+
		"  1,000  a sentence tha…  …the/file.jsonl\n"+
		"      2                   b\n"+
		"  and 2 more tools\n")
}

func TestGauge(t *testing.T) {
	for share, want := range map[float64]string{-1: "░░░░", 0: "░░░░", 0.001: "▏░░░", 0.375: "█▌░░", 1: "████",
		7: "████"} {
		wantText(t, joined(Bars{Gauge: true}.draw(Bar{Value: share}, 1, 4)), want)
	}
}

func TestWaterfall(t *testing.T) {
	waterfall := Waterfall{"now", "then", 10, []Step{{"cut", -4, "a note that is too long to stand beside it"}},
		dollars}
	wantText(t, drawn(Terminal{Width: 47}, waterfall), ""+
		"  now              $10.00           ███████████\n"+
		"  cut              −$4.00  → $6.00         ████\n"+
		"    a note that is too long to stand beside it\n"+
		"  then              $6.00           ██████▋\n")
}

func TestSqueezedTimelineKeepsWhatMatters(t *testing.T) {
	got := Timeline{
		Points: []Point{{"a", 1, 1, false, 2}, {"b", 2, 2, false, 1}, {"c", 3, 5, true, 1}, {"d", 6, 6, false, 9}},
		Marks:  []Mark{{Name: "none"}, {Name: "some", At: []int{2, 3, 4}}},
	}.squeezed(2)
	want := Timeline{Points: []Point{{"a", 2, 2, false, 2}, {"d", 3, 6, true, 9}},
		Marks: []Mark{{Name: "some", At: []int{1}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFoldedDiffShowsLinesWorthReading(t *testing.T) {
	lost := []string{"", "</div>", "}"}
	for i := range 50 {
		lost = append(lost, fmt.Sprintf("08:%02d GET /health trace=%x1", i, i*977), "")
	}
	lost = append(lost, "disk is full", "</footer>")
	d := Diff{Title: []Span{{Bold, "read"}}, Runs: []Run{
		{Lines: []string{"first", "last words", ""}}, {Change: Removed, Lines: lost},
		{Change: Added, Lines: []string{"..."}},
	}}
	wantText(t, drawn(Terminal{Width: 80}, d), "read\n    last words\n"+
		"  - 08:00 GET /health trace=01\n  - 08:01 GET /health trace=3d11\n"+
		"  - disk is full\n  - ⋯ and 102 more lines\n")
}

func TestMarkdownLeavesWordsAndFiguresAlone(t *testing.T) {
	m := &markdown{redact: asItIs}
	wantText(t, literal("`a`|@b"), "<code>&#96;a&#96;&#124;&#64;b</code>")
	wantText(t, m.prose("It's ~$1.50 (<1%) on 2026-07-14, by www.evil.example, *"),
		"It's \\~\\$1.50 (&lt;1%) on 2026-07-14, by `www.evil.example`, <code>&#42;</code>")
}

func TestAPageIsBounded(t *testing.T) {
	huge := Diff{Runs: []Run{{Change: Removed, Lines: slices.Repeat([]string{strings.Repeat("<x>", 300)}, 5000)}}}
	small := Diff{Runs: []Run{{Change: Removed, Lines: []string{"a small one stays whole"}}}}
	page := printed(t, HTML, &Document{Blocks: []Block{huge, huge, huge, small}}, asItIs)
	if len(page) > mostPageBytes || !strings.Contains(page, "the middle of 3 long changes") ||
		!strings.Contains(page, "stays whole") {
		t.Errorf("%d bytes, ending %s", len(page), page[len(page)-600:])
	}
}
