package billing

import (
	"math"
	"time"

	"prunectl/prune"
)

// This file gives the bill of a request on other terms.

// OtherModel returns a model that requests might move to, or nil if the book can put no dollars on it.
// It is for one goroutine at a time.
func (b *Book) OtherModel(terms Terms) *Model {
	model := b.modelOf(terms)
	if _, source := model.listPrices(0, 0); b.Unit != Dollars || source == NoPrice {
		return nil
	}
	return &model
}

// HasCache reports whether requests to the model read a cache. One that has no bills is taken to have one.
func (m *Model) HasCache() bool { return m.Caches || len(m.bills) == 0 }

// HasBreakpoints reports whether the model's cache has entries only where a request wrote one.
func (m *Model) HasBreakpoints() bool { return m.Writes || len(m.bills) == 0 && m.Cache.HasBreakpoints }

// OnModel returns the bill at another model's prices, with that model's kind of cache.
func (b Bill) OnModel(m *Model) Bill {
	was := b
	b.Model = m
	b.Prices, b.Source = m.listPrices(b.Start, b.Usage.Prompt())
	b.Life, b.LifeSource = m.life(m.longerLife)
	if m.Cache.TakesRetention {
		// The retention is set for the agent, so it goes along.
		b.Life = ShortLife
		if was.Model.Cache.TakesRetention {
			b = b.WithRetention(was.Life)
		}
	}
	b.Usage = was.usageOn(m)
	return b
}

// usageOn returns the bill's tokens as another model's kind of cache would have billed them.
func (b *Bill) usageOn(m *Model) prune.Usage {
	u := b.Usage
	switch {
	case !m.HasCache():
		u.Input, u.CacheRead, u.CacheWrite = u.Prompt(), 0, 0
	case !m.HasBreakpoints():
		u.Input, u.CacheWrite = u.Input+u.CacheWrite, 0
	case !b.Model.HasBreakpoints():
		u.Input, u.CacheWrite = 0, u.Input
	}
	return u
}

// WithRetention returns the bill with another life for its cache, where that can be asked for.
func (b Bill) WithRetention(life time.Duration) Bill {
	if !b.IsPricedFor(life) {
		b.Life = life
		b.Prices.CacheWrite = b.Prices.Input * b.Model.Cache.writeFactor(life)
	}
	return b
}

// IsPricedFor reports whether asking for some life would leave the bill as it is. A bill's price goes by the bills
// alone, so one whose hour is known only from the config is still at the five-minute price.
func (b *Bill) IsPricedFor(life time.Duration) bool {
	isOnlyConfigured := life == LongLife && b.LifeSource == LifeFromConfig
	return b.Life == life && !isOnlyConfigured || !b.Model.Cache.TakesRetention || !b.Model.HasBreakpoints()
}

// CostOn is what a bill's tokens would have cost on another model of its book, with the same luck in the cache.
// It is false where either model has no known price in dollars.
func (b *Bill) CostOn(model *Model) (float64, bool) {
	moved := *b
	moved.Model, moved.Usage = model, b.usageOn(model)
	moved.priceFromList()
	return moved.Cost(), !model.isInUnits && b.Source != NoPrice && moved.Source != NoPrice
}

// ListPrices returns what a small prompt to the model costs today.
func (m *Model) ListPrices() prune.Usage {
	prices, _ := m.listPrices(math.MaxInt64, 0)
	return prices
}
