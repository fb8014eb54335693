package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/replay"
	"prunectl/prune/settings"
	"prunectl/render/doc"
)

// billSentence gives the bill, and the part of it that went to heartbeats where that is large.
func billSentence(r *replay.Report) string {
	if r.Totals.Cost == nil {
		return "There is no usage on record, so there are no costs."
	}
	money := MoneyOf(&r.Billed)
	sentence := "The session used " + money.Bill()
	if money.InDollars() {
		sentence = "The bill is " + money.Bill()
		if r.Billed.ListCost+r.Billed.FlatPlanCost > r.Billed.Cost/2 {
			sentence += " at list prices"
		}
	}
	for _, f := range r.Diagnosis {
		if f.Problem == replay.DearHeartbeats {
			sentence += ", " + phrase.Share(f.Share) + " of it for heartbeats"
		}
	}
	return sentence + "."
}

func pruningSection(r *replay.Report) doc.Block {
	answer := pruningAnswer(r)
	for _, f := range r.Diagnosis {
		isSaid := f.Problem == replay.DearHeartbeats || f.Problem == replay.PruningCosts && f.Count == 0
		if !isSaid {
			answer = sentences(answer, problemSentence(r, f))
		}
	}
	brief := answer
	if isNeverPruned(r) {
		brief = neverPruned(r.ObstacleModel.String(), "") + "."
	}
	if marks := r.Marks; marks != nil && marks.Recorded+marks.Extra > 0 {
		answer = sentences(answer, marksSentence(marks))
		if marks.Differs() && marks.Recorded > 0 {
			brief = sentences(brief, marksSentence(marks))
		}
	}
	return doc.Group(
		doc.Brief(doc.Gap{}, doc.Say(brief)),
		doc.Verbose(doc.Heading{Title: "Pruning", Aside: releaseFact(r.Release.Release)}, doc.Say(answer)),
	)
}

// isNeverPruned reports whether the replay's pruning is a mere preview, which no setting would make come true.
func isNeverPruned(r *replay.Report) bool {
	return r.Obstacle == report.ModelNeverPruned && r.RecordedPrunes == 0
}

// pruningAnswer says what the settings do to the session and its bill.
func pruningAnswer(r *replay.Report) string {
	t, ttl := &r.Totals, prune.FormatDuration(r.Settings.TTL)
	obstacle, condition := obstacleWords(r.Obstacle, r.ObstacleModel)
	opening := "With a ttl of " + ttl
	if r.RecordedPrunes > 0 {
		opening = "Replayed with the ttl now set, " + ttl
	}
	if obstacle != "" {
		obstacle += "."
		opening = condition + ", with a ttl of " + ttl
	}
	switch {
	case t.Rounds == 0 && r.RecordedPrunes > 0:
		return sentences(recordedPruning(r), "Today's settings would not prune it.")
	case r.Settings.Mode == settings.ModeOff:
		return "" // The diagnosis says so, and only tune knows what switching it on would save.
	case t.Rounds == 0:
		return sentences(obstacle, "Pruning saves nothing here.")
	}
	effects := []string{"act " + phrase.Times(t.Rounds), "withhold " + phrase.Share(t.Loss) + " of tool output"}
	if t.Cost != nil {
		effects = append(effects, changeFromBill(r))
	}
	answer := sentences(recordedPruning(r), obstacle, opening+", pruning would "+phrase.List(effects)+".")
	if r.RecordedPrunes > 0 && report.IsFarFromBill(*t.Cost, *t.RecordedCost) {
		answer += " The session ran with other settings, or the estimate is off."
	}
	return answer
}

// recordedPruning says what the prunes that really happened did to the bill.
func recordedPruning(r *replay.Report) string {
	switch {
	case r.RecordedPrunes > 0:
	case r.Obstacle == report.NoObstacle && (r.Marks == nil || r.Marks.Recorded == 0):
		return "No prune is on record."
	default:
		return ""
	}
	pruned := "OpenClaw pruned this session " + phrase.Times(r.RecordedPrunes)
	change := *r.Totals.OffCost - *r.Totals.RecordedCost
	switch {
	case isNegligible(r, change):
		return pruned + ", which saved nothing."
	case change < 0:
		return pruned + ", which added " + estimatedPart(r, change) + " to the bill."
	}
	return pruned + "; without that, the bill would be " + estimatedPart(r, change) + " higher."
}

// changeFromBill holds the replay against what was billed, so that it cannot promise more than that.
func changeFromBill(r *replay.Report) string {
	change := *r.Totals.Cost - *r.Totals.RecordedCost
	switch {
	case r.RecordedPrunes > 0 && !report.IsFarFromBill(*r.Totals.Cost, *r.Totals.RecordedCost):
		return "give about the same bill"
	case isNegligible(r, change):
		return "save nothing"
	case change < 0:
		return "take " + estimatedPart(r, change) + " off the bill"
	}
	return "add " + estimatedPart(r, change) + " to the bill"
}

func isNegligible(r *replay.Report, change float64) bool {
	return math.Abs(change) <= 0.001**r.Totals.RecordedCost
}

// estimatedPart writes the size of a change: "about $0.93 (16%)" or "about 16%".
func estimatedPart(r *replay.Report, change float64) string {
	money, about := MoneyOf(&r.Billed), "about "
	if r.Rough {
		about = "very roughly "
	}
	if money.InDollars() {
		return about + money.Part(math.Abs(change))
	}
	return about + phrase.Percent(report.ShareOf(math.Abs(change), money.Total))
}

func marksSentence(c *replay.MarkCheck) string {
	text := fmt.Sprintf("The replay prunes %s of the %s that OpenClaw recorded as pruned (%s)",
		phrase.Int(c.Reproduced), phrase.Count(c.Recorded, "result"), lineName(c.Line))
	switch {
	case c.Recorded == 0:
		text = "OpenClaw recorded no result as pruned"
	case c.Extra > 0:
		text += ", and " + phrase.Int(c.Extra) + " more"
	}
	if c.Differs() {
		text += ", so the session ran with another release, window or settings"
	}
	return text + "."
}

// problemSentence explains a finding.
func problemSentence(r *replay.Report, f replay.Finding) string {
	ttl, threshold := prune.FormatDuration(r.Settings.TTL), phrase.Threshold(r.Settings.SoftTrimRatio)
	switch f.Problem {
	case replay.DearHeartbeats:
		return "Heartbeats are " + phrase.Share(f.Share) + " of this bill."
	case replay.PruningCosts:
		if f.Count == 0 {
			return "Pruning costs more here than it saves."
		}
		return "In this release a prune lasts one request, so the full text comes back and is paid for again: " +
			phrase.Times(f.Count) + " here."
	case replay.LiveCacheLost:
		return fmt.Sprintf("The ttl of %s is shorter than the cache's life of %s, so a live cache is thrown away %s.",
			ttl, &r.CacheLife, phrase.Times(f.Count))
	case replay.FetchedAgain:
		from := "from "
		if len(r.Refetched) > 1 {
			from = phrase.Int(r.Refetched[0].Count) + " from "
		}
		from += r.Refetched[0].Tool
		if r.RecordedPrunes == 0 {
			return "Pruning would take " + phrase.Count(f.Count, "result") + " that the agent fetched again, " +
				from + "."
		}
		return "The agent fetched " + phrase.Count(f.Count, "pruned result") + " again, " + from + "."
	case replay.NeverFullEnough:
		return fmt.Sprintf("The messages peaked at %s of the window, below the %s at which pruning starts.",
			phrase.Percent(f.Share), threshold)
	case replay.NotFullWhenIdle:
		return fmt.Sprintf("Whenever the ttl of %s had run out, the messages were at most %s of the window, "+
			"below the %s at which pruning starts.", ttl, phrase.Percent(f.Share), threshold)
	case replay.NeverIdleEnough:
		return fmt.Sprintf("The longest idle gap was %s, so a ttl of %s never expires.", prune.FormatGap(f.Idle), ttl)
	case replay.HeartbeatsHoldTheClock:
		return "Heartbeats come sooner than the ttl of " + ttl + ", so it does not run out while you are away."
	case replay.ToolsProtected:
		return "Every large result is from a tool that contextPruning's tools.allow or tools.deny protects."
	default:
		return stoppedAtGate(r, f.Verdict)
	}
}

func stoppedAtGate(r *replay.Report, verdict prune.Verdict) string {
	switch verdict {
	case prune.ProviderIneligible:
		return phrase.Capital(neverPruned(r.Requests[len(r.Requests)-1].Model, r.Runtime)) + "."
	case prune.NoClock:
		return "The ttl starts to count only after a first turn on a model, and no second turn followed."
	case prune.TooFewAssistants, prune.NothingToPrune:
		return "Whenever the ttl runs out, " + verdictReason(verdict) + "."
	default:
		return phrase.Capital(verdictReason(verdict)) + "."
	}
}

// replayDetails are what only the whole report has.
func replayDetails(r *replay.Report) doc.Block {
	return doc.Group(costBars(r), missBars(r), prunesTable(r), eventsTable(r))
}

func costBars(r *replay.Report) doc.Block {
	t := &r.Totals
	if t.Cost == nil {
		return nil
	}
	money := MoneyOf(&r.Billed)
	bar := func(label string, cost float64) doc.Bar {
		row := doc.Bar{Label: label, Value: cost, Figures: money.Figures(cost)}
		if cost != *t.RecordedCost {
			row.Note = "estimate"
		}
		return row
	}
	var bars doc.Bars
	if *t.OffCost != *t.RecordedCost {
		bars.Rows = append(bars.Rows, bar("pruning off", *t.OffCost))
	}
	if t.Rounds > 0 {
		bars.Rows = append(bars.Rows, bar("as replayed", *t.Cost))
	}
	if bars.Rows != nil {
		bars.Rows = slices.Insert(bars.Rows, 0, bar("as billed", *t.RecordedCost))
	}
	var notes []string
	if t.Rounds > 0 {
		notes = append(notes, "At most, a request loses "+phrase.Share(t.PeakLoss)+" of its tool output.")
	}
	if t.AbandonedCost > 0 {
		notes = append(notes, "Requests that were rewound or retried cost "+money.Part(t.AbandonedCost)+
			". They are counted as billed, and not replayed.")
	}
	return doc.Group(doc.Gap{}, bars, doc.Note(sentences(notes...)), Basis(&r.Billed))
}

func missBars(r *replay.Report) doc.Block {
	if len(r.Misses) == 0 {
		return nil
	}
	money := MoneyOf(&r.Billed)
	var bars doc.Bars
	for _, miss := range r.Misses {
		bars.Rows = append(bars.Rows, doc.Bar{
			Label: CacheStateName(miss.Cause), Value: miss.Cost,
			Figures: []string{money.Amount(miss.Cost), phrase.Count(miss.Requests, "request")},
		})
	}
	cache := "The cache"
	if r.CacheLifeOf != "" {
		cache += " of " + r.CacheLifeOf
	}
	life := fmt.Sprintf("%s lives for %s (%s).", cache, &r.CacheLife, r.CacheLifeSource)
	heading := doc.Heading{Title: "Cache misses", Aside: "as replayed, with the estimated cost beyond a hit"}
	return doc.Group(heading, bars, doc.Note(life))
}

func prunesTable(r *replay.Report) doc.Block {
	if len(r.LargestPrunes) == 0 {
		return nil
	}
	heading := doc.Heading{Title: "Prunes", Aside: "as replayed"}
	if shown := len(r.LargestPrunes); shown < r.Totals.Rounds {
		heading.Aside = fmt.Sprintf("the largest %d of %s, as replayed", shown, phrase.Int(r.Totals.Rounds))
	}
	table := doc.Table{Columns: []doc.Column{
		{Title: "line", Fit: doc.Right}, {Title: "time"}, {Title: "idle", Fit: doc.Right}, {Title: "results"},
		{Title: "chars before", Fit: doc.Right}, {Title: "after", Fit: doc.Right},
	}}
	for _, q := range r.LargestPrunes {
		table.Rows = append(table.Rows, []doc.Span{
			lineCell(q.Line), doc.Dim.Span(phrase.Time(q.Time.UnixMilli())), doc.Plain.Span(prune.FormatGap(q.Idle)),
			doc.Plain.Span(verdictName(q.Verdict)), doc.Plain.Span(phrase.Int(q.BeforeChars)),
			doc.Plain.Span(phrase.Int(q.AfterChars)),
		})
	}
	return doc.Group(heading, table)
}

func lineCell(line int) doc.Span { return doc.Bold.Span(strconv.Itoa(line)) }
