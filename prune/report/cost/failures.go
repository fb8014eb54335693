package cost

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/store"
)

// Failures counts the requests that failed in one way.
type Failures struct {
	Kind     prune.FailureKind `json:"kind"`
	Requests int               `json:"requests"`
	// Last is nil if none of them has a time.
	Last *time.Time `json:"last"`
}

// failuresOf counts a failure once, however many forks hold it. The commonest kind comes first.
func failuresOf(book *billing.Book, filter store.Filter) []Failures {
	type request struct {
		start int64
		model string
		kind  prune.FailureKind
	}
	seen, counts, last := map[request]bool{}, map[prune.FailureKind]int{}, map[prune.FailureKind]int64{}
	for _, a := range book.Accounts {
		for _, failure := range a.Failures {
			its := request{failure.Start, a.Models[failure.TermsIndex].ID, failure.Kind}
			if seen[its] || !filter.Holds(failure.Start) {
				continue
			}
			seen[its] = failure.Start != 0
			counts[failure.Kind]++
			last[failure.Kind] = max(last[failure.Kind], failure.Start)
		}
	}
	rows := []Failures{}
	for kind, count := range counts {
		rows = append(rows, Failures{kind, count, report.Time(last[kind])})
	}
	slices.SortFunc(rows, func(a, b Failures) int { return cmp.Or(b.Requests-a.Requests, cmp.Compare(a.Kind, b.Kind)) })
	return rows
}
