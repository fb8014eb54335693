package billing

import (
	"cmp"
	"hash/maphash"
	"slices"

	"prunectl/prune"
	"prunectl/prune/internal/parallel"
)

// Book is the judgement on all the statements of a run: which requests count, and what each cost.
type Book struct {
	// Accounts has one for each statement, in their order.
	Accounts []*Account
	// Totals are those of the bills that count.
	Totals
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
	b := &Book{Accounts: make([]*Account, len(statements))}
	parallel.Each(len(statements), func(i int) { b.Accounts[i] = newAccount(statements[i]) })
	b.markRepeats(isInPeriod)
	parallel.Each(len(statements), func(i int) { b.Accounts[i].settle() })

	b.Totals = Total(b.Counted, Dollars)
	if !b.areDollarsTelling() {
		for _, a := range b.Accounts {
			for bill := range a.All {
				bill.Prices = unitPrices(bill.Life)
			}
		}
		dollars := b.Cost
		b.Totals = Total(b.Counted, InputTokens)
		b.KnownDollars = dollars
	}
	return b
}

func newAccount(s *Statement) *Account {
	a := &Account{Statement: s, Models: make([]Model, len(s.Terms))}
	for i, terms := range s.Terms {
		a.Models[i] = newModel(terms)
	}
	billsOf := func(requests []Request) []Bill {
		bills := make([]Bill, len(requests))
		for i := range requests {
			r := &requests[i]
			bills[i] = Bill{Request: r, Model: &a.Models[r.TermsIndex], Usage: r.Recorded}
		}
		return bills
	}
	a.Bills, a.AbandonedBills = billsOf(s.Requests), billsOf(s.Abandoned)
	for i := range a.Bills {
		a.Bills[i].Turn = &s.Turns[a.Bills[i].TurnIndex]
	}
	return a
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
