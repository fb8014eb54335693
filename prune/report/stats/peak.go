package stats

import (
	"slices"

	"prunectl/prune"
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
	// Unbilled counts the requests that have no usage on record, and may have been larger.
	Unbilled int `json:"unbilled"`

	charsAt, ratioAt, promptAt moment
}

// A moment is the request or the message on a line. The zero value is the next request.
type moment struct {
	line      int
	isMessage bool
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
		if prompt := int(asked.Reply.Reply.PromptTokens()); prompt > 0 && (sent.PromptTokens == nil || prompt > *sent.PromptTokens) {
			sent.PromptTokens, sent.promptAt = new(prompt), latestAt
		}
	}
	passCuts(c.Pending.Epoch)
	return sent, unsent
}

func sizeOn(route prune.Route, sizes request.Sizes) report.Size {
	return report.Size{Chars: sizes.Before.Chars, Ratio: prune.Ratio(sizes.Before.Chars, route.WindowTokens)}
}

func largestOf(release *prune.Release, messages []*prune.Message) *prune.Message {
	return slices.MaxFunc(messages, func(a, b *prune.Message) int { return release.Size(a).Chars - release.Size(b).Chars })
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

// unbilledPeaks returns the lines of the requests that have no usage on record and may be larger than all that have.
// A context grows until it is cut, so those are the overflows, and the last requests before a cut or the end.
func unbilledPeaks(s *session.Session, overflows []session.Overflow) (lines []int) {
	for _, overflow := range overflows {
		lines = append(lines, overflow.First.Reply.Line)
	}
	coveredEpoch := -1
	for i := range slices.Backward(s.Conversation.Requests) {
		switch asked := &s.Conversation.Requests[i]; {
		case asked.Reply.Reply.PromptTokens() > 0:
			coveredEpoch = asked.Epoch
		case asked.Epoch != coveredEpoch && !asked.Reply.Reply.Stop.Failed():
			lines = append(lines, asked.Reply.Line)
		}
	}
	return lines
}
