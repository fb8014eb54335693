package render

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/cost"
	"prunectl/render/doc"
)

// CostViews are the splits of a bill that can be shown by themselves.
var CostViews = []string{"job", "day", "content", "cache", "model", "session", "agent", "trigger", "kind"}

// costView is a report, with what its words need.
type costView struct {
	*cost.Report
	money    Money
	commands report.Commands
}

func newCostView(r *cost.Report, commands report.Commands) *costView {
	return &costView{Report: r, money: MoneyOf(&r.Basis), commands: commands}
}

// Cost is the view of a bill. by names the one split to show, or is "" for those that bear on it.
func Cost(r *cost.Report, by string, commands report.Commands) *doc.Document {
	v := newCostView(r, commands)
	d := &doc.Document{Title: "Cost", Facts: v.facts()}
	d.Add(doc.Answer(v.answer()), v.figures(), v.basis())
	asked, end := doc.Group(v.budgetSection(), v.changeSections()), doc.Group(v.omissions(), v.nextSteps())
	// The alerts leave room for what a flag asked for, or else for the jobs.
	essential := asked
	if r.Totals.Requests > 0 && r.Comparison == nil && r.Budget == nil {
		essential = doc.Brief(v.split("job", briefRows))
	}
	d.Add(v.alerts(func(alerts doc.Block) bool { return d.Height(alerts, essential, end) <= screenLines }), asked)
	if r.Totals.Requests == 0 {
		d.Add(end)
		return d
	}
	if by != "" {
		d.Add(v.split(by, everyRow), end)
		return d
	}

	// The default view takes each split that bears on this bill, for as long as it fits on a screen.
	for _, name := range v.tellingSplits() {
		brief := doc.Brief(v.split(name, briefRows))
		if d.Height(brief, end) <= screenLines {
			d.Add(brief)
		}
	}
	for _, name := range CostViews {
		if v.hasSeveral(name) {
			d.Add(doc.Verbose(v.split(name, mostBars)))
		}
	}
	d.Add(end)
	return d
}

func (v *costView) facts() []string {
	t := v.Totals
	facts := []string{phrase.Count(t.Sessions, "session"), phrase.Count(t.Requests, "billed request")}
	if t.Days > 0 {
		facts = append(facts, strings.Join(slices.Compact([]string{v.ByDay[0].Name, v.ByDay[t.Days-1].Name}), " to "))
	}
	if t.Excluded > 0 {
		facts = append(facts, phrase.Int(t.Excluded)+" excluded")
	}
	if len(v.Skipped) > 0 {
		facts = append(facts, phrase.Int(len(v.Skipped))+" skipped")
	}
	return facts
}

func (v *costView) answer() string {
	verdict := v.budgetVerdict()
	switch {
	case v.Totals.Requests == 0 && v.IsFiltered:
		return sentences(verdict, "No billed request is within these filters.")
	case v.Totals.Requests == 0:
		return sentences(verdict, "There is no usage on record, so there are no costs.")
	case v.Comparison != nil:
		return sentences(verdict, v.changeAnswer())
	case verdict != "":
		return sentences(verdict, v.billSentence())
	case len(v.Findings) > 0:
		return sentences(v.billSentence(), v.finding(v.Findings[0]))
	}
	return sentences(v.billSentence(), v.jobSentence(), v.causeSentence())
}

// billSentence leads with tokens for someone who pays no dollars for them.
func (v *costView) billSentence() string {
	t := v.Totals
	withRate := func(all, perDay string) string {
		if t.Days < 2 {
			return all + "."
		}
		return all + " for " + phrase.Count(t.Days, "day") + " of use, or " + perDay + " a day."
	}
	tokens := withRate(Tokens(t.Tokens.Sum()), strings.TrimSuffix(Tokens(v.tokensADay()), " tokens"))
	used := phrase.Agree(t.Sessions, "This session used", "These sessions used")
	switch {
	case v.IsFlatPlan && v.money.InDollars():
		return sentences(used, tokens, v.limitsSentence(), "The tokens are worth "+v.money.Bill()+".")
	case v.IsFlatPlan:
		return sentences(used, tokens, v.limitsSentence())
	case !v.money.InDollars():
		return "The bill is " + tokens
	}
	return "The bill is " + withRate(v.money.Bill(), Dollars(t.PerDay))
}

func (v *costView) tokensADay() float64 {
	var tokens float64
	for _, day := range v.ByDay[:v.Totals.Days] {
		tokens += day.Tokens
	}
	return report.ShareOf(tokens, float64(v.Totals.Days))
}

func (v *costView) jobSentence() string {
	job := v.ByJob[0]
	if len(v.ByJob) == 1 {
		return "All of it is " + JobName(job.Name) + "."
	}
	return "The dearest job is " + JobName(job.Name) + ", at " + v.money.Part(job.Cost) + "."
}

// causeSentence names the largest thing that made the requests dear, of those that a user can do something about.
func (v *costView) causeSentence() string {
	const notable = 0.2
	type cause struct {
		cost            float64
		subject, detail string
	}
	misses, worstMiss := sumOf(v.ByCache, cost.MissPrefix)
	results, worstTool := sumOf(v.ByContent, cost.ToolPrefix)
	uncached, _ := sumOf(v.ByCache, cost.Uncached)
	system, _ := sumOf(v.ByContent, cost.SystemPrompt)
	reason := CacheStateName(billing.CacheState(worstMiss))
	if worstMiss == string(billing.Expired) && v.ExpiredLife > 0 {
		reason += " (it lasts about " + prune.FormatDuration(v.ExpiredLife) + ")"
	}
	largest := slices.MaxFunc([]cause{
		{uncached, "Prompts to models with no cache on record", ""},
		{misses, "Cache misses", "; the top reason: " + reason},
		{results, "Tool results", ", most of all those of " + worstTool},
		{system, "The system prompt", ""},
	}, func(a, b cause) int { return cmp.Compare(a.cost, b.cost) })
	if largest.cost <= notable*v.Totals.Cost {
		return ""
	}
	return largest.subject + " cost about " + v.money.Part(largest.cost) + largest.detail + "."
}

// sumOf adds up the ranked rows with a prefix, and names the largest without it.
func sumOf(rows []cost.Row, prefix string) (sum float64, largest string) {
	for _, row := range rows {
		if name, has := strings.CutPrefix(row.Name, prefix); has {
			sum += row.Cost
			largest = cmp.Or(largest, name)
		}
	}
	return sum, largest
}

// basis says what the total rests on, and what it lacks.
func (v *costView) basis() doc.Block {
	if v.Totals.Requests == 0 {
		return nil
	}
	notes := BasisSentences(&v.Basis)
	if v.Unmetered != nil {
		notes = append(notes, "The replies of "+phrase.Few(v.Unmetered, 2)+" record no usage, and are left out.")
	}
	if v.Inherited > 0 {
		notes = append(notes, "It includes "+v.money.Part(v.Inherited)+
			" for replies older than their session, which a fork copied from one that is not here.")
	}
	if v.Totals.UnrecordedCost > 0 {
		notes = append(notes, "Compactions add about "+v.money.Part(v.Totals.UnrecordedCost)+
			" that no transcript has a bill for; docs/cost.md lists other such costs.")
	}
	return doc.Note(sentences(notes...))
}

// omissions end the whole report.
func (v *costView) omissions() doc.Block {
	var unseen doc.Block
	if v.Totals.Requests > 0 && v.Totals.UnrecordedCost == 0 {
		unseen = doc.Note("Some paid requests are in no transcript, such as embeddings; docs/cost.md lists them.")
	}
	return doc.Verbose(doc.Gap{}, unseen, skippedNotes(v.Skipped, 0))
}

func (v *costView) figures() doc.Block {
	t := v.Totals
	if t.Requests == 0 {
		return nil
	}
	if v.Comparison != nil {
		return v.changeFigures()
	}
	var figures doc.Figures
	if v.money.InDollars() {
		figures = append(figures, doc.Figure{Label: "The bill", Value: v.money.Bill()})
		if v.IsFlatPlan || t.ListCost > t.Cost/2 {
			figures[0].Label = "At list prices"
		}
		if t.Days > 1 {
			figures[0].Note = Dollars(t.PerDay) + " a day"
		}
	}
	cached := phrase.Share(report.ShareOf(t.Tokens.CacheRead, t.Tokens.Sum())) + " read from the cache"
	tokens := doc.Figure{Label: "Tokens", Value: strings.TrimSuffix(Tokens(t.Tokens.Sum()), " tokens"), Note: cached}
	if figures = append(figures, tokens); v.IsFlatPlan {
		slices.Reverse(figures)
	}
	job := v.ByJob[0]
	figures = append(figures, doc.Figure{Label: "Dearest job", Value: v.money.Share(job.Cost), Note: JobName(job.Name)})
	if misses, _ := sumOf(v.ByCache, cost.MissPrefix); misses > 0 {
		figures = append(figures, doc.Figure{Label: "Cache misses", Value: v.money.Share(misses), Note: "an estimate"})
	}
	return figures
}

func (v *costView) nextSteps() doc.Block {
	if v.Totals.Requests == 0 {
		return nil
	}
	look := doc.Command{Why: "To look into the dearest session", Line: v.commands.On("replay", v.BySession[0].Found)}
	switch {
	case v.Budget != nil && len(v.Budget.Over) > 0 && v.Totals.Days > 1:
		day := v.Budget.Over[0].Day
		look = doc.Command{Why: "To look into that day", Line: v.commands.OnAll("cost", "--since="+day, "--until="+day)}
	case len(v.Findings) > 0:
		look = doc.Command{Why: "To see how it happened", Line: v.commands.On("replay", v.Findings[0].Session)}
	case v.Totals.Sessions == 1:
		look.Why = "To see each request"
	}
	cut := doc.Command{Why: "To see what would cut the bill", Line: v.commands.OnAll("tune")}
	return doc.Group(doc.Gap{}, cut, look)
}
