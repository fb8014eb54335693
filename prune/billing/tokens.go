// Package billing estimates tokens, the prompt cache and cost from the bills in a transcript.
//
// [NewRates] learns how many tokens a char is, and its Tokens method is the
// engine's meter. [NewLedger] rebuilds the run with pruning off from the record.
// A [WhatIf] then charges each request of a replay, changing only what pruning changes.
package billing

import "prunectl/prune"

const (
	imageTokens = 1600
	defaultRate = 0.25

	// A rate is learnt only from enough text, and only when it is plausible.
	fewestChars             = 1000
	lowestRate, highestRate = 0.1, 1.0
)

// Rates are tokens per char.
type Rates struct {
	release *prune.Release
	average float64
	// byLine has the rate of each message on the branch; 0 where it has none of its own.
	byLine []float32
}

// NewRates learns from how much each prompt grew over the one before.
func NewRates(c *prune.Conversation) *Rates {
	lastLine := int32(0)
	for _, e := range c.Branch.Entries {
		lastLine = max(lastLine, e.Line)
	}
	rates := &Rates{release: c.Release, average: defaultRate, byLine: make([]float32, lastLine+1)}
	var allTokens float64
	allChars := 0
	for i := 1; i < len(c.Requests); i++ {
		previous, r := &c.Requests[i-1], &c.Requests[i]
		before, after := previous.Reply.Reply.Tokens, r.Reply.Reply.Tokens
		if before.Prompt() == 0 || r.Marked || previous.ModelIndex != r.ModelIndex || previous.Epoch != r.Epoch {
			continue
		}
		var added prune.Size
		for _, m := range r.Added {
			size := c.Release.Size(m)
			added.Chars, added.Images = added.Chars+size.Chars, added.Images+size.Images
		}
		tokens := after.Prompt() - before.Prompt() - before.Output
		if rate := tokens / float64(added.Chars); added.Images == 0 && added.Chars >= fewestChars && rate >= lowestRate && rate <= highestRate {
			allTokens, allChars = allTokens+tokens, allChars+added.Chars
			for _, m := range r.Added {
				rates.byLine[m.Line] = float32(rate)
			}
		}
	}
	if allChars > 0 {
		rates.average = allTokens / float64(allChars)
	}
	return rates
}

// Tokens implements [prune.Meter].
func (r *Rates) Tokens(line int, size prune.Size) float64 {
	rate := r.average
	if r.byLine[line] != 0 {
		rate = float64(r.byLine[line])
	}
	return float64(size.Chars-size.Images*prune.ImageChars)*rate + float64(size.Images*imageTokens)
}

func (r *Rates) total(messages []*prune.Message) (tokens float64) {
	for _, m := range messages {
		tokens += r.Tokens(m.Line, r.release.Size(m))
	}
	return tokens
}
