package billing

import (
	"time"

	"prunectl/prune"
)

// Bill is a request with the judgement of a book on it. A what-if's bill has another usage, model or life.
// Its digest is that of the judgement alone.
type Bill struct {
	*Request `digest:"-"`
	Model    *Model `digest:"-"`
	// Turn is nil for a request off the active branch.
	Turn  *Turn `digest:"-"`
	Usage prune.Usage
	// Prices are those of one token of each kind, in the book's unit.
	Prices prune.Usage
	// Life is how long the cache keeps what this request leaves in it. shownLife is what the bills say of that, or 0.
	Life, shownLife time.Duration
	Correction      Correction
	LifeSource      LifeSource
	Source          PriceSource
	// IsRepeat: it was billed once, and elsewhere.
	IsRepeat bool
	// Counts: it is no repeat, and within the period that was asked for.
	Counts bool
}

// Correction is dollars that a record leaves out.
type Correction struct {
	// Charged is what the provider billed beyond the sum of the parts.
	Charged float64 `json:"charged"`
	// LongWrites is what writes to the one-hour cache cost beyond the five-minute price.
	LongWrites float64 `json:"longWrites"`
}

// Tokens are all that was paid for, which is more than the usage where the record sums a turn's prompts.
func (b *Bill) Tokens() prune.Usage {
	tokens := b.Usage.Times(b.Prompts)
	tokens.Output = b.Usage.Output
	return tokens
}

// ByKind is the cost of each kind of token.
func (b *Bill) ByKind() prune.Usage { return b.Tokens().At(b.Prices) }

// Cost is the whole cost of the bill.
func (b *Bill) Cost() float64 { return b.ByKind().Sum() }

// WithPrompt bills another prompt in this request's manner: what is not read
// is written if the request recorded a write, and is plain input otherwise.
func (b Bill) WithPrompt(prompt, read float64) Bill {
	u := &b.Usage
	if prompt == u.Prompt() && read == u.CacheRead {
		return b
	}
	b.Prices = b.Model.inTier(b.Prices, u.Prompt(), prompt)
	if u.CacheWrite == 0 {
		u.CacheRead = min(read, prompt)
		u.Input = prompt - u.CacheRead
	} else {
		u.Input = min(u.Input, prompt)
		u.CacheRead = min(read, prompt-u.Input)
		u.CacheWrite = prompt - u.Input - u.CacheRead
	}
	return b
}
