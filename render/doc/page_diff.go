package doc

import (
	"slices"
	"strings"
	"unicode/utf8"

	"prunectl/prune/phrase"
)

// diffRow is the two sides of a stretch of a diff. Either may be nil.
type diffRow struct{ Before, After *diffSide }

// diffSide is a run, in stretches that are in sight or folded away.
type diffSide struct {
	Class     string
	Stretches []stretch
}

type stretch struct {
	Text string
	// Folded counts its lines, if it is folded away.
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
	shown := Run{Change: r.Change, Lines: inertLines(text + "\n")}
	return &diffSide{[...]string{"kept", "removed", "added"}[r.Change], shown.stretches()}
}

// stretches keeps the ends of a run in sight, and the most telling of the lines that were lost.
func (r Run) stretches() (all []stretch) {
	const atEachEnd, fewestFolded = 3, 4
	inSight := []int{len(r.Lines)}
	for n := range min(atEachEnd, len(r.Lines)) {
		inSight = append(inSight, n, len(r.Lines)-1-n)
	}
	if r.Change == Removed {
		inSight = append(inSight, r.mostTelling(atEachEnd)...)
	}
	slices.Sort(inSight)
	start := 0
	for i := 1; i < len(inSight); i++ {
		if from, to := inSight[i-1]+1, inSight[i]; to-from >= fewestFolded {
			all = append(all, stretch{Text: strings.Join(r.Lines[start:from], "\n")},
				stretch{strings.Join(r.Lines[from:to], "\n"), phrase.Count(to-from, "more line")})
			start = to
		}
	}
	return append(all, stretch{Text: strings.Join(r.Lines[start:], "\n")})
}

const runMarkupBytes = 300

// pageBytes is about what a diff takes on a page, once escaped. What was kept is on both sides.
func (d Diff) pageBytes() (bytes int) {
	for _, r := range d.Runs {
		size := runMarkupBytes
		for _, line := range r.Lines {
			size += escapedBytes(line) + 1
		}
		if r.Change == Kept {
			size *= 2
		}
		bytes += size
	}
	return bytes
}

// isMarkup marks what html/template escapes.
var isMarkup = [256]bool{'<': true, '>': true, '&': true, '"': true, '\'': true, '+': true}

func escapedBytes(line string) int {
	const perEscape = 4
	size := len(line)
	for _, c := range line {
		if isMarkup[byte(c)] && c < utf8.RuneSelf || IsActive(c) || c == utf8.RuneError {
			size += perEscape
		}
	}
	return size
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
