package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"prunectl/prune/phrase"
	"prunectl/prune/report/replay"
	"prunectl/render/doc"
)

// Replay is the view of what happened to a session's context, and of what pruning does to its bill.
func Replay(r *replay.Report) *doc.Document {
	facts := sessionFacts(&r.Header, phrase.Count(r.Totals.Requests, "request"))
	d := &doc.Document{Title: "What happened in this session", Facts: facts}
	if len(r.Requests) == 0 {
		d.Add(doc.Answer("There is no request to replay."))
		return d
	}
	stories := storiesOf(r)
	// A page has room for the picture first, where a terminal needs the words within its first lines.
	chart := replayChart(r)
	opening := doc.Group(
		doc.Answer(replayAnswer(r, stories)), replayFigures(r), doc.Say(likelyWindowSentence(r)), doc.PageOnly(chart),
	)
	ending := doc.Group(pruningSection(r), doc.Verbose(replayDetails(r)), replayNextSteps(r))

	// The default view tells as many stories as fit. Its chart gives way only to the one that matters most.
	chart = doc.TextOnly(chart)
	spareLines := func(blocks ...doc.Block) int { return screenLines - d.Height(blocks...) }
	if spareLines(opening, storiesSection(r, stories, 0), chart, ending) < 0 {
		chart = doc.Verbose(chart)
	}
	d.Add(opening, storiesSection(r, stories, spareLines(opening, chart, ending)), chart, ending)
	return d
}

// ReplayJSON writes the report with the sentences of its events and its diagnosis.
func ReplayJSON(w io.Writer, r *replay.Report) error {
	type event struct {
		*replay.Event
		Detail string `json:"detail"`
	}
	type finding struct {
		Setting string `json:"setting"`
		Problem string `json:"problem"`
		Advice  string `json:"advice"`
	}
	worded := struct {
		*replay.Report
		Events    []event   `json:"events"`
		Diagnosis []finding `json:"diagnosis"`
	}{r, []event{}, []finding{}}
	for i := range r.Events {
		e := &r.Events[i]
		worded.Events = append(worded.Events, event{e, sentences(eventSentences(r, e), prevention(r, e))})
	}
	for _, f := range r.Diagnosis {
		advice := ""
		if !f.IsSettled && r.Commands.Tune != "" {
			advice = "To see which changes would save, run: " + r.Commands.Tune
		}
		worded.Diagnosis = append(worded.Diagnosis, finding{f.Setting, problemSentence(r, f), advice})
	}
	return JSONWithRows(w, worded, "requests", r.Requests)
}

// ReplayCSV writes a row for each request.
func ReplayCSV(w io.Writer, r *replay.Report) error {
	const header = "line time model beforeChars afterChars pruned verdict cache promptTokens cost costUnit"
	return writeCSV(w, header, r.Requests, func(q *replay.Request) []string {
		var tokens, cost, unit string
		if q.Cost != nil {
			tokens = strconv.Itoa(*q.PromptTokens)
			cost, unit = number(*q.Cost), string(r.Totals.CostUnit)
		}
		return []string{
			strconv.Itoa(q.Line), q.Time.Format(time.RFC3339Nano), cell(q.Model),
			strconv.Itoa(q.BeforeChars), strconv.Itoa(q.AfterChars), strconv.FormatBool(q.Pruned),
			string(q.Verdict), string(q.Cache), tokens, cost, unit,
		}
	})
}

func replayFigures(r *replay.Report) doc.Block {
	var failed, compactions, bad int
	for i := range r.Events {
		switch e := &r.Events[i]; e.Kind {
		case replay.Overflow, replay.Failure:
			failed += e.Count
		case replay.Compaction:
			compactions++
			if e.Outcome != replay.Summarised {
				bad++
			}
		default:
		}
	}
	trouble := func(label string, n int, of string) doc.Figure {
		figure := doc.Figure{Label: label, Value: phrase.Int(n), Note: "of " + of}
		if n > 0 {
			figure.Style = doc.Bad
		}
		return figure
	}
	figures := doc.Figures{trouble("Failed", failed, phrase.Count(r.Totals.Requests, "request"))}
	if compactions > 0 {
		figures = append(figures, trouble("Bad compactions", bad, phrase.Count(compactions, "compaction")))
	}
	figures = append(figures, doc.Figure{
		Label: "Fullest", Value: phrase.Share(peakRatio(r)), Note: "of the window in messages, before any cut",
	})
	if r.Totals.Cost != nil {
		figures = append(figures, doc.Figure{Label: "Billed", Value: MoneyOf(&r.Billed).Bill()})
	}
	return figures
}

func likelyWindowSentence(r *replay.Report) string {
	likely := r.LikelyWindow
	if likely == nil {
		return ""
	}
	return fmt.Sprintf("The window of %s is probably %s tokens, and not the %s assumed here: "+
		"%s followed prompts just under that size.", likely.Model, phrase.Int(likely.Tokens),
		phrase.Int(likely.AssumedTokens), phrase.Count(likely.Overflows, "overflow"))
}

// replayNextSteps ends with the request that is most worth a look, and the way to a smaller bill.
func replayNextSteps(r *replay.Report) doc.Block {
	c := r.Commands
	var look doc.Command
	switch {
	case c.LikelyWindow != "":
		look = doc.Command{Why: "To replay with that window", Line: c.LikelyWindow}
	case c.Overflow != "":
		look = doc.Command{Why: "To see the prompt that overflowed", Line: c.Overflow}
	case c.LargestPrune != "" && !isNeverPruned(r):
		look = doc.Command{Why: "To see the largest prune", Line: c.LargestPrune}
	}
	look = cmp.Or(look, doc.Command{Why: "To see where the money went", Line: c.Cost})
	change := doc.Command{Why: "To cut the bill", Line: c.Tune}
	if c.SetWindow != "" {
		change = doc.Command{Why: "For the config that sets contextTokens", Line: c.SetWindow}
	}
	return doc.ScreenOnly(doc.Gap{}, look, change)
}
