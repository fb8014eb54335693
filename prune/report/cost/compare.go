package cost

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"prunectl/prune/report"
)

// Comparison holds the days from a date on against those before it.
type Comparison struct {
	Date   string `json:"date"`
	Before Side   `json:"before"`
	After  Side   `json:"after"`
	// LeftOut is the last day, which may have only begun. It is blank where that is the only day after the date.
	LeftOut string `json:"leftOut,omitempty"`
	Causes  Causes `json:"causes"`
	// ByJob has the largest change first.
	ByJob []JobChange `json:"byJob"`
}

// Side is the days that have a bill, on one side of a date.
type Side struct {
	Days    int     `json:"days"`
	Cost    float64 `json:"cost"`
	PerDay  float64 `json:"perDay"`
	PerTurn float64 `json:"perTurn"`
	Turns   int     `json:"turns"`
	Tokens  float64 `json:"tokens"`
	// UnpricedShare is that of the tokens which have no known price, and so are not in Cost.
	UnpricedShare float64 `json:"unpricedShare"`
	jobs          sums
}

// Causes sum to the change in cost a day.
type Causes struct {
	// Turns is their number, and Size the tokens of each.
	Turns float64 `json:"turns"`
	Size  float64 `json:"size"`
	// Cache is what reads saved and writes cost, and Price that of the models' input.
	Cache float64 `json:"cache"`
	Price float64 `json:"price"`
}

// JobChange is what a job cost a day on each side.
type JobChange struct {
	Name   string  `json:"name"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

func compare(days []Day, moment time.Time) (*Comparison, error) {
	c := &Comparison{Date: moment.Local().Format(time.DateOnly)}
	days = slices.DeleteFunc(slices.Clone(days), func(day Day) bool { return day.Name == Undated })
	at, _ := slices.BinarySearchFunc(days, c.Date, func(day Day, date string) int {
		return cmp.Compare(day.Name, date)
	})
	switch {
	case len(days) < 2:
		return nil, fmt.Errorf("--compare %s needs bills on at least two days, and there are fewer; "+
			"wait for more, give more sessions, or widen any --since or --until", c.Date)
	case at == 0 || at == len(days):
		return nil, fmt.Errorf("--compare %s has bills on only one side; give a date from %s to %s, "+
			"or widen any --since or --until", c.Date, days[1].Name, days[len(days)-1].Name)
	case at < len(days)-1:
		c.LeftOut = days[len(days)-1].Name
		days = days[:len(days)-1]
	}
	c.Before, c.After = sideOf(days[:at]), sideOf(days[at:])

	// Each job is split by itself, or fewer of the cheap turns would look like larger prompts.
	jobs := maps.Clone(c.Before.jobs)
	maps.Copy(jobs, c.After.jobs)
	for _, job := range slices.Sorted(maps.Keys(jobs)) {
		before, after := c.Before.factorsOf(job), c.After.factorsOf(job)
		c.ByJob = append(c.ByJob, JobChange{job, before.perDay, after.perDay})
		c.Causes.add(before, after)
	}
	slices.SortStableFunc(c.ByJob, func(a, b JobChange) int {
		return cmp.Compare(math.Abs(b.After-b.Before), math.Abs(a.After-a.Before))
	})
	return c, nil
}

func sideOf(days []Day) Side {
	side := Side{Days: len(days), jobs: sums{}}
	var unpriced float64
	for _, day := range days {
		side.Cost += day.Cost
		side.Tokens += day.Tokens
		for job, s := range day.jobs {
			side.jobs.add(job, s)
			side.Turns += s.turns
			unpriced += s.unpriced
		}
	}
	side.PerDay = side.Cost / float64(side.Days)
	side.PerTurn = report.ShareOf(side.Cost, float64(side.Turns))
	side.UnpricedShare = report.ShareOf(unpriced, side.Tokens)
	return side
}

// factors multiply to what a job cost a day. They are all 0 for a job that did not run.
type factors struct {
	perDay                    float64
	turns, size, cache, price float64
}

func (side *Side) factorsOf(job string) factors {
	s := side.jobs[job]
	if s == nil {
		return factors{}
	}
	// A turn may have opened on a day of the other side.
	turns := float64(max(1, s.turns))
	f := factors{perDay: s.cost.Sum() / float64(side.Days), turns: turns / float64(side.Days)}
	if s.asInput > 0 {
		withNoCache := s.asInput + s.cost.Output
		f.price = s.asInput / s.tokens.Prompt()
		f.size = withNoCache / f.price / turns
		f.cache = s.cost.Sum() / withNoCache
	}
	return f
}

// add shares out a change by the logarithm of each factor's ratio, which leaves no remainder and favours no order.
func (c *Causes) add(before, after factors) {
	change := after.perDay - before.perDay
	switch {
	case before.turns == 0 || after.turns == 0:
		c.Turns += change
	case before.cache == 0 || after.cache == 0:
		// One side's model is free, or has no price.
		c.Price += change
	default:
		mean := before.perDay
		if ratio := math.Log(after.perDay / before.perDay); math.Abs(ratio) > 1e-9 {
			mean = change / ratio
		}
		c.Turns += mean * math.Log(after.turns/before.turns)
		c.Size += mean * math.Log(after.size/before.size)
		c.Cache += mean * math.Log(after.cache/before.cache)
		c.Price += mean * math.Log(after.price/before.price)
	}
}
