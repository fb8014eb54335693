package billing

import (
	"cmp"
	"time"

	"prunectl/prune"
)

// Bill is what one request used, and at what prices.
type Bill struct {
	Line       int
	Start, End int64 // Unix milliseconds
	Model      *Model
	// Usage is that of one prompt, even where the record sums a turn's. The prices then make up for it.
	Usage  prune.Usage
	prices prices
	// Correction is what was added to the recorded dollars, and why.
	Correction Correction
}

// prices are those of one token of each kind.
type prices struct{ input, read, write, output Cost }

// Correction is dollars that a record leaves out.
type Correction struct {
	// Charged is what the provider billed beyond the sum of the parts.
	Charged float64
	// LongWrites is what writes to the one-hour cache cost beyond the five-minute price.
	LongWrites float64
}

// Plus adds two corrections.
func (c Correction) Plus(d Correction) Correction {
	return Correction{c.Charged + d.Charged, c.LongWrites + d.LongWrites}
}

// Kinds is a cost by kind of token.
type Kinds struct{ Input, CacheRead, CacheWrite, Output Cost }

// Plus adds two costs by kind.
func (k Kinds) Plus(l Kinds) Kinds {
	return Kinds{k.Input.Plus(l.Input), k.CacheRead.Plus(l.CacheRead), k.CacheWrite.Plus(l.CacheWrite), k.Output.Plus(l.Output)}
}

// ByKind prices the bill.
func (b *Bill) ByKind() Kinds {
	u, p := &b.Usage, &b.prices
	return Kinds{p.input.times(u.Input), p.read.times(u.CacheRead), p.write.times(u.CacheWrite), p.output.times(u.Output)}
}

// Cost is the whole cost of the bill.
func (b *Bill) Cost() Cost {
	k := b.ByKind()
	return k.Input.Plus(k.CacheRead).Plus(k.CacheWrite).Plus(k.Output)
}

// IsPriced reports whether the bill has dollars.
func (b *Bill) IsPriced() bool { return b.prices.input.dollars > 0 }

// withPrompt bills another prompt in this request's manner: what is not read
// is written if the request recorded a write, and is plain input otherwise.
func (b Bill) withPrompt(prompt, read float64) Bill {
	u := &b.Usage
	switch {
	case prompt == u.Prompt() && read == u.CacheRead:
	case u.CacheWrite == 0:
		u.CacheRead = min(read, prompt)
		u.Input = prompt - u.CacheRead
	default:
		u.Input = min(u.Input, prompt)
		u.CacheRead = min(read, prompt-u.Input)
		u.CacheWrite = prompt - u.Input - u.CacheRead
	}
	return b
}

// since is the idle time between an earlier request and this one.
func (b *Bill) since(earlier *Bill) time.Duration {
	return time.Duration(b.Start-earlier.End) * time.Millisecond
}

// newBill reads the usage on an entry. It has no prices yet.
func newBill(reply *prune.Message, end int64, model *Model) Bill {
	u := reply.Reply.Tokens
	if share := reply.Reply.PromptTokens() / u.Prompt(); share != 1 {
		u.Input, u.CacheRead, u.CacheWrite = u.Input*share, u.CacheRead*share, u.CacheWrite*share
	}
	return Bill{Line: reply.Line, Start: cmp.Or(reply.Time, end), End: end, Model: model, Usage: u}
}
