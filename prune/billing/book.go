package billing

import (
	"cmp"
	"hash/maphash"
	"iter"
	"maps"
	"slices"

	"prunectl/prune"
	"prunectl/prune/incident"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/marker"
)

// Book is the judgement on all the statements of a run: which requests count, and what each cost.
type Book struct {
	// Accounts has one for each statement, in their order.
	Accounts []*Account
	// Totals are those of the bills that count.
	Totals
	// UnrecordedCost estimates what the compactions among them cost. It is not in the totals.
	UnrecordedCost float64
	// Unmetered names the models that answered within the period, are not free, and have no bill at all.
	Unmetered []string

	evidence map[string]*evidence
	// cronJobs has the latest job of each cron id.
	cronJobs map[string]namedJob
}

// Account is one statement in a book.
type Account struct {
	*Statement
	// Models has one for each of the statement's terms.
	Models []Model
	// Bills has one for each of the statement's Requests, and AbandonedBills for each that is Abandoned.
	Bills, AbandonedBills []Bill
}

// NewBook prices some statements. isInPeriod selects requests by their start, in Unix milliseconds.
func NewBook(statements []*Statement, isInPeriod func(start int64) bool) *Book {
	b := &Book{evidence: map[string]*evidence{}, cronJobs: map[string]namedJob{}}
	for _, s := range statements {
		a := &Account{Statement: s}
		for _, terms := range s.Terms {
			a.Models = append(a.Models, b.modelOf(terms))
		}
		b.Accounts = append(b.Accounts, a)
	}
	parallel.Each(len(b.Accounts), func(i int) { b.Accounts[i].openBills() })
	b.markRepeats(isInPeriod)
	b.gatherEvidence()
	b.probeSystemPrompts()

	models := slices.Collect(maps.Values(b.evidence))
	parallel.Each(len(models), func(i int) { models[i].settleLife() })
	parallel.Each(len(b.Accounts), func(i int) { b.Accounts[i].settleLives() })
	parallel.Each(len(models), func(i int) { models[i].settlePrices() })

	b.Totals = Total(b.Counted, Dollars)
	if !b.areDollarsTelling() {
		b.priceInUnits()
	}
	for _, a := range b.Accounts {
		b.UnrecordedCost += a.UnrecordedCost()
		b.noteUnmetered(a, isInPeriod)
	}
	return b
}

func (b *Book) noteUnmetered(a *Account, isInPeriod func(start int64) bool) {
	for _, request := range a.Unbilled {
		m := &a.Models[request.TermsIndex]
		if isInPeriod(request.Start) && !slices.Contains(b.Unmetered, m.Name) && m.IsUnmetered() {
			b.Unmetered = append(b.Unmetered, m.Name)
		}
	}
}

func (b *Book) gatherEvidence() {
	for _, a := range b.Accounts {
		a.addProbes()
		for bill := range a.All {
			bill.Model.observe(bill)
			b.noteJob(bill)
		}
	}
}

// priceInUnits is for a book that has too few dollars to tell anything.
func (b *Book) priceInUnits() {
	for _, a := range b.Accounts {
		for i := range a.Models {
			a.Models[i].isInUnits = true
		}
		for bill := range a.All {
			bill.Prices = bill.Model.unitPrices(bill.Life)
		}
	}
	inDollars := b.Totals
	b.Totals = Total(b.Counted, InputTokens)
	b.KnownDollars, b.Unpriced = inDollars.Cost, inDollars.Unpriced
}

type namedJob struct {
	job string
	at  int64
}

func (b *Book) noteJob(bill *Bill) {
	if bill.Turn == nil || bill.Turn.CronID == "" || bill.Turn.Job == string(marker.Cron) {
		return
	}
	if latest, known := b.cronJobs[bill.Turn.CronID]; !known || bill.Start >= latest.at {
		b.cronJobs[bill.Turn.CronID] = namedJob{bill.Turn.Job, bill.Start}
	}
}

// JobOf returns the job that a turn belongs to. All the runs of a cron job go by its latest name.
func (b *Book) JobOf(turn *Turn) string {
	if turn.CronID == "" {
		return turn.Job
	}
	return cmp.Or(b.cronJobs[turn.CronID].job, turn.Job)
}

// UnrecordedCost estimates what the account's compactions cost, of those that follow a bill which counts.
func (a *Account) UnrecordedCost() (cost float64) {
	for i := range a.Compactions {
		if before := &a.Bills[a.Compactions[i].After]; before.Counts {
			cost += a.Compactions[i].Cost(before)
		}
	}
	return cost
}

func (a *Account) openBills() {
	billsOf := func(requests []Request) []Bill {
		bills := make([]Bill, len(requests))
		for i := range requests {
			r := &requests[i]
			bills[i] = Bill{Request: r, Model: &a.Models[r.TermsIndex], Usage: r.Recorded}
		}
		return bills
	}
	a.Bills, a.AbandonedBills = billsOf(a.Requests), billsOf(a.Abandoned)
	for i := range a.Bills {
		a.Bills[i].Turn = &a.Turns[a.Bills[i].TurnIndex]
	}
}

// markRepeats finds the copies of one reply that forks, checkpoints and rewritten branches hold.
// The reply belongs to the oldest session.
func (b *Book) markRepeats(isInPeriod func(start int64) bool) {
	type reply struct {
		start int64
		model string
		usage prune.Usage
	}
	count := 0
	for _, a := range b.Accounts {
		count += len(a.Bills) + len(a.AbandonedBills)
	}
	seed, seen := maphash.MakeSeed(), make(map[uint64]struct{}, count)
	oldestFirst := slices.SortedStableFunc(slices.Values(b.Accounts), func(a, b *Account) int {
		return cmp.Or(cmp.Compare(a.Began, b.Began), cmp.Compare(len(a.Bills), len(b.Bills)))
	})
	for _, a := range oldestFirst {
		for bill := range a.All {
			known := len(seen)
			seen[maphash.Comparable(seed, reply{bill.Start, bill.Model.ID, bill.Recorded})] = struct{}{}
			bill.IsRepeat = len(seen) == known && bill.Start != 0
			bill.Counts = !bill.IsRepeat && isInPeriod(bill.Start)
		}
	}
}

// Counted yields the bills that count, in the order of the accounts.
func (b *Book) Counted(yield func(*Bill) bool) {
	for _, a := range b.Accounts {
		for bill := range a.All {
			if bill.Counts && !yield(bill) {
				return
			}
		}
	}
}

// All yields the bills of the active branch, then the abandoned ones.
func (a *Account) All(yield func(*Bill) bool) {
	for _, bills := range [...][]Bill{a.Bills, a.AbandonedBills} {
		for i := range bills {
			if !yield(&bills[i]) {
				return
			}
		}
	}
}

// CountedOnBranch yields the bills of the active branch that count.
func (a *Account) CountedOnBranch(yield func(*Bill) bool) {
	for i := range a.Bills {
		if a.Bills[i].Counts && !yield(&a.Bills[i]) {
			return
		}
	}
}

// FirstFrom returns the place among the account's Bills of the first on or after a line.
func (a *Account) FirstFrom(line int) int {
	at, _ := slices.BinarySearchFunc(a.Requests, line, func(r Request, line int) int { return r.Line - line })
	return at
}

// ExcessOf yields the bills that count and came beyond an incident's first round.
func (a *Account) ExcessOf(in *incident.Incident) iter.Seq[*Bill] {
	return func(yield func(*Bill) bool) {
		for _, lines := range in.Excess {
			for i := a.FirstFrom(lines.First); i < len(a.Bills) && a.Bills[i].Line <= lines.Last; i++ {
				if a.Bills[i].Counts && !yield(&a.Bills[i]) {
					return
				}
			}
		}
	}
}
