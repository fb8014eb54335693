package history

import (
	"slices"

	"prunectl/prune"
)

// CleanedUpAtOnce is the obvious way to a request's history: one stretch, with nothing settled and no run.
func (c *Conversation) CleanedUpAtOnce(r *Request, model prune.Model, to prune.Route) []*prune.Message {
	if r != &c.Pending {
		r = &c.Requests[r.cleanedAt]
		model = *r.Model()
	}
	from, end := c.lastBoundary(r), int(r.turnStart)
	if end < from.first {
		return nil
	}
	if c.Release.LimitsLoad {
		from = c.loadLimit(from, r, to.WindowTokens)
	}
	if from.first > end {
		return nil
	}
	cleaner := newCleaner(c.Release, c.Texts, cleanupRulesFor(model, c.Release))
	if from.summary != nil {
		cleaner.compactedAt = from.summary.Time
	}
	messages := c.appendVisible(nil, from, from.first, end)
	return slices.Clone(cleaner.clean(stretch{messages: messages, endsHistory: true}).messages)
}

// MessagesCleaned counts the messages that have gone through cleanup, each as often as it did.
func (b *Builder) MessagesCleaned() (count int) {
	for _, s := range b.settlers {
		count += s.messagesCleaned
	}
	return count
}
