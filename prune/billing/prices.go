package billing

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"prunectl/prune"
	"prunectl/prune/phrase"
)

// Unit is what costs are counted in.
type Unit string

// The units. They are never added together.
const (
	Dollars     Unit = "usd"
	InputTokens Unit = "input-tokens"
)

// Format writes an amount of the unit for people.
func (u Unit) Format(amount float64) string {
	switch {
	case u == InputTokens:
		return phrase.Estimate(amount) + " input tokens"
	case amount > 0 && amount < 0.005:
		return "$" + strconv.FormatFloat(amount, 'f', 4, 64)
	}
	cents := int(math.Round(amount * 100))
	return fmt.Sprintf("$%s.%02d", phrase.Int(cents/100), cents%100)
}

// Cost is one cost in both units. Its dollars mean something only when every model has prices.
type Cost struct{ dollars, inputTokens float64 }

// In returns the cost in a unit.
func (c Cost) In(unit Unit) float64 {
	if unit == Dollars {
		return c.dollars
	}
	return c.inputTokens
}

// Plus adds two costs.
func (c Cost) Plus(d Cost) Cost { return Cost{c.dollars + d.dollars, c.inputTokens + d.inputTokens} }

// lowestInputPrice is $0.001 a million tokens. Some releases recorded dollars a million times too small.
const lowestInputPrice = 1e-9

// equivalents are prices in input tokens.
func equivalents(life time.Duration) prune.Usage {
	prices := prune.Usage{Input: 1, CacheRead: 0.1, CacheWrite: 1.25, Output: 5}
	if life >= longLife {
		prices.CacheWrite = 2
	}
	return prices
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

// setPrices fills in what a model never billed from what it did, at the usual ratios.
func (m *Model) setPrices() {
	m.equivalents = equivalents(m.Life)
	known := pricesOf(m.dollars, m.tokens, prune.Usage{})
	input := known.Input
	if m.tokens.Input == 0 {
		input = max(known.CacheWrite/m.equivalents.CacheWrite, known.CacheRead/m.equivalents.CacheRead)
	}
	m.priced = input >= lowestInputPrice
	m.prices = pricesOf(m.dollars, m.tokens, prune.Usage{
		Input: input, CacheRead: input * m.equivalents.CacheRead, CacheWrite: input * m.equivalents.CacheWrite,
	})
}

func (b *bill) cost(tokens prune.Usage) Cost {
	at := func(prices *prune.Usage) float64 {
		return tokens.Input*prices.Input + tokens.CacheRead*prices.CacheRead +
			tokens.CacheWrite*prices.CacheWrite + tokens.Output*prices.Output
	}
	return Cost{at(&b.prices), at(&b.model.equivalents)}
}

func plus(a, b prune.Usage) prune.Usage {
	return prune.Usage{
		Input: a.Input + b.Input, CacheRead: a.CacheRead + b.CacheRead, CacheWrite: a.CacheWrite + b.CacheWrite, Output: a.Output + b.Output,
	}
}
