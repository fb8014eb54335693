// Package tune plans how to cut a bill: which options to take, what they save together, and what each gives up.
//
// [Open] surveys the sessions and keeps their facts. [Study.Report] then searches for pruning settings (search.go),
// recommends some only if they hold up (recommend.go), and builds the plan a step at a time (plan.go) from the
// options of kinds.go. Every saving comes from package whatif.
package tune

import (
	"context"
	"slices"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/report"
	"prunectl/prune/store"
)

// DefaultMaxLoss bounds the recommendation unless the user says otherwise.
const DefaultMaxLoss = 0.25

// Options say what to try, and what the recommendation may lose.
type Options struct {
	// MaxLoss is nil for the default, which never makes the advice cost more than the current settings.
	MaxLoss *float64
	// Asked are the options of the plan. With none, it is built from those that pay.
	Asked []Choice
	// Target is the share of the bill at which the plan stops, or 0.
	Target   float64
	Commands report.Commands
}

// Report is what to change.
type Report struct {
	report.Release
	// Bill adds up the requests of all the Sessions, from First to Last.
	Bill        billing.Totals
	Sessions    int
	First, Last time.Time
	// MonthlyCost is what a month costs at the present rate.
	MonthlyCost float64

	Plan Plan
	// Options has each choice priced alone.
	Options []Step
	Pruning PruningReport
	// Patch is what --format config prints: the plan if one was asked for, and else only the advice on pruning.
	Patch config.Patch

	Skipped  []store.Skip
	Excluded int
	Warnings []string
	Commands report.Commands
	// GivenMaxLoss is that of the options.
	GivenMaxLoss *float64
	// Problem says what could not be read, if anything.
	Problem error
}

// Report searches and plans. The result does not depend on the number of cores.
func (s *Study) Report(ctx context.Context, options Options) (*Report, error) {
	if err := s.CheckPriced(options.Asked); err != nil {
		return nil, err
	}
	search, err := s.search(ctx, candidatesFor(s))
	if err != nil {
		return nil, err
	}
	s.pricing.Lock()
	defer s.pricing.Unlock()
	r := &Report{
		Release: report.ReleaseOf(s.settings), Bill: s.book.Totals, Sessions: len(s.sessions),
		Pruning: search.report(options.MaxLoss), Commands: options.Commands, GivenMaxLoss: options.MaxLoss,
		Skipped: s.all.Skipped, Excluded: s.all.Excluded, Warnings: s.all.Warnings, Problem: s.Problem(),
	}
	r.measureRate(s.book)

	var advised []Choice
	var advice *Choice
	if r.Pruning.Advice != Keep || r.Pruning.IsWorthSwitchingOn {
		advice = new(pruningAs(&r.Pruning.Settings))
		advised = []Choice{*advice}
		r.Pruning.Saving = s.begin().Cost - s.price(advised).Cost
	}
	usual := s.usualChoices(advice)
	if s.book.Requests > 0 {
		r.Options = s.eachAlone(options.Asked, usual)
	}
	if len(options.Asked) > 0 {
		r.Plan = s.planOf(askedSteps(options.Asked), options.Target)
		r.Plan.WasAsked = true
	} else {
		r.Plan = s.planOf(s.choose(usual, options.Target), options.Target)
	}
	r.Patch = r.Plan.Patch
	if !r.Plan.WasAsked && options.Target == 0 {
		r.Patch = s.wholePatch(advised)
	}
	return r, ctx.Err()
}

// measureRate takes the present rate from the last 30 days on which there are bills, and any quiet days among them.
func (r *Report) measureRate(book *billing.Book) {
	const month = 30
	var starts []int64
	for b := range book.Counted {
		if b.Start != 0 {
			starts = append(starts, b.Start)
		}
	}
	if len(starts) == 0 {
		return
	}
	r.First, r.Last = time.UnixMilli(slices.Min(starts)), time.UnixMilli(slices.Max(starts))
	firstDay, _ := store.DayOf(r.First)
	_, end := store.DayOf(r.Last)
	since := end.AddDate(0, 0, -month)
	if since.Before(firstDay) {
		since = firstDay
	}
	var cost float64
	for b := range book.Counted {
		if b.Start >= since.UnixMilli() {
			cost += b.Cost()
		}
	}
	const day = 24 * time.Hour
	r.MonthlyCost = cost / float64(end.Sub(since).Round(day)/day) * month
}
