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
	calls    map[int]*prune.Block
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
	if r.calls == nil {
		r.calls = r.timeline.Calls()
		r.lastMade = make(map[sameCall]int, len(r.calls))
		for _, b := range r.calls {
			call := sameCall{b.Call.Tool, b.Call.Arguments}
			r.lastMade[call] = max(r.lastMade[call], int(b.Line))
		}
	}
	for result := range pruner.NewlyPruned {
		if b := r.calls[result.Line]; b != nil {
			delete(r.calls, result.Line)
			if r.lastMade[sameCall{b.Call.Tool, b.Call.Arguments}] >= r.timeline.Requests[step.Index].Reply.Line {
				r.byTool[result.Tool]++
			}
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
