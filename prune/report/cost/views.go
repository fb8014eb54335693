package cost

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"prunectl/prune/report"
)

// The names of rows that are no model, job or the like.
const (
	Output        = "output"
	Abandoned     = "abandoned"
	SystemPrompt  = "system"
	Conversation  = "conversation"
	ToolPrefix    = "tool:"
	FirstRequests = "first"
	Unavoidable   = "unavoidable"
	Uncached      = "uncached"
	MissPrefix    = "miss:"
	Undated       = "undated"
	NoAgent       = "none"
)

// Row is one part of a view.
type Row struct {
	Name  string  `json:"name"`
	Cost  float64 `json:"cost"`
	Share float64 `json:"share"`
	// Tokens is left out of the views that are estimates.
	Tokens float64 `json:"tokens,omitempty"`
}

// Job is the turns that one thing started.
type Job struct {
	Row
	// Runs counts them, and Model is the one that they spent the most on.
	Runs  int    `json:"runs"`
	Model string `json:"model"`
	// OtherModels counts the rest, unless they had only a small part of the job.
	OtherModels int `json:"-"`
}

// Day is the requests that started on one local day.
type Day struct {
	Row
	// Jobs splits it, the dearest first.
	Jobs []Row `json:"-"`
	jobs sums
}

// sums has a sum for each row of a view.
type sums map[string]*sum

func (s sums) add(name string, more *sum) {
	if s[name] == nil {
		s[name] = &sum{}
	}
	s[name].add(more)
}

// crossed has a view within each row of another.
type crossed map[string]sums

func (c crossed) add(outer, inner string, more *sum) {
	if c[outer] == nil {
		c[outer] = sums{}
	}
	c[outer].add(inner, more)
}

func (r *Report) addViews(tallies []*tally) {
	var all sum
	var flatPlanTokens float64
	var lives []time.Duration
	triggers, jobs, models, agents, days := sums{}, sums{}, sums{}, sums{}, sums{}
	jobsOfDay, modelsOfJob := crossed{}, crossed{}
	content, cache := map[string]float64{}, map[string]float64{}
	for _, t := range tallies {
		for _, c := range t.cells {
			all.add(&c.sum)
			triggers.add(c.trigger, &c.sum)
			jobs.add(c.job, &c.sum)
			models.add(c.model.Name, &c.sum)
			agents.add(cmp.Or(t.account.Agent, NoAgent), &c.sum)
			days.add(c.day, &c.sum)
			jobsOfDay.add(c.day, c.job, &c.sum)
			modelsOfJob.add(c.job, c.model.Name, &c.sum)
			if c.model.IsFlatPlan {
				flatPlanTokens += c.tokens.Sum()
			}
		}
		addUp(content, t.byContent)
		addUp(cache, t.byCache)
		r.Inherited += t.inherited
		lives = append(lives, t.expiredLives...)
		r.Requests = append(r.Requests, t.requests...)
	}
	content[Output], cache[Output] = all.cost.Output, all.cost.Output

	if len(slices.Compact(lives)) == 1 {
		r.ExpiredLife = lives[0]
	}

	total := r.Totals.Cost
	r.IsFlatPlan = flatPlanTokens > all.tokens.Sum()/2
	r.ByKind = kindRows(&all)
	r.ByTrigger, r.ByModel, r.ByAgent = triggers.rows(total), models.rows(total), agents.rows(total)
	r.ByContent, r.ByCache = estimatedRows(content, total), estimatedRows(cache, total)
	r.ByJob = []Job{}
	for _, row := range jobs.rows(total) {
		r.ByJob = append(r.ByJob, newJob(row, jobs[row.Name].turns, modelsOfJob[row.Name].rows(total)))
	}
	r.addDays(days, jobsOfDay)
}

func newJob(row Row, runs int, models []Row) Job {
	const nearlyAll = 0.9
	job := Job{Row: row, Runs: runs, Model: models[0].Name}
	if models[0].Cost < nearlyAll*row.Cost {
		job.OtherModels = len(models) - 1
	}
	return job
}

func (r *Report) addDays(days sums, jobsOfDay crossed) {
	r.ByDay = []Day{}
	var dated float64
	for _, name := range slices.Sorted(maps.Keys(days)) {
		day := Day{days[name].row(name, r.Totals.Cost), jobsOfDay[name].rows(r.Totals.Cost), jobsOfDay[name]}
		r.ByDay = append(r.ByDay, day)
		if name != Undated {
			r.Totals.Days++
			dated += day.Cost
		}
	}
	r.Totals.PerDay = report.ShareOf(dated, float64(r.Totals.Days))
}

func addUp(into, more map[string]float64) {
	for name, cost := range more {
		into[name] += cost
	}
}

func (s *sum) row(name string, total float64) Row {
	cost := s.cost.Sum()
	return Row{name, cost, report.ShareOf(cost, total), math.Round(s.tokens.Sum())}
}

func (s sums) rows(total float64) []Row {
	rows := make([]Row, 0, len(s))
	for name, one := range s {
		rows = append(rows, one.row(name, total))
	}
	slices.SortFunc(rows, dearestFirst)
	return rows
}

func kindRows(all *sum) []Row {
	rows := []Row{}
	add := func(name string, cost, tokens float64) {
		if tokens > 0 {
			rows = append(rows, Row{name, cost, report.ShareOf(cost, all.cost.Sum()), math.Round(tokens)})
		}
	}
	add("input", all.cost.Input, all.tokens.Input)
	add("cacheRead", all.cost.CacheRead, all.tokens.CacheRead)
	add("cacheWrite", all.cost.CacheWrite, all.tokens.CacheWrite)
	add(Output, all.cost.Output, all.tokens.Output)
	slices.SortFunc(rows, dearestFirst)
	return rows
}

// estimatedRows leaves out what costs nothing, or only what rounding left over.
func estimatedRows(costs map[string]float64, total float64) []Row {
	const dust = 1e-12
	rows := []Row{}
	for name, cost := range costs {
		if cost > dust*total {
			rows = append(rows, Row{Name: name, Cost: cost, Share: report.ShareOf(cost, total)})
		}
	}
	slices.SortFunc(rows, dearestFirst)
	return rows
}

func dearestFirst(a, b Row) int {
	return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Name, b.Name))
}
