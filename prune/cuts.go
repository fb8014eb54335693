package prune

import "math"

// Cuts holds, for one head and tail, the trimmed sizes of results whose text decides them.
type Cuts struct {
	shape trimShape
	chars map[*Message]int
}

// MeasureCuts does ahead of the next round the fetching that needs no context, so it
// can run while contexts are built. It does nothing where that would not pay.
func (c *Conversation) MeasureCuts(settings *Settings, route Route) Cuts {
	messages := c.messages[len(c.Compacted(&c.Pending)):]
	if len(messages) < worthSharing || settings.closedGate(route, ClockExpired, math.MaxInt, math.MaxInt) != "" {
		return Cuts{}
	}
	t := newTrimmer(c.Release, c.Texts, settings, Cuts{})
	var results []*Message
	for _, m := range messages {
		if m.Role == RoleToolResult && t.needsText(join(m)) {
			results = append(results, m)
		}
	}
	chars := make([]int, len(results))
	OnAllCores(len(results), func(i int) { chars[i] = t.chars(results[i], join(results[i])) })
	cuts := Cuts{t.trimShape, make(map[*Message]int, len(results))}
	for i, m := range results {
		cuts.chars[m] = chars[i]
	}
	return cuts
}
