package render

import (
	"strings"

	"prunectl/prune/phrase"
)

func (p *Page) diff(all runs, detail Detail) {
	const mostRuns = 9
	for i, r := range all {
		if detail == Folded && i == mostRuns {
			p.Line(dim("    ⋯ more changes ⋯"))
			return
		}
		first, last := len(r.lines), 0
		if detail == Folded {
			first, last = fold(r, i == 0, i == len(all)-1)
		}
		for n := 0; n < len(r.lines); n++ {
			if hidden := len(r.lines) - first - last; n == first && hidden > 0 {
				if r.operation != kept || first > 0 && last > 0 {
					p.diffLine(r.operation, Dim, "⋯ "+phrase.Count(hidden, "more line")+" ⋯")
				}
				n += hidden - 1
				continue
			}
			p.runLine(r, n, detail)
		}
	}
}

// fold says how many lines to show from each end of a run.
func fold(r run, isFirst, isLast bool) (first, last int) {
	first, last = 2, 1
	switch {
	case r.operation == kept && isFirst:
		return 0, 2
	case r.operation == kept && isLast:
		return 2, 0
	case r.operation == kept:
		first = 1
	}
	if len(r.lines) <= first+last+1 {
		return len(r.lines), 0
	}
	return first, last
}

func (p *Page) runLine(r run, n int, detail Detail) {
	line := strings.TrimSuffix(r.lines[n], "\r")
	openStart, openEnd := r.openStart && n == 0, r.openEnd && n == len(r.lines)-1
	if openStart {
		line = "…" + line
	}
	if openEnd {
		line += "…"
	}
	// What lies next to a cut is what the reader wants to see.
	switch room := p.Width - len("  + "); {
	case detail == Full:
	case openStart && openEnd:
		line = clipMiddle(line, room)
	case openEnd:
		line = clipStart(line, room)
	default:
		line = clipEnd(line, room)
	}
	_, style := marker(r.operation)
	p.diffLine(r.operation, style, line)
}

func marker(o operation) (sign string, style Style) {
	switch o {
	case removed:
		return "-", Bad
	case added:
		return "+", Good
	}
	return " ", Plain
}

func (p *Page) diffLine(o operation, style Style, line string) {
	sign, signStyle := marker(o)
	p.wholeLine(indent, Span{signStyle, sign + " "}, Span{style, line})
}
