package cost

import (
	"cmp"
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// Budget holds each day to a limit in dollars.
type Budget struct {
	MaxDaily float64 `json:"maxDaily"`
	// Passed: every bill was measured, and no day is over.
	Passed bool `json:"passed"`
	// Over has the days that cost more, the dearest first.
	Over []DayOver `json:"over"`

	// Each of these could hide a day that is over: the models with no known price, those that record no usage, the
	// errors of what could not be read whole, and bills with no date that would take a day over the limit.
	Unpriced           []billing.Unpriced `json:"-"`
	Unmetered, Damaged []string           `json:"-"`
	MayHideUndated     bool               `json:"-"`
}

// DayOver is a day that cost too much, with its dearest job.
type DayOver struct {
	Day     string  `json:"day"`
	Cost    float64 `json:"cost"`
	Job     string  `json:"job"`
	JobCost float64 `json:"jobCost"`
}

// IsMeasured reports whether nothing could hide a day that is over.
func (b *Budget) IsMeasured() bool {
	return b.Unpriced == nil && b.Unmetered == nil && b.Damaged == nil && !b.MayHideUndated
}

func (r *Report) holdToBudget(limit float64, sessions []*Facts) {
	b := &Budget{MaxDaily: limit, Over: []DayOver{}, Unmetered: r.Unmetered, Damaged: damage(r.Skipped, sessions)}
	for _, model := range r.Unpriced {
		if !model.Free {
			b.Unpriced = append(b.Unpriced, model)
		}
	}
	// A bill with no dollars is of models that are free, or of those just named.
	if r.Totals.CostUnit == billing.Dollars {
		b.checkDays(r.ByDay)
	}
	b.Passed = len(b.Over) == 0 && b.IsMeasured() && r.Problem == nil
	r.Budget = b
	r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool { return slices.Contains(b.Damaged, warning) })
}

func (b *Budget) checkDays(days []Day) {
	// A sum of floats may pass by a hair the limit that it equals.
	const hair = 1e-9
	var dearest, undated float64
	for _, day := range days {
		if day.Name == Undated {
			undated = day.Cost
			continue
		}
		dearest = max(dearest, day.Cost)
		if day.Cost > b.MaxDaily+hair {
			b.Over = append(b.Over, DayOver{day.Name, day.Cost, day.Jobs[0].Name, day.Jobs[0].Cost})
		}
	}
	slices.SortStableFunc(b.Over, func(a, b DayOver) int { return cmp.Compare(b.Cost, a.Cost) })
	b.MayHideUndated = len(b.Over) == 0 && dearest+undated > b.MaxDaily+hair
}

// damage lists what may have lost a bill. A broken history or record loses none, as replies count on every branch.
func damage(skipped []store.Skip, sessions []*Facts) (errs []string) {
	for _, skip := range skipped {
		if skip.Unreadable && !skip.IsEmpty {
			errs = append(errs, store.Unreadable([]store.Skip{skip}).Error())
		}
	}
	for _, s := range sessions {
		for _, flaw := range s.Flaws {
			if flaw.Kind == prune.LostLines {
				errs = append(errs, flaw.Warning)
			}
		}
	}
	if errs == nil {
		return nil
	}
	return session.Distinct(errs)
}
