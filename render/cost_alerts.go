package render

import (
	"fmt"
	"slices"

	"prunectl/prune"
	"prunectl/prune/incident"
	"prunectl/prune/phrase"
	"prunectl/prune/report/cost"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

// alerts are the accidents and the failures that the answer has not named. The default view has as many as fit.
func (v *costView) alerts(fits func(doc.Block) bool) doc.Block {
	var items []doc.Block
	answerHasFirst := v.Comparison == nil && v.Budget == nil
	for i, found := range v.Findings {
		text := v.remedy(found)
		if i > 0 || !answerHasFirst {
			text = sentences(v.finding(found), text)
		}
		items = append(items, doc.Item(doc.Warn.Span("!"), text))
	}
	if failures := v.failuresSentence(); failures != "" {
		items = append(items, doc.Item(doc.Warn.Span("!"), failures))
	}
	if items == nil {
		return nil
	}
	alerts := doc.Group(doc.Gap{}, doc.Group(items...))
	for shown := len(items) - 1; shown >= 0 && !fits(alerts); shown-- {
		count := "and " + phrase.Count(len(items)-shown, "more alert")
		if shown == 0 {
			count = phrase.Count(len(items), "alert")
		}
		rest := doc.Item(doc.Warn.Span("!"), count+", which --verbose shows")
		alerts = doc.Group(doc.Gap{}, doc.Group(items[:shown]...), doc.Brief(rest), doc.Verbose(items[shown:]...))
	}
	return alerts
}

// remedy names what it speaks of, as it may stand some lines below its finding.
func (v *costView) remedy(f cost.Finding) string {
	row := slices.IndexFunc(v.BySession, func(s cost.Session) bool { return s.Found == f.Session })
	session := "session " + store.ShortID(v.BySession[row].Name)
	switch {
	case f.Kind == cost.Fallback:
		return "If " + session + " is still on the fallback, switch back with /model. " +
			"Put a cheaper model first in model.fallbacks."
	case f.Kind == cost.OtherModel:
		return "Unless " + session + " needs the dearer model, switch it back with /model."
	case f.Kind == cost.CacheStopped:
		return "Look for what changed on " + f.Since + ": an upgrade, the provider, or a system prompt that now varies."
	case f.Incident.Kind == incident.Repeat:
		return "Find what keeps sending the same message to " + session + ", and stop it."
	}
	return "The loop was in " + session + ". OpenClaw's tools.loopDetection setting can end such loops."
}

func (v *costView) finding(f cost.Finding) string {
	extra := "about " + v.money.Part(f.Cost)
	if f.Cases > 1 {
		extra += ", counting " + phrase.Count(f.Cases-1, "more case") + " like it"
	}
	model, usual := withoutProvider(f.Model), withoutProvider(f.Usual)
	if model == usual {
		model, usual = f.Model, f.Usual
	}
	switch f.Kind {
	case cost.Fallback:
		return fmt.Sprintf("After %s failed, a session moved to %s and stayed there. That added %s.",
			usual, model, extra)
	case cost.OtherModel:
		return fmt.Sprintf("A chat ran on %s, while the agent's model is %s. That added %s.", model, usual, extra)
	case cost.CacheStopped:
		return fmt.Sprintf("Since %s, %s has mostly missed the prompt cache where it used to hit. That added %s.",
			f.Since, model, extra)
	}
	if f.Incident.Kind == incident.Repeat {
		return fmt.Sprintf("The same message started %s turns. Repeating them added %s.",
			phrase.Int(f.Incident.Count), extra)
	}
	tools := slices.Compact(slices.Clone(f.Incident.Tools))
	return fmt.Sprintf("The agent looped through %s calls of %s. That added %s.",
		phrase.Int(f.Incident.Count), phrase.List(tools), extra)
}

var failureCauses = map[prune.FailureKind]string{
	prune.FailureLimit: "hit a rate limit or quota", prune.FailureOverflow: "overflowed the context window",
	prune.FailureAuth: "could not sign in", prune.FailureOther: "ended in an error",
}

func (v *costView) failuresSentence() string {
	var counts []string
	for _, f := range v.Failures {
		if f.Kind == prune.FailureLimit && v.IsFlatPlan && v.Comparison == nil {
			continue // The answer has them.
		}
		count := phrase.Int(f.Requests)
		if counts == nil {
			count = phrase.Count(f.Requests, "request")
		}
		cause := failureCauses[f.Kind]
		if f.Kind == prune.FailureOther && len(v.Failures) > 1 {
			cause = "ended in some other error"
		}
		counts = append(counts, count+" "+cause+lastOn(f))
	}
	if counts == nil {
		return ""
	}
	return phrase.List(counts) + "."
}

func (v *costView) limitsSentence() string {
	subject := phrase.Agree(v.Totals.Sessions, "It ", "They ")
	for _, f := range v.Failures {
		if f.Kind == prune.FailureLimit {
			return subject + failureCauses[f.Kind] + " " + phrase.Times(f.Requests) + lastOn(f) + "."
		}
	}
	return subject + "hit no limit."
}

func lastOn(f cost.Failures) string {
	if f.Last == nil {
		return ""
	}
	return " (last " + phrase.Time(f.Last.UnixMilli()) + ")"
}

// budgetVerdict is "" where there is no budget.
func (v *costView) budgetVerdict() string {
	b := v.Budget
	if b == nil {
		return ""
	}
	limit := "the daily limit of " + Dollars(b.MaxDaily)
	switch {
	case b.Passed:
		return "PASS: no day is over " + limit + "."
	case len(b.Over) == 0:
		return "Not every bill could be checked against " + limit + "."
	}
	worst := b.Over[0]
	verdict := fmt.Sprintf("FAIL: %s cost %s, over %s. Its dearest job was %s, at %s.",
		worst.Day, Dollars(worst.Cost), limit, JobName(worst.Job), Dollars(worst.JobCost))
	if more := len(b.Over) - 1; more > 0 {
		verdict += " " + phrase.Count(more, "more day") + phrase.Agree(more, " is", " are") + " over."
	}
	return verdict
}

func (v *costView) budgetSection() doc.Block {
	if v.Budget == nil {
		return nil
	}
	var blocks []doc.Block
	for _, problem := range CostProblems(v.Report) {
		blocks = append(blocks, doc.Verbose(doc.Item(doc.Warn.Span("!"), problem)))
	}
	if len(v.Budget.Over) < 2 {
		return doc.Group(blocks...)
	}
	bars := doc.Bars{Brief: 3, Noun: "day"}
	for _, day := range v.Budget.Over {
		bars.Rows = append(bars.Rows, doc.Bar{
			Label: day.Day, Value: day.Cost, Style: doc.Bad, Figures: []string{Dollars(day.Cost)},
			Note: JobName(day.Job) + " " + Dollars(day.JobCost),
		})
	}
	days := doc.Group(doc.Heading{Title: "Days over the limit", Aside: "with the dearest job"}, bars)
	if v.Comparison != nil {
		days = doc.Verbose(days) // The comparison needs the room.
	}
	return doc.Group(append(blocks, days)...)
}

// CostProblems are what keeps a daily budget from being checked.
func CostProblems(r *cost.Report) (problems []string) {
	const mostNamed = 10
	b := r.Budget
	if b == nil {
		return nil
	}
	if b.Unpriced != nil {
		var models []string
		for _, u := range b.Unpriced {
			models = append(models, u.Model)
		}
		problems = append(problems, "the daily limit cannot be checked without a price for "+phrase.Few(models, 3)+
			"; "+howToPrice(b.Unpriced[0])+", or leave such sessions out with --exclude")
	}
	if b.Unmetered != nil {
		problems = append(problems, "the daily limit cannot be checked, as no reply of "+phrase.Few(b.Unmetered, 3)+
			" has its usage on record; if that costs nothing, add --price "+phrase.ShellWord(b.Unmetered[0]+"=0,0")+
			", or else leave such sessions out with --exclude")
	}
	if b.MayHideUndated {
		problems = append(problems, "the requests that have no time could take a day over the limit; "+
			"leave their sessions out with --exclude")
	}
	if b.Damaged != nil {
		named, more := phrase.First(b.Damaged, mostNamed)
		problems = append(problems, named...)
		if more > 0 {
			problems = append(problems, "and "+phrase.Int(more)+" more")
		}
		problems = append(problems,
			"bills may be missing; to leave a damaged session out, give its id or path to --exclude")
	}
	return problems
}
