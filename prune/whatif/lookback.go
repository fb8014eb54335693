package whatif

import (
	"prunectl/prune"
	"prunectl/prune/history"
)

// A lookBack is the lines within which one breakpoint finds a cache entry.
type lookBack struct{ first, last int }

// finds reports whether the entry that a request left, which ends with its last message, is in reach.
func (b lookBack) finds(r *history.Request) bool {
	return len(r.Added) > 0 && b.first <= r.Added[len(r.Added)-1].Line && r.Added[len(r.Added)-1].Line <= b.last
}

// lookBacks returns the reach of the breakpoints at the newest user message and the newest tool result.
func lookBacks(messages []*prune.Message) (reaches [2]lookBack) {
	for i, role := range [...]prune.Role{prune.RoleUser, prune.RoleToolResult} {
		end := len(messages)
		for end > 0 && messages[end-1].Role != role {
			end--
		}
		reaches[i] = lookBackFrom(messages[:end])
	}
	return reaches
}

// lookBackFrom counts positions from the end: a block is one, and so is a run of calls or of results.
func lookBackFrom(messages []*prune.Message) (reach lookBack) {
	const mostPositions = 20
	positions := 0
	for i := len(messages) - 1; i >= 0 && positions < mostPositions; i-- {
		m := messages[i]
		if m.Line != 0 {
			reach.first, reach.last = m.Line, max(reach.last, m.Line)
		}
		if m.Role == prune.RoleToolResult {
			if i == 0 || messages[i-1].Role != prune.RoleToolResult {
				positions++
			}
			continue
		}
		for j := range max(1, len(m.Blocks)) {
			if j == 0 || m.Blocks[j].Kind != prune.ToolCall || m.Blocks[j-1].Kind != prune.ToolCall {
				positions++
			}
		}
	}
	return reach
}
