package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"prunectl/prune/billing"
	"prunectl/prune/phrase"
)

// Pricing gathers how far some bills have prices, and what had to be corrected in them.
type Pricing struct {
	coverage   billing.Coverage
	correction billing.Correction
	dollars    float64
	unpriced   map[string]*Unpriced
}

// Unpriced is the requests to one model that have no usable prices.
type Unpriced struct {
	Model    string `json:"model"`
	Requests int    `json:"requests"`
	Tokens   int    `json:"tokens"`
}

// Corrections are the dollars that were added to what the records say.
type Corrections struct {
	// Charged is what providers billed beyond the sum of the parts.
	Charged float64 `json:"charged"`
	// LongWrites is what writes to the one-hour cache cost beyond their recorded price.
	LongWrites float64 `json:"longWrites"`
}

// Add takes in a bill.
func (p *Pricing) Add(b *billing.Bill) {
	p.coverage.Add(b)
	p.correction = p.correction.Plus(b.Correction)
	if b.IsPriced() {
		p.dollars += b.Cost().In(billing.Dollars)
		return
	}
	if p.unpriced == nil {
		p.unpriced = map[string]*Unpriced{}
	}
	if p.unpriced[b.Model.Name] == nil {
		p.unpriced[b.Model.Name] = &Unpriced{Model: b.Model.Name}
	}
	p.unpriced[b.Model.Name].Requests++
	p.unpriced[b.Model.Name].Tokens += int(b.Usage.Prompt() + b.Usage.Output + 0.5)
}

// Unit is what the bills can be summed in.
func (p *Pricing) Unit() billing.Unit { return p.coverage.Unit() }

// Unpriced lists what the dollars leave out, most tokens first. Costs in other units leave out nothing.
func (p *Pricing) Unpriced() []Unpriced {
	models := []Unpriced{}
	for _, u := range p.unpriced {
		if p.Unit() == billing.Dollars {
			models = append(models, *u)
		}
	}
	slices.SortFunc(models, func(a, b Unpriced) int { return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Model, b.Model)) })
	return models
}

// Corrections are zero unless the costs are in dollars.
func (p *Pricing) Corrections() Corrections {
	if p.Unit() != billing.Dollars {
		return Corrections{}
	}
	return Corrections(p.correction)
}

// Notes say what a reader must know to trust the costs.
func (p *Pricing) Notes() (notes []string) {
	const halfACent, mostNamed = 0.005, 3
	const inUnits = "so costs are in units: one is the price of an uncached input token."
	switch {
	case p.Unit() == billing.Dollars:
	case p.dollars >= halfACent:
		return []string{fmt.Sprintf("Most tokens have no usable prices, %s The requests that have prices came to %s.", inUnits, billing.Dollars.Format(p.dollars))}
	default:
		return []string{"The bills have no usable prices, " + inUnits}
	}
	if unpriced := p.Unpriced(); len(unpriced) > 0 {
		var named []string
		for _, u := range unpriced[:min(mostNamed, len(unpriced))] {
			named = append(named, phrase.Count(u.Requests, "request")+" to "+u.Model)
		}
		if more := len(unpriced) - mostNamed; more > 0 {
			named = append(named, phrase.Count(more, "more model"))
		}
		notes = append(notes, "Left out, as they have no prices: "+phrase.List(named)+".")
	}
	if charged := p.correction.Charged; max(charged, -charged) >= halfACent {
		notes = append(notes, fmt.Sprintf("Costs are what the provider charged, which differs from the recorded parts by %s.", billing.Dollars.Format(charged)))
	}
	if p.correction.LongWrites >= halfACent {
		notes = append(notes, fmt.Sprintf("Costs include %s that the records leave out: they price writes to the one-hour cache as five-minute ones.",
			billing.Dollars.Format(p.correction.LongWrites)))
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
