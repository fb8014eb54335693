package render

import (
	"io"
	"strconv"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/simulate"
	"prunectl/render/doc"
)

// Simulate is the view of one request.
func Simulate(r *simulate.Report, detail Detail) *doc.Document {
	d := &doc.Document{Title: "What the next request loses", Facts: sessionFacts(&r.Header)}
	if r.At > 0 {
		d.Title = "What a past request lost"
		d.Facts = sessionFacts(&r.Header, "request on "+lineName(r.At))
	}
	if r.Message != nil || r.Matches != nil {
		d.Add(doc.Say(SimulateCaveat(r)), matchesInRequest(r), askedMessage(r, detail))
		return d
	}
	d.Add(Overview(r), doc.PageOnly(requestFigures(r)), briefGates(r), requestNotes(r), fuller(r.Fuller))
	d.Add(doc.PageOnly(strips(r)), lossesBySource(r), serverClearing(r))
	if detail == Largest {
		// The steps at the end take up to five lines.
		const mostLines, stepLines = 60, 5
		d.Add(largestChanges(r, mostLines-stepLines-d.Height()))
	} else {
		d.Add(everyChange(r, detail))
	}
	// With changes to show, the default view has no room for the rest.
	if contents := whatFills(r); len(r.Edits)+len(r.Earlier) > 0 {
		d.Add(doc.Verbose(contents))
	} else {
		d.Add(contents)
	}
	d.Add(doc.Verbose(allGates(r)), doc.ScreenOnly(doc.Gap{}, nextSteps(r)))
	return d
}

// SimulateJSON writes the report with its sentences.
func SimulateJSON(w io.Writer, r *simulate.Report) error {
	type gate struct {
		simulate.Gate
		Detail string `json:"detail"`
	}
	type message struct {
		*simulate.Shown
		Protection string `json:"protection,omitempty"`
	}
	worded := struct {
		*simulate.Report
		Gates   []gate   `json:"gates"`
		Message *message `json:"message,omitempty"`
	}{Report: r}
	for _, g := range r.Gates {
		worded.Gates = append(worded.Gates, gate{g, gateDetail(r, g)})
	}
	if r.Message != nil {
		worded.Message = &message{r.Message, protectedBy(r, r.Message.Protection)}
	}
	return JSONWithRows(w, worded, "changes", r.Changes)
}

// Overview is the bars and the answer.
func Overview(r *simulate.Report) doc.Block {
	bar := func(label string, size report.Size) doc.Bar {
		return doc.Bar{
			Label: label, Value: size.Ratio,
			Style:   fullness(size.Ratio, r.Settings.SoftTrimRatio, r.Settings.HardClearRatio),
			Figures: []string{phrase.Percent(size.Ratio), phrase.Int(size.Chars) + " chars"},
		}
	}
	rows := []doc.Bar{bar("before", r.Before), bar("after", r.After)}
	gauge := doc.Bars{Gauge: true, Full: 1, Limits: requestThresholds(r), Rows: rows}
	return doc.Group(doc.TextOnly(gauge), doc.Answer(SimulateAnswer(r)), doc.Say(promptSentence(r)))
}

// requestThresholds are shares of the window.
func requestThresholds(r *simulate.Report) []doc.Threshold {
	s := &r.Settings
	all := []doc.Threshold{{Label: "trim " + phrase.Threshold(s.SoftTrimRatio), Value: s.SoftTrimRatio}}
	if s.HardClear {
		all = append(all, doc.Threshold{Label: "clear " + phrase.Threshold(s.HardClearRatio), Value: s.HardClearRatio})
	}
	return append(all, doc.Threshold{Label: "full window", Value: 1})
}

func requestFigures(r *simulate.Report) doc.Figures {
	share := func(label string, size report.Size) doc.Figure {
		return doc.Figure{Label: label, Value: phrase.Percent(size.Ratio), Note: "of the window"}
	}
	lost := max(0, r.Before.Chars-r.After.Chars)
	lostShare, changed := report.ShareOf(lost, r.Before.Chars), len(r.Changes)
	return doc.Figures{
		share("Before", r.Before), share("Sent", r.After),
		{Label: "Not sent", Value: phrase.Int(lost), Note: "chars, " + phrase.Share(lostShare) + " of the context"},
		{Label: "Changed", Value: phrase.Int(changed), Note: phrase.Agree(changed, "message", "messages")},
	}
}

func fuller(other *simulate.Fuller) doc.Block {
	if other == nil {
		return nil
	}
	return doc.Group(
		doc.Gap{},
		doc.Say("This session is nearly empty. The fullest live one is "+sessionName(other.Name)+", at "+
			phrase.Percent(other.Ratio)+" of its window."),
		doc.Command{Line: other.Command},
	)
}

// strips draws every message, and links those that change to their diffs.
func strips(r *simulate.Report) doc.Block {
	if len(r.Messages) == 0 {
		return nil
	}
	window := float64(r.Window.Tokens) * prune.CharsPerToken
	picture := doc.Strips{
		BeforeLabel: "Before: " + phrase.Count(r.Before.Chars, "char"),
		AfterLabel:  "Sent: " + phrase.Count(r.After.Chars, "char"),
	}
	// A context that is far from full would be a sliver beside its window, so only near thresholds are drawn.
	for _, threshold := range requestThresholds(r) {
		if threshold.Value <= 1.5*r.Before.Ratio {
			picture.Thresholds = append(picture.Thresholds, threshold)
			picture.Full = max(picture.Full, threshold.Value)
		}
	}
	keys := map[doc.Key]int{}
	for _, m := range r.Messages {
		key := stripKey(m)
		if _, isKnown := keys[key]; !isKnown {
			keys[key] = len(picture.Keys)
			picture.Keys = append(picture.Keys, key)
		}
		title := lineName(m.Line) + ", " + speaker(m.Role, m.Tool) + ": " + sizeChange(m)
		part := doc.StripPart{
			Before: float64(m.BeforeChars) / window, After: float64(m.AfterChars) / window,
			Key: keys[key], Title: []doc.Span{{Text: title}},
		}
		if m.Actions != 0 {
			part.Link = anchorOf(m)
		}
		picture.Parts = append(picture.Parts, part)
	}
	heading := doc.Heading{Title: "The context, message by message", Aside: "oldest first; a change links to its diff"}
	return doc.Group(heading, picture)
}

func stripKey(m simulate.Change) doc.Key {
	switch fate := report.FateOf(m.Actions); {
	case fate == report.Cleared:
		return doc.Key{Name: "cleared", Style: doc.Bad}
	case fate == report.Trimmed, fate == report.Capped:
		return doc.Key{Name: "trimmed or capped", Style: doc.Warn}
	case fate == report.Replaced:
		return doc.Key{Name: "images replaced", Style: doc.Accent}
	case m.Role == prune.RoleToolResult:
		return doc.Key{Name: "tool results, kept", Style: doc.Dim}
	}
	return doc.Key{Name: "conversation, kept", Style: doc.Good}
}

func lossesBySource(r *simulate.Report) doc.Block {
	bars := doc.Bars{Brief: 4, Noun: "tool"}
	for _, source := range r.BySource {
		// A note may be longer than the link or the result that it stands for.
		if source.Chars() <= 0 {
			continue
		}
		label := speaker(source.Role, source.Tool)
		if source.Role != prune.RoleToolResult {
			label += " messages"
		}
		bars.Rows = append(bars.Rows, doc.Bar{
			Label: label, Value: float64(source.Chars()), Style: doc.Warn,
			Figures: []string{phrase.Int(source.Chars())}, Note: lossCounts(source.Losses),
		})
	}
	if bars.Rows == nil {
		return nil
	}
	return doc.Group(doc.Heading{Title: "What is lost", Aside: "in chars"}, bars, howToSpare(r))
}

// howToSpare says how to spare the tool which loses most, of those that this prune touches. It names the setting in
// full, as OpenClaw has another tools.deny, which takes a tool away from the agent.
func howToSpare(r *simulate.Report) doc.Block {
	for _, source := range r.BySource {
		if source.PrunedChars > 0 && source.Tool != "" && r.Obstacle == report.NoObstacle {
			return doc.Note("To spare a tool, list it in contextPruning.tools.deny; try --deny " +
				phrase.ShellWord(source.Tool) + ".")
		}
	}
	return nil
}

func serverClearing(r *simulate.Report) doc.Block {
	s := r.ServerSide
	if s == nil {
		return nil
	}
	open := len(s.Clearable)
	return doc.Group(
		doc.Heading{Title: "Left to the server"},
		doc.Say("Once the prompt passes "+phrase.Int(s.TriggerTokens)+" tokens, the server may clear all but the last "+
			phrase.Count(s.KeepToolUses, "tool result")+", if that frees at least "+phrase.Int(s.ClearAtLeastTokens)+
			" tokens. "+phrase.Count(open, "result")+phrase.Agree(open, " is", " are")+" open to that."),
		doc.Verbose(messageTable(r.OpenToServer)),
	)
}

func whatFills(r *simulate.Report) doc.Block {
	if len(r.Largest) == 0 {
		return nil
	}
	return doc.Group(
		doc.Heading{Title: "What fills the context"}, compositionBars(r.Composition),
		doc.Heading{Title: "Largest messages"}, messageTable(r.Largest),
	)
}

func messageTable(messages []*simulate.Shown) doc.Table {
	table := doc.Table{Columns: []doc.Column{{}, {Fit: doc.Right}, {Fit: doc.ClipEnd}, {Fit: doc.ClipEnd}}}
	for _, m := range messages {
		table.Rows = append(table.Rows, []doc.Span{
			doc.Dim.Span(lineName(m.Line)), doc.Plain.Span(sizeChange(m.Change)),
			doc.Bold.Span(speaker(m.Role, m.Tool)), doc.Quote.Span(oneLine(m.Argument)),
		})
	}
	return table
}

func nextSteps(r *simulate.Report) doc.Block {
	var steps []doc.Block
	for _, section := range [][]*simulate.Shown{r.Edits, r.Earlier, r.Largest} {
		if len(section) > 0 && section[0].Line > 0 {
			line := r.Command + " --line=" + strconv.Itoa(section[0].Line)
			steps = append(steps, doc.Command{Why: "One in full", Line: line})
			break
		}
	}
	if len(r.Changes) > 0 {
		steps = append(steps, doc.Command{Why: "Every change", Line: r.Command + " --format=html > changes.html"})
	}
	return doc.Group(steps...)
}
