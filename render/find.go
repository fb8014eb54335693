package render

import (
	"fmt"
	"slices"

	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/find"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

// Find is the answer, the newest matches, and the command that shows more.
func Find(r *find.Report) *doc.Document {
	const mostShown = 6
	d := &doc.Document{Title: "Where it was said", Facts: []string{phrase.Count(r.Sessions, "session") + " searched"}}
	if len(r.Matches) > 0 {
		d.Facts = append(d.Facts, "found in "+phrase.Count(len(r.Matches), "message"))
	}
	d.Add(doc.Answer(findAnswer(r)), doc.Say(amongOthers(r)))
	for i, found := range r.Matches {
		var heading doc.Block
		if i == 0 || found.Session != r.Matches[i-1].Session {
			heading = doc.Heading{Title: store.ShortID(found.Session.ID), Aside: found.Session.Name}
		}
		// The answer has said what became of the best match.
		isBest := found.Session == r.Best.Session && found.Line == r.Best.Line
		if match := doc.Group(heading, listedMatch(&found.Match, !isBest)); i < mostShown {
			d.Add(match)
		} else {
			d.Add(doc.Verbose(match))
		}
	}
	if hidden := len(r.Matches) - mostShown; hidden > 0 {
		more := "and " + phrase.Int(hidden) + " older; --verbose lists them, and --since or more words narrow them"
		d.Add(doc.Brief(doc.Gap{}, doc.Note(more)))
	}
	next := doc.Command{Why: "To see the whole message", Line: r.Command}
	if r.Best != nil && r.Best.IsInNoRequest() {
		next.Why = "To see what happened"
	}
	d.Add(skippedNotes(r.Skipped, r.Excluded), doc.Gap{}, next)
	return d
}

func listedMatch(m *find.Match, saysWhy bool) doc.Block {
	place := "  " + lineName(m.Line) + "  "
	if m.Time != nil {
		place += phrase.Time(m.Time.UnixMilli()) + "  "
	}
	blocks := []doc.Block{
		doc.Paragraph{Text: []doc.Span{fateLabel(m.Fate), doc.Dim.Span(place), doc.Bold.Span(speaker(m.Role, m.Tool))}},
		doc.Excerpt(oneLine(m.Excerpt)),
	}
	if saysWhy && hasAStory(m) {
		blocks = append(blocks, doc.Note("It "+whatBecameOf(m)+"."))
	}
	return doc.Group(blocks...)
}

func findAnswer(r *find.Report) string {
	switch {
	case r.Best == nil && r.IsFiltered:
		return "No message within these filters holds that text, in " + phrase.Int(r.Sessions) + " of " +
			phrase.Count(r.Sessions+r.Unread, "session") + ". Try without them."
	case r.Best == nil:
		return "No message holds that text. Fewer words may find it."
	case r.Best.LostTo.Prunes():
		return sentences(obstacleCaveat(r.Best.Session.Obstacle, r.Best.Session.Model), matchAnswer(&r.Best.Match))
	}
	return matchAnswer(&r.Best.Match)
}

// amongOthers names the session that the answer is about, and another that still sends a text which this one does not.
func amongOthers(r *find.Report) string {
	if r.Holders < 2 {
		return ""
	}
	which := "the latest"
	if r.Best.Session != r.Matches[0].Session {
		which = "the latest live one"
	}
	text := fmt.Sprintf("That is in %s, %s of %s to hold it.",
		store.ShortID(r.Best.Session.ID), which, phrase.Count(r.Holders, "session"))
	kept := slices.IndexFunc(r.Matches, func(f find.Found) bool { return f.Fate == report.Kept })
	if kept >= 0 && r.Best.Fate != report.Kept {
		text += " In " + store.ShortID(r.Matches[kept].Session.ID) + " the model still sees it."
	}
	return text
}

// matchAnswer says whether the model still sees a text, going by its best match.
func matchAnswer(best *find.Match) string {
	place := "It is on " + lineName(best.Line)
	if best.Time != nil {
		place += ", from " + phrase.Time(best.Time.UnixMilli())
	}
	if hasAStory(best) {
		place += ", and " + whatBecameOf(best)
	}
	return [...]string{
		find.Lost:          "The model does not see that text. ",
		find.LikelyLost:    "The model probably does not see that text. ",
		find.AboutToBeLost: "The model loses that text at the next prune. ",
		find.Seen:          "The model still sees that text. ",
	}[best.Presence()] + place + "."
}

// hasAStory is false for a match that has simply been sent all along.
func hasAStory(m *find.Match) bool { return m.Fate != report.Kept || m.Lapses > 0 }

// whatBecameOf completes "It ...".
func whatBecameOf(m *find.Match) string {
	if m.Lapses == 0 {
		return howLost(m)
	}
	return howLost(m) + ". With these settings, the prunes on record kept it from " +
		phrase.Count(m.Lapses, "request") + phrase.Agree(m.Lapses, ",", ", the last") + atMoment(m.LastLapse)
}

func howLost(m *find.Match) string {
	when := atMoment(m.LostAt)
	switch m.Cause {
	case find.HistoryLimit:
		return "fell beyond the channel's history limit" + when
	case find.Reset:
		return "was lost to a reset" + when
	case find.FailedSummary:
		return "was lost to a compaction" + when + ", whose summary failed"
	case find.LastingPrune:
		return "was " + string(m.Fate) + " by pruning" + when + ", which no setting undoes"
	}
	switch m.Fate {
	case report.Kept:
		return "is still sent"
	case report.Trimmed, report.Cleared:
		if m.IsPending {
			return "would be " + string(m.Fate) + " once the session has been idle for the ttl"
		}
		return "was " + string(m.Fate) + " by pruning" + when
	case report.Capped:
		return "was cut by the caps on tool output" + when
	case report.Replaced:
		return "was part of a link to media, which OpenClaw removed" + when
	case report.ServerCleared:
		return "is sent, but Anthropic's server is expected to clear it"
	case report.CleanedUp:
		return "is left out of the history, as idle heartbeats, failed replies and old thinking are"
	case report.Unloaded:
		return "fell beyond OpenClaw's limit on the history that it loads" + when
	case report.Compacted:
		return "was lost to a compaction" + when + ", which kept only a summary"
	case report.Ended:
		return "is in a session that was reset or deleted"
	case report.Later:
		return "came after this request"
	}
	return "was rewound or retried"
}

// atMoment is "" for nil.
func atMoment(m *find.Moment) string {
	switch {
	case m == nil:
		return ""
	case m.Time == nil:
		return " (" + lineName(m.Line) + ")"
	}
	return " on " + phrase.Time(m.Time.UnixMilli()) + " (" + lineName(m.Line) + ")"
}
