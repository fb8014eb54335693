package render

import (
	"fmt"

	"prunectl/prune/report/simulate"
)

const contextLines = 3

// UnifiedDiff writes every change for a pager, each message as a file.
func (p *Page) UnifiedDiff(r *simulate.Report) {
	if r.Caveat != "" && len(r.Changes) > 0 {
		p.wholeLine(plain("# " + r.Caveat))
	}
	for _, shown := range r.Edits.Shown {
		name := lineName(shown.Line) + " " + speaker(shown.Role, shown.Tool)
		if shown.Argument != "" {
			name += " " + clipEnd(oneLine(shown.Argument), widestProse)
		}
		p.wholeLine(bold("--- " + name))
		p.wholeLine(bold("+++ " + name + " (" + string(shown.Fate) + ")"))
		p.hunks(diffLines(shown.Before, shown.After, shown.Actions))
	}
}

func (p *Page) hunks(all runs) {
	var hunk runs
	oldLine, newLine := 1, 1
	flush := func() {
		oldCount, newCount := 0, 0
		for _, r := range hunk {
			if r.operation != added {
				oldCount += len(r.lines)
			}
			if r.operation != removed {
				newCount += len(r.lines)
			}
		}
		// An empty range is named by the line before it.
		p.wholeLine(Span{Accent, fmt.Sprintf("@@ -%d,%d +%d,%d @@", oldLine-1+min(oldCount, 1), oldCount, newLine-1+min(newCount, 1), newCount)})
		for _, r := range hunk {
			sign, style := marker(r.operation)
			for _, line := range r.lines {
				p.paint(style, sign)
				p.paint(style, inert(line, "\t"))
				p.write("\n")
			}
		}
		hunk, oldLine, newLine = nil, oldLine+oldCount, newLine+newCount
	}
	for i, r := range all {
		after, before := contextLines, contextLines
		if i == 0 {
			after = 0
		}
		if i == len(all)-1 {
			before = 0
		}
		skipped := len(r.lines) - after - before
		if r.operation != kept || skipped <= 0 {
			hunk.add(r.operation, r.lines)
			continue
		}
		if hunk.add(kept, r.lines[:after]); i > 0 {
			flush()
		}
		oldLine, newLine = oldLine+skipped, newLine+skipped
		hunk.add(kept, r.lines[after+skipped:])
	}
	if hunk != nil {
		flush()
	}
}
