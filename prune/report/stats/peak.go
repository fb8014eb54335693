package stats

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/session"
)

// Peak is the largest that a session has been, over its whole active branch.
type Peak struct {
	// Chars and Ratio are of the context before pruning.
	Chars int     `json:"chars"`
	Ratio float64 `json:"ratio"`
	// PromptTokens is the largest prompt on record, or nil.
	PromptTokens *int `json:"promptTokens"`
	// Unbilled: a request that has no usage on record may have been larger.
	Unbilled bool `json:"unbilled"`

	charsAt, ratioAt, promptAt moment
}

// A moment is the request on a line, or the compaction or reset there. The zero value is the next request.
type moment struct {
	line  int
	isCut bool
}

// pastPeak goes through every request, since a run that bloats until it compacts ends small.
// A context may also be compacted before any request holds it.
func pastPeak(s *session.Session, walk *session.Walk) (peak Peak) {
	sizeOf := func(chars int, route prune.Route) report.Size {
		return report.Size{Chars: chars, Ratio: prune.Ratio(chars, route.WindowTokens)}
	}
	epoch, model := 0, s.Config.Model
	route := s.Route(model)
	passCuts := func(until int) {
		for ; epoch < until; epoch++ {
			if s.Conversation.EndsUnsent(epoch) {
				sizes, line := walk.MeasureBeforeCut(epoch, model, route)
				peak.add(sizeOf(sizes.Before.Chars, route), moment{line, true})
			}
		}
	}
	for i := range s.Conversation.Requests {
		asked := &s.Conversation.Requests[i]
		passCuts(asked.Epoch)
		model, route = *asked.Model(), s.RouteOf(i)
		_, sizes := walk.Measure(i)
		at := moment{line: asked.Reply.Line}
		peak.add(sizeOf(sizes.Before.Chars, route), at)
		if prompt := int(asked.Reply.Reply.PromptTokens()); prompt > 0 && (peak.PromptTokens == nil || prompt > *peak.PromptTokens) {
			peak.PromptTokens, peak.promptAt = new(prompt), at
		}
	}
	passCuts(s.Conversation.Pending.Epoch)
	return peak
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

// unbilledPeak returns the line of a request that has no usage on record and may be larger than all that have, or 0.
// A context grows until it is cut, so that is an overflow, or the last request before a cut or the end.
func unbilledPeak(s *session.Session, overflows []session.Overflow) int {
	if len(overflows) > 0 {
		return overflows[0].First.Reply.Line
	}
	coveredEpoch := -1
	for i := range slices.Backward(s.Conversation.Requests) {
		switch asked := &s.Conversation.Requests[i]; {
		case asked.Reply.Reply.PromptTokens() > 0:
			coveredEpoch = asked.Epoch
		case asked.Epoch != coveredEpoch && !asked.Reply.Reply.Stop.Failed():
			return asked.Reply.Line
		}
	}
	return 0
}
