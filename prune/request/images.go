package request

import (
	"slices"
	"sort"

	"prunectl/prune"
	"prunectl/prune/marker"
)

// ImageRemoved is what image cleanup puts in place of an image.
const ImageRemoved = "[image data removed - already processed by model]"

// RecentTurns is how many completed turns keep their images.
const RecentTurns = 3

// cleanImages is the stage that replaces the images and media references before the recent turns.
func (e *Engine) cleanImages(work []*item) {
	for _, it := range work {
		if it.now.hasMedia && int(it.index) < e.imageCleanupReach {
			it.now = e.withoutImages(it.now)
		}
	}
}

func mayBeCleaned(b *prune.Block) bool { return b.Kind == prune.Image || b.Has(prune.MayHoldMedia) }

func (ed *editor) withoutImages(v *version) *version {
	if !v.hasMedia {
		return v
	}
	return ed.edited(v, edit{kind: cleaning}, func() (blocks []prune.Block, actions prune.Actions) {
		blocks = slices.Clone(v.blocks)
		for i := range blocks {
			switch b := &v.blocks[i]; {
			case b.Kind == prune.Image:
				blocks[i], actions = prune.Written(ImageRemoved), actions|prune.ReplaceImage
			case mayBeCleaned(b):
				if replaced, changed := ed.withoutReferences(b); changed {
					blocks[i], actions = replaced, actions|prune.ReplaceMedia
				}
			}
			blocks[i].Line = v.blocks[i].Line
		}
		return blocks, actions
	})
}

func (ed *editor) withoutReferences(b *prune.Block) (replaced prune.Block, changed bool) {
	text, references := marker.ReplaceMediaReferences(ed.texts.Of(b))
	return prune.DerivedAs(text, func() string {
		text, _ := marker.ReplaceMediaReferences(ed.texts.Of(b))
		return text
	}), len(references) > 0
}

// imageCleanupEnd returns the place at which the recent turns start, or 0 when there are no others.
func (e *Engine) imageCleanupEnd() int {
	completed := e.turns.completed
	if last := len(completed) - 1; last >= 0 && completed[last].start == e.turns.lastStart() && !e.release.LastTurnCanComplete && !e.context.IsNext {
		completed = completed[:last]
	}
	if len(completed) <= RecentTurns || !e.release.CleansImages || e.route.OtherRuntime {
		return 0
	}
	return completed[len(completed)-RecentTurns].start
}

// turns are those of a context. One starts at a user message, or at a tool result that precedes them all.
type turns struct {
	starts []int
	// completed are those that have a reply.
	completed []completedTurn
}

type completedTurn struct{ start, firstReply int }

func (t *turns) lastStart() int { return t.starts[len(t.starts)-1] }

func (t *turns) push(role prune.Role, place int) {
	switch {
	case role == prune.RoleUser, role == prune.RoleToolResult && len(t.starts) == 0:
		t.starts = append(t.starts, place)
	case role != prune.RoleAssistant || len(t.starts) == 0:
	case len(t.completed) == 0 || t.completed[len(t.completed)-1].start != t.lastStart():
		t.completed = append(t.completed, completedTurn{t.lastStart(), place})
	}
}

func (t *turns) truncate(count int) {
	t.starts = placesBefore(t.starts, count)
	t.completed = t.completed[:sort.Search(len(t.completed), func(i int) bool { return t.completed[i].firstReply >= count })]
}
