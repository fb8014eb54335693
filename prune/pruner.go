package prune

import (
	"math"
	"slices"
	"sort"
)

// Pruner applies settings to the contexts of a timeline, in order.
//
// Both steps of a round work from the oldest result on, so its whole effect is
// two positions in the list of results, a reach. With running sums over that
// list, a round costs a binary search however long the context is. A release
// that remembers prunes keeps the reach for the next request.
type Pruner struct {
	timeline    *Timeline
	release     *Release
	settings    Settings
	filter      toolFilter
	trimmer     trimmer
	placeholder *Block

	context *Context
	slots   []slot
	// sums[i] covers slots[:i]. It is extended on demand.
	sums []sums
	// cleaned counts the slots that image cleanup reaches.
	cleaned              int
	turn, historyResults int
	// fleeting is the first slot whose trim applies only to the latest request.
	fleeting int
	// pinned is one past the last slot that holds a mark of its own.
	pinned int
	// carried are marks that wait for their result to be placed.
	carried map[string]mark

	// reach is that of the latest request, earlier what that request
	// inherited, and standing what the next one will.
	earlier, reach, standing reach
	// reported is how far NewlyPruned has got.
	reported  reach
	trimSizes map[trimQuestion]trimAnswer
}

// reach says that the prunable results before cleared are cleared, and the rest before trimmed are trimmed.
type reach struct{ trimmed, cleared int }

func (r reach) upTo(slot int) reach { return reach{min(r.trimmed, slot), min(r.cleared, slot)} }

// Outcome is what happened to one request.
type Outcome struct {
	Verdict Verdict
	// GateChars is the size that the trim gate saw. TrimmedChars is the size
	// that the clear gate saw, of which PrunableChars could be cleared; these
	// two are set only when a round ran.
	GateChars, TrimmedChars, PrunableChars int
	// Withheld is what pruning took, beyond image cleanup. Clearing tiny results can make it negative.
	Withheld   Amount
	AfterChars int
	// IntactTokens estimates how much of the context precedes the first result
	// that is pruned differently than in the request before. It is -1 when none is.
	IntactTokens float64
}

// NewPruner returns a pruner that has made no request.
func NewPruner(t *Timeline, settings Settings) *Pruner {
	p := &Pruner{timeline: t, release: t.Release, trimSizes: map[trimQuestion]trimAnswer{}}
	p.Restart(settings)
	return p
}

// Restart forgets all requests and takes new settings. It keeps the sizes for which text had to be fetched.
func (p *Pruner) Restart(settings Settings) {
	*p = Pruner{
		timeline: p.timeline, release: p.release, trimSizes: p.trimSizes,
		slots: p.slots[:0], sums: append(p.sums[:0], sums{}), fleeting: math.MaxInt,
		settings: settings, filter: newToolFilter(&settings),
		trimmer: newTrimmer(p.release, p.timeline.Texts, &settings, p.timeline.Cuts), placeholder: new(writtenBlock(settings.Placeholder)),
	}
}

// Request runs the gates and, if they pass, a round.
func (p *Pruner) Request(c *Context, route Route, clock Clock) Outcome {
	p.context = c
	out := Outcome{GateChars: c.Before.Chars, IntactTokens: -1}
	if p.release.cleansImagesFirst {
		out.GateChars -= c.Cleanup.Chars
	}
	unpruned, previous := out.GateChars, p.reach
	if p.hasMarks() {
		p.lapse()
		p.follow()
		p.earlier, previous = p.standing, p.standing
		out.GateChars -= p.saving(p.standing).seen
	}
	p.earlier, p.reach = p.standing, p.standing
	if out.Verdict = p.settings.closedGate(route, clock, c.Assistants(), out.GateChars); out.Verdict == "" {
		p.follow()
		p.round(&out, unpruned, route.WindowTokens)
	}
	if p.release.RemembersPrunes {
		p.remember()
	}
	if p.reach != (reach{}) || p.pinned > 0 {
		out.Withheld = p.saving(p.reach).sent
	}
	if p.reach != previous {
		out.IntactTokens = p.tokensBeforeDifference(previous, p.reach)
	}
	out.AfterChars = c.Before.Chars - c.Cleanup.Chars - out.Withheld.Chars
	return out
}

func (p *Pruner) round(out *Outcome, unprunedChars, windowTokens int) {
	end := p.context.prunableResults(p.settings.KeepLastAssistants)
	from := p.standing
	p.reach.trimmed = max(end, from.trimmed)
	out.Verdict = NothingToPrune
	if p.sumsTo(p.reach.trimmed).trims > p.sums[from.trimmed].trims {
		out.Verdict = SoftTrimmed
	}
	out.TrimmedChars = unprunedChars - p.saving(p.reach).seen

	start := min(from.cleared, end)
	out.PrunableChars = p.sums[end].prunable - p.sums[start].prunable
	full := func(chars int) bool { return Ratio(chars, windowTokens) >= p.settings.HardClearRatio }
	if !p.settings.HardClear || !full(out.TrimmedChars) || out.PrunableChars < p.settings.MinPrunableToolChars {
		return
	}
	uncleared := out.TrimmedChars + p.sums[start].clear.seen
	stop := max(start, sort.Search(end, func(i int) bool { return !full(uncleared - p.sums[i].bestClear) }))
	for stop < end && full(uncleared-p.sums[stop].clear.seen) {
		stop++
	}
	if p.sums[stop].clears > p.sums[start].clears {
		out.Verdict, p.reach.cleared = HardCleared, stop
	}
}

// WithheldFrom returns the chars that the latest request withheld from its first n results.
// An earlier request can be a prefix of this one only if it withheld the same.
func (p *Pruner) WithheldFrom(n int) int {
	return p.sums[min(n, p.pinned)].mark.sent.Chars +
		p.sums[min(n, p.reach.trimmed)].trim.sent.Chars +
		p.sums[min(n, p.reach.cleared)].clear.sent.Chars -
		p.sums[min(n, p.earlier.cleared)].lapsing.sent.Chars
}

// NewlyPruned yields the results that the latest round reached for the first time. It may yield one twice.
func (p *Pruner) NewlyPruned(yield func(*Message) bool) {
	from := p.reported
	p.reported = reach{max(from.trimmed, p.reach.trimmed), max(from.cleared, p.reach.cleared)}
	for _, added := range [...][2]int{{from.cleared, p.reach.cleared}, {from.trimmed, p.reach.trimmed}} {
		for i := added[0]; i < added[1]; i++ {
			if p.roundAction(i, p.reach) != 0 && !yield(p.slots[i].node.message) {
				return
			}
		}
	}
}

func (p *Pruner) tokensBeforeDifference(a, b reach) float64 {
	known := len(p.sums) - 1
	first := known
	firstCounted := func(from, to int, count func(*sums) int32) {
		from, to = min(from, to, known), min(max(from, to), known)
		n := sort.Search(to-from, func(i int) bool { return count(&p.sums[from+i+1]) > count(&p.sums[from]) })
		if from+n < to {
			first = min(first, from+n)
		}
	}
	firstCounted(a.trimmed, b.trimmed, func(s *sums) int32 { return s.trims })
	firstCounted(a.cleared, b.cleared, func(s *sums) int32 { return s.clears })
	if first == known {
		return -1
	}
	return p.slots[first].node.previous.total.Tokens
}

// follow makes the slots match the context, keeping what the two have in common.
func (p *Pruner) follow() {
	c := p.context
	shared := c.end.lastResult
	for shared != nil && (int(shared.results) > len(p.slots) || p.slots[shared.results-1].node.resultsHash != shared.resultsHash) {
		shared = shared.previous.lastResult
	}
	keep := 0
	if shared != nil {
		keep = int(shared.results)
	}
	if p.turn != c.turn && p.release.RemembersPrunes {
		// Cleaning up history forgets the marks on the current turn.
		p.turn, keep = c.turn, min(keep, p.historyResults, c.historyResults)
	}
	p.rewind(keep)
	p.carry(keep)

	p.slots = slices.Grow(p.slots[:keep], c.ResultCount()-keep)[:c.ResultCount()]
	for n := c.end.lastResult; n != nil && int(n.results) > keep; n = n.previous.lastResult {
		p.slots[n.results-1] = slot{node: n}
	}
	p.historyResults = c.historyResults
	p.placeCarried(keep, c.historyResults)

	cleaned := 0
	if p.release.cleansImages {
		cleaned = int(c.cleanedEnd.results)
	}
	for i := min(cleaned, p.cleaned); i < min(max(cleaned, p.cleaned), keep); i++ {
		if p.slots[i].node.message.holds(mayBeCleaned) {
			p.rewind(i)
			break
		}
	}
	p.cleaned = cleaned
}
