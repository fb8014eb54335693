package report

import (
	"fmt"
	"math"

	"prunectl/prune/billing"
	"prunectl/prune/phrase"
)

// PricingNotes say what a reader must know to trust some costs.
func PricingNotes(t *billing.Totals) (notes []string) {
	const halfACent, mostNamed = 0.005, 3
	const inUnits = "so costs are in units: one is the price of an uncached input token."
	switch {
	case t.Unit == billing.Dollars:
	case t.KnownDollars >= halfACent:
		return []string{fmt.Sprintf("Most tokens have no usable prices, %s The requests that have prices came to %s.", inUnits, billing.Dollars.Format(t.KnownDollars))}
	default:
		return []string{"The bills have no usable prices, " + inUnits}
	}
	if unpriced := t.Unpriced; len(unpriced) > 0 {
		var named []string
		for _, u := range unpriced[:min(mostNamed, len(unpriced))] {
			named = append(named, phrase.Count(u.Requests, "request")+" to "+u.Model)
		}
		if more := len(unpriced) - mostNamed; more > 0 {
			named = append(named, phrase.Count(more, "more model"))
		}
		notes = append(notes, "Left out, as they have no prices: "+phrase.List(named)+".")
	}
	if charged := t.Corrections.Charged; max(charged, -charged) >= halfACent {
		notes = append(notes, fmt.Sprintf("Costs are what the provider charged, which differs from the recorded parts by %s.", billing.Dollars.Format(charged)))
	}
	if t.Corrections.LongWrites >= halfACent {
		notes = append(notes, fmt.Sprintf("Costs include %s that the records leave out: they price writes to the one-hour cache as five-minute ones.",
			billing.Dollars.Format(t.Corrections.LongWrites)))
	}
	return notes
}

// IsFarFromBill reports whether a replay is too far from what was billed for a saving against it to be promised.
func IsFarFromBill(replayed, billed float64) bool {
	const tolerance = 0.05
	return math.Abs(replayed-billed) > tolerance*billed
}

// Saving is what a change takes off a bill. Pruning that was only replayed, and never paid for, cannot be saved.
func Saving(billed, replayed, changed float64) float64 { return min(billed, replayed) - changed }
