package history

import "prunectl/prune"

// CleanedUpAtOnce is the obvious way to the next request's history: one stretch, with nothing settled.
func (c *Conversation) CleanedUpAtOnce() []*prune.Message {
	from, cleaner := c.lastBoundary(&c.Pending), newCleaner(c.Release, c.Texts)
	if cleaner.rules = cleanupRulesFor(c.Model, c.Release); from.summary != nil {
		cleaner.compactedAt = from.summary.Time
	}
	return cleaner.clean(stretch{c.appendGiven(nil, from, from.first, len(c.Messages)), true}).messages
}
