package billing

import (
	"strings"
	"sync"
	"time"

	"prunectl/prune"
	"prunectl/prune/catalog"
)

// Model is a model as one account pays for it.
type Model struct {
	prune.Model
	// Name is provider/id.
	Name string
	// IsFlatPlan: it is reached through a subscription, so nobody pays the dollars that its bills record.
	IsFlatPlan bool
	*evidence
	terms Terms
	// isInUnits: the book has too few dollars, and prices every model alike.
	isInUnits bool
}

// evidence is what all the bills of a book tell about one model. What only goes into the prices and the life of
// each bill is left out of its digest, or any new bill would change that.
type evidence struct {
	Cache Cache
	// Caches: some request to it read or wrote the cache. Writes: some request recorded a write.
	Caches, Writes bool

	bills  []*Bill `digest:"-"`
	probes []probe `digest:"-"`
	// longerLife is set where the probes show more than the usual life of a cache without breakpoints.
	longerLife time.Duration
	// byDay scores the probes of a cache with breakpoints, and longDays are those on which it lived an hour.
	byDay    map[int64]score `digest:"-"`
	longDays []stretch       `digest:"-"`
	// systemByDay scores the reads of the system prompt after a pause, where the config asks for an hour.
	systemByDay map[int64]score `digest:"-"`

	// tokens and dollars are summed over the requests that record their prices part by part.
	tokens, dollars prune.Usage `digest:"-"`
	// lenders are the bills that have prices of their own, oldest first. tiers is what they show of tiers.
	lenders []*Bill `digest:"-"`
	tiers   prune.Prices
	listed  func() (prune.Prices, bool)
}

func newEvidence(model prune.Model) *evidence {
	listed := sync.OnceValues(func() (prune.Prices, bool) {
		entry, isListed := catalog.Lookup(model)
		return entry.Prices, isListed
	})
	return &evidence{Cache: CacheOf(model), systemByDay: map[int64]score{}, listed: listed}
}

// modelOf returns a model on some terms, with the evidence that it shares with every other account.
func (b *Book) modelOf(terms Terms) Model {
	m := Model{Model: terms.Model, Name: terms.Model.String(), IsFlatPlan: isFlatPlan(terms), terms: terms}
	key := strings.ToLower(m.Name)
	if b.evidence[key] == nil {
		b.evidence[key] = newEvidence(terms.Model)
	}
	m.evidence = b.evidence[key]
	return m
}

func (e *evidence) observe(b *Bill) {
	e.bills = append(e.bills, b)
	e.Caches = e.Caches || b.Usage.CacheRead+b.Usage.CacheWrite > 0
	e.Writes = e.Writes || b.Usage.CacheWrite > 0
	if tokens := b.Tokens(); arePlausible(b.Charge.Dollars, tokens) {
		e.tokens = e.tokens.Plus(tokens)
		e.dollars = e.dollars.Plus(b.Charge.Dollars)
	}
}

// IsUnmetered reports whether the model may cost something, and has no bill in the book to say how much.
func (m *Model) IsUnmetered() bool {
	_, source := m.listPrices(0, 0)
	return len(m.bills) == 0 && source != Free && !catalog.IsFree(m.Model)
}

func isFlatPlan(terms Terms) bool {
	switch strings.ToLower(terms.Model.Provider) {
	case "openai-codex", "github-copilot", "claude-cli":
		return true
	}
	return terms.IsSubscribed
}
