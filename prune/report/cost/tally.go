package cost

import (
	"math"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/store"
)

// A tally sums up the bills of one account that count.
type tally struct {
	*Facts
	account *billing.Account
	// cells has the sums by day, job, trigger and model, in the order of their first bills.
	cells []*cell
	// byContent and byCache split the cost of the prompts.
	byContent, byCache map[string]float64
	probes             probes
	inherited          float64
	requests           []Request
	// expiredLives are those of the caches that expired, each once.
	expiredLives []time.Duration

	cellOf map[cellKey]*cell
	// The day in hand runs from dayStart to dayEnd, in Unix milliseconds.
	day              string
	dayStart, dayEnd int64
}

// A cell is the sum of the bills that every view puts in one row.
type cell struct {
	cellKey
	sum
}

type cellKey struct {
	day, job, trigger string
	model             *billing.Model
}

// A sum adds up bills.
type sum struct {
	cost, tokens prune.Usage
	turns        int
	// asInput is what the prompts would have cost with no cache.
	asInput float64
	// unpriced counts the tokens that have no known price, in a bill of dollars.
	unpriced float64
}

func (s *sum) add(other *sum) {
	s.cost = s.cost.Plus(other.cost)
	s.tokens = s.tokens.Plus(other.tokens)
	s.turns += other.turns
	s.asInput += other.asInput
	s.unpriced += other.unpriced
}

func newTally(book *billing.Book, a *billing.Account, facts *Facts, eachRequest bool) *tally {
	t := &tally{
		Facts: facts, account: a, byContent: map[string]float64{}, byCache: map[string]float64{},
		probes: probes{}, cellOf: map[cellKey]*cell{},
	}
	add := func(bill *billing.Bill, turn *billing.Turn, trigger, cache string) (promptCost float64) {
		key := cellKey{t.dayOf(bill.Start), book.JobOf(turn), trigger, bill.Model}
		if eachRequest {
			t.requests = append(t.requests, t.rowOf(bill, key, cache, book.Unit))
		}
		return t.addToCell(key, bill)
	}

	splitter, content := billing.NewSplitter(facts.Outline)
	labeller := billing.Labeller{PrunesLast: a.RemembersPrunes}
	for i := range a.Bills {
		bill := &a.Bills[i]
		state, missed := labeller.Label(billing.CacheObservation{
			Bill: *bill, HadRound: bill.WasPruned, CleanupChars: int(splitter.Next().CleanupChars),
		})
		if !bill.Counts {
			continue
		}
		t.addCache(state, missed, add(bill, bill.Turn, string(bill.Turn.Trigger), string(state)))
		splitter.Add(content, bill, a.SystemTokens)
		if i > 0 {
			t.probes.add(t.dayOf(bill.Start), &a.Bills[i-1], bill, state, missed)
		}
		if state == billing.Expired && i > 0 {
			t.noteExpiry(a.Bills[i-1].Life)
		}
	}
	t.addContent(content)

	for i := range a.AbandonedBills {
		if bill := &a.AbandonedBills[i]; bill.Counts {
			promptCost := add(bill, &a.AbandonedTurns[i], Abandoned, Abandoned)
			t.byContent[Abandoned] += promptCost
			t.byCache[Abandoned] += promptCost
		}
	}
	return t
}

func (t *tally) noteExpiry(life time.Duration) {
	if !slices.Contains(t.expiredLives, life) {
		t.expiredLives = append(t.expiredLives, life)
	}
}

func (t *tally) addToCell(key cellKey, bill *billing.Bill) (promptCost float64) {
	c := t.cellOf[key]
	if c == nil {
		c = &cell{cellKey: key}
		t.cellOf[key] = c
		t.cells = append(t.cells, c)
	}
	tokens := bill.Tokens()
	one := sum{cost: tokens.At(bill.Prices), tokens: tokens, asInput: tokens.Prompt() * bill.Prices.Input}
	if bill.OpensTurn {
		one.turns = 1
	}
	if bill.Source == billing.NoPrice && one.cost.Sum() == 0 {
		one.unpriced = tokens.Sum()
	}
	c.add(&one)
	if t.account.Inherited(bill.Request) {
		t.inherited += one.cost.Sum()
	}
	return one.cost.Prompt()
}

func (t *tally) addContent(content *billing.Content) {
	t.byContent[SystemPrompt] += content.System
	for _, cost := range content.ByPart[:billing.FirstToolPart] {
		t.byContent[Conversation] += cost
	}
	for i, cost := range content.ByPart[billing.FirstToolPart:] {
		t.byContent[ToolPrefix+t.Outline.Tools[i]] += cost
	}
}

func (t *tally) addCache(state billing.CacheState, missed, promptCost float64) {
	rest := Unavoidable
	switch {
	case state == billing.NoCaching:
		rest = Uncached
	case state == billing.First:
		rest = FirstRequests
	case missed > 0:
		t.byCache[MissPrefix+string(state)] += missed
	}
	t.byCache[rest] += promptCost - missed
}

// dayOf names the local day of a moment. Most requests are on that of the one before.
func (t *tally) dayOf(millis int64) string {
	if millis == 0 {
		return Undated
	}
	if millis < t.dayStart || millis >= t.dayEnd {
		start, next := store.DayOf(time.UnixMilli(millis))
		t.day, t.dayStart, t.dayEnd = start.Format(time.DateOnly), start.UnixMilli(), next.UnixMilli()
	}
	return t.day
}

func (t *tally) rowOf(bill *billing.Bill, key cellKey, cache string, unit billing.Unit) Request {
	tokens := bill.Tokens()
	row := Request{
		Session: t.ID, Agent: t.Found.Agent, Line: bill.Line, Time: time.UnixMilli(bill.Start).UTC(),
		Model: bill.Model.Name, Trigger: key.trigger, Job: key.job, Cache: cache,
		Input: math.Round(tokens.Input), CacheRead: math.Round(tokens.CacheRead),
		CacheWrite: math.Round(tokens.CacheWrite), Output: tokens.Output,
	}
	if bill.Source.HasDollars() || unit != billing.Dollars {
		row.Cost = new(bill.Cost())
	}
	return row
}
