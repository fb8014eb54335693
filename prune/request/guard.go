package request

import (
	"fmt"
	"slices"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
)

// The guard counts a unit of text twice, and an image at twice its chars.
const (
	unitLoad  = 2
	imageLoad = unitLoad * prune.ImageChars
)

// guard is the stage that takes a result whose load alone is too much for the window.
func (e *Engine) guard(work []*item) {
	limit := CapsFor(e.route).Guard
	for _, it := range work {
		// No text's load is above its length and its weighted length together.
		v := it.now
		mostLoad := int(v.length) + int(v.weighed) + v.Images*imageLoad
		if it.isResult && (mostLoad > limit || v.hasOthers) {
			it.now = e.guarded(v, limit)
		}
	}
}

func (ed *editor) guarded(v *version, limit int) *version {
	return ed.edited(v, edit{kind: guarding, limit: limit}, func() ([]prune.Block, prune.Actions) {
		c := ed.cutter(longNotice)
		c.PerUnit = unitLoad
		switch load := c.load(v.blocks); {
		case load <= limit:
			return nil, 0
		case ed.release.GuardKeepsImages:
			return c.guardKeepingImages(v, limit), prune.Cap
		default:
			return []prune.Block{c.guardAsText(v, load, limit)}, prune.Cap
		}
	})
}

func (c cutter) load(blocks []prune.Block) (load int) {
	for i := range blocks {
		switch b := &blocks[i]; b.Kind {
		case prune.Text:
			load += c.sizeOf(b)
		case prune.Image:
			load += imageLoad
		case prune.MalformedText:
			load += unitLoad * int(b.Length)
		default:
			load += unitLoad * jstext.Length(c.texts.Of(b))
		}
	}
	return load
}

// guardAsText makes one text of a result. Its images go without a word.
func (c cutter) guardAsText(v *version, load, limit int) prune.Block {
	joined := c.texts.Join(textBlocks(v.blocks), "\n")
	length, most := int(joined.Length), limit/unitLoad
	switch {
	case length == 0:
		return prune.Written(c.notice.of((load - limit) / unitLoad))
	case length <= most:
		return joined
	}
	keep := most
	for range 4 {
		keep = max(0, most-len(c.notice.of(length-keep)))
	}
	return c.texts.Edit(&joined, func(text string) string {
		kept := beforeLateBreak(jstext.Head(text, keep, false), jstext.Head(text, keep+1, true), 0.7*float64(keep))
		return kept + c.notice.of(length-jstext.Length(kept))
	})
}

// guardKeepingImages keeps as many of the first images as leave room for some of each text.
func (c cutter) guardKeepingImages(v *version, limit int) []prune.Block {
	for keep := min(v.Images, limit/imageLoad); keep >= 0; keep-- {
		images := 0
		kept := slices.DeleteFunc(slices.Clone(v.blocks), func(b prune.Block) bool {
			if isImage(b) {
				images++
			}
			return isImage(b) && images > keep
		})
		cut := c.fit(kept, imageNote(v.Images-keep, keep), limit)
		if !emptiesAText(kept, cut) && c.load(cut) <= limit {
			return cut
		}
	}
	texts := textBlocks(v.blocks)
	note := imageNote(v.Images, 0)
	if dropped := c.load(v.blocks) - c.load(texts); v.Images == 0 && dropped > 0 {
		note = []prune.Block{prune.Written(c.notice.of(dropped / unitLoad))}
	}
	return c.fit(texts, note, limit)
}

// fit cuts the texts to the room that the other blocks and a closing note leave.
func (c cutter) fit(blocks, note []prune.Block, limit int) []prune.Block {
	others := slices.DeleteFunc(slices.Clone(blocks), isText)
	return slices.Concat(c.cutResult(blocks, max(0, limit-c.load(others)-c.load(note)), trailingFloor), note)
}

func emptiesAText(before, after []prune.Block) bool {
	for i := range before {
		if isText(before[i]) && before[i].Length > 0 && after[i].Length == 0 {
			return true
		}
	}
	return false
}

func imageNote(dropped, kept int) []prune.Block {
	if dropped == 0 {
		return nil
	}
	noun := "images"
	if dropped == 1 {
		noun = "image"
	}
	why := ""
	if kept == 0 {
		why = "; no images fit the context limit"
	}
	note := fmt.Sprintf("[%d %s omitted from context%s; rerun with fewer images]", dropped, noun, why)
	return []prune.Block{prune.Written(note)}
}
