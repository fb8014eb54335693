package render

import (
	"fmt"

	"prunectl/prune/report/simulate"
	"prunectl/render/doc"
)

const contextLines = 3

// UnifiedDiff writes every change for a pager, each message as a file.
func UnifiedDiff(screen *doc.Screen, r *simulate.Report) {
	if caveat := SimulateCaveat(r); caveat != "" && len(r.Changes) > 0 {
		screen.WholeLine(doc.Plain.Span("# " + caveat))
	}
	for _, shown := range r.Edits {
		name := lineName(shown.Line) + " " + speaker(shown.Role, shown.Tool)
		if shown.Argument != "" {
			name += fmt.Sprintf(" %.110s", oneLine(shown.Argument))
		}
		screen.WholeLine(doc.Bold.Span("--- " + name))
		screen.WholeLine(doc.Bold.Span("+++ " + name + " (" + string(shown.Fate) + ")"))
		writeHunks(screen, diffLines(shown.Before, shown.After, shown.Actions))
	}
}

func writeHunks(screen *doc.Screen, all runs) {
	var hunk runs
	oldLine, newLine := 1, 1
	flush := func() {
		oldCount, newCount := 0, 0
		for _, r := range hunk {
			if r.Change != doc.Added {
				oldCount += len(r.Lines)
			}
			if r.Change != doc.Removed {
				newCount += len(r.Lines)
			}
		}
		// An empty range is named by the line before it.
		screen.WholeLine(doc.Accent.Span(fmt.Sprintf("@@ -%d,%d +%d,%d @@",
			oldLine-1+min(oldCount, 1), oldCount, newLine-1+min(newCount, 1), newCount)))
		for _, r := range hunk {
			marker := r.Change.Marker()
			for _, line := range r.Lines {
				screen.PatchLine(marker.Style.Span(marker.Text + line))
			}
		}
		hunk = nil
		oldLine += oldCount
		newLine += newCount
	}
	for i, r := range all {
		after, before := contextLines, contextLines
		if i == 0 {
			after = 0
		}
		if i == len(all)-1 {
			before = 0
		}
		skipped := len(r.Lines) - after - before
		if r.Change != doc.Kept || skipped <= 0 {
			hunk.add(r.Change, r.Lines)
			continue
		}
		hunk.add(doc.Kept, r.Lines[:after])
		if i > 0 {
			flush()
		}
		oldLine, newLine = oldLine+skipped, newLine+skipped
		hunk.add(doc.Kept, r.Lines[after+skipped:])
	}
	if hunk != nil {
		flush()
	}
}
