package render

import (
	"slices"

	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/prune/report/replay"
	"prunectl/render/doc"
)

func peakRatio(r *replay.Report) (peak float64) {
	for i := range r.Requests {
		peak = max(peak, r.Requests[i].BeforeRatio, r.Requests[i].AfterRatio)
	}
	return peak
}

// replayChart draws the context over time. The default view has fewer rows, and marks only what matters most.
func replayChart(r *replay.Report) doc.Block {
	const fewestPoints, briefRows, briefMarks = 3, 6, 4
	whole := replayTimeline(r)
	heading := doc.Heading{Title: "Context", Aside: "messages as a share of the window"}
	if r.Totals.Rounds > 0 && !isNeverPruned(r) {
		heading.Aside += ", with pruning as replayed"
	}
	if len(whole.Points) < fewestPoints {
		return doc.PageOnly(heading, whole)
	}
	brief := whole
	brief.Rows = briefRows
	brief.Marks, _ = phrase.First(whole.Marks, briefMarks)
	return doc.Group(heading, doc.Brief(brief), doc.Verbose(whole))
}

func replayTimeline(r *replay.Report) doc.Timeline {
	t := doc.Timeline{
		Points: make([]doc.Point, len(r.Requests)), ValueName: "sent", Format: phrase.Threshold,
		Thresholds: replayThresholds(r), Marks: replayMarks(r),
	}
	if r.Totals.Cost != nil {
		t.ColumnName, t.FormatColumn = "cost", MoneyOf(&r.Billed).Amount
	}
	// What OpenClaw would never do is not drawn.
	isPreview := isNeverPruned(r) && r.Totals.Rounds > 0
	if isPreview {
		t.ValueName = "context"
	}
	for i := range r.Requests {
		q := &r.Requests[i]
		point := doc.Point{Value: q.AfterRatio, Before: q.BeforeRatio, IsDip: q.Pruned}
		if i > 0 && q.Time.Unix()/60 == r.Requests[i-1].Time.Unix()/60 {
			point.Label = t.Points[i-1].Label
		} else {
			point.Label = phrase.Time(q.Time.UnixMilli())
		}
		if isPreview {
			point = doc.Point{Label: point.Label, Value: q.BeforeRatio, Before: q.BeforeRatio, Column: q.BilledCost}
		} else if q.Cost != nil {
			point.Column = *q.Cost
		}
		if point.Value < point.Before {
			t.TakenName = "taken away"
		}
		t.Points[i] = point
	}
	return t
}

// replayThresholds leaves out those so far above the context that they would flatten it.
func replayThresholds(r *replay.Report) []doc.Threshold {
	s, peak := &r.Settings, peakRatio(r)
	var all []doc.Threshold
	if !isNeverPruned(r) && (r.ProviderEligible || r.Totals.Rounds > 0) {
		all = append(all, doc.Threshold{Label: "trim " + phrase.Threshold(s.SoftTrimRatio), Value: s.SoftTrimRatio})
		if s.HardClear {
			label := "clear " + phrase.Threshold(s.HardClearRatio)
			all = append(all, doc.Threshold{Label: label, Value: s.HardClearRatio})
		}
	}
	if peak > 1 {
		all = append(all, doc.Threshold{Label: "window", Value: 1})
	}
	return slices.DeleteFunc(all, func(t doc.Threshold) bool { return t.Value > 2*peak })
}

// replayMarks has a row for each kind of thing that happened, those that matter most first.
func replayMarks(r *replay.Report) []doc.Mark {
	prunes := doc.Mark{Name: "would prune", Sign: doc.Warn.Span("▲")}
	misses := doc.Mark{Name: "cache miss", Sign: doc.Dim.Span("×")}
	for i := range r.Requests {
		q := &r.Requests[i]
		if isNeverPruned(r) && (q.Pruned || q.Cache == billing.Restored) {
			continue
		}
		if q.Pruned {
			prunes.At = append(prunes.At, i)
		}
		if q.Cache.IsMiss() {
			misses.At = append(misses.At, i)
		}
	}
	at := map[replay.Kind][]int{}
	for i := range r.Events {
		e := &r.Events[i]
		for request := e.Request; request <= lastRequestOf(r, e); request++ {
			at[e.Kind] = append(at[e.Kind], request)
		}
	}
	of := func(kind replay.Kind) doc.Mark {
		return doc.Mark{Name: eventLooks[kind].name, Sign: eventLooks[kind].sign, At: at[kind]}
	}
	return slices.DeleteFunc([]doc.Mark{
		of(replay.Overflow), of(replay.Compaction), of(replay.Failure), of(replay.Loop), of(replay.Repeat),
		of(replay.Reset), prunes, of(replay.RecordedPrune), of(replay.Unloading), misses, of(replay.ModelChange),
		of(replay.StoredCut),
	}, func(mark doc.Mark) bool { return len(mark.At) == 0 })
}

// lastRequestOf returns the index of the last request that an event lasted for.
func lastRequestOf(r *replay.Report, e *replay.Event) int {
	if e.Incident == nil {
		return min(e.Request+e.Count, len(r.Requests)) - 1
	}
	last := e.Request
	for last+1 < len(r.Requests) && r.Requests[last+1].Line <= e.Incident.LastLine {
		last++
	}
	return last
}
