package simulate

import (
	"slices"

	"prunectl/prune"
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
}

// Shares lists the parts, largest first.
func (c Composition) Shares() []Share {
	shares := []Share{
		{"user", c.User}, {"assistant", c.Assistant}, {"thinking", c.Thinking}, {"tool calls", c.ToolCalls},
		{"tool results", c.ToolResults}, {"images", c.Images}, {"other", c.Other},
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

func (c *Composition) addMessage(release *prune.Release, item *prune.Item) {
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

// Largest returns the n largest messages before pruning, largest first.
func (r *Report) Largest(n int) []Change {
	largest := make([]Change, 0, n+1)
	for i := range r.Items {
		item := &r.Items[i]
		if len(largest) == n && item.BeforeChars <= largest[n-1].BeforeChars {
			continue
		}
		at := len(largest)
		for at > 0 && largest[at-1].BeforeChars < item.BeforeChars {
			at--
		}
		largest = slices.Insert(largest, at, changeOf(item))
		largest = largest[:min(n, len(largest))]
	}
	return largest
}
