package request

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/slab"
	"prunectl/prune/settings"
)

// memory is what OpenClaw remembers of one tool result.
type memory struct {
	// source is the result as the first memory step saw it. What is remembered applies only to that text.
	source *version
	// cut has the texts that the cap or the total left.
	cut *version
	// mark is SoftTrim or HardClear, once a round has pruned it.
	mark        prune.Actions
	placeholder *version
	wasSent     bool
	// recordedHash stands for the source of a memory from the record, until something depends on it.
	recordedHash string

	key prune.Key
	// isHeld says that a result of the context has this key.
	isHeld bool
}

// setMark replaces any cut. A result that has a mark counts as sent.
func (m *memory) setMark(action prune.Actions, placeholder *version) {
	m.mark = action
	m.placeholder = placeholder
	m.cut = nil
	m.wasSent = true
}

func (m *memory) erase() { *m = memory{key: m.key, isHeld: m.isHeld} }

// memories has the memory of each key.
type memories struct {
	byKey map[prune.Key]*memory
	// loose are those whose result has left the context since history was last cleaned up.
	loose []*memory
	all   slab.Of[memory]
}

func (ms *memories) reset() {
	if ms.byKey == nil {
		ms.byKey = map[prune.Key]*memory{}
	}
	for key, m := range ms.byKey {
		*m = memory{key: key}
	}
	ms.loose = ms.loose[:0]
}

func (ms *memories) of(key prune.Key) *memory {
	m := ms.byKey[key]
	if m == nil {
		m = ms.all.Keep(memory{key: key})
		ms.byKey[key] = m
	}
	return m
}

func (ms *memories) letGo(m *memory) {
	if m != nil {
		m.isHeld = false
		ms.loose = append(ms.loose, m)
	}
}

// dropLoose drops the memories whose result has not come back into the context.
func (ms *memories) dropLoose() {
	for _, m := range ms.loose {
		if !m.isHeld && ms.byKey[m.key] == m {
			delete(ms.byKey, m.key)
		}
	}
	ms.loose = ms.loose[:0]
}

// attachMemory gives a result that is new to the context the memory of its key.
func (e *Engine) attachMemory(it *item) {
	if !it.isResult || it.memory != nil {
		return
	}
	it.memory = e.memories.of(prune.KeyOf(e.messageAt(int(it.place))))
	if it.memory.isHeld {
		it.memory = new(memory) // Two results with one key are not modelled, and kept apart.
	}
	it.memory.isHeld = true
}

// Restore starts the engine from the record, for the one request that follows it.
func (e *Engine) Restore(record prune.Record) {
	if !e.release.RemembersPrunes {
		return
	}
	for key, mark := range record.Marks {
		m := e.memories.of(key)
		m.setMark(mark.Action, e.placeholderOf(mark.Placeholder))
	}
	for key, frozen := range record.Frozen {
		m := e.memories.of(key)
		m.wasSent = true
		m.recordedHash = frozen.SourceHash
		if frozen.Texts != nil && m.mark == 0 {
			var blocks []prune.Block
			for _, text := range frozen.Texts {
				blocks = append(blocks, prune.Written(text))
			}
			m.cut = e.newVersion(blocks)
		}
	}
}

// recallForPruning is the first memory step, which needs mode cache-ttl and an eligible provider.
func (e *Engine) recallForPruning(work []*item) {
	if e.settings.Mode == settings.ModeCacheTTL && e.route.Eligible {
		e.recall(work)
	}
}

// recall is the memory step: marks and remembered cuts stand in for the text that they were made from.
func (e *Engine) recall(work []*item) {
	for _, it := range work {
		m := it.memory
		if m == nil {
			continue
		}
		if m.source == nil {
			m.source = it.now
		}
		if e.release.Forgets && !e.sameTexts(m.source, it.whole) {
			e.markStale(it) // It will be forgotten when history is next cleaned up.
		}
		if m.mark == 0 && m.cut == nil || !e.stillHas(it.now, m.source) {
			continue
		}
		switch m.mark {
		case prune.SoftTrim:
			it.now = e.trimmed(it.now)
		case prune.HardClear:
			it.now = m.placeholder
		}
		if m.cut != nil {
			it.now = e.withTextsOf(it.now, m.cut)
		}
	}
}

// stillHas reports whether each text of a result is the one that its source has in that place.
// So a result whose last text was blank, and has been removed, still counts as its source.
func (ed *editor) stillHas(v, source *version) bool {
	if v == source {
		return true
	}
	texts, sources := textBlocks(v.blocks), textBlocks(source.blocks)
	return len(texts) <= len(sources) && ed.sameBlocks(texts, sources[:len(texts)])
}

func (ed *editor) sameTexts(a, b *version) bool {
	return a == b || a.length == b.length && ed.sameBlocks(textBlocks(a.blocks), textBlocks(b.blocks))
}

// withTextsOf puts the texts of a cut in place of a result's own, if they are as many.
func (ed *editor) withTextsOf(v, cut *version) *version {
	if cut.parent == v {
		return cut
	}
	return ed.edited(v, edit{kind: standingIn, standIn: cut}, func() ([]prune.Block, prune.Actions) {
		blocks := slices.Clone(v.blocks)
		texts := textBlocks(cut.blocks)
		if len(texts) != len(textBlocks(blocks)) {
			return nil, 0
		}
		for i := range blocks {
			if isText(blocks[i]) {
				blocks[i] = texts[0]
				texts = texts[1:]
			}
		}
		return blocks, prune.Cap
	})
}

// mark remembers what a round did to a result.
func (e *Engine) mark(it *item, action prune.Actions) {
	if e.release.RemembersPrunes {
		it.memory.setMark(action, e.placeholder)
		e.markStale(it)
	}
}

// rememberCut moves a result on to what the cap or the total made of it.
func (e *Engine) rememberCut(it *item, cut *version) {
	if cut != it.now {
		it.now = cut
		it.memory.cut = cut
		e.markStale(it)
	}
}

// forgetLost runs when history is cleaned up, and drops the memory of the results that are no longer those it knew.
// A made-up result has a new key each time, in every release. The record may take others for never sent.
func (e *Engine) forgetLost() {
	for _, place := range e.madeUp.All() {
		e.forget(e.items.At(e.itemFrom(place)))
	}
	for _, i := range e.context.Unrecorded {
		e.forget(e.items.At(e.itemFrom(e.firstPlace() + i)))
	}
}

func (e *Engine) forget(it *item) {
	e.attachMemory(it)
	it.memory.erase()
	e.markStale(it)
}

// forgetChanged runs when history is cleaned up, in the releases that drop the memory of results which have gone
// or differ from their source. Only a stale result can differ, as recall sees to.
func (e *Engine) forgetChanged(stale []*item) {
	e.memories.dropLoose()
	for _, it := range stale {
		m := it.memory
		if m == nil {
			continue
		}
		if m.recordedHash != "" && (m.mark != 0 || m.cut != nil) {
			e.checkRecordedHash(it)
		}
		if m.source != nil && !e.sameTexts(m.source, it.whole) {
			m.erase()
		}
	}
}

// checkRecordedHash forgets what the record says of a result, unless it was said of this very text.
func (e *Engine) checkRecordedHash(it *item) {
	if m := it.memory; m.recordedHash == history.SourceHash(e.texts, it.whole.blocks) {
		m.source = it.whole
		m.recordedHash = ""
	} else {
		m.erase()
	}
}

func (e *Engine) wasSent(it *item) bool {
	if it.memory.recordedHash != "" && it.memory.mark == 0 {
		e.checkRecordedHash(it)
	}
	return it.memory.wasSent
}

// Marks returns the marks that stand after the latest request.
func (e *Engine) Marks() map[prune.Key]prune.Actions {
	marks := map[prune.Key]prune.Actions{}
	for key, m := range e.memories.byKey {
		if m.mark != 0 {
			marks[key] = m.mark
		}
	}
	return marks
}
