package billing

import (
	"cmp"
	"iter"
	"slices"
)

// Totals add up some bills, and say what their cost rests on.
type Totals struct {
	Unit     Unit
	Requests int
	Cost     float64
	// Corrections are the dollars that were added to what the records say.
	Corrections Correction
	// Unpriced lists the models that the dollars leave out, most tokens first.
	Unpriced []Unpriced
	// KnownDollars is what the requests that have a price came to, where the unit is not dollars.
	KnownDollars float64

	promptTokens, pricedPromptTokens float64
}

// Unpriced is the requests to one model that have no usable prices.
type Unpriced struct {
	Model    string `json:"model"`
	Requests int    `json:"requests"`
	Tokens   int    `json:"tokens"`
}

// Total adds up bills whose prices are in some unit.
func Total(bills iter.Seq[*Bill], unit Unit) Totals {
	t := Totals{Unit: unit, Unpriced: []Unpriced{}}
	unpricedAt := map[string]int{}
	for b := range bills {
		t.Requests++
		t.Cost += b.Cost()
		t.promptTokens += b.Usage.Prompt()
		switch {
		case unit != Dollars:
		case b.HasDollars:
			t.pricedPromptTokens += b.Usage.Prompt()
			t.Corrections.Charged += b.Correction.Charged
			t.Corrections.LongWrites += b.Correction.LongWrites
		default:
			if _, known := unpricedAt[b.Model.Name]; !known {
				unpricedAt[b.Model.Name] = len(t.Unpriced)
				t.Unpriced = append(t.Unpriced, Unpriced{Model: b.Model.Name})
			}
			u := &t.Unpriced[unpricedAt[b.Model.Name]]
			u.Requests++
			u.Tokens += int(b.Usage.Sum() + 0.5)
		}
	}
	slices.SortFunc(t.Unpriced, func(a, b Unpriced) int {
		return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Model, b.Model))
	})
	return t
}

// areDollarsTelling reports whether the priced bills hold at least half of the tokens.
func (t *Totals) areDollarsTelling() bool {
	return t.pricedPromptTokens > 0 && t.pricedPromptTokens >= t.promptTokens/2
}
