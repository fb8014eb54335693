package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/tune"
	"prunectl/render/doc"
)

// Tune is the plan, then each option alone and the search for pruning settings.
func Tune(r *tune.Report) *doc.Document {
	d := &doc.Document{
		Title: "How to cut the bill",
		Facts: []string{phrase.Count(r.Sessions, "session"), tunePeriod(r), releaseFact(r.Release.Release)},
	}
	d.Add(doc.Answer(tuneAnswer(r)), tuneFigures(r), doc.Say(alreadySet(r)), Basis(&r.Bill))
	if len(r.Plan.Steps) > 0 && r.Bill.Requests > 0 {
		d.Add(doc.Heading{Title: "The plan", Aside: "estimates, each step on top of those above"}, waterfall(r))
		d.Add(doc.Note(planRange(r)))
	}
	if len(r.Plan.Steps) > 0 {
		d.Add(doc.Verbose(patchBlocks(r.Plan.Patch)...))
	}
	d.Add(doc.Brief(obstacles(r.Plan.Patch)...), optionsAlone(r), pruningSearch(r), skippedNotes(r.Skipped, r.Excluded))
	d.Add(nextAfterTune(r)...)
	return d
}

// StudyFacts say what is being tuned by hand.
func StudyFacts(study *tune.Study) []string {
	return []string{phrase.Count(study.Sessions(), "session"), releaseFact(study.Settings().ReleaseInfo())}
}

func tunePeriod(r *tune.Report) string {
	first, last := r.First.Format(time.DateOnly), r.Last.Format(time.DateOnly)
	switch {
	case r.First.IsZero():
		return ""
	case first == last:
		return first
	}
	return first + " to " + last
}

func tuneAnswer(r *tune.Report) string {
	switch {
	case r.Bill.Requests == 0:
		return PlanTotal(&r.Plan, &r.Bill)
	case len(r.Plan.Steps) == 0:
		return "No routine change would have cut this bill of " + MoneyOf(&r.Bill).Bill() +
			" by 2% or more." + drastic(r)
	}
	return sentences(PlanTotal(&r.Plan, &r.Bill), monthlySaving(r), targetReached(&r.Plan))
}

// PlanTotal says in one sentence what a plan does to a bill.
func PlanTotal(plan *tune.Plan, totals *billing.Totals) string {
	if totals.Requests == 0 {
		return "There is no usage on record, so no saving can be estimated."
	}
	money := MoneyOf(totals)
	changes := phrase.Count(len(plan.Steps), "change")
	if len(plan.Steps) == 1 {
		changes = "One change"
	}
	bill := "this bill of " + money.Bill()
	if len(plan.AlreadySet) > 0 {
		bill = "what is left of " + bill
	}
	share := report.ShareOf(plan.Saving, plan.StartCost)
	var answer string
	switch {
	case share <= -0.005:
		answer = fmt.Sprintf("%s would have raised %s by about %s", changes, bill, phrase.Share(-share))
	case share < 0.005:
		return fmt.Sprintf("%s would have made next to no difference to %s.", changes, bill)
	default:
		answer = fmt.Sprintf("%s would have cut %s by about %s", changes, bill, phrase.Share(share))
	}
	if money.InDollars() {
		answer += ", to " + Dollars(plan.Cost)
	}
	return answer + "."
}

// drastic names the largest saving among the options that are never a step unasked.
func drastic(r *tune.Report) string {
	if len(r.Options) == 0 || r.Options[0].Saving < 0.02*r.Bill.Cost {
		return ""
	}
	best := &r.Options[0]
	return fmt.Sprintf(" --option %s might save %s, and gives up %s.",
		best.Choice, MoneyOf(&r.Bill).Part(best.Saving), GivesUp(best))
}

func savedInAMonth(r *tune.Report) float64 {
	return r.MonthlyCost * report.ShareOf(r.Plan.Saving, r.Bill.Cost)
}

func monthlySaving(r *tune.Report) string {
	if saved := savedInAMonth(r); MoneyOf(&r.Bill).InDollars() && saved >= halfACent {
		return "At the present rate that saves about " + roughDollars(saved) + " a month."
	}
	return ""
}

func targetReached(plan *tune.Plan) string {
	if plan.Target == 0 || plan.ReachesTarget() {
		return ""
	}
	return "That falls short of the target of " + phrase.Threshold(plan.Target) + "."
}

func tuneFigures(r *tune.Report) doc.Block {
	plan, money := &r.Plan, MoneyOf(&r.Bill)
	if r.Bill.Requests == 0 || plan.Saving <= 0 {
		return nil
	}
	figures := doc.Figures{
		{Label: "The bill", Value: money.Bill()},
		{Label: "With the plan", Value: money.Amount(plan.Cost), Note: phrase.Count(len(plan.Steps), "step")},
		{Label: "Saved", Value: phrase.Share(plan.Saving / plan.StartCost), Note: "an estimate", Style: doc.Good},
	}
	if money.InDollars() {
		monthly := roughDollars(savedInAMonth(r))
		figures = append(figures, doc.Figure{Label: "Saved in a month", Value: monthly, Note: "at the present rate"})
	}
	return figures
}

func alreadySet(r *tune.Report) string {
	var names []string
	for _, choice := range r.Plan.AlreadySet {
		names = append(names, choice.String())
	}
	if names == nil {
		return ""
	}
	return fmt.Sprintf("You already have %s, which some of these bills predate. With that they come to %s, "+
		"where the plan starts.", phrase.List(names), MoneyOf(&r.Bill).Amount(r.Plan.StartCost))
}

func waterfall(r *tune.Report) doc.Block {
	w := doc.Waterfall{
		StartLabel: "now", EndLabel: "with the plan", Start: r.Plan.StartCost, Format: MoneyOf(&r.Bill).Amount,
	}
	for i := range r.Plan.Steps {
		step := &r.Plan.Steps[i]
		label, note := step.Choice.String(), "Gives up "+GivesUp(step)+"."
		if step.Choice.Model.ID != "" {
			label = string(step.Choice.Name)
		}
		w.Steps = append(w.Steps, doc.Step{Label: label, Change: -step.Saving, Note: note})
	}
	return w
}

// planRange speaks only where the ends of the range are far enough apart to change a decision.
func planRange(r *tune.Report) string {
	plan, money := &r.Plan, MoneyOf(&r.Bill)
	if plan.High-plan.Low < 0.05*plan.StartCost {
		return ""
	}
	return fmt.Sprintf("A cache does not always hit, so the bill with the plan may be anywhere from %s to %s.",
		money.Amount(plan.Low), money.Amount(plan.High))
}

func patchBlocks(patch config.Patch) []doc.Block {
	blocks := []doc.Block{doc.Heading{Title: "How to apply it", Aside: "prunectl changes nothing itself"}}
	var fragment bytes.Buffer
	if json.Indent(&fragment, patch.Config, "", "  ") == nil && fragment.String() != "{}" {
		blocks = append(blocks, doc.Say("Merge this into openclaw.json:"),
			doc.Code{Language: "json", Text: fragment.String()})
	}
	if len(patch.Commands) > 0 {
		blocks = append(blocks, doc.Say("Run this in a shell:"),
			doc.Code{Language: "sh", Text: strings.Join(patch.Commands, "\n")})
	}
	for _, note := range patch.Notes {
		blocks = append(blocks, doc.Note(note))
	}
	return blocks
}

// obstacles say which of the options that were asked for cannot be written down.
func obstacles(patch config.Patch) (blocks []doc.Block) {
	for _, obstacle := range patch.Obstacles {
		blocks = append(blocks, doc.Item(doc.Warn.Span("!"), obstacle))
	}
	return blocks
}

func optionsAlone(r *tune.Report) doc.Block {
	money, bars := MoneyOf(&r.Bill), doc.Bars{Full: r.Bill.Cost}
	for i := range r.Options {
		o := &r.Options[i]
		bar := doc.Bar{Label: o.Choice.String(), Value: o.Saving, Style: doc.Good, Figures: money.Figures(o.Saving)}
		if o.Saving < 0 {
			bar.Value, bar.Style = -o.Saving, doc.Bad
		}
		bar.Note = fmt.Sprintf("Gives up %s. %s.", GivesUp(o), phrase.Capital(certainty(o, money)))
		bars.Rows = append(bars.Rows, bar)
	}
	if len(bars.Rows) == 0 {
		return nil
	}
	heading := doc.Heading{Title: "What each option saves alone", Aside: "these overlap, so do not add them"}
	return doc.Verbose(heading, bars)
}

func nextAfterTune(r *tune.Report) []doc.Block {
	plan := &r.Plan
	if len(plan.Steps) == 0 || plan.Saving <= 0 && r.Bill.Requests > 0 {
		return []doc.Block{doc.Gap{}, doc.Command{Why: "To see where the money goes", Line: r.Commands.OnAll("cost")}}
	}
	var flags []string
	if plan.WasAsked {
		for _, choice := range plan.Choices() {
			flags = append(flags, "--option="+choice.String())
		}
	} else {
		flags = []string{"--target=" + phrase.Threshold(cmp.Or(plan.Target, targetFor(plan.Saving/plan.StartCost)))}
		if r.GivenMaxLoss != nil {
			flags = append(flags, "--max-loss="+phrase.Threshold(*r.GivenMaxLoss))
		}
	}
	return []doc.Block{
		doc.Gap{},
		doc.ScreenOnly(doc.Command{
			Why:  "To get its config",
			Line: r.Commands.OnAll("tune", slices.Concat(flags, []string{"--format=config"})...),
		}),
		doc.Note("Some days after you apply it, prunectl cost --compare DATE shows what it really saved."),
	}
}

// targetFor is a target that takes the whole of a plan which saves some share. It is rounded down, so that the plan
// reaches it, and keeps a decimal where the share is shown rounded up: "about 70%" goes with 69.6%, not 69%.
func targetFor(share float64) float64 {
	if whole := math.Floor(100*share) / 100; phrase.Share(whole) == phrase.Share(share) {
		return whole
	}
	return math.Floor(1000*share) / 1000
}

// PatchSummary says what the output of --format config rests on, since a fragment alone would not.
// Each step has a note of its own.
func PatchSummary(r *tune.Report) []string {
	if !r.Plan.WasAsked && r.Plan.Target == 0 {
		return []string{sentences(PruningAdvice(r), sentences(PruningNotes(r)...),
			"This is only the advice on pruning; --target or --option prints a plan.")}
	}
	summary := []string{tuneAnswer(r)}
	for i := range r.Plan.Steps {
		if step := &r.Plan.Steps[i]; r.Bill.Requests > 0 {
			summary = append(summary, fmt.Sprintf("%s gives up %s.", step.Choice, GivesUp(step)))
		}
	}
	return summary
}
