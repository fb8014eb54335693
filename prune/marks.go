package prune

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Mark records that a result was pruned, as a release that remembers prunes stores it.
type Mark struct {
	Key         string
	Action      Actions // SoftTrim or HardClear
	Placeholder string
}

// markKey is the name under which a slot's result is marked.
func (p *Pruner) markKey(i int) string {
	m := p.slots[i].node.message
	id := m.CallID
	if i < p.historyResults {
		id = historyCallID(id)
	}
	return "tool:" + id + ":" + strconv.FormatInt(m.Time, 10)
}

var functionsID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^functions\.[\w-]+:\d+$`) })

// historyCallID is a call's id once history cleanup has made it safe for every provider.
func historyCallID(id string) string {
	const longest = 40
	if rest, native := strings.CutPrefix(id, "toolu_"); native && rest != "" && strings.TrimFunc(rest, isWordChar) == "" ||
		strings.HasPrefix(id, "functions.") && functionsID().MatchString(id) {
		return id
	}
	id = strings.Map(func(r rune) rune {
		if r == '_' || !isWordChar(r) {
			return -1
		}
		return r
	}, id)
	return id[:min(len(id), longest)]
}

type mark struct {
	action      Actions
	placeholder *Block
	// source is the result that was marked; nil for a mark on record.
	source *Message
}

// Remember starts the pruner from marks on record. Call it before the first request.
func (p *Pruner) Remember(marks []Mark) {
	if !p.release.RemembersPrunes {
		return
	}
	p.carried = make(map[string]mark, len(marks))
	for _, m := range marks {
		p.carried[m.Key] = mark{action: m.Action, placeholder: new(writtenBlock(m.Placeholder))}
	}
}

// Marks returns the marks that stand after the latest request.
func (p *Pruner) Marks() (marks []Mark) {
	for i := range max(p.pinned, p.standing.trimmed) {
		if m := p.markWithin(i, p.standing); m.action != 0 {
			marks = append(marks, Mark{Key: p.markKey(i), Action: m.action})
		}
	}
	return marks
}

func (p *Pruner) hasMarks() bool { return p.standing.trimmed > 0 || p.pinned > 0 || len(p.carried) > 0 }

// markInForce returns what a slot's own mark does to it. A mark stops applying when image cleanup changes its result.
func (p *Pruner) markInForce(i int) Actions {
	if p.cleanedFirst(i) {
		return 0
	}
	return p.slots[i].mark.action
}

// remember makes the latest round stand.
func (p *Pruner) remember() {
	for i := p.standing.trimmed; i < min(p.reach.trimmed, p.fleeting); i++ {
		if p.cleanedFirst(i) && p.roundAction(i, p.reach) == SoftTrim {
			p.fleeting = i
		}
	}
	p.standing = p.reach
}

// lapse ends the trims that the last request made on cleaned results. From now on they only count as made.
func (p *Pruner) lapse() {
	if p.fleeting < len(p.slots) {
		p.rewind(p.fleeting)
	}
	p.fleeting = math.MaxInt
}

// roundAction returns what a reach does to a slot.
func (p *Pruner) roundAction(i int, r reach) Actions {
	switch {
	case i < r.cleared && p.sums[i+1].clears > p.sums[i].clears:
		return HardClear
	case i < r.trimmed && p.sums[i+1].trims > p.sums[i].trims:
		return SoftTrim
	}
	return 0
}

// markWithin returns a slot's mark, be it its own or implied by a reach.
func (p *Pruner) markWithin(i int, r reach) mark {
	if action := p.roundAction(i, r); action != 0 {
		return mark{action, p.placeholder, p.slots[i].node.message}
	}
	return p.slots[i].mark
}

// rewind drops the sums from a slot on, because something there is about to
// change. Marks that the standing reach implied become the slots' own.
func (p *Pruner) rewind(from int) {
	for i := from; i < p.standing.trimmed; i++ {
		if p.slots[i].mark = p.markWithin(i, p.standing); p.slots[i].mark.action != 0 {
			p.pinned = max(p.pinned, i+1)
		}
	}
	p.standing, p.reported = p.standing.upTo(from), p.reported.upTo(from)
	p.sums = p.sums[:min(len(p.sums), from+1)]
}

// carry takes the marks off the slots that are about to be replaced.
func (p *Pruner) carry(from int) {
	for ; p.pinned > from; p.pinned-- {
		if s := &p.slots[p.pinned-1]; s.mark.action != 0 {
			if p.carried == nil {
				p.carried = map[string]mark{}
			}
			p.carried[p.markKey(p.pinned-1)] = s.mark
		}
	}
}

// sameResult reports whether history cleanup left a result as it was.
func (p *Pruner) sameResult(a, b *Message) bool {
	return a.Line == b.Line && a.renamed == b.renamed && len(a.Blocks) == len(b.Blocks) && p.release.Size(a) == p.release.Size(b)
}

// placeCarried gives the carried marks to their results among the slots, and forgets the rest.
func (p *Pruner) placeCarried(from, to int) {
	if len(p.carried) == 0 {
		return
	}
	for i := from; i < to; i++ {
		s := &p.slots[i]
		if m, ok := p.carried[p.markKey(i)]; ok && (m.source == nil || p.sameResult(m.source, s.node.message)) {
			s.mark, p.pinned = m, i+1
		}
	}
	clear(p.carried)
}
