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
	// before and after are where its blocks start and end.
	before, after runOffset
}

// A runOffset sums what lies ahead of some point in a run. media counts the members that may hold any.
type runOffset struct{ blocks, chars, images, media int }

// userRuns are in the order of the conversation.
type userRuns []userRun

// A mergedRun is the one message that stands for the members of a run from one index to another.
type mergedRun struct {
	message               *prune.Message
	firstIndex, lastIndex int
}

func (r *userRun) add(m *prune.Message, index int, release *prune.Release) {
	var before runOffset
	if len(r.members) > 0 {
		before = r.members[len(r.members)-1].after
	}
	r.blocks = append(r.blocks, m.Blocks...)
	size := release.Size(m)
	after := runOffset{len(r.blocks), before.chars + size.Chars, before.images + size.Images, before.media}
	if m.MayHoldMedia() {
		after.media++
	}
	r.members = append(r.members, runMember{message: m, index: index, before: before, after: after})
}

// merge returns the message that stands for two members and all between them.
func (r *userRun) merge(first, last *runMember) mergedRun {
	from, to := first.before, last.after
	m := first.message.WithBlocks(r.blocks[from.blocks:to.blocks:to.blocks])
	m.Sum = &prune.BlockSum{
		Size:         prune.Size{Chars: to.chars - from.chars, Images: to.images - from.images},
		MayHoldMedia: to.media > from.media,
	}
	return mergedRun{message: m, firstIndex: first.index, lastIndex: last.index}
}

func (r *userRun) lastIndex() int { return r.members[len(r.members)-1].index }

func (r *userRun) membersBefore(index int) int {
	return sort.Search(len(r.members), func(i int) bool { return r.members[i].index >= index })
}

// endingIn returns the run whose last member has an index, and starts one with that message if there is none.
func (runs *userRuns) endingIn(m *prune.Message, index int, release *prune.Release) *userRun {
	if last := len(*runs) - 1; last < 0 || (*runs)[last].lastIndex() != index {
		var run userRun
		run.add(m, index, release)
		*runs = append(*runs, run)
	}
	return &(*runs)[len(*runs)-1]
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
			if len(members) == 0 || !yield(run.merge(&members[0], &members[len(members)-1])) {
				return
			}
		}
	}
}
