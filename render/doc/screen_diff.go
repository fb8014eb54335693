package doc

import (
	"slices"
	"strings"

	"prunectl/prune/phrase"
)

func (d Diff) onScreen(s *Screen) {
	if len(d.Runs) > 0 {
		s.Write(Gap{})
	}
	s.Line(d.fittedTitle(s.Width)...)
	room := s.Width - len("  + ")
	for _, line := range d.lines() {
		marker := line.change.Marker()
		text := Span{marker.Style, line.text}
		switch {
		case line.isCount:
			text.Style = Dim
		case d.Whole:
		// What lies next to a cut is what the reader wants to see.
		case line.openStart && line.openEnd:
			text.Text = clipMiddle(line.text, room)
		case line.openEnd:
			text.Text = clipStart(line.text, room)
		default:
			text.Text = clipEnd(line.text, room)
		}
		s.WholeLine(indent, marker, Span{Plain, " "}, text)
	}
	if len(d.Runs) > 0 {
		s.Write(Gap{})
	}
}

// fittedTitle takes what does not fit from the title's quote first, and then from its end.
func (d Diff) fittedTitle(columns int) []Span {
	aside := Span{Dim, clipEnd("  "+d.Aside, columns)}
	title := slices.Clone(d.Title)
	room := columns - width(aside.Text)
	for _, isQuote := range []bool{false, true} {
		for i := range title {
			if (title[i].Style == Quote) == isQuote {
				title[i].Text = clipEnd(title[i].Text, room)
				room -= width(title[i].Text)
			}
		}
	}
	return canvas(append(title, aside)).trimmed()
}

// Height is the most lines that it can take in a terminal, with the gap after it. It spares judging each line.
func (d Diff) Height() int {
	height := 2
	for i, r := range d.Runs {
		switch {
		case d.Whole:
			height += len(r.Lines)
		case i == mostRuns:
			return height + 1
		case r.Change == Removed:
			height += min(len(r.Lines), mostStandIns+1)
		default:
			height += len(r.standIns(i > 0, i < len(d.Runs)-1))
		}
	}
	return height
}

// mostRuns are shown of a diff that is folded.
const mostRuns = 6

// diffLine is a line of a diff, or a count of those that are left out.
type diffLine struct {
	change                      Change
	text                        string
	isCount, openStart, openEnd bool
}

func (r Run) line(n int) diffLine {
	line := diffLine{
		change: r.Change, text: strings.TrimSuffix(r.Lines[n], "\r"),
		openStart: r.OpenStart && n == 0, openEnd: r.OpenEnd && n == len(r.Lines)-1,
	}
	if line.openStart {
		line.text = "…" + line.text
	}
	if line.openEnd {
		line.text += "…"
	}
	return line
}

// lines lists what a terminal and Markdown show of a diff.
func (d Diff) lines() (lines []diffLine) {
	for i, r := range d.Runs {
		if d.Whole {
			for n := range r.Lines {
				lines = append(lines, r.line(n))
			}
			continue
		}
		if i == mostRuns {
			return append(lines, diffLine{text: "⋯ more changes", isCount: true})
		}
		shown := r.standIns(i > 0, i < len(d.Runs)-1)
		for _, n := range shown {
			lines = append(lines, r.line(n))
		}
		if hidden := len(r.Lines) - len(shown); hidden > 0 && r.Change == Removed {
			count := "⋯ and " + phrase.Count(hidden, "more line")
			lines = append(lines, diffLine{change: Removed, text: count, isCount: true})
		}
	}
	return lines
}
