package prune

import "slices"

// A slot is one tool result of the context that a Pruner follows.
type slot struct {
	node *node
	mark mark
}

// weight is a result's size as the gates see it, and as it is sent after image cleanup.
type weight struct {
	seen int
	sent Amount
}

func (w weight) plus(v weight) weight  { return weight{w.seen + v.seen, w.sent.plus(v.sent)} }
func (w weight) minus(v weight) weight { return weight{w.seen - v.seen, w.sent.minus(v.sent)} }

// sums are running totals over slots.
type sums struct {
	// mark is what the slots' own marks save, trim what trimming saves
	// beyond that, and clear what clearing saves beyond trimming.
	mark, trim, clear weight
	// lapsing is the part of trim and clear that comes from results which image
	// cleanup changed first. Clearing those saves only on the request that does it.
	lapsing weight
	// bestClear is the highest that clear.seen has been. Clearing a tiny result
	// lowers that sum, so only this one can be searched.
	bestClear int
	// prunable is the size, once trimmed, of the results that a round may clear.
	prunable      int
	trims, clears int32
}

// saving is what marks and a reach take away together.
func (p *Pruner) saving(r reach) weight {
	p.sumsTo(max(p.pinned, r.trimmed))
	return p.sums[p.pinned].mark.plus(p.sums[r.trimmed].trim).plus(p.sums[r.cleared].clear).minus(p.sums[p.earlier.cleared].lapsing)
}

func (p *Pruner) sumsTo(n int) *sums {
	if missing := n + 1 - len(p.sums); missing > 0 {
		p.sums = slices.Grow(p.sums, missing)
		p.prefetch(n-missing, n)
	}
	for i := len(p.sums) - 1; i < n; i++ {
		p.sums = append(p.sums, p.sums[i])
		p.addSlot(&p.sums[i+1], i)
	}
	return &p.sums[n]
}

func (p *Pruner) addSlot(total *sums, i int) {
	s := &p.slots[i]
	whole := weight{s.node.size().Chars, s.node.size()}
	if i < p.cleaned {
		whole.sent = s.node.cleanedSize()
		if p.release.cleansImagesFirst {
			whole.seen = whole.sent.Chars
		}
	}

	now := whole
	switch p.markInForce(i) {
	case SoftTrim:
		now, _ = p.trimmedWeight(i, whole)
	case HardClear:
		now = p.clearedWeight(i, s.mark.placeholder)
	}
	total.mark = total.mark.plus(whole.minus(now))
	if !p.prunable(s.node) {
		return
	}

	if s.mark.action == 0 {
		if trimmed, changed := p.trimmedWeight(i, whole); changed {
			total.trim, now = total.trim.plus(whole.minus(trimmed)), trimmed
			total.trims++
		}
	}
	if s.mark.action != HardClear {
		total.prunable += now.seen
		cleared := p.clearedWeight(i, p.placeholder)
		if total.clear = total.clear.plus(now.minus(cleared)); p.cleanedFirst(i) {
			total.lapsing = total.lapsing.plus(whole.minus(cleared))
		}
		total.bestClear = max(total.bestClear, total.clear.seen)
		total.clears++
	}
}

func (p *Pruner) prunable(n *node) bool { return n.afterUser && p.filter.allows(n.message.Tool) }

// cleanedFirst reports whether image cleanup changes a slot before pruning sees it.
func (p *Pruner) cleanedFirst(i int) bool {
	return p.release.cleansImagesFirst && i < p.cleaned && p.slots[i].node.cleaning != 0
}

func (p *Pruner) clearedWeight(i int, placeholder *Block) weight {
	m := p.slots[i].node.message
	if placeholder.has(mayHoldMedia) {
		return p.weigh(m.withBlocks([]Block{*placeholder}), i < p.cleaned)
	}
	return p.plainWeight(m, placeholder.chars(p.release.scale))
}

// plainWeight is the weight of text that image cleanup leaves alone.
func (p *Pruner) plainWeight(m *Message, chars int) weight {
	return weight{chars, Amount{chars, p.timeline.meter(m.Line, Size{Chars: chars})}}
}

func (p *Pruner) weigh(m *Message, cleaned bool) weight {
	seen := p.release.Size(m)
	sent := seen
	if cleaned {
		m, _ = cleanImages(m, p.timeline.Texts)
		sent = p.release.Size(m)
	}
	return weight{seen.Chars, Amount{sent.Chars, p.timeline.meter(m.Line, sent)}}
}
