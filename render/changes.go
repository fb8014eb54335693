package render

import (
	"strconv"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/simulate"
	"prunectl/prune/request"
	"prunectl/render/doc"
)

// Detail is how much of each change a view shows.
type Detail string

// The levels of detail. Largest is the default view's, which folds a few and counts the rest.
const (
	Largest Detail = "largest"
	Folded  Detail = "folded"
	Full    Detail = "full"
	NoDiff  Detail = "none"
)

func everyChange(r *simulate.Report, detail Detail) doc.Block {
	var blocks []doc.Block
	section := func(heading doc.Heading, diffs []doc.Diff) {
		for i, diff := range diffs {
			if i == 0 {
				diff.Open = len(blocks) == 0
				blocks = append(blocks, heading)
			}
			blocks = append(blocks, diff)
		}
	}
	diffsOf := func(section []*simulate.Shown) (diffs []doc.Diff) {
		for _, shown := range section {
			diffs = append(diffs, Change(shown, detail))
		}
		return diffs
	}
	var replaced, dropped []doc.Diff
	for _, shown := range r.Dropped {
		diff := titled(shown.Change, report.CleanedUp, shown.Argument)
		diff.Runs = runs{{Change: doc.Removed, Lines: splitLines(shown.Before)}}
		dropped = append(dropped, diff)
	}
	for _, message := range r.Replaced {
		replaced = append(replaced, replacement(message, detail))
	}
	section(doc.Heading{Title: "Changes"}, diffsOf(r.Edits))
	section(doc.Heading{Title: "Already pruned", Aside: "by earlier requests"}, diffsOf(r.Earlier))
	aside := "images and links to media from before the last " + phrase.Count(request.RecentTurns, "turn")
	section(doc.Heading{Title: "Replaced", Aside: aside}, replaced)
	aside = "tool results of broken calls or idle heartbeats, which the sizes do not count"
	section(doc.Heading{Title: "Left out of the history", Aside: aside}, dropped)
	return doc.Group(blocks...)
}

// largestChanges shows as many diffs as fit some lines, and at least one.
func largestChanges(r *simulate.Report, room int) doc.Block {
	const headingLines, mostLines = 2, 27
	heading, section, total := doc.Heading{Title: "The largest changes"}, r.Edits, len(r.Changes)
	if len(section) == 0 {
		heading.Aside, section, total = "made by earlier requests", r.Earlier, r.Losses.Earlier
	}
	var diffs []doc.Block
	lines := 0
	for _, shown := range section {
		diff := Change(shown, Folded)
		lines += diff.Height()
		if lines > min(mostLines, room-headingLines) && diffs != nil {
			break
		}
		diffs = append(diffs, diff)
	}
	if diffs == nil {
		return nil
	}
	if len(diffs) < len(r.Changes) {
		count := phrase.Int(len(diffs)) + " of " + phrase.Int(total)
		heading.Aside = sentences(count, heading.Aside) + "; --verbose shows all"
	}
	return doc.Group(heading, doc.Group(diffs...))
}

// Change is a message's heading, with its diff if the report has its text.
func Change(shown *simulate.Shown, detail Detail) doc.Diff {
	diff := titled(shown.Change, shown.Fate, shown.Argument)
	diff.Whole = detail == Full
	if shown.HasText && detail != NoDiff {
		diff.Runs = diffAtCuts(shown.Before, shown.After, shown.Actions)
	}
	return diff
}

func replacement(message simulate.Replaced, detail Detail) doc.Diff {
	diff := titled(message.Change, report.Replaced, "")
	if message.Actions&^(prune.ReplaceImage|prune.ReplaceMedia) != 0 {
		diff.Anchor = "" // Links go to its other change.
	}
	if detail != NoDiff {
		diff.Whole = true
		diff.Runs = runs{{Change: doc.Removed, Lines: message.Removed}, {Change: doc.Added, Lines: message.Added}}
	}
	return diff
}

func titled(change simulate.Change, fate report.Fate, argument string) doc.Diff {
	title := []doc.Span{
		fateLabel(fate), doc.Dim.Span("  " + lineName(change.Line) + "  "),
		doc.Bold.Span(speaker(change.Role, change.Tool)),
	}
	if argument != "" {
		title = append(title, doc.Quote.Span(" "+oneLine(argument)))
	}
	return doc.Diff{Anchor: anchorOf(change), Title: title, Aside: sizeChange(change)}
}

func anchorOf(change simulate.Change) string { return "line-" + strconv.Itoa(change.Line) }

func sizeChange(change simulate.Change) string {
	if change.Actions == 0 {
		return phrase.Count(change.BeforeChars, "char")
	}
	return phrase.Int(change.BeforeChars) + " → " + phrase.Int(change.AfterChars) + " chars"
}

// askedMessage is what --line asked for.
func askedMessage(r *simulate.Report, detail Detail) doc.Block {
	m := r.Message
	if m == nil {
		return nil
	}
	diff := titled(m.Change, m.Fate, m.Argument)
	diff.Whole, diff.Open = true, true
	if m.Actions == 0 {
		diff.Runs = runs{{Change: doc.Kept, Lines: splitLines(m.Before)}}
	} else if detail != NoDiff {
		diff.Runs = diffAtCuts(m.Before, m.After, m.Actions)
	}
	if m.Actions == 0 && m.Protection != request.Unprotected {
		return doc.Group(doc.Note("It is protected "+protectedBy(r, m.Protection)+"."), diff)
	}
	return diff
}

// matchesInRequest is what --find asked for.
func matchesInRequest(r *simulate.Report) doc.Block {
	switch {
	case r.Matches == nil:
		return nil
	case r.BestMatch == nil:
		return doc.Answer("No message of the transcript holds that text.")
	}
	answer := matchAnswer(r.BestMatch)
	if r.MayBeUnseen {
		answer = "The model may not have seen that text: it is only in tool results that were open to that prune."
	}
	table := doc.Table{Columns: []doc.Column{{}, {}, {Fit: doc.ClipEnd}, {Fit: doc.ClipEnd}}}
	table.Brief, table.Noun = 30, "message"
	for _, m := range r.Matches {
		table.Rows = append(table.Rows, []doc.Span{
			matchLabel(&m), doc.Dim.Span(lineName(m.Line)),
			doc.Bold.Span(speaker(m.Role, m.Tool)), doc.Quote.Span(oneLine(m.Excerpt)),
		})
	}
	return doc.Group(doc.Answer(answer), table)
}
