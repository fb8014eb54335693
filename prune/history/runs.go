package history

import (
	"iter"
	"sort"

	"prunectl/prune"
)

// A userRun is user messages with only silence between them, on a route that merges them. Heartbeats that are
// answered NO_REPLY make one, and so do turns that fail. A run has no seam and may last for months, so its blocks are
// joined once, as they come, and any stretch of it is then merged at no cost.
type userRun struct {
	members []runMember
	blocks  []prune.Block
}

type runMember struct {
	message *prune.Message
	index   int
	// firstBlock and endBlock say where its blocks lie among those of the run.
	firstBlock, endBlock int
}

// userRuns are in the order of the conversation.
type userRuns []userRun

// A mergedRun is the one message that stands for the members of a run from one index to another.
type mergedRun struct {
	message               *prune.Message
	firstIndex, lastIndex int
}

func (r *userRun) add(m *prune.Message, index int) {
	first := len(r.blocks)
	r.blocks = append(r.blocks, m.Blocks...)
	r.members = append(r.members, runMember{message: m, index: index, firstBlock: first, endBlock: len(r.blocks)})
}

func (r *userRun) lastIndex() int { return r.members[len(r.members)-1].index }

func (r *userRun) membersBefore(index int) int {
	return sort.Search(len(r.members), func(i int) bool { return r.members[i].index >= index })
}

// join notes that a user message is merged into the one before it.
func (runs *userRuns) join(previous *prune.Message, previousIndex int, m *prune.Message, index int) {
	if last := len(*runs) - 1; last < 0 || (*runs)[last].lastIndex() != previousIndex {
		var run userRun
		run.add(previous, previousIndex)
		*runs = append(*runs, run)
	}
	(*runs)[len(*runs)-1].add(m, index)
}

// from returns the runs that reach to an index or past it.
func (runs userRuns) from(index int) userRuns {
	return runs[sort.Search(len(runs), func(i int) bool { return runs[i].lastIndex() >= index }):]
}

func (runs *userRuns) dropBefore(index int) { *runs = runs.from(index) }

// between yields what lies of each run between two indexes.
func (runs userRuns) between(from, to int) iter.Seq[mergedRun] {
	return func(yield func(mergedRun) bool) {
		for _, run := range runs.from(from) {
			members := run.members[run.membersBefore(from):run.membersBefore(to)]
			if len(members) == 0 {
				return
			}
			first, last := members[0], members[len(members)-1]
			merged := first.message.WithBlocks(run.blocks[first.firstBlock:last.endBlock:last.endBlock])
			if !yield(mergedRun{message: merged, firstIndex: first.index, lastIndex: last.index}) {
				return
			}
		}
	}
}
