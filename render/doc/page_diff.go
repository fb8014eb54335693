package doc

import (
	"slices"
	"strings"

	"prunectl/prune/phrase"
)

// diffRow is the two sides of a stretch of a diff. Either may be nil.
type diffRow struct{ Before, After *diffSide }

// diffSide is a run, with the middle of a long one folded away.
type diffSide struct {
	Class, Head, Middle, Tail string
	// Folded counts the lines of the middle.
	Folded string
}

func (d Diff) onPage(p *page) {
	keep := 1.0
	if size := d.pageBytes(); size > p.diffBytes {
		keep = float64(p.diffBytes) / float64(size)
		p.shortened++
	}
	var rows []diffRow
	for i, r := range d.Runs {
		// A text of very many runs would pass its allowance in markup alone.
		if keep < 1 && i*runMarkupBytes > p.diffBytes {
			break
		}
		side, last := p.side(r, keep), len(rows)-1
		switch {
		case r.Change == Kept:
			rows = append(rows, diffRow{side, side})
		case r.Change == Removed:
			rows = append(rows, diffRow{Before: side})
		case last >= 0 && rows[last].After == nil:
			rows[last].After = side
		default:
			rows = append(rows, diffRow{After: side})
		}
	}
	p.execute("diff", struct {
		Diff
		Rows []diffRow
	}{d, rows})
}

// side shows a share of a run's text, from both ends.
func (p *page) side(r Run, keep float64) *diffSide {
	lines := make([]string, len(r.Lines))
	for n := range lines {
		lines[n] = r.line(n).text
	}
	text := p.redact(strings.Join(lines, "\n"), true)
	if end := int(keep * float64(len(text)) / 2); keep < 1 && len(text)-2*end > runMarkupBytes {
		gap := "\n⋯ " + phrase.Bytes(len(text)-2*end) + " left out of this page ⋯\n"
		text = strings.ToValidUTF8(text[:end]+gap+text[len(text)-end:], "")
	}
	lines = inertLines(text + "\n")

	side := &diffSide{Class: [...]string{"kept", "removed", "added"}[r.Change]}
	shown := 6
	if r.Change == Kept {
		shown = 3
	}
	if len(lines) <= 3*shown {
		side.Head = strings.Join(lines, "\n")
		return side
	}
	middle := lines[shown : len(lines)-shown]
	side.Head = strings.Join(lines[:shown], "\n")
	side.Middle = strings.Join(middle, "\n")
	side.Tail = strings.Join(lines[len(lines)-shown:], "\n")
	side.Folded = phrase.Count(len(middle), "more line")
	return side
}

const runMarkupBytes = 200

// pageBytes is about what a diff takes on a page, once escaped. What was kept is on both sides.
func (d Diff) pageBytes() (bytes int) {
	const escapeBytes = 4
	for _, r := range d.Runs {
		size := runMarkupBytes
		for _, line := range r.Lines {
			size += len(line) + 1
			for _, c := range line {
				if IsActive(c) || c == '\uFFFD' || c == '<' || c == '>' || c == '&' || c == '"' || c == '\'' || c == '+' {
					size += escapeBytes
				}
			}
		}
		if r.Change == Kept {
			size *= 2
		}
		bytes += size
	}
	return bytes
}

// diffAllowance shares out room among the diffs: small ones are whole, and the large ones split what is left evenly.
func diffAllowance(blocks []Block, room int) int {
	var sizes []int
	for _, block := range blocks {
		if d, isDiff := block.(Diff); isDiff {
			sizes = append(sizes, d.pageBytes())
		}
	}
	slices.Sort(sizes)
	left := room
	for i, size := range sizes {
		if share := left / (len(sizes) - i); size > share {
			return share
		}
		left -= size
	}
	return room
}
