package render

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report/replay"
	"prunectl/render/doc"
)

// A plot is what some events have in common: their kind, with a failure's cause or a compaction's outcome.
type plot struct {
	kind    replay.Kind
	variant string
}

func plotOf(e *replay.Event) plot {
	if e.Kind == replay.Failure {
		return plot{e.Kind, e.Cause}
	}
	return plot{e.Kind, string(e.Outcome)}
}

// plots are in the order in which they matter.
var plots = []plot{
	{kind: replay.Overflow},
	{replay.Compaction, string(replay.Failed)},
	{replay.Compaction, string(replay.Empty)},
	{kind: replay.Repeat},
	{kind: replay.Loop},
	{replay.Failure, string(prune.FailureLimit)},
	{replay.Failure, string(prune.FailureAuth)},
	{replay.Compaction, string(replay.Futile)},
	{replay.Failure, string(prune.FailureOther)},
	{kind: replay.Unloading},
	{replay.Compaction, string(replay.Summarised)},
	{kind: replay.StoredCut},
	{kind: replay.Reset},
	{kind: replay.ModelChange},
	{kind: replay.RecordedPrune},
}

// A story is all the events of one plot. One of them is told, and the others are counted.
type story struct {
	plot
	// told is the largest loop or repeat, and the latest of any other.
	told *replay.Event
	// events counts them, and count adds up their own counts.
	events, count int
}

// storiesOf returns a report's stories, those that matter most first.
func storiesOf(r *replay.Report) []story {
	stories := make([]story, len(plots))
	for i := range r.Events {
		e := &r.Events[i]
		s := &stories[slices.Index(plots, plotOf(e))]
		if s.told == nil || e.Incident == nil || e.Count >= s.told.Count {
			s.plot, s.told = plotOf(e), e
		}
		s.events++
		s.count += e.Count
	}
	return slices.DeleteFunc(stories, func(s story) bool { return s.told == nil })
}

// replayAnswer sums up the stories.
func replayAnswer(r *replay.Report, stories []story) string {
	counts := map[replay.Kind]story{}
	var ending string
	var limits int
	for _, s := range stories {
		counts[s.kind] = story{events: counts[s.kind].events + s.events, count: counts[s.kind].count + s.count}
		if s.variant == string(prune.FailureLimit) {
			limits = s.count
		}
		if s.told.IsLast {
			ending = "Its last request failed."
		}
	}
	var happened []string
	add := func(n int, words string) {
		if n > 0 {
			happened = append(happened, words+" "+phrase.Times(n))
		}
	}
	add(counts[replay.Overflow].events, "overflowed its context window")
	add(counts[replay.Loop].events, "was stuck in a loop")
	if turns := counts[replay.Repeat].count; turns > 0 {
		happened = append(happened, "spent "+phrase.Count(turns, "turn")+" on repeated messages")
	}
	add(limits, "hit a rate limit or quota")
	if failed := counts[replay.Failure].count - limits; failed > 0 {
		noun := "failed request"
		if limits+counts[replay.Overflow].events > 0 {
			noun = "other " + noun
		}
		happened = append(happened, "had "+phrase.Count(failed, noun))
	}
	add(counts[replay.Compaction].events, "was compacted")
	add(counts[replay.Reset].events, "was reset")
	if counts[replay.Unloading].events > 0 {
		happened = append(happened, "outgrew a limit on its history")
	}

	answer := "No overflow, compaction or failure."
	if happened != nil {
		answer = "This session " + phrase.List(happened) + "."
	}
	return sentences(answer, outcomesSentence(stories, counts[replay.Compaction].events), ending, billSentence(r))
}

var badOutcomes = map[replay.Outcome]string{
	replay.Failed: "left no summary", replay.Empty: "left an empty summary", replay.Futile: "freed next to nothing",
}

// outcomesSentence counts the compactions that went wrong.
func outcomesSentence(stories []story, compactions int) string {
	var counted []string
	for _, s := range stories {
		switch words := badOutcomes[s.told.Outcome]; {
		case words == "":
		case s.events == compactions:
			return phrase.Agree(compactions, "The compaction ", "Each compaction ") + words + "."
		default:
			counted = append(counted, phrase.Int(s.events)+" "+words)
		}
	}
	if counted == nil {
		return ""
	}
	return "Of the compactions, " + phrase.List(counted) + "."
}

// storiesSection tells every story, and in the default view those that matter most and fit in some lines.
func storiesSection(r *replay.Report, stories []story, lines int) doc.Block {
	if len(stories) == 0 {
		return nil
	}
	brief := briefStories(r, stories[:1], stories[1:])
	for n := 2; n <= len(stories); n++ {
		more := briefStories(r, stories[:n], stories[n:])
		if new(doc.Document).Height(more) < lines { // One line is for the gap above them.
			brief = more
		}
	}
	whole := []doc.Block{doc.Heading{Title: "What happened"}}
	for _, s := range inOrder(stories) {
		told := s.tell(r)
		if advice := prevention(r, s.told); advice != "" {
			told.Text = append(told.Text, doc.Plain.Span(" "), doc.Good.Span(advice))
		}
		whole = append(whole, told)
	}
	return doc.Group(doc.Brief(doc.Gap{}, brief), doc.Verbose(whole...))
}

// briefStories tells some stories, each with its advice on a line of its own, and counts the events of the others.
func briefStories(r *replay.Report, told, left []story) doc.Block {
	var blocks []doc.Block
	for _, s := range inOrder(told) {
		blocks = append(blocks, s.tell(r))
		if advice := prevention(r, s.told); advice != "" {
			blocks = append(blocks, doc.Item(doc.Good.Span("  ↳"), advice))
		}
	}
	if len(left) > 0 {
		events := 0
		for _, s := range left {
			events += s.events
		}
		blocks = append(blocks, doc.Note("and "+phrase.Count(events, "more event")+", which --verbose tells"))
	}
	return doc.Group(blocks...)
}

func inOrder(stories []story) []story {
	return slices.SortedStableFunc(slices.Values(stories), func(a, b story) int { return a.told.Line - b.told.Line })
}

func (s story) tell(r *replay.Report) doc.Paragraph {
	e := s.told
	place := lineName(e.Line)
	if e.Time != nil {
		place += ", " + phrase.Time(e.Time.UnixMilli())
	}
	switch {
	case s.events > 1 && e.Incident != nil:
		place = "the longest of " + phrase.Int(s.events) + ", " + place
	case s.events > 1:
		place = "the latest of " + phrase.Int(s.events) + ", " + place
	}
	look := eventLooks[e.Kind]
	return doc.Paragraph{Sign: look.sign, Text: []doc.Span{
		doc.Bold.Span(phrase.Capital(look.name)), doc.Dim.Span(" (" + place + ")"),
		doc.Plain.Span(": " + eventSentences(r, e)),
	}}
}

// eventsTable lists the latest events. Neighbours that are alike, and are no trouble each by itself, share a row.
func eventsTable(r *replay.Report) doc.Block {
	const mostRows = 300
	if len(r.Events) == len(storiesOf(r)) {
		return nil // Each has been told.
	}
	type run struct{ first, length int }
	var runs []run
	for i := range r.Events {
		kind := r.Events[i].Kind
		isMinor := kind == replay.StoredCut || kind == replay.RecordedPrune
		if isMinor && i > 0 && r.Events[i-1].Kind == kind {
			runs[len(runs)-1].length++
		} else {
			runs = append(runs, run{i, 1})
		}
	}
	heading := doc.Heading{Title: "Every event"}
	if len(runs) > mostRows {
		runs = runs[len(runs)-mostRows:]
		heading = doc.Heading{Title: "The latest events", Aside: phrase.Int(runs[0].first) + " more are in the JSON"}
	}
	table := doc.Table{Columns: []doc.Column{
		{Title: "line", Fit: doc.Right}, {Title: "time", MinWidth: 100}, {Title: "event"},
		{Title: "detail", Fit: doc.Wrap},
	}}
	for _, run := range runs {
		e := &r.Events[run.first]
		when, detail := "", eventSentences(r, e)
		if e.Time != nil {
			when = phrase.Time(e.Time.UnixMilli())
		}
		if run.length > 1 {
			last := r.Events[run.first+run.length-1].Line
			detail += " " + phrase.Int(run.length-1) + " more like it, up to " + lineName(last) + "."
		}
		look := eventLooks[e.Kind]
		table.Rows = append(table.Rows, []doc.Span{
			lineCell(e.Line), doc.Dim.Span(when), look.sign.Style.Span(look.name), doc.Plain.Span(detail),
		})
	}
	return doc.Group(heading, table)
}
