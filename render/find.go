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
	d := &doc.Document{Title: "Where it was said", Facts: []string{phrase.Count(r.Sessions, "session") + " searched"}}
	if len(r.Matches) > 0 {
		// A text that was not found stays out, as it may be a secret that the user is checking for.
		d.Title = "Where “" + oneLine(r.Text) + "” was said"
		d.Facts = append(d.Facts, "found in "+phrase.Count(len(r.Matches), "message"))
	}
	d.Add(doc.Answer(findAnswer(r)), doc.Say(amongOthers(r)))
	next := doc.Command{Why: "To see the whole message", Line: r.Command}
	if r.Best != nil && r.Best.IsInNoRequest() {
		next.Why = "To see what happened"
	}
	ending := doc.Group(skippedNotes(r.Skipped, r.Excluded), doc.Gap{}, next)
	count := 6
	for count > 1 && d.Height(fewMatches(r, count), ending) > screenLines {
		count--
	}
	d.Add(doc.Brief(fewMatches(r, count)), doc.Verbose(listedMatches(r, r.Matches)), ending)
	return d
}

// fewMatches lists the newest matches, and always the one that the answer is about.
func fewMatches(r *find.Report, count int) doc.Block {
	few, more := phrase.First(r.Matches, count)
	if more == 0 {
		return listedMatches(r, few)
	}
	if !slices.ContainsFunc(few, r.IsBest) {
		few = slices.Concat(few[:count-1], []find.Found{*r.Best})
	}
	return doc.Group(listedMatches(r, few), doc.Gap{},
		doc.Note("and "+phrase.Int(more)+" more; --verbose lists them, and --since or more words narrow them"))
}

func listedMatches(r *find.Report, matches []find.Found) doc.Block {
	var blocks []doc.Block
	lastStory := ""
	for i, found := range matches {
		if i == 0 || found.Session != matches[i-1].Session {
			blocks = append(blocks,
				doc.Heading{Title: store.ShortID(found.Session.ID), Aside: sessionName(found.Session.Name)})
			lastStory = ""
		}
		place := "  " + lineName(found.Line) + "  "
		if found.Time != nil {
			place += phrase.Time(found.Time.UnixMilli()) + "  "
		}
		title := []doc.Span{
			matchLabel(&found.Match), doc.Dim.Span(place), doc.Bold.Span(speaker(found.Role, found.Tool)),
		}
		blocks = append(blocks, doc.Paragraph{Text: title}, doc.Excerpt(oneLine(found.Excerpt)))
		// The answer has told the story of the best match, and a run of matches often shares one.
		story := ""
		if hasAStory(&found.Match) {
			story = "It " + whatBecameOf(&found.Match) + "."
		}
		if story != "" && story != lastStory && !r.IsBest(found) {
			blocks = append(blocks, doc.Note(story))
		}
		lastStory = story
	}
	return doc.Group(blocks...)
}

func matchLabel(m *find.Match) doc.Span {
	label := fateLabel(m.Fate)
	if m.IsPending {
		label.Text = "to be " + label.Text
	}
	return label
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
		return "is left out of the history: OpenClaw drops idle heartbeats, broken calls, " +
			"failed replies and old thinking"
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
