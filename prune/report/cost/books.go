package cost

import (
	"cmp"
	"math"
	"slices"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/store"
)

// Names of rows.
const (
	output    = "output"
	abandoned = "abandoned"
	missOf    = "miss:"
	uncached  = "uncached"
	undated   = "undated"
	noAgent   = "none"
)

// books sum up the accounts, in their order.
type books struct {
	accounts []*account
	filter   store.Filter
	pricing  report.Pricing
	unit     billing.Unit

	kind, trigger, content, cache, model, agent, day sums
	// inherited is the cost of the copied replies whose originals are in none of the accounts.
	inherited float64
	// The day in hand runs from dayStart to dayEnd, in Unix milliseconds.
	dayName          string
	dayStart, dayEnd int64
}

type sums map[string]float64

func newBooks(accounts []*account, filter store.Filter) *books {
	b := &books{accounts: accounts, filter: filter, kind: sums{}, trigger: sums{}, content: sums{}, cache: sums{}, model: sums{}, agent: sums{}, day: sums{}}
	for _, a := range accounts {
		for r := range a.statement.All {
			if b.counts(r) {
				b.pricing.Add(&r.Bill)
			}
		}
	}
	b.unit = b.pricing.Unit()
	return b
}

func (b *books) counts(r *billing.Request) bool { return !r.IsRepeat && b.filter.Holds(r.Start) }

func (b *books) fill(r *Report, eachRequest bool) {
	r.Totals.CostUnit, r.BySession = b.unit, []Row{}
	for _, a := range b.accounts {
		cost, requests := b.addAccount(a, r, eachRequest)
		if requests > 0 {
			r.Totals.Sessions, r.Totals.Requests, r.Totals.Cost = r.Totals.Sessions+1, r.Totals.Requests+requests, r.Totals.Cost+cost
			r.BySession = append(r.BySession, Row{Name: a.id, Cost: cost, Label: store.ShortID(a.id), Detail: report.PrivateName(a.found), account: a})
		}
	}
	total := r.Totals.Cost
	r.BySession = ranked(r.BySession, total)
	r.ByKind, r.ByTrigger, r.ByContent, r.ByCache = b.kind.rows(total), b.trigger.rows(total), b.content.rows(total), b.cache.rows(total)
	r.ByModel, r.ByAgent, r.ByDay = b.model.rows(total), b.agent.rows(total), b.day.rows(total)
	slices.SortFunc(r.ByDay, func(a, b Row) int { return cmp.Compare(a.Name, b.Name) })
	r.Unpriced, r.Corrections = b.pricing.Unpriced(), b.pricing.Corrections()
	if r.Totals.Requests > 0 {
		r.Notes = b.pricing.Notes()
	}
	if b.inherited > 0 {
		r.Notes = append(r.Notes, "Of this, "+b.unit.Format(b.inherited)+" is for replies older than their session, which a fork copies. "+
			"A report that has the original too counts them there.")
	}
}

func (b *books) addAccount(a *account, r *Report, eachRequest bool) (cost float64, requests int) {
	content, i := make([]float64, len(a.parts)), -1
	var byKind billing.Kinds
	for request := range a.statement.All {
		i++
		if !b.counts(request) {
			continue
		}
		kinds := request.ByKind()
		paid, trigger, cache := request.Cost().In(b.unit), abandoned, abandoned
		prompt := paid - kinds.Output.In(b.unit)
		if i < len(a.splits) {
			trigger, cache = string(request.Trigger), string(a.splits[i].cache)
			b.addCache(&a.splits[i], prompt)
			for part, cost := range a.splits[i].content {
				content[part] += cost.In(b.unit)
			}
		} else {
			b.content[abandoned], b.cache[abandoned] = b.content[abandoned]+prompt, b.cache[abandoned]+prompt
		}
		byKind = byKind.Plus(kinds)
		b.trigger[trigger] += paid
		b.day[b.dayOf(request.Start)] += paid
		b.model[request.Model.Name] += paid
		cost, requests = cost+paid, requests+1
		if a.statement.Inherited(request) {
			b.inherited += paid
		}
		if eachRequest {
			r.Requests = append(r.Requests, b.rowOf(a, request, trigger, cache))
		}
	}
	for part, cost := range content {
		b.content[a.parts[part]] += cost
	}
	b.addKinds(byKind)
	b.agent[cmp.Or(a.found.Agent, noAgent)] += cost
	return cost, requests
}

func (b *books) addKinds(kinds billing.Kinds) {
	written := kinds.Output.In(b.unit)
	b.kind["input"] += kinds.Input.In(b.unit)
	b.kind["cacheRead"] += kinds.CacheRead.In(b.unit)
	b.kind["cacheWrite"] += kinds.CacheWrite.In(b.unit)
	b.kind[output] += written
	b.content[output], b.cache[output] = b.kind[output], b.kind[output]
}

func (b *books) addCache(s *split, prompt float64) {
	missed, rest := s.missed.In(b.unit), "unavoidable"
	switch {
	case s.cache == billing.NoCaching:
		rest = uncached
	case s.cache == billing.First:
		rest = "first"
	case missed > 0:
		b.cache[missOf+string(s.cache)] += missed
	}
	b.cache[rest] += prompt - missed
}

// dayOf names the local day of a moment. Most requests are on that of the one before.
func (b *books) dayOf(millis int64) string {
	if millis == 0 {
		return undated
	}
	if millis < b.dayStart || millis >= b.dayEnd {
		start, next := store.DayOf(time.UnixMilli(millis))
		b.dayName, b.dayStart, b.dayEnd = start.Format(time.DateOnly), start.UnixMilli(), next.UnixMilli()
	}
	return b.dayName
}

func (b *books) rowOf(a *account, r *billing.Request, trigger, cache string) Request {
	row := Request{
		Session: a.id, Agent: a.found.Agent, Line: r.Line, Time: time.UnixMilli(r.Start).UTC(), Model: r.Model.Name, Trigger: trigger, Cache: cache,
		Input: math.Round(r.Usage.Input), CacheRead: math.Round(r.Usage.CacheRead), CacheWrite: math.Round(r.Usage.CacheWrite), Output: r.Usage.Output,
	}
	if r.IsPriced() || b.unit != billing.Dollars {
		row.Cost = new(r.Cost().In(b.unit))
	}
	return row
}

// rows leaves out what costs nothing, or only what rounding left over.
func (s sums) rows(total float64) []Row {
	const dust = 1e-12
	rows := []Row{}
	for name, cost := range s {
		if cost > dust*total {
			rows = append(rows, Row{Name: name, Cost: cost, Label: name})
		}
	}
	return ranked(rows, total)
}

func ranked(rows []Row, total float64) []Row {
	for i := range rows {
		rows[i].Share = report.ShareOf(rows[i].Cost, total)
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.Name, b.Name)) })
	return rows
}
