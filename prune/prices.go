package prune

// Prices are what a model charges, in dollars for one token. A read or write price of 0 is one that is not stated.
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
