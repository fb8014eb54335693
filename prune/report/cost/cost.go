// Package cost says where the money of some sessions went, what changed it, and what looks like an accident.
// Each of its views sums to the total. A report holds costs and names, never message content.
//
// [Run] reads the [Facts] of each session and prices them in one book. It then tallies each account by itself, on all
// cores. The views, the comparison and the daily budget are all sums of those tallies.
package cost

import (
	"context"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// Report is the bills of many sessions, split several ways.
type Report struct {
	// Release and SystemPrompt are those of the dearest session.
	report.Release
	Totals       Totals              `json:"totals"`
	Unpriced     []billing.Unpriced  `json:"unpriced"`
	Corrections  billing.Correction  `json:"corrections"`
	SystemPrompt report.SystemPrompt `json:"systemPrompt"`
	ByKind       []Row               `json:"byKind"`
	ByTrigger    []Row               `json:"byTrigger"`
	ByJob        []Job               `json:"byJob"`
	ByContent    []Row               `json:"byContent"`
	ByCache      []Row               `json:"byCache"`
	ByModel      []Row               `json:"byModel"`
	ByAgent      []Row               `json:"byAgent"`
	ByDay        []Day               `json:"byDay"`
	BySession    []Session           `json:"bySession"`
	Failures     []Failures          `json:"failures"`
	Findings     []Finding           `json:"findings"`
	Comparison   *Comparison         `json:"comparison,omitempty"`
	Budget       *Budget             `json:"budget,omitempty"`
	Skipped      []store.Skip        `json:"skipped"`
	Warnings     []string            `json:"warnings"`

	// Basis is what the total rests on.
	Basis billing.Totals `json:"-"`
	// Unmetered names the models that are left out, since none of their replies has usage on record.
	Unmetered []string `json:"-"`
	// IsFlatPlan: most of the tokens went through a subscription.
	IsFlatPlan bool `json:"-"`
	// Inherited is the cost of the copied replies whose originals are in none of the sessions.
	Inherited float64 `json:"-"`
	// ExpiredLife is how long the caches that expired had lasted. It is 0 unless they were all alike in that.
	ExpiredLife time.Duration `json:"-"`
	// IsFiltered: some requests may have been left out by their agent or time.
	IsFiltered bool `json:"-"`
	// Requests has a row for each, where that was asked for.
	Requests []Request `json:"-"`
	// Problem says what could not be read, if anything.
	Problem error `json:"-"`
}

// Totals count the billed requests, each once, and the sessions that have any.
type Totals struct {
	Sessions int          `json:"sessions"`
	Excluded int          `json:"excluded"`
	Requests int          `json:"requests"`
	Cost     float64      `json:"cost"`
	CostUnit billing.Unit `json:"costUnit"`
	// ListCost is the part of Cost that is at list prices. UnrecordedCost, the estimate for compactions, is not in it.
	ListCost       float64     `json:"listCost"`
	UnrecordedCost float64     `json:"unrecordedCost"`
	Tokens         prune.Usage `json:"tokens"`
	// Days counts those that have a bill, and PerDay is what one of them cost on average.
	Days   int     `json:"days"`
	PerDay float64 `json:"perDay"`
}

// Request is one billed reply.
type Request struct {
	Session, Agent      string
	Line                int
	Time                time.Time
	Model               string
	Trigger, Job, Cache string
	// These four are tokens.
	Input, CacheRead, CacheWrite, Output float64
	// Cost is nil for a request without prices, while the others have dollars.
	Cost *float64
}

// Options say what to add up.
type Options struct {
	session.Many
	// Compare, if set, is a moment of the first day after a change.
	Compare  time.Time
	MaxDaily config.Sourced[float64]
	// EachRequest asks for Requests.
	EachRequest bool
}

// Run adds up every billed reply once.
func Run(ctx context.Context, options Options) (*Report, error) {
	if options.MaxDaily.IsSet() {
		options.Index = nil // A verdict rests on the sessions alone.
	}
	selection := session.Selection{Shortcut: transcript.RoughResults, IndexAs: "cost"}
	all, err := session.Collect(ctx, options.Many, selection, factsOf)
	if err != nil {
		return nil, err
	}
	statements := make([]*billing.Statement, len(all.Results))
	for i, facts := range all.Results {
		facts.Found = all.Found[i]
		statements[i] = facts.Statement
	}
	filter := options.Listing.Filter
	book := billing.NewBook(statements, filter.Holds)
	tallies := make([]*tally, len(book.Accounts))
	parallel.Each(len(tallies), func(i int) {
		tallies[i] = newTally(book, book.Accounts[i], all.Results[i], options.EachRequest)
	})

	r := &Report{
		Totals: Totals{
			Excluded: all.Excluded, Requests: book.Requests, Cost: book.Cost, CostUnit: book.Unit,
			ListCost: book.ListCost, UnrecordedCost: book.UnrecordedCost, Tokens: book.Tokens,
		},
		Unpriced: book.Unpriced, Corrections: book.Corrections, Basis: book.Totals, IsFiltered: filter.IsSet(),
		Skipped: all.Skipped, Warnings: all.Warnings, Problem: all.Problem(),
		Failures: failuresOf(book, filter), Unmetered: book.Unmetered,
	}
	r.addViews(tallies)
	r.addSessions(tallies)
	r.addFindings(tallies)
	if options.MaxDaily.IsSet() {
		r.holdToBudget(options.MaxDaily.Value, all.Results)
	}
	if !options.Compare.IsZero() {
		r.Comparison, err = compare(r.ByDay, options.Compare)
	}
	return r, err
}
