package request

import (
	"slices"
	"strconv"
	"strings"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// CutGap stands between the head and the tail of a result that a cap has cut.
const CutGap = "\n\n⚠️ [... middle content omitted — showing head and tail ...]\n\n"

// CutNoticeStart begins the notice that ends a cut text.
const CutNoticeStart = "[... "

// A notice says how much a cut took.
type notice uint8

const (
	longNotice notice = iota
	shortNotice
)

func (n notice) of(units int) string {
	ending := " more characters truncated; rerun with narrower args if needed]"
	if n == shortNotice {
		ending = " chars truncated; narrow args]"
	}
	return CutNoticeStart + strconv.Itoa(max(1, units)) + ending
}

// A cutter cuts text to a limit, and says so in a notice.
type cutter struct {
	jstext.Ruler
	texts  prune.Texts
	notice notice
	// weighs tells the way of the releases that go by weighted length from the older one.
	weighs bool
}

func (ed *editor) cutter(n notice) cutter {
	c := cutter{Ruler: jstext.Ruler{PerUnit: 1}, texts: ed.texts, notice: n, weighs: ed.release.WeighsCuts}
	if c.weighs {
		c.Scale = ed.release.Scale
	}
	return c
}

// cutTo returns a result cut to a limit. floor is how much of it the cut tries to keep.
func (ed *editor) cutTo(v *version, limit, floor int, n notice) *version {
	if ed.cutSize(v) <= limit {
		return v
	}
	how := edit{kind: cutting, limit: limit, floor: floor, notice: n}
	return ed.edited(v, how, func() ([]prune.Block, prune.Actions) {
		blocks := ed.cutter(n).cutResult(v.blocks, limit, floor)
		if ed.sameBlocks(blocks, v.blocks) {
			return nil, 0
		}
		return blocks, prune.Cap
	})
}

func (c cutter) sizeOf(b *prune.Block) (size int) {
	if c.PerUnit == 1 || !b.IsWeighted() {
		return b.Chars(c.Scale) * c.PerUnit
	}
	c.texts.Lend(b, func(text string) { size = c.Size(text) })
	return size
}

func (c cutter) noticeSize(units int) int { return len(c.notice.of(units)) * c.PerUnit }

func (c cutter) lowered(floor, limit int) int { return max(0, min(floor, limit-c.noticeSize(1))) }

// An allowance is a text block's share of its result's limit.
type allowance struct {
	block                     *prune.Block
	size, limit, floor, index int
}

// cutResult cuts the text blocks so that together they fit a limit. Other blocks stay.
func (c cutter) cutResult(blocks []prune.Block, limit, floor int) []prune.Block {
	var shares []allowance
	for i := range blocks {
		if isText(blocks[i]) {
			shares = append(shares, allowance{block: &blocks[i], size: c.sizeOf(&blocks[i]), index: i})
		}
	}
	floor = c.lowered(floor, limit)
	switch {
	case totalSize(shares) <= limit:
		return blocks
	case c.weighs:
		shares = c.shareWithinLimit(shares, limit, floor)
	default:
		c.shareInProportion(shares, limit, floor)
	}
	cut := slices.Clone(blocks)
	for _, share := range shares {
		if share.size > share.limit {
			cut[share.index] = c.texts.Edit(share.block, func(text string) string {
				return c.cutText(text, share.limit, share.floor)
			})
		}
	}
	return cut
}

func totalSize(shares []allowance) (size int) {
	for _, share := range shares {
		size += share.size
	}
	return size
}

// shareInProportion gives each block at least the floor and a notice, so several can stay above the limit together.
func (c cutter) shareInProportion(shares []allowance, limit, floor int) {
	total := totalSize(shares)
	for i := range shares {
		share := &shares[i]
		part := int(float64(limit) * (float64(share.size) / float64(total)))
		least := floor + c.noticeSize(int(share.block.Length)-part)
		share.limit = max(1, min(limit, max(part, least)))
		share.floor = floor
	}
}

// shareWithinLimit spares the short blocks if it can, reserves a notice for each other one, and shares out the rest.
func (c cutter) shareWithinLimit(shares []allowance, limit, floor int) []allowance {
	reserve := func(shares ...allowance) (size int) {
		for _, share := range shares {
			size += min(1, int(share.block.Length)) * c.noticeSize(int(share.block.Length))
		}
		return size
	}
	long := slices.DeleteFunc(slices.Clone(shares), func(share allowance) bool {
		return share.block.Length > 0 && share.block.Chars(c.Scale) <= floor
	})
	if short := totalSize(shares) - totalSize(long); short+reserve(long...) <= limit {
		shares = long
		limit -= short
	}
	total, reserved := float64(totalSize(shares)), float64(max(1, reserve(shares...)))
	for i := range shares {
		share := &shares[i]
		part := float64(share.size) / total
		// The conversions keep the compiler from fusing a product and a sum, which would round differently.
		ofNotices := float64(float64(reserve(*share)) * min(1, float64(limit)/reserved))
		ofRest := float64(max(0, float64(limit)-reserved) * part)
		share.limit = int(ofNotices + ofRest)
		share.floor = int(float64(floor) * part)
	}
	return shares
}

// cutText keeps the head of a text that is too large, and its tail too if that looks important.
func (c cutter) cutText(text string, limit, floor int) string {
	const longestTail = 4000
	length := jstext.Length(text)
	fits := limit
	if c.weighs {
		fits = jstext.Length(c.First(text, limit))
	}
	floor = c.lowered(floor, limit)
	budget := max(floor, limit-c.noticeSize(length-fits))
	tailSize := min(int(0.3*float64(budget)), longestTail)
	headSize := budget - tailSize - c.Size(CutGap)

	if budget > 2*floor && headSize > floor && marker.HasTellingEnd(text) {
		head, tail := c.head(text, headSize), c.tail(text, tailSize)
		if !c.weighs || len(head)+len(tail) < len(text) {
			return c.withNotice(head+CutGap+tail, length, limit)
		}
	}
	return c.withNotice(c.head(text, budget), length, limit)
}

// head is the start of a text within a size, up to a line break if there is one in its last fifth.
func (c cutter) head(text string, size int) string {
	head := c.First(text, size)
	searched, span := head, jstext.Length(head)
	if !c.weighs {
		searched, span = jstext.Head(text, size+1, true), size
	}
	return beforeLateBreak(head, searched, 0.8*float64(span))
}

// beforeLateBreak returns searched up to its last line break, if that comes after so many units; else otherwise.
func beforeLateBreak(otherwise, searched string, units float64) string {
	if i := strings.LastIndexByte(searched, '\n'); i >= 0 && float64(jstext.Length(searched[:i])) > units {
		return searched[:i]
	}
	return otherwise
}

// tail is the end of a text within a size, from a line break if there is one in its first fifth.
func (c cutter) tail(text string, size int) string {
	tail := c.Last(text, size)
	searched, span := tail, jstext.Length(tail)
	if !c.weighs {
		searched, span = jstext.Tail(text, size, false), size
	}
	before, after, found := strings.Cut(searched, "\n")
	if found && float64(jstext.Length(before)) < 0.2*float64(span) {
		return after
	}
	return tail
}

// withNotice ends what is kept of a text of some length with a notice, and shortens it until both fit.
func (c cutter) withNotice(kept string, length, limit int) string {
	for {
		notice := c.notice.of(length - jstext.Length(kept))
		room := limit - c.Size(notice)
		if room <= 0 {
			return c.First(c.notice.of(length), limit)
		}
		if c.Size(kept) <= room {
			return kept + notice
		}
		kept = c.First(kept, room)
	}
}
