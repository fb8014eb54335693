package transcript

import (
	"math"

	"github.com/go-faster/jx"

	"prunectl/prune"
	"prunectl/prune/internal/lenient"
)

func (p *parser) readUsage(reply *prune.Reply) {
	counted, nonZero := false, false
	count := func() float64 {
		p.Expect(jx.Number)
		n := p.Number()
		counted = true
		nonZero = nonZero || n != 0
		p.IsMisshapen = p.IsMisshapen || n >= absurd
		return math.Round(plausible(n))
	}
	for key := range p.Object() {
		if part := usagePart(key, &reply.Tokens); part != nil {
			*part = count()
			continue
		}
		switch string(key) {
		case "totalTokens", "total":
			reply.TotalTokens = count()
		case "contextUsage":
			reply.ContextTokens = p.readContextUsage()
		case "cacheWrite1h":
			reply.Charge.StatesLongWrites = p.Next() == jx.Number
			reply.Charge.LongWrites = plausible(p.Number())
		case "cost":
			p.readCost(&reply.Charge)
		default:
			p.Skip()
		}
	}
	reply.Unbilled = counted && !nonZero
}

// readContextUsage returns the size of the prompt where the record vouches for it, and else 0.
func (p *parser) readContextUsage() float64 {
	tokens, isAvailable := 0.0, false
	for key := range p.Object() {
		switch string(key) {
		case "state":
			isAvailable = p.text() == "available"
		case "promptTokens":
			tokens = math.Round(plausible(p.Number()))
		default:
			p.Skip()
		}
	}
	if !isAvailable {
		return 0
	}
	return tokens
}

func (p *parser) readCost(charge *prune.Charge) {
	if p.shortcut == NoCharges {
		p.Skip()
		return
	}
	var total []byte
	isProviderBilled := false
	for key := range p.Object() {
		switch part := usagePart(key, &charge.Dollars); {
		case part != nil:
			*part = plausible(p.Number())
		case string(key) == "total" && p.Next() == jx.Number:
			total = p.Raw()
		case string(key) == "totalOrigin":
			isProviderBilled = p.text() == "provider-billed"
		default:
			p.Skip()
		}
	}
	if total != nil && (isProviderBilled || charge.Dollars.Sum() == 0) {
		dollars := lenient.ParseNumber(total)
		charge.Total = plausible(dollars)
		charge.IsProviderBilled = isProviderBilled && charge.Total == dollars
	}
}

func usagePart(key []byte, usage *prune.Usage) *float64 {
	switch string(key) {
	case "input":
		return &usage.Input
	case "output":
		return &usage.Output
	case "cacheRead":
		return &usage.CacheRead
	case "cacheWrite":
		return &usage.CacheWrite
	}
	return nil
}

const absurd = 1e10

// plausible returns 0 for a count or cost that is negative or absurd.
func plausible(n float64) float64 {
	if n > 0 && n < absurd {
		return n
	}
	return 0
}
