package request

import (
	"slices"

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

func (ed *editor) withoutImages(v *version) *version {
	if !v.hasMedia {
		return v
	}
	return ed.edited(v, edit{kind: cleaning}, func() (blocks []prune.Block, actions prune.Actions) {
		blocks = slices.Clone(v.blocks)
		for i := range blocks {
			switch b := &v.blocks[i]; {
			case b.Kind == prune.Image:
				blocks[i] = prune.Written(ImageRemoved)
				actions |= prune.ReplaceImage
			case b.MayHoldMedia():
				if replaced, changed := ed.withoutReferences(b); changed {
					blocks[i] = replaced
					actions |= prune.ReplaceMedia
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

// imageCleanupEnd returns the place at which the recent turns start, or the first place when there are no others.
func (e *Engine) imageCleanupEnd() int {
	completed := e.completed.All()
	if len(completed) > 0 && !e.release.LastTurnCanComplete && !e.context.IsNext {
		if start, _ := e.lastTurnStart(); e.completed.Last().start == start {
			completed = completed[:len(completed)-1]
		}
	}
	if len(completed) <= RecentTurns || !e.release.CleansImages || e.route.OtherRuntime {
		return e.firstPlace()
	}
	return completed[len(completed)-RecentTurns].start
}
