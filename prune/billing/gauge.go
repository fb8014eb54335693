package billing

// Gauge finds the sessions whose stored results are more than their bills can have held, because something else cut
// them first. Their tokens and costs under other pruning settings are rough.
type Gauge struct {
	ledger   *Ledger
	overfull int
}

// NewGauge returns a gauge that has seen no request.
func (l *Ledger) NewGauge() *Gauge { return &Gauge{ledger: l} }

// Add takes in the tokens of the results in a request's context.
func (g *Gauge) Add(request int, resultTokens float64) {
	if r := &g.ledger.rows[request]; r.isBilled() && resultTokens > r.unprunedPrompt() {
		g.overfull++
	}
}

// IsRough ignores the odd request, whose usage may be incomplete.
func (g *Gauge) IsRough() bool {
	const toleratedShare = 0.05
	return float64(g.overfull) > toleratedShare*float64(g.ledger.Billed)
}
