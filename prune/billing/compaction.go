package billing

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/marker"
)

// Compaction is the requests that a compaction makes. They are paid for, and no transcript holds them.
type Compaction struct {
	// After is the last of the statement's Requests before it.
	After int
	// FlushTokens is the prompt of the memory flush, where that leaves no turn on record; else 0.
	FlushTokens float64
	// DroppedTokens is what the summariser reads, and WrittenTokens what it writes.
	DroppedTokens, WrittenTokens float64
	// SummaryTokens is the size of the summary that is stored.
	SummaryTokens float64
}

// SummarisedChars is how much of a tool result the summariser gets.
const SummarisedChars = 2000

// NewCompaction estimates the requests that put a summary in place of some history, after a prompt of some size.
func NewCompaction(release *prune.Release, prompt, dropped, summary float64) Compaction {
	c := Compaction{DroppedTokens: min(dropped, prompt), WrittenTokens: summary, SummaryTokens: summary}
	if release.FlushesOffRecord {
		// Its summariser writes from one to two times what is stored.
		c.FlushTokens, c.WrittenTokens = prompt, 1.5*summary
	}
	return c
}

// Cost prices the requests like the one before them. They have other tools, so they read nothing from the cache.
func (c *Compaction) Cost(before *Bill) float64 {
	fresh := before.Prices.Input
	if before.Model.Writes {
		fresh = before.Prices.CacheWrite
	}
	return (c.FlushTokens+c.DroppedTokens)*fresh + c.WrittenTokens*before.Prices.Output
}

// addCompactions adds those of the branch that follow a billed request.
func (w *walk) addCompactions() {
	c, rates := w.ledger.conversation, w.ledger.rates
	after, earlierSummary := -1, 0.0
	for _, compaction := range c.Compactions() {
		first := after + 1
		for after+1 < len(w.Requests) && w.Requests[after+1].Epoch <= compaction.Epoch {
			after++
		}
		dropped := earlierSummary
		for _, m := range compaction.Dropped {
			size := c.Release.Size(m)
			if m.Role == prune.RoleToolResult {
				size = prune.Size{Chars: min(size.Chars-size.Images*prune.ImageChars, SummarisedChars)}
			}
			dropped += rates.Of(m.Line).Amount(size).Tokens
		}
		earlierSummary = rates.summaryTokens(compaction.Entry)
		if after < 0 {
			continue
		}
		made := NewCompaction(c.Release, w.Requests[after].Recorded.Sum(), dropped, earlierSummary)
		made.After = after
		isFlush := func(r Request) bool { return w.Turns[r.TurnIndex].Job == marker.FlushJob }
		if first > after || slices.ContainsFunc(w.Requests[first:after+1], isFlush) {
			made.FlushTokens = 0
		}
		w.Compactions = append(w.Compactions, made)
	}
}
