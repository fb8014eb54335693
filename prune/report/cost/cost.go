// Package cost says where the money of some sessions went. Each of its views sums to the total.
// A report holds costs and names, never message content.
package cost

import (
	"context"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/store"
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
	ByContent    []Row               `json:"byContent"`
	ByCache      []Row               `json:"byCache"`
	ByModel      []Row               `json:"byModel"`
	ByAgent      []Row               `json:"byAgent"`
	ByDay        []Row               `json:"byDay"`
	BySession    []Row               `json:"bySession"`
	Skipped      []store.Skip        `json:"skipped"`
	Warnings     []string            `json:"warnings"`

	// Period is the days that the requests span, in words.
	Period string `json:"-"`
	// Summary is the total and its largest causes, and Notes what qualifies them.
	Summary string   `json:"-"`
	Notes   []string `json:"-"`
	// Views are the splits to show.
	Views []View `json:"-"`
	// Requests has a row for each, where that was asked for.
	Requests []Request `json:"-"`
	// Problem says what could not be read, if anything.
	Problem error `json:"-"`
}

// Totals count the billed requests, each once, and the sessions that have any.
type Totals struct {
	Sessions int          `json:"sessions"`
	Requests int          `json:"requests"`
	Cost     float64      `json:"cost"`
	CostUnit billing.Unit `json:"costUnit"`
	// ListCost is the part of Cost that is at list prices. UnrecordedCost, the estimate for compactions, is not in it.
	ListCost       float64     `json:"listCost"`
	UnrecordedCost float64     `json:"unrecordedCost"`
	Tokens         prune.Usage `json:"tokens"`
}

// Row is one part of a view.
type Row struct {
	Name  string  `json:"name"`
	Cost  float64 `json:"cost"`
	Share float64 `json:"share"`

	// Label is the name as people read it, and Detail a few words more.
	Label, Detail string `json:"-"`
	account       *facts
}

// Request is one billed reply.
type Request struct {
	Session, Agent string
	Line           int
	Time           time.Time
	Model          string
	Trigger, Cache string
	// These four are tokens.
	Input, CacheRead, CacheWrite, Output float64
	// Cost is nil for a request without prices, while the others have dollars.
	Cost *float64
}

// Options say what to add up, and what to show of it.
type Options struct {
	session.Many
	Commands report.Commands
	// By names the one view to show whole, or is "" for the largest rows of several.
	By string
	// EachRequest asks for Requests.
	EachRequest bool
}

// Run adds up every billed reply once.
func Run(ctx context.Context, options Options) (*Report, error) {
	all, err := session.Collect(ctx, options.Many, session.Selection{RoughResults: true}, factsOf)
	if err != nil {
		return nil, err
	}
	statements := make([]*billing.Statement, len(all.Results))
	for i, a := range all.Results {
		statements[i] = a.statement
	}
	book := billing.NewBook(statements, options.Listing.Filter.Holds)

	r := &Report{Skipped: all.Skipped, Warnings: all.Warnings, Problem: all.Problem(), SystemPrompt: report.SystemPrompt{Parts: []report.Part{}}}
	b := newSplits(book, all.Results)
	b.fill(r, options.EachRequest)
	if len(r.BySession) > 0 {
		r.Release, r.SystemPrompt = r.BySession[0].account.release, r.BySession[0].account.systemPrompt
	}
	r.Period, r.Summary, r.Views = period(r.ByDay), r.summary(options.Listing.Filter.IsSet()), r.views(&options)
	return r, nil
}
