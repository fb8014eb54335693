package cost

import (
	"cmp"
	"math"
	"slices"
	"time"

	"prunectl/prune"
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

// splits sum up the bills of a book in each of the views.
type splits struct {
	book *billing.Book
	// sessions has one for each of its accounts.
	sessions []*facts

	kind, trigger, content, cache, model, agent, day sums
	// inherited is the cost of the copied replies whose originals are in none of the accounts.
	inherited float64
	// The day in hand runs from dayStart to dayEnd, in Unix milliseconds.
	dayName          string
	dayStart, dayEnd int64
}

type sums map[string]float64

func newSplits(book *billing.Book, sessions []*facts) *splits {
	return &splits{
		book: book, sessions: sessions,
		kind: sums{}, trigger: sums{}, content: sums{}, cache: sums{}, model: sums{}, agent: sums{}, day: sums{},
	}
}

func (b *splits) fill(r *Report, eachRequest bool) {
	r.Totals = Totals{
		Requests: b.book.Requests, Cost: b.book.Cost, CostUnit: b.book.Unit,
		ListCost: b.book.ListCost, UnrecordedCost: b.book.UnrecordedCost, Tokens: b.book.Tokens,
	}
	r.BySession = []Row{}
	for i, a := range b.sessions {
		cost, requests := b.addAccount(b.book.Accounts[i], a, r, eachRequest)
		if requests > 0 {
			r.Totals.Sessions++
			r.BySession = append(r.BySession, Row{Name: a.id, Cost: cost, Label: store.ShortID(a.id), Detail: report.PrivateName(a.found), account: a})
		}
	}
	total := r.Totals.Cost
	r.BySession = ranked(r.BySession, total)
	r.ByKind, r.ByTrigger, r.ByContent, r.ByCache = b.kind.rows(total), b.trigger.rows(total), b.content.rows(total), b.cache.rows(total)
	r.ByModel, r.ByAgent, r.ByDay = b.model.rows(total), b.agent.rows(total), b.day.rows(total)
	slices.SortFunc(r.ByDay, func(a, b Row) int { return cmp.Compare(a.Name, b.Name) })
	r.Unpriced, r.Corrections = b.book.Unpriced, b.book.Corrections
	if r.Totals.Requests > 0 {
		r.Notes = report.PricingNotes(&b.book.Totals)
	}
	if b.inherited > 0 {
		r.Notes = append(r.Notes, "Of this, "+b.book.Unit.Format(b.inherited)+" is for replies older than their session, which a fork copies. "+
			"A report that has the original too counts them there.")
	}
}

func (b *splits) addAccount(a *billing.Account, session *facts, r *Report, eachRequest bool) (cost float64, requests int) {
	splitter, content := billing.NewSplitter(session.outline)
	labeller := billing.Labeller{PrunesLast: a.RemembersPrunes}
	var byKind prune.Usage
	for bill := range a.All {
		var state billing.CacheState
		var missed float64
		if bill.Turn != nil {
			cleanupChars := int(splitter.Next().CleanupChars)
			state, missed = labeller.Label(billing.CacheObservation{Bill: *bill, HadRound: bill.WasPruned, CleanupChars: cleanupChars})
		}
		if !bill.Counts {
			continue
		}
		kinds := bill.ByKind()
		paid, trigger, cache := kinds.Sum(), abandoned, abandoned
		if bill.Turn != nil {
			trigger, cache = string(bill.Turn.Trigger), string(state)
			b.addCache(state, missed, kinds.Prompt())
			splitter.Add(content, bill, a.SystemTokens)
		} else {
			b.content[abandoned] += kinds.Prompt()
			b.cache[abandoned] += kinds.Prompt()
		}
		byKind = byKind.Plus(kinds)
		b.trigger[trigger] += paid
		b.day[b.dayOf(bill.Start)] += paid
		b.model[bill.Model.Name] += paid
		cost += paid
		requests++
		if a.Inherited(bill.Request) {
			b.inherited += paid
		}
		if eachRequest {
			r.Requests = append(r.Requests, b.rowOf(session, bill, trigger, cache))
		}
	}
	b.addContent(content, session.outline.Tools)
	b.addKinds(byKind)
	b.agent[cmp.Or(a.Agent, noAgent)] += cost
	return cost, requests
}

func (b *splits) addContent(content *billing.Content, tools []string) {
	b.content["system"] += content.System
	for _, cost := range content.ByPart[:billing.FirstToolPart] {
		b.content["conversation"] += cost
	}
	for i, cost := range content.ByPart[billing.FirstToolPart:] {
		b.content["tool:"+tools[i]] += cost
	}
}

func (b *splits) addKinds(kinds prune.Usage) {
	b.kind["input"] += kinds.Input
	b.kind["cacheRead"] += kinds.CacheRead
	b.kind["cacheWrite"] += kinds.CacheWrite
	b.kind[output] += kinds.Output
	b.content[output], b.cache[output] = b.kind[output], b.kind[output]
}

func (b *splits) addCache(state billing.CacheState, missed, prompt float64) {
	rest := "unavoidable"
	switch {
	case state == billing.NoCaching:
		rest = uncached
	case state == billing.First:
		rest = "first"
	case missed > 0:
		b.cache[missOf+string(state)] += missed
	}
	b.cache[rest] += prompt - missed
}

// dayOf names the local day of a moment. Most requests are on that of the one before.
func (b *splits) dayOf(millis int64) string {
	if millis == 0 {
		return undated
	}
	if millis < b.dayStart || millis >= b.dayEnd {
		start, next := store.DayOf(time.UnixMilli(millis))
		b.dayName, b.dayStart, b.dayEnd = start.Format(time.DateOnly), start.UnixMilli(), next.UnixMilli()
	}
	return b.dayName
}

func (b *splits) rowOf(a *facts, r *billing.Bill, trigger, cache string) Request {
	row := Request{
		Session: a.id, Agent: a.found.Agent, Line: r.Line, Time: time.UnixMilli(r.Start).UTC(), Model: r.Model.Name, Trigger: trigger, Cache: cache,
		Input: math.Round(r.Usage.Input), CacheRead: math.Round(r.Usage.CacheRead), CacheWrite: math.Round(r.Usage.CacheWrite), Output: r.Usage.Output,
	}
	if r.Source.HasDollars() || b.book.Unit != billing.Dollars {
		row.Cost = new(r.Cost())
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
