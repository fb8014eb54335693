package stats

import (
	"cmp"
	"slices"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/session"
)

// Peak is the largest that a session has been, over its whole active branch.
type Peak struct {
	// Chars and Ratio are of the context before pruning.
	Chars int     `json:"chars"`
	Ratio float64 `json:"ratio"`
	// PromptTokens is the largest prompt on record, or nil.
	PromptTokens *int `json:"promptTokens"`
	// OverflowTokens is the largest prompt that an overflow's error states, on any branch, or 0.
	OverflowTokens int `json:"overflowTokens"`
	// Unbilled counts the requests that have no usage on record, and may have been larger.
	Unbilled int `json:"unbilled"`

	charsAt, ratioAt, promptAt, overflowTokensAt moment
	fullestBill                                  Billed
}

// A moment is the request or the message on a line. The zero value is the next request.
type moment struct {
	line                  int
	isMessage, isOverflow bool
	// cutAt is the line of the compaction or reset that took the context before any request held all of it, or 0.
	cutAt int
}

// pastPeaks goes through every request, since a run that bloats until it compacts ends small.
// A context may also be compacted before any request holds it, and unsent is the peak of those.
func pastPeaks(s *session.Session, walk *session.Walk) (sent, unsent Peak) {
	c := s.Conversation
	epoch, model, route := 0, s.Config.Model, s.Route(s.Config.Model)
	var latest report.Size
	var latestAt moment
	passCuts := func(until int) {
		for ; epoch < until; epoch++ {
			if added := c.UnsentAt(epoch); len(added) > 0 {
				sizes, cutAt := walk.MeasureBeforeBoundary(epoch, model, route)
				size, at := sizeOn(route, sizes), moment{line: latestAt.line, cutAt: cutAt}
				if isMostlyNew := size.Chars > 2*latest.Chars; isMostlyNew {
					at.line, at.isMessage = largestOf(c.Release, added).Line, true
				}
				unsent.add(size, at)
			}
		}
	}
	for i := range c.Requests {
		asked := &c.Requests[i]
		passCuts(asked.Epoch)
		model, route = *asked.Model(), s.RouteOf(i)
		_, sizes := walk.Measure(i)
		latest, latestAt = sizeOn(route, sizes), moment{line: asked.Reply.Line}
		sent.add(latest, latestAt)
		sent.addBill(int(asked.Reply.Reply.PromptTokens()), route.WindowTokens, latestAt)
	}
	passCuts(c.Pending.Epoch)
	return sent, unsent
}

func sizeOn(route prune.Route, sizes request.Sizes) report.Size {
	return report.Size{Chars: sizes.Before.Chars, Ratio: prune.Ratio(sizes.Before.Chars, route.WindowTokens)}
}

func largestOf(release *prune.Release, messages []*prune.Message) *prune.Message {
	bySize := func(a, b *prune.Message) int { return release.Size(a).Chars - release.Size(b).Chars }
	return slices.MaxFunc(messages, bySize)
}

// add takes in a context. Of equals the first counts, or the next request.
func (p *Peak) add(size report.Size, at moment) {
	isNext := at == moment{}
	if size.Chars > p.Chars || size.Chars == p.Chars && isNext {
		p.Chars, p.charsAt = size.Chars, at
	}
	if size.Ratio > p.Ratio || size.Ratio == p.Ratio && isNext {
		p.Ratio, p.ratioAt = size.Ratio, at
	}
}

// with returns the peak over the contexts of both.
func (p Peak) with(other Peak) Peak {
	if other.Chars > p.Chars {
		p.Chars, p.charsAt = other.Chars, other.charsAt
	}
	if other.Ratio > p.Ratio {
		p.Ratio, p.ratioAt = other.Ratio, other.ratioAt
	}
	return p
}

// addBill takes in a request's prompt.
func (p *Peak) addBill(tokens, windowTokens int, at moment) {
	if tokens > 0 && (p.PromptTokens == nil || tokens > *p.PromptTokens) {
		p.PromptTokens, p.promptAt = new(tokens), at
	}
	if ratio := report.ShareOf(tokens, windowTokens); ratio > p.fullestBill.Ratio {
		p.fullestBill = Billed{tokens, ratio}
	}
}

// largestPrompt returns the largest that a bill or an overflow states, or 0.
func (p *Peak) largestPrompt() (tokens int, at moment) {
	if p.PromptTokens != nil && *p.PromptTokens >= p.OverflowTokens {
		return *p.PromptTokens, p.promptAt
	}
	return p.OverflowTokens, p.overflowTokensAt
}

// addUnbilled takes in the requests that have no usage on record and may be larger than all that have.
// A context grows until it is cut, so those are the overflows, and the last requests before a cut or the end.
func (row *Session) addUnbilled(s *session.Session) {
	for _, overflow := range s.Overflows() {
		row.Overflows++
		row.addOverflow(overflow.First.Reply.Line, overflow.PromptTokens, overflow.WindowTokens)
	}
	for _, m := range s.AbandonedOverflows() {
		row.AbandonedOverflows++
		row.abandonedOverflowAt = cmp.Or(row.abandonedOverflowAt, m.Line)
		failure := m.Reply.Failure()
		row.addOverflow(m.Line, failure.PromptTokens, failure.WindowTokens)
	}
	requests, coveredEpoch := s.Conversation.Requests, -1
	for i := range slices.Backward(requests) {
		switch asked := &requests[i]; {
		case asked.Reply.Reply.PromptTokens() > 0:
			coveredEpoch = asked.Epoch
		case asked.Epoch != coveredEpoch && !asked.Reply.Reply.Stop.Failed() && !isSecondRow(requests, i):
			row.Peak.Unbilled++
			row.unsizedAt = cmp.Or(row.unsizedAt, asked.Reply.Line)
		}
	}
}

// isSecondRow reports whether a reply follows one that succeeded with nothing between. It is that reply, stored again.
func isSecondRow(requests []history.Request, i int) bool {
	return i > 0 && len(requests[i].Added) == 0 && requests[i-1].Epoch == requests[i].Epoch &&
		!requests[i-1].Reply.Reply.Stop.Failed()
}

// addOverflow takes the sizes that an error states. If that is only the window, the prompt was at least one more.
func (row *Session) addOverflow(line, promptTokens, windowTokens int) {
	row.Peak.Unbilled++
	row.overflowAt = cmp.Or(row.overflowAt, line)
	if promptTokens == 0 {
		row.unsizedAt = cmp.Or(row.unsizedAt, line)
		if windowTokens > 0 {
			promptTokens = windowTokens + 1
		}
	}
	if promptTokens > row.Peak.OverflowTokens {
		row.Peak.OverflowTokens = promptTokens
		row.Peak.overflowTokensAt = moment{line: line, isOverflow: true}
	}
}
