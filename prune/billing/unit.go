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
