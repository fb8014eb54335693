package billing

import (
	"cmp"
	"strings"
	"time"

	"prunectl/prune"
)

// The two lives that a provider's cache can have.
const (
	ShortLife = 5 * time.Minute
	LongLife  = time.Hour
)

// What each kind of token costs, in input tokens.
const (
	readFactor       = 0.1
	shortWriteFactor = 1.25
	longWriteFactor  = 2
	outputFactor     = 5
)

// lowestInputPrice is $0.001 a million tokens. Some releases recorded dollars a million times too small.
const lowestInputPrice = 1e-9

// noDollars is too little to scale: dividing by it could overflow.
const noDollars = 1e-30

func writeFactor(life time.Duration) float64 {
	if life >= LongLife {
		return longWriteFactor
	}
	return shortWriteFactor
}

// Model is what a session's bills tell about one model.
type Model struct {
	prune.Model
	// Name is provider/id.
	Name string
	// Life is how long its cache lives.
	Life       time.Duration
	LifeSource string
	// Caches: some request to it read or wrote the cache. Writes: some request recorded a write.
	Caches, Writes bool

	// billedLife is the life that the bills themselves show, or 0.
	billedLife time.Duration
	// After a gap that only a long life survives, alive requests found the cache and dead ones did not.
	alive, dead int
	// tokens and dollars are summed over the requests that have prices.
	tokens, dollars prune.Usage
}

func newModel(terms Terms) Model { return Model{Model: terms.Model, Name: terms.Model.String()} }

func unitPrices(life time.Duration) prune.Usage {
	return prune.Usage{Input: 1, CacheRead: readFactor, CacheWrite: writeFactor(life), Output: outputFactor}
}

// settle gives the models their caches, and the bills their dollars.
func (a *Account) settle() {
	var lastWhole *Bill
	for i := range a.Bills {
		b := &a.Bills[i]
		b.Model.observe(b)
		readsMostOf := func(earlier *Bill) bool { return b.Usage.CacheRead > 0.8*earlier.Usage.Prompt() }
		// A round may miss a live cache, so it can show only that the cache was alive.
		if !b.WasPruned && lastWhole != nil && lastWhole.Model == b.Model && lastWhole.Epoch == b.Epoch {
			b.Model.observeGap(b.Since(lastWhole.Request), readsMostOf(lastWhole))
		} else if b.WasPruned && readsMostOf(&a.Bills[i-1]) {
			b.Model.observeGap(b.Since(a.Bills[i-1].Request), true)
		}
		if !b.WasPruned || a.RemembersPrunes {
			lastWhole = b
		}
	}
	for i := range a.AbandonedBills {
		if b := &a.AbandonedBills[i]; b.Model.tokens.Prompt() == 0 {
			b.Model.observe(b)
		}
	}
	for i, terms := range a.Terms {
		a.Models[i].settleLife(life(terms.Life, "flag"), life(terms.Retention, "cacheRetention in the config"))
	}
	for b := range a.All {
		b.Life = b.Model.Life
		b.price()
	}
}

func life(duration time.Duration, source string) Life {
	if duration == 0 {
		return Life{}
	}
	return Life{duration, source}
}

// IsExplicit reports whether the model's cache is written on request, and has a life that can be chosen.
func (m *Model) IsExplicit() bool {
	return m.Writes && strings.Contains(strings.ToLower(m.ID), "claude")
}

func (m *Model) observe(b *Bill) {
	m.Caches = m.Caches || b.Tokens().CacheRead+b.Tokens().CacheWrite > 0
	m.Writes = m.Writes || b.Tokens().CacheWrite > 0
	if b.Charge.LongWrites > 0 {
		m.billedLife = LongLife
	} else if b.Charge.ShortWrites > 0 {
		m.billedLife = ShortLife
	}
	if dollars := chargedDollars(b); hasPrices(dollars, b.Tokens()) {
		m.tokens, m.dollars = m.tokens.Plus(b.Tokens()), m.dollars.Plus(dollars)
	}
}

func (m *Model) observeGap(gap time.Duration, wasAlive bool) {
	const margin = 30 * time.Second
	switch {
	case gap < ShortLife+margin || gap > LongLife:
	case wasAlive:
		m.alive++
	default:
		m.dead++
	}
}

// Life is a cache's life and what says so. The zero value says nothing.
type Life struct {
	Duration time.Duration
	Source   string
}

// settleLife takes the first that tells: the user, the usage, the gaps, the config.
func (m *Model) settleLife(given, configured Life) {
	const fewestAlive = 3
	switch {
	case m.billedLife != 0:
	case m.alive > m.dead && m.alive >= fewestAlive:
		m.billedLife = LongLife
	case m.dead > m.alive && m.Caches:
		m.billedLife = ShortLife
	}
	billed, assumed := Life{}, Life{ShortLife, "assumed"}
	if m.billedLife != 0 {
		billed = Life{m.billedLife, "read from the bills"}
	}
	if !m.Caches {
		assumed.Source = "assumed; no caching on record"
	}
	life := cmp.Or(given, billed, configured, assumed)
	m.Life, m.LifeSource = life.Duration, life.Source
}

// chargedDollars returns the recorded dollars, scaled to what the provider itself charged where that is on record.
func chargedDollars(b *Bill) prune.Usage {
	parts := b.Charge.Dollars
	if b.Charge.Charged == 0 {
		return parts
	}
	if parts.Sum() < noDollars {
		t := b.Tokens()
		parts = prune.Usage{Input: t.Input, CacheRead: t.CacheRead * readFactor, CacheWrite: t.CacheWrite * shortWriteFactor, Output: t.Output * outputFactor}
	}
	scale := b.Charge.Charged / parts.Sum()
	return prune.Usage{Input: parts.Input * scale, CacheRead: parts.CacheRead * scale, CacheWrite: parts.CacheWrite * scale, Output: parts.Output * scale}
}

// inputPrice is the price of an input token, or where there was none, what the other prices suggest.
func inputPrice(dollars, tokens prune.Usage) float64 {
	p := pricesOf(dollars, tokens, prune.Usage{})
	return cmp.Or(p.Input, p.CacheRead/readFactor, p.CacheWrite/shortWriteFactor)
}

func hasPrices(dollars, tokens prune.Usage) bool {
	return inputPrice(dollars, tokens) >= lowestInputPrice
}

// pricesOf divides dollars by tokens, key by key, and falls back where there were no tokens.
func pricesOf(dollars, tokens, fallback prune.Usage) prune.Usage {
	price := func(dollars, tokens, fallback float64) float64 {
		if tokens == 0 {
			return fallback
		}
		return dollars / tokens
	}
	return prune.Usage{
		Input:      price(dollars.Input, tokens.Input, fallback.Input),
		CacheRead:  price(dollars.CacheRead, tokens.CacheRead, fallback.CacheRead),
		CacheWrite: price(dollars.CacheWrite, tokens.CacheWrite, fallback.CacheWrite),
		Output:     price(dollars.Output, tokens.Output, fallback.Output),
	}
}

// usualPrices are the model's own, and the usual ratios for what it never billed.
func (m *Model) usualPrices() prune.Usage {
	input := inputPrice(m.dollars, m.tokens)
	return pricesOf(m.dollars, m.tokens, prune.Usage{
		Input: input, CacheRead: input * readFactor, CacheWrite: input * writeFactor(m.Life), Output: input * outputFactor,
	})
}

// price gives a bill the prices of its own record, corrected.
func (b *Bill) price() {
	dollars := chargedDollars(b)
	if !hasPrices(dollars, b.Tokens()) {
		return
	}
	own := pricesOf(dollars, b.Tokens(), b.Model.usualPrices())
	own.Input = max(own.Input, lowestInputPrice)
	b.Correction.Charged = dollars.Sum() - b.Charge.Dollars.Sum()
	if due, isUnderpriced := b.Model.dueForWrites(b, own); isUnderpriced {
		b.Correction.LongWrites = (due - own.CacheWrite) * b.Tokens().CacheWrite
		own.CacheWrite = due
	}
	b.Prices, b.HasDollars = own, true
}

// dueForWrites returns the mean price of a reply's writes, and whether those to Claude's one-hour cache were recorded
// at the five-minute price. It goes by the bills alone, since today's config may not be the one that they ran under.
func (m *Model) dueForWrites(b *Bill, prices prune.Usage) (due float64, isUnderpriced bool) {
	longShare := 0.0
	if named := b.Charge.ShortWrites + b.Charge.LongWrites; named > 0 {
		longShare = b.Charge.LongWrites / named
	} else if m.billedLife == LongLife {
		longShare = 1
	}
	short := shortWriteFactor * prices.Input
	due = short + longShare*(longWriteFactor*prices.Input-short)
	return due, longShare > 0 && b.Charge.Charged == 0 && prices.CacheWrite < (short+due)/2 && m.IsExplicit()
}
