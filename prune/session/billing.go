package session

import (
	"strings"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
)

// Statement returns the facts of the session's bills.
func (s *Session) Statement() *billing.Statement {
	return billing.NewStatement(s.Ledger, billing.Session{
		Key: s.Found.Key, Label: s.Found.Label, Channel: s.Found.Channel,
		Agent: s.Found.Agent, Began: s.Transcript.Began, Entries: s.Transcript.Entries,
		TermsOf: func(model prune.Model) billing.Terms { return TermsOf(s.Config, model) },
		PathOf:  s.Transcript.TellingArgument,
	})
}

// TermsOf returns what some settings say of a model's prices and cache.
func TermsOf(resolved *config.Resolved, model prune.Model) billing.Terms {
	prices, hasPrices := resolved.Price(model)
	terms := billing.Terms{
		Model: model, Life: resolved.CacheLife,
		Prices: prices.Value, HasPrices: hasPrices && !resolved.RecordedOnly, RecordedOnly: resolved.RecordedOnly,
		IsSubscribed: resolved.Auth.Value == config.OAuth && strings.EqualFold(model.Provider, "anthropic"),
	}
	if retention := resolved.CacheRetention(model); retention.Source != config.SourceDefault {
		terms.Retention = retention.Value
	}
	return terms
}

// Outline returns what the context of each request of the statement held.
func (s *Session) Outline(statement *billing.Statement) *billing.Outline {
	walk, outliner := s.NewWalk(s.Config.Settings), billing.NewOutliner(s.Ledger)
	for i := range statement.Requests {
		context, sizes := walk.Measure(statement.Requests[i].Index)
		outliner.Follow(context, sizes.ImageCleanup.Chars)
	}
	return outliner.Outline
}

// Book prices the session by itself.
func (s *Session) Book() *billing.Book {
	return billing.NewBook([]*billing.Statement{s.Statement()}, func(int64) bool { return true })
}
