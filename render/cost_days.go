package render

import (
	"slices"
	"time"

	"prunectl/prune/phrase"
	"prunectl/prune/report/cost"
	"prunectl/render/doc"
)

// A calendarFold names the longer period that a day is in.
type calendarFold struct {
	title  string
	nameOf func(day time.Time) string
}

var calendarFolds = []calendarFold{
	{"Days", func(day time.Time) string { return day.Format(time.DateOnly) }},
	{"Weeks", func(day time.Time) string {
		sinceMonday := (int(day.Weekday()) + 6) % 7
		return "week of " + day.AddDate(0, 0, -sinceMonday).Format(time.DateOnly)
	}},
	{"Months", func(day time.Time) string { return day.Format("Jan 2006") }},
	{"Years", func(day time.Time) string { return day.Format("2006") }},
}

// A period is some days in a row. The date of a comparison always starts a new one.
type period struct {
	name    string
	days    []cost.Day
	isAfter bool
}

// periods folds some days by the shortest period of which there are few enough.
func (v *costView) periods(days []cost.Day, most int) (title string, periods []period) {
	for _, fold := range calendarFolds {
		title, periods = fold.title, nil
		for _, day := range days {
			p := period{name: day.Name}
			if date, err := time.Parse(time.DateOnly, day.Name); err == nil {
				p = period{name: fold.nameOf(date), isAfter: v.Comparison != nil && day.Name >= v.Comparison.Date}
			}
			last := len(periods) - 1
			if last < 0 || periods[last].name != p.name || periods[last].isAfter != p.isAfter {
				periods = append(periods, p)
			}
			periods[len(periods)-1].days = append(periods[len(periods)-1].days, day)
		}
		if len(periods) <= most {
			break
		}
	}
	return title, periods
}

func (v *costView) daysSection(most int) doc.Block {
	const onScreen, comparedOnScreen, onPage = 7, 14, 100
	switch {
	case most != briefRows:
		return doc.Group(doc.TextOnly(v.periodBars(everyRow)), doc.PageOnly(v.periodStacks(onPage)))
	case v.Comparison != nil:
		return v.periodBars(comparedOnScreen)
	}
	return v.periodBars(onScreen)
}

// periodBars draws the cost of a day in each period, since periods differ in how many of their days have a bill.
func (v *costView) periodBars(most int) doc.Block {
	title, periods := v.periods(v.ByDay, most)
	heading := doc.Heading{Title: title}
	var bars doc.Bars
	for i, p := range periods {
		var all cost.Row
		for _, day := range p.days {
			all.Cost += day.Cost
			all.Tokens += day.Tokens
		}
		days := float64(len(p.days))
		bar := doc.Bar{Label: p.name, Value: all.Cost / days, Figures: v.money.Figures(all.Cost)}
		switch isFolded := len(periods) < len(v.ByDay); {
		case isFolded && v.money.InDollars():
			heading.Aside = "bars are the cost of a day"
			bar.Figures = append(bar.Figures, Dollars(bar.Value)+" a day")
		case isFolded:
			heading.Aside = "bars are the cost of a day"
			bar.Figures = append(bar.Figures, phrase.Rounded(all.Tokens/days)+" tokens a day")
		case v.showsTokens():
			bar.Figures = append(bar.Figures, phrase.Rounded(all.Tokens)+" tokens")
		}
		bar.Style, bar.Note = v.periodLook(p, i > 0 && periods[i-1].isAfter)
		bars.Rows = append(bars.Rows, bar)
	}
	return doc.Group(heading, bars)
}

// periodLook marks the two sides of a comparison, and the days that are over a budget.
func (v *costView) periodLook(p period, followsAfter bool) (doc.Style, string) {
	isThatDay := func(name string) bool { return len(p.days) == 1 && p.days[0].Name == name }
	switch {
	case v.Budget != nil && slices.ContainsFunc(v.Budget.Over, func(o cost.DayOver) bool { return isThatDay(o.Day) }):
		return doc.Bad, "over the limit"
	case v.Comparison == nil:
		return doc.Accent, ""
	case isThatDay(v.Comparison.LeftOut):
		return doc.Dim, "not compared"
	case !p.isAfter:
		return doc.Dim, "before"
	case !followsAfter:
		return doc.Accent, "from " + v.Comparison.Date
	}
	return doc.Accent, ""
}

// periodStacks stacks the days by their dearest jobs.
func (v *costView) periodStacks(most int) doc.Block {
	const mostJobs = 5
	title, periods := v.periods(v.daysWithGaps(), most)
	stacks := doc.Stacks{Format: v.money.Amount}
	jobs, more := phrase.First(v.ByJob, mostJobs)
	for _, job := range jobs {
		stacks.Keys = append(stacks.Keys, doc.Key{Name: JobName(job.Name)})
	}
	if more > 0 {
		stacks.Keys = append(stacks.Keys, doc.Key{Name: phrase.Count(more, "more job"), Style: doc.Dim})
	}
	for i, p := range periods {
		column := doc.Stack{Label: p.name, Parts: make([]float64, len(stacks.Keys))}
		for _, day := range p.days {
			for _, row := range day.Jobs {
				key := slices.IndexFunc(jobs, func(job cost.Job) bool { return job.Name == row.Name })
				if key < 0 {
					key = len(jobs)
				}
				column.Parts[key] += row.Cost
			}
		}
		stacks.Columns = append(stacks.Columns, column)
		if p.isAfter && stacks.Divider == "" {
			stacks.Divider, stacks.DividerAt = "from "+v.Comparison.Date, i
		}
	}
	if v.Budget != nil && v.money.InDollars() && title == calendarFolds[0].title {
		stacks.Limits = []doc.Threshold{{Label: "the daily limit", Value: v.Budget.MaxDaily}}
	}
	return doc.Group(doc.Heading{Title: title, Aside: "by job"}, stacks)
}

// daysWithGaps adds the days that have no bill, so that a picture's time runs evenly. One wrong clock would make
// thousands, so a gap of over a month stays closed.
func (v *costView) daysWithGaps() (days []cost.Day) {
	const longestGap = 31 * 24 * time.Hour
	var next time.Time
	for _, day := range v.ByDay {
		date, err := time.Parse(time.DateOnly, day.Name)
		for ; err == nil && next.Before(date) && date.Sub(next) <= longestGap; next = next.AddDate(0, 0, 1) {
			days = append(days, cost.Day{Row: cost.Row{Name: next.Format(time.DateOnly)}})
		}
		days = append(days, day)
		next = date.AddDate(0, 0, 1)
	}
	return days
}
