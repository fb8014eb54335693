package replay

import (
	"cmp"
	"slices"

	"prunectl/prune"
)

// ToolCount is a number that belongs to a tool.
type ToolCount struct {
	Tool  string `json:"tool"`
	Count int    `json:"count"`
}

// Refetches counts pruned results whose call the agent made again afterwards.
type Refetches struct {
	timeline *prune.Timeline
	counted  map[int]bool // by the result's line
	// lastMade is the last line on which each call was made.
	lastMade map[sameCall]int
	byTool   map[string]int
}

type sameCall struct {
	tool      string
	arguments uint64
}

// NewRefetches returns a counter for one replay of a timeline.
func NewRefetches(t *prune.Timeline) *Refetches {
	return &Refetches{timeline: t, byTool: map[string]int{}}
}

// Observe takes in one step of the replay.
func (r *Refetches) Observe(pruner *prune.Pruner, step *Step) {
	if !step.Verdict.Pruned() {
		return
	}
	if r.lastMade == nil {
		r.lastMade, r.counted = map[sameCall]int{}, map[int]bool{}
		for _, m := range r.timeline.Messages() {
			for i := range m.Blocks {
				if call := m.Blocks[i].Call; call != nil {
					r.lastMade[sameCall{call.Tool, call.Arguments}] = m.Line
				}
			}
		}
	}
	line := r.timeline.Requests[step.Index].Reply.Line
	for result := range pruner.NewlyPruned {
		if b := r.timeline.CallOf(result); b != nil && r.lastMade[sameCall{b.Call.Tool, b.Call.Arguments}] >= line && !r.counted[result.Line] {
			r.counted[result.Line] = true
			r.byTool[result.Tool]++
		}
	}
}

// ByTool returns the counts, highest first.
func (r *Refetches) ByTool() []ToolCount { return Rank(r.byTool) }

// Rank lists counts by tool, highest first.
func Rank(byTool map[string]int) []ToolCount {
	counts := make([]ToolCount, 0, len(byTool))
	for tool, count := range byTool {
		counts = append(counts, ToolCount{tool, count})
	}
	slices.SortFunc(counts, func(a, b ToolCount) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Tool, b.Tool)) })
	return counts
}
