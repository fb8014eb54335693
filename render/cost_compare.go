package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/report/cost"
	"prunectl/render/doc"
)

// dayMoney writes amounts a day. Without dollars, they are shares of a day before the change.
func (v *costView) dayMoney() Money {
	return Money{Unit: v.money.Unit, Total: v.Comparison.Before.PerDay}
}

func (v *costView) signed(change float64) string {
	switch {
	case v.isNoChange(change):
		return "same"
	case change > 0:
		return "+" + v.dayMoney().Amount(change)
	}
	return v.dayMoney().Amount(change)
}

func (v *costView) isNoChange(change float64) bool {
	const slight = 0.005
	return math.Abs(change) <= slight*max(v.Comparison.Before.PerDay, v.Comparison.After.PerDay)
}

// aDay writes what a day cost on one side.
func (v *costView) aDay(side cost.Side) string {
	if v.money.InDollars() {
		return Dollars(side.PerDay)
	}
	return Tokens(side.Tokens / float64(side.Days))
}

// changeInWords is such as "40% less".
func (v *costView) changeInWords() string {
	before, after := v.Comparison.Before.PerDay, v.Comparison.After.PerDay
	switch {
	case v.isNoChange(after - before):
		return "the same"
	case before == 0:
		return "more"
	case after > before:
		return phrase.Share(after/before-1) + " more"
	}
	return phrase.Share(1-after/before) + " less"
}

// isLopsided reports whether work moved to or from a model with no known price, which would pass for a change in cost.
func (v *costView) isLopsided() bool {
	const notable = 0.05
	return math.Abs(v.Comparison.After.UnpricedShare-v.Comparison.Before.UnpricedShare) > notable
}

func (v *costView) changeAnswer() string {
	c := v.Comparison
	if v.isLopsided() {
		return fmt.Sprintf("The change is not known: %s of the tokens have no price since %s, against %s before. "+
			"The rest cost %s a day, against %s.", phrase.Share(c.After.UnpricedShare), c.Date,
			phrase.Share(c.Before.UnpricedShare), v.aDay(c.After), v.aDay(c.Before))
	}
	// Tokens differ in price, so their count does not change as the cost does.
	wording := "Since %s a day costs %s, and uses %s against %s before."
	if v.money.InDollars() {
		wording = "Since %s a day costs %s: %s a day, against %s before."
	}
	answer := fmt.Sprintf(wording, c.Date, v.changeInWords(), v.aDay(c.After), v.aDay(c.Before))
	if job := c.ByJob[0]; !v.isNoChange(job.After - job.Before) {
		answer += fmt.Sprintf(" The largest change is in %s, %s a day.",
			JobName(job.Name), v.signed(job.After-job.Before))
	}
	if cause := v.changeCauses()[0]; !v.isNoChange(c.After.PerDay - c.Before.PerDay) {
		answer += " The main reason is " + cause.Label + "."
	}
	return answer
}

// changeCauses has first the one that did the most for the change.
func (v *costView) changeCauses() []doc.Step {
	c := v.Comparison
	step := func(change float64, up, down, same string) doc.Step {
		switch {
		case v.isNoChange(change):
			return doc.Step{Label: same, Change: change}
		case change > 0:
			return doc.Step{Label: up, Change: change}
		}
		return doc.Step{Label: down, Change: change}
	}
	steps := []doc.Step{
		step(c.Causes.Turns, "more turns", "fewer turns", "number of turns"),
		step(c.Causes.Size, "larger prompts", "smaller prompts", "size of prompts"),
		step(c.Causes.Cache, "worse caching", "better caching", "caching"),
		step(c.Causes.Price, "dearer models", "cheaper models", "price of models"),
	}
	if v.isLopsided() {
		steps[len(steps)-1].Label = "price, or lack of one"
	}
	direction := math.Copysign(1, c.After.PerDay-c.Before.PerDay)
	slices.SortStableFunc(steps, func(a, b doc.Step) int { return cmp.Compare(b.Change*direction, a.Change*direction) })
	return steps
}

func (v *costView) changeFigures() doc.Figures {
	c := v.Comparison
	side := func(label string, s cost.Side) doc.Figure {
		value, note := v.aDay(s), "a day, over "+phrase.Count(s.Days, "day")
		if count, areTokens := strings.CutSuffix(value, " tokens"); areTokens {
			value, note = count, "tokens "+note
		}
		return doc.Figure{Label: label, Value: value, Note: note}
	}
	change := doc.Figure{Label: "Change", Value: v.changeInWords()}
	change.Style = changeStyle(c.After.PerDay - c.Before.PerDay)
	if v.isLopsided() {
		change = doc.Figure{Label: "Change", Value: "not known"}
	}
	return doc.Figures{side("Before", c.Before), side("From "+c.Date, c.After), change}
}

func changeStyle(change float64) doc.Style {
	if change > 0 {
		return doc.Bad
	}
	return doc.Good
}

func (v *costView) changeSections() doc.Block {
	c := v.Comparison
	if c == nil {
		return nil
	}
	steps := v.changeCauses()
	causes := doc.Bars{Full: max(c.Before.PerDay, c.After.PerDay)}
	for _, step := range steps {
		causes.Rows = append(causes.Rows, v.changeBar(step.Label, step.Change))
	}
	jobs := doc.Bars{Full: causes.Full, Brief: briefRows, Noun: "job"}
	money := v.dayMoney()
	for _, job := range c.ByJob {
		bar := v.changeBar(JobName(job.Name), job.After-job.Before)
		bar.Figures = append(bar.Figures, money.Amount(job.Before)+" → "+money.Amount(job.After))
		jobs.Rows = append(jobs.Rows, bar)
	}
	waterfall := doc.Waterfall{
		StartLabel: "a day before", EndLabel: "a day since", Start: c.Before.PerDay, Format: money.Amount,
		Steps: slices.DeleteFunc(steps, func(step doc.Step) bool { return math.Abs(step.Change) < 1e-4*causes.Full }),
	}
	aside := fmt.Sprintf("in cost a day, over %s since and %s before",
		phrase.Count(c.After.Days, "day"), phrase.Int(c.Before.Days))
	var leftOut doc.Block
	if c.LeftOut != "" {
		leftOut = doc.Note("The last day, " + c.LeftOut + ", is not compared: it may have only begun.")
	}
	return doc.Group(
		doc.Heading{Title: "What changed", Aside: aside}, doc.TextOnly(causes), doc.PageOnly(waterfall), leftOut,
		doc.Heading{Title: "Change by job"}, jobs,
	)
}

func (v *costView) changeBar(label string, change float64) doc.Bar {
	bar := doc.Bar{Label: label, Style: changeStyle(change), Figures: []string{v.signed(change)}}
	if !v.isNoChange(change) {
		bar.Value = math.Abs(change)
	}
	return bar
}
