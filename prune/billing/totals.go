package billing

import (
	"cmp"
	"iter"
	"slices"

	"prunectl/prune"
)

// Unit is what costs are counted in.
type Unit string

// The units. They are never added together.
const (
	Dollars     Unit = "usd"
	InputTokens Unit = "input-tokens"
)

// Totals add up some bills, and say what their cost rests on.
type Totals struct {
	Unit     Unit
	Requests int
	// Tokens are those of every request, priced or not.
	Tokens prune.Usage
	Cost   float64
	// ListCost is the part of the dollars that is at list prices. FlatPlanCost is the part that a subscription
	// recorded, which is a list price in all but its source.
	ListCost, FlatPlanCost float64
	// Corrections are the dollars that were added to what the records say.
	Corrections Correction
	// Unpriced lists the models that have no dollars, most tokens first.
	Unpriced []Unpriced
	// KnownDollars is what the requests that have a price came to, where the unit is not dollars.
	KnownDollars float64

	// unknownTokens are the prompts to models that are neither priced nor free.
	unknownTokens float64
	hasDollars    bool
}

// Unpriced is the requests to one model that have no price.
type Unpriced struct {
	Model    string `json:"model"`
	Requests int    `json:"requests"`
	Tokens   int    `json:"tokens"`
	// Free: it runs locally, or is offered for nothing.
	Free bool `json:"free"`
	// Caches: it needs prices for its cache too. RecordedOnly: no list price was looked for.
	Caches, RecordedOnly bool `json:"-"`
}

// Total adds up bills whose prices are in some unit.
func Total(bills iter.Seq[*Bill], unit Unit) Totals {
	t := Totals{Unit: unit, Unpriced: []Unpriced{}}
	unpricedAt := map[string]int{}
	for b := range bills {
		t.Requests++
		t.Tokens = t.Tokens.Plus(b.Tokens())
		cost := b.Cost()
		t.Cost += cost
		if unit != Dollars {
			continue
		}
		if b.Source.HasDollars() {
			t.addDollars(b, cost)
			continue
		}
		if _, known := unpricedAt[b.Model.Name]; !known {
			unpricedAt[b.Model.Name] = len(t.Unpriced)
			t.Unpriced = append(t.Unpriced, Unpriced{
				Model: b.Model.Name, Free: b.Source == Free,
				Caches: b.Model.Caches, RecordedOnly: b.Model.terms.RecordedOnly,
			})
		}
		u := &t.Unpriced[unpricedAt[b.Model.Name]]
		u.Requests++
		u.Tokens += int(b.Tokens().Sum() + 0.5)
		if b.Source == NoPrice {
			t.unknownTokens += b.Tokens().Prompt()
		}
	}
	slices.SortFunc(t.Unpriced, func(a, b Unpriced) int {
		return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Model, b.Model))
	})
	return t
}

func (t *Totals) addDollars(b *Bill, cost float64) {
	t.hasDollars = true
	t.Corrections.Charged += b.Correction.Charged
	t.Corrections.LongWrites += b.Correction.LongWrites
	if b.Source.IsListPrice() {
		t.ListCost += cost
	} else if b.Model.IsFlatPlan {
		t.FlatPlanCost += cost
	}
}

// areDollarsTelling reports whether there are dollars, and the models with no known price hold at most half of the
// prompt tokens.
func (t *Totals) areDollarsTelling() bool {
	return t.hasDollars && t.unknownTokens <= t.Tokens.Prompt()/2
}
