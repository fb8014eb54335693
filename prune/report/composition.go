package report

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/request"
)

// Composition is what a context is made of before pruning, in chars.
type Composition struct {
	User        int `json:"user"`
	Assistant   int `json:"assistant"`
	Thinking    int `json:"thinking"`
	ToolCalls   int `json:"toolCalls"`
	ToolResults int `json:"toolResults"`
	Images      int `json:"images"`
	// Other is summaries and custom messages.
	Other int `json:"other"`
}

// Share is one part of a composition.
type Share struct {
	Name  string
	Chars int
	Share float64
}

// Shares lists the parts that it has, largest first.
func (c Composition) Shares() []Share {
	all := c.User + c.Assistant + c.Thinking + c.ToolCalls + c.ToolResults + c.Images + c.Other
	var shares []Share
	for _, part := range []Part{
		{"user", c.User}, {"assistant", c.Assistant}, {"thinking", c.Thinking}, {"tool calls", c.ToolCalls},
		{"tool results", c.ToolResults}, {"images", c.Images}, {"other", c.Other},
	} {
		if part.Chars > 0 {
			shares = append(shares, Share{part.Name, part.Chars, ShareOf(part.Chars, all)})
		}
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return b.Chars - a.Chars })
	return shares
}

// Add takes in another composition.
func (c *Composition) Add(other Composition) {
	c.User += other.User
	c.Assistant += other.Assistant
	c.Thinking += other.Thinking
	c.ToolCalls += other.ToolCalls
	c.ToolResults += other.ToolResults
	c.Images += other.Images
	c.Other += other.Other
}

// CompositionOf sums up the items of a request.
func CompositionOf(release *prune.Release, items []request.Item) (c Composition) {
	for i := range items {
		c.addMessage(release, &items[i])
	}
	return c
}

func (c *Composition) addMessage(release *prune.Release, item *request.Item) {
	m := item.Message
	if !m.Role.HasContent() {
		c.Other += item.BeforeChars
		return
	}
	for i := range m.Blocks {
		part := &c.Assistant
		switch kind := m.Blocks[i].Kind; {
		case kind == prune.Image:
			part = &c.Images
		case kind == prune.Thinking:
			part = &c.Thinking
		case kind == prune.ToolCall:
			part = &c.ToolCalls
		case m.Role == prune.RoleUser:
			part = &c.User
		case m.Role == prune.RoleToolResult:
			part = &c.ToolResults
		}
		*part += release.BlockChars(m.Role, &m.Blocks[i])
	}
}
