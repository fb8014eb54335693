package billing

import (
	"cmp"
	"math"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/catalog"
)

// PriceSource is where a bill's prices come from.
type PriceSource uint8

// The sources. A bill takes the first of those from Recorded on that has any prices.
const (
	NoPrice PriceSource = iota
	// Free: the model runs locally, or is offered for nothing.
	Free
	Recorded
	// Given prices are those of a flag or a config.
	Given
	// Borrowed prices are those of the model's nearest bill that has some.
	Borrowed
	Catalogue
)

// HasDollars reports whether a bill adds to a total in dollars.
func (s PriceSource) HasDollars() bool { return s >= Recorded }

// IsListPrice reports whether the dollars are what the tokens would cost, and not what a record says they did.
func (s PriceSource) IsListPrice() bool { return s > Recorded }

// What each kind of token costs, in input tokens.
const (
	readFactor       = 0.1
	shortWriteFactor = 1.25
	longWriteFactor  = 2
	outputFactor     = 5
)

var usualRatios = prune.Usage{Input: 1, CacheRead: readFactor, CacheWrite: shortWriteFactor, Output: outputFactor}

func (m *Model) unitPrices(life time.Duration) prune.Usage {
	prices := usualRatios
	prices.CacheWrite = m.Cache.writeFactor(life)
	return prices
}

// arePlausible reports whether some dollars give an input price of at least $0.001 a million tokens.
// Some releases recorded dollars a million times too small.
func arePlausible(dollars, tokens prune.Usage) bool {
	const lowestInputPrice = 1e-9
	prompt := prune.Usage{Input: dollars.Input, CacheRead: dollars.CacheRead, CacheWrite: dollars.CacheWrite}
	return pricesOf(prompt, tokens, usualRatios).Input >= lowestInputPrice
}

// pricesOf divides dollars by tokens, kind by kind. A kind with no tokens is in proportion to some other prices.
func pricesOf(dollars, tokens, like prune.Usage) prune.Usage {
	price := func(dollars, tokens, otherwise float64) float64 {
		if tokens == 0 {
			return otherwise
		}
		return dollars / tokens
	}
	// The write comes last, as its price also depends on the cache's life.
	scale := cmp.Or(
		price(dollars.Input, tokens.Input*like.Input, 0),
		price(dollars.CacheRead, tokens.CacheRead*like.CacheRead, 0),
		price(dollars.Output, tokens.Output*like.Output, 0),
		price(dollars.CacheWrite, tokens.CacheWrite*like.CacheWrite, 0),
	)
	return prune.Usage{
		Input:      price(dollars.Input, tokens.Input, scale*like.Input),
		CacheRead:  price(dollars.CacheRead, tokens.CacheRead, scale*like.CacheRead),
		CacheWrite: price(dollars.CacheWrite, tokens.CacheWrite, scale*like.CacheWrite),
		Output:     price(dollars.Output, tokens.Output, scale*like.Output),
	}
}

// proportions are prices that show how a model's kinds of token stand to each other.
func (m *Model) proportions() prune.Usage {
	like := usualRatios
	if m.terms.HasPrices && m.terms.Prices.Base.Input > 0 {
		like = m.terms.Prices.Base
	} else if listed, isListed := m.listed(); isListed && !m.terms.RecordedOnly {
		like = listed.Base.OrInput()
	}
	if m.tokens.Prompt() > 0 {
		like = pricesOf(m.dollars, m.tokens, like)
	}
	if m.Cache.HasBreakpoints {
		// The mean may be of writes with either life.
		like.CacheWrite = shortWriteFactor * like.Input
	}
	return like
}

// priceFromRecord gives a bill the prices that it records, if any. like are its model's proportions.
func (b *Bill) priceFromRecord(like prune.Usage) {
	tokens, charge := b.Tokens(), &b.Charge
	dollars := charge.Dollars
	hasParts := arePlausible(dollars, tokens)
	if !hasParts {
		dollars = tokens.At(like)
		dollars = dollars.Times(charge.Total / max(dollars.Sum(), math.SmallestNonzeroFloat32))
		if !charge.IsProviderBilled && !arePlausible(dollars, tokens) {
			return
		}
	}
	b.Source, b.Prices = Recorded, pricesOf(dollars, tokens, like)
	if tokens.CacheWrite == 0 {
		b.Prices.CacheWrite = b.withLongWrites(b.Prices)
	}
	switch {
	case charge.IsProviderBilled:
		b.correctToCharge(dollars.Sum(), hasParts)
	case hasParts && !charge.StatesLongWrites:
		b.correctLongWrites()
	}
}

// correctToCharge scales the prices to what the provider itself billed.
func (b *Bill) correctToCharge(parts float64, areRecorded bool) {
	// With a key of the user's own, OpenRouter bills only its fee, and the model's maker bills the parts.
	const fee, tolerance = 0.05, 0.1
	charged := b.Charge.Total
	if areRecorded {
		if math.Abs(charged-fee*parts) <= tolerance*fee*parts {
			charged += parts
		}
		b.Prices = b.Prices.Times(charged / parts)
	}
	b.Correction.Charged = charged - b.Charge.Dollars.Sum()
}

// correctLongWrites mends a write to the one-hour cache that was recorded at the five-minute price.
func (b *Bill) correctLongWrites() {
	const halfway = (shortWriteFactor + longWriteFactor) / 2
	if due := b.withLongWrites(b.Prices); b.Prices.CacheWrite < halfway*b.Prices.Input {
		b.Correction.LongWrites = (due - b.Prices.CacheWrite) * b.Tokens().CacheWrite
		b.Prices.CacheWrite = due
	}
}

// withLongWrites returns a bill's mean price of a write, given the prices of the five-minute cache.
// It goes by the bills alone, since today's config may not be the one that they ran under.
func (b *Bill) withLongWrites(short prune.Usage) float64 {
	if !b.Model.Cache.HasBreakpoints || b.shownLife != LongLife {
		return short.CacheWrite
	}
	longShare := 1.0
	if written := b.Tokens().CacheWrite; b.Charge.StatesLongWrites && written > 0 {
		longShare = min(1, b.Charge.LongWrites/written)
	}
	return short.CacheWrite + longShare*(longWriteFactor*short.Input-short.CacheWrite)
}

// priceFromList gives a bill the first list price that there is for its model.
func (b *Bill) priceFromList() {
	b.Prices, b.Source = b.Model.listPrices(b.Start, b.Usage.Prompt())
	b.Prices.CacheWrite = b.withLongWrites(b.Prices)
}

// listPrices returns what a prompt of some size would have cost at some moment, with writes for five minutes.
func (m *Model) listPrices(moment int64, prompt float64) (prune.Usage, PriceSource) {
	switch given := m.terms.Prices; {
	case m.terms.RecordedOnly:
		return prune.Usage{}, NoPrice
	case m.terms.HasPrices && given.Base.Sum() > 0:
		return tierFor(given, prompt), Given
	case m.terms.HasPrices:
		return prune.Usage{}, Free
	case len(m.lenders) > 0:
		lender := m.nearestLender(moment)
		prices := m.inTier(lender.Prices, lender.Usage.Prompt(), prompt)
		if m.Cache.HasBreakpoints && lender.shownLife == LongLife {
			prices.CacheWrite = shortWriteFactor * prices.Input
		}
		return prices, Borrowed
	case catalog.IsFree(m.Model):
		return prune.Usage{}, Free
	}
	if listed, isListed := m.listed(); isListed {
		return listed.Base.OrInput(), Catalogue
	}
	return prune.Usage{}, NoPrice
}

func (e *evidence) nearestLender(moment int64) *Bill {
	after, _ := slices.BinarySearchFunc(e.lenders, moment, func(b *Bill, moment int64) int {
		return cmp.Compare(b.Start, moment)
	})
	earlier, later := e.lenders[max(0, after-1)], e.lenders[min(after, len(e.lenders)-1)]
	if moment-earlier.Start <= later.Start-moment {
		return earlier
	}
	return later
}

// inOrderOfStart is a stable sort. It sorts the times apart from the bills, which lie scattered in memory.
func inOrderOfStart(bills []*Bill) []*Bill {
	type place struct {
		start int64
		index int
	}
	places := make([]place, len(bills))
	for i, b := range bills {
		places[i] = place{b.Start, i}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.start, b.start), a.index-b.index) })
	sorted := make([]*Bill, len(bills))
	for i, p := range places {
		sorted[i] = bills[p.index]
	}
	return sorted
}

// settlePrices prices every bill of one model.
func (e *evidence) settlePrices() {
	var model *Model
	var like prune.Usage
	for _, b := range e.bills {
		if b.Model != model {
			model, like = b.Model, b.Model.proportions()
		}
		if b.priceFromRecord(like); b.Prices.Input > 0 {
			e.lenders = append(e.lenders, b)
		}
	}
	e.lenders = inOrderOfStart(e.lenders)
	e.tiers = tiersShownBy(e.lenders)
	for _, b := range e.bills {
		if b.Source != Recorded {
			b.priceFromList()
		}
	}
}
