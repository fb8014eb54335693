package prune

import "cmp"

// Prices are what a model charges, in dollars for one token.
type Prices struct {
	Base Usage
	// Tiers are in ascending order of size.
	Tiers []Tier
}

// Tier has the prices of a whole request whose prompt is larger than a size.
type Tier struct {
	AboveTokens float64
	Prices      Usage
}

// OrInput fills in a price list that has 0 for what it does not state: such a read or write costs as input.
func (u Usage) OrInput() Usage {
	u.CacheRead, u.CacheWrite = cmp.Or(u.CacheRead, u.Input), cmp.Or(u.CacheWrite, u.Input)
	return u
}
