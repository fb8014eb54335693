package billing

import (
	"fmt"
	"math"
	"strconv"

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
	case amount < 0:
		return "-" + u.Format(-amount)
	case u == InputTokens:
		return phrase.Rounded(amount) + " units"
	case amount > 0 && amount < 0.005:
		return "$" + strconv.FormatFloat(amount, 'f', 4, 64)
	}
	cents := int(math.Round(min(amount, 1e15) * 100))
	return fmt.Sprintf("$%s.%02d", phrase.Int(cents/100), cents%100)
}

// Cost is one cost in both units. A request without prices adds no dollars.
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

// Minus takes d from c.
func (c Cost) Minus(d Cost) Cost { return c.Plus(d.times(-1)) }

func (c Cost) times(n float64) Cost { return Cost{c.dollars * n, c.inputTokens * n} }

// beyond is how much more c is than d, or 0.
func (c Cost) beyond(d Cost) Cost {
	return Cost{max(0, c.dollars-d.dollars), max(0, c.inputTokens-d.inputTokens)}
}

// Coverage counts the prompt tokens of some bills, and of those among them that have prices.
type Coverage struct{ all, priced float64 }

// Add takes in a bill.
func (c *Coverage) Add(b *Bill) {
	c.all += b.Usage.Prompt()
	if b.IsPriced() {
		c.priced += b.Usage.Prompt()
	}
}

// Unit is dollars when the priced bills hold at least half of the tokens, so that a free local model does not hide them.
func (c Coverage) Unit() Unit {
	if c.priced > 0 && c.priced >= c.all/2 {
		return Dollars
	}
	return InputTokens
}
