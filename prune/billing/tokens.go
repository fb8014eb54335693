package billing

import (
	"prunectl/prune"
	"prunectl/prune/history"
)

const (
	defaultRate = 0.25

	// A rate is learnt only from enough text, and only when it is plausible.
	fewestChars             = 1000
	lowestRate, highestRate = 0.1, 1.0
)

// Rates are tokens per char.
type Rates struct {
	release *prune.Release
	average prune.Rate
	// byLine has the rate of each message on the branch; 0 where it has none of its own.
	byLine []float32
}

// NewRates learns from how much each prompt grew over the one before.
func NewRates(c *history.Conversation) *Rates {
	rates := &Rates{release: c.Release, average: defaultRate, byLine: make([]float32, c.Lines)}
	var learnt prune.Amount
	for i := 1; i < len(c.Requests); i++ {
		previous, r := &c.Requests[i-1], &c.Requests[i]
		before, after := previous.Reply.Reply, r.Reply.Reply
		if before.Tokens.Prompt() == 0 || r.Marked || previous.ModelIndex != r.ModelIndex || previous.Epoch != r.Epoch {
			continue
		}
		var added prune.Size
		for _, m := range r.Added {
			size := c.Release.Size(m)
			added.Chars, added.Images = added.Chars+size.Chars, added.Images+size.Images
		}
		tokens := after.PromptTokens() - before.PromptTokens() - before.Tokens.Output
		rate := tokens / float64(added.Chars)
		if added.Images == 0 && added.Chars >= fewestChars && rate >= lowestRate && rate <= highestRate {
			learnt = learnt.Plus(prune.Amount{Chars: added.Chars, Tokens: tokens})
			for _, m := range r.Added {
				rates.byLine[m.Line] = float32(rate)
			}
		}
	}
	if learnt.Chars > 0 {
		rates.average = prune.Rate(learnt.Tokens / float64(learnt.Chars))
	}
	return rates
}

// Of returns the rate of the message on a line.
func (r *Rates) Of(line int) prune.Rate {
	if own := r.byLine[line]; own != 0 {
		return prune.Rate(own)
	}
	return r.average
}

func (r *Rates) tokens(messages ...*prune.Message) (tokens float64) {
	for _, m := range messages {
		tokens += r.Of(m.Line).Amount(r.release.Size(m)).Tokens
	}
	return tokens
}

func (r *Rates) summaryTokens(compaction *prune.Entry) float64 {
	return float64(compaction.SummaryChars) * float64(r.average)
}
