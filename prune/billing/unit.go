package billing

// Unit is what costs are counted in.
type Unit string

// The units. They are never added together.
const (
	Dollars     Unit = "usd"
	InputTokens Unit = "input-tokens"
)
