package transcript

import (
	"math"

	"github.com/go-faster/jx"

	"prunectl/prune"
)

func (p *parser) readUsage(reply *prune.Reply) {
	counted, nonZero := false, false
	count := func() float64 {
		p.expect(jx.Number)
		n := p.number()
		counted, nonZero, p.isMisshapen = true, nonZero || n != 0, p.isMisshapen || n >= absurd
		return math.Round(plausible(n))
	}
	for key := range p.object() {
		if part := usagePart(key, &reply.Tokens); part != nil {
			*part = count()
			continue
		}
		switch string(key) {
		case "totalTokens", "total":
			reply.TotalTokens = count()
		case "cacheWrite5m":
			reply.Charge.ShortWrites = plausible(p.number())
		case "cacheWrite1h":
			reply.Charge.LongWrites = plausible(p.number())
		case "cost":
			p.readCost(reply)
		default:
			p.skip()
		}
	}
	reply.Unbilled = counted && !nonZero
}

func (p *parser) readCost(reply *prune.Reply) {
	var total []byte
	isCharged := false
	for key := range p.object() {
		switch part := usagePart(key, &reply.Charge.Dollars); {
		case part != nil:
			*part = plausible(p.number())
		case string(key) == "total":
			total = p.raw()
		case string(key) == "totalOrigin":
			isCharged = p.text() == "provider-billed"
		default:
			p.skip()
		}
	}
	if isCharged {
		reply.Charge.Charged = plausible(parseNumber(total))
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
