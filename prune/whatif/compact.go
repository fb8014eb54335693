package whatif

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/request"
)

// A compactor decides a session's compactions again.
type compactor struct {
	// passed counts the compactions on record that the replay has come to.
	passed int
	// dueAt is the size of history at which one of them happened that has not happened here, or 0.
	dueAt float64
}

// usualSummaryTokens is the mean size of the summaries on record, or a guess where there is none.
func usualSummaryTokens(book *billing.Book) float64 {
	// A shorter one is OpenClaw's notice that it has no summary.
	const guess, shortest = 2000, 100
	var sum, count float64
	for _, a := range book.Accounts {
		for _, c := range a.Compactions {
			if c.SummaryTokens >= shortest {
				sum += c.SummaryTokens
				count++
			}
		}
	}
	if count == 0 {
		return guess
	}
	return sum / count
}

// historyTokens is the size of the latest context that stayed, less what pruning has taken for good.
func (r *replay) historyTokens() float32 {
	tokens := sentTokens(&r.lastOutcome)
	if !r.release.RemembersPrunes {
		tokens += r.lastOutcome.Withheld.Tokens
	}
	return float32(tokens)
}

// boundaryHappens decides on the compactions on record that come just before a bill. A reset always happens, and a
// compaction while history is about as large as it was then.
func (r *replay) boundaryHappens(next int) (happens, isReset bool) {
	const aboutAsLarge = 0.9
	first := r.passed
	for r.passed < len(r.Compactions) && r.Compactions[r.passed].After < next {
		r.passed++
	}
	recorded := r.Compactions[first:r.passed]
	isReset = next < len(r.Bills) && r.Bills[next].Epoch-r.Bills[next-1].Epoch > len(recorded)
	happens = r.last < 0 || r.historyTokens() >= aboutAsLarge*r.anchors[r.last].historyTokens
	if happens {
		for _, c := range recorded {
			r.addCompaction(c)
		}
	}
	r.dueAt = 0
	if !happens && !isReset && next > 0 {
		r.dueAt = float64(r.anchors[next-1].historyTokens)
	}
	return happens || isReset, isReset
}

func (r *replay) addCompaction(c billing.Compaction) {
	r.course.compactions = append(r.course.compactions, c)
	if r.Bills[c.After].Counts {
		r.course.Compactions++
	}
}

// needsCompaction reports whether OpenClaw would compact rather than send a request. Under the window that the
// session had, that holds only where the record does not show it to be false.
func (r *replay) needsCompaction(i int, out *request.Outcome) bool {
	b, a := &r.Bills[i], &r.anchors[i]
	route := r.routes[b.TermsIndex]
	isFull := r.isFull(b, route, a.promptOf(&r.course.shapes[i]), out)
	if r.isRecord {
		a.wasFull = isFull
		return false
	}
	isOverdue := b.OpensTurn && r.dueAt > 0 && float64(r.course.shapes[i].tokens) > r.dueAt
	return isOverdue || isFull && (!a.wasFull || route.WindowTokens < r.recordedWindows[b.TermsIndex])
}

func (r *replay) isFull(b *billing.Bill, route prune.Route, prompt float64, out *request.Outcome) bool {
	const reserveTokens, fullShare = 20_000, 0.85
	window := float64(route.WindowTokens)
	limit := window - min(reserveTokens, window/4)
	switch {
	case route.OtherRuntime:
		return false
	case !b.OpensTurn:
		limit = window
	case r.release.CompactsAtShare:
		limit = fullShare * window
	}
	// The engine's test goes through the whole context, and no char counts for more than 0.6 tokens in it.
	mayCountAsFull := 0.6*(float64(out.Before.Chars)+r.SystemTokens*prune.CharsPerToken) > window/2
	return prompt >= limit || mayCountAsFull && r.engine.CompactsFirst(b.OpensTurn, r.SystemTokens)
}

// compact puts a summary in place of all but the end of the context. It reports false where that would free nothing.
func (r *replay) compact(i int) bool {
	b, pieces := &r.Bills[i], r.context.pieces
	limit := request.CapsFor(r.routes[b.TermsIndex]).Each
	first := r.firstKept(b, limit)
	var freed, summarised float64
	for _, p := range pieces[:first] {
		freed += cutTokens(p, limit)
		summarised += cutTokens(p, billing.SummarisedChars)
	}
	if freed <= 2*r.run.summaryTokens {
		return false
	}
	prompt := r.anchors[i].promptOf(&r.course.shapes[i])
	made := billing.NewCompaction(r.release, prompt, summarised, r.run.summaryTokens)
	made.After = i
	r.addCompaction(made)
	r.context.cut(pieces[first].Line, r.run.summaryTokens)
	r.dueAt = 0
	return true
}

// firstKept is the first piece that a compaction keeps: whole messages, and never from a tool result on.
func (r *replay) firstKept(b *billing.Bill, capChars int) int {
	pieces := r.context.pieces
	first, room := -1, float64(r.release.KeptTokens)
	for i, p := range slices.Backward(pieces) {
		// The message that opens the turn comes after the compaction.
		if !b.OpensTurn || int(p.Line) < b.Turn.Line {
			room -= cutTokens(p, capChars)
		}
		if room < 0 && first >= 0 || p.Part == billing.SummaryPart {
			break
		}
		if p.Part < billing.FirstToolPart {
			first = i
		}
	}
	return max(0, first)
}

// cutTokens is the size of a piece once a tool result is cut to some chars.
func cutTokens(p billing.Piece, chars int) float64 {
	if p.Part < billing.FirstToolPart || int(p.Chars) <= chars {
		return float64(p.Tokens)
	}
	return float64(p.Tokens) * float64(chars) / float64(p.Chars)
}
