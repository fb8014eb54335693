package billing

import (
	"prunectl/prune"
	"prunectl/prune/history"
)

// The parts of a prompt that are not the results of a tool.
const (
	systemPart = iota
	conversationPart
	firstToolPart
)

// Content splits the cost of prompts by what they held. It follows the contexts of one conversation.
type Content struct {
	rates *Rates
	// tools names the parts from firstToolPart on.
	tools  []string
	partOf map[string]int
	// pieces has each message of the context, and tokens their sum by part.
	pieces []piece
	tokens []float64
}

type piece struct {
	part int
	// end is the tokens of the context up to and including it.
	end float64
}

// NewContent returns a splitter that has seen no context.
func NewContent(rates *Rates) *Content {
	return &Content{rates: rates, partOf: map[string]int{}, tokens: make([]float64, firstToolPart)}
}

// Names names the parts, in the order in which Split gives them.
func (c *Content) Names() []string {
	names := []string{systemPart: "system", conversationPart: "conversation"}
	for _, tool := range c.tools {
		names = append(names, "tool:"+tool)
	}
	return names
}

func (c *Content) start(i int) float64 {
	if i == 0 {
		return 0
	}
	return c.pieces[i-1].end
}

// Follow takes in the next context.
func (c *Content) Follow(context *history.Context) {
	for i := context.Shared; i < len(c.pieces); i++ {
		c.tokens[c.pieces[i].part] -= c.pieces[i].end - c.start(i)
	}
	c.pieces = c.pieces[:min(context.Shared, len(c.pieces))]
	for _, m := range context.Messages[len(c.pieces):] {
		part, tokens := c.part(m), c.rates.tokens(m)
		c.tokens[part] += tokens
		c.pieces = append(c.pieces, piece{part, c.start(len(c.pieces)) + tokens})
	}
}

func (c *Content) part(m *prune.Message) int {
	if m.Role != prune.RoleToolResult {
		return conversationPart
	}
	part, known := c.partOf[m.Tool]
	if !known {
		part = len(c.tokens)
		c.partOf[m.Tool], c.tools, c.tokens = part, append(c.tools, m.Tool), append(c.tokens, 0)
	}
	return part
}

// Split lays a prompt out as the system prompt and then the context, scaled to fill the rest.
// What was read from the cache costs the read price, and the remainder the mean price of input and writes.
func (c *Content) Split(b *Bill, systemTokens float64) []Cost {
	prompt, read, contextTokens := b.Usage.Prompt(), b.Usage.CacheRead, c.start(len(c.pieces))
	system := min(systemTokens, prompt)
	if contextTokens < 1 {
		system = prompt
	}
	kinds, readPrice := b.ByKind(), b.prices.read
	freshPrice := readPrice
	if fresh := b.Usage.Input + b.Usage.CacheWrite; fresh > 0 {
		freshPrice = kinds.Input.Plus(kinds.CacheWrite).times(1 / fresh)
	}
	parts := make([]Cost, len(c.tokens))
	parts[systemPart] = readPrice.times(min(read, system)).Plus(freshPrice.times(max(0, system-read)))
	if system == prompt {
		return parts
	}

	// The context is priced as all read or all fresh, and then corrected from its end, where the fresh part lies.
	scale, basePrice := (prompt-system)/contextTokens, readPrice
	if read <= system {
		basePrice = freshPrice
	}
	for part := conversationPart; part < len(parts); part++ {
		parts[part] = basePrice.times(max(0, c.tokens[part]) * scale)
	}
	readTo, surcharge := (read-system)/scale, freshPrice.Minus(readPrice).times(scale)
	for i := len(c.pieces) - 1; read > system && i >= 0 && c.pieces[i].end > readTo; i-- {
		p := c.pieces[i]
		parts[p.part] = parts[p.part].Plus(surcharge.times(p.end - max(c.start(i), readTo)))
	}
	return parts
}
