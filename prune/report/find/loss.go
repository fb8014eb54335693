package find

import (
	"cmp"
	"slices"

	"prunectl/prune"
	"prunectl/prune/marker"
	"prunectl/prune/report"
	"prunectl/prune/session"
)

// Loss is how the model lost a match, beyond its fate.
type Loss struct {
	Cause Cause
	// LostTo is the edit that took it. IsPending: that is the prune of the next request, which has not been made yet.
	LostTo    prune.Actions
	IsPending bool
	// Lapses counts the past requests that went without it, under a release whose prunes last one request.
	Lapses    int
	LastLapse *Moment
}

// Cause tells apart the ways to one fate.
type Cause uint8

// The causes.
const (
	Usual Cause = iota
	// HistoryLimit is a channel's limit, and not the load limit.
	HistoryLimit
	Reset
	FailedSummary
	// LastingPrune is one that the session has on record, which no setting undoes.
	LastingPrune
)

// dateLosses says when the model lost each match.
// For a limit or an edit, that is the request since which a replay has gone without it.
func (p *Places) dateLosses(matches []Match) {
	var unloaded, edited []*Match
	for i := range matches {
		switch m := &matches[i]; {
		case m.Fate == report.Compacted:
			cut := p.cutBy[m.Line]
			m.LostAt = &Moment{int(cut.Line), report.Time(cut.Time)}
		case m.Fate == report.Unloaded:
			unloaded = append(unloaded, m)
		case m.LostTo != 0 && !p.isLostOnlyNow(m):
			edited = append(edited, m)
		case m.LostTo != 0 && p.made.Context.IsNext:
			m.IsPending = true
		case m.LostTo != 0:
			m.LostAt = p.momentOf(p.made.Index)
		}
	}
	if unloaded != nil {
		p.dateUnloaded(unloaded)
	}
	if edited != nil {
		p.dateEdited(edited)
	}
}

func (p *Places) dateUnloaded(matches []*Match) {
	// earliestSince has, for each request, the earliest line that it or any later one loads.
	var earliestSince []int
	for i, context := range p.session.Contexts() {
		if i > p.made.Index {
			break
		}
		earliestSince = append(earliestSince, context.FirstLine)
	}
	for i := len(earliestSince) - 2; i >= 0; i-- {
		earliestSince[i] = min(earliestSince[i], earliestSince[i+1])
	}
	for _, m := range matches {
		if request, _ := slices.BinarySearch(earliestSince, m.Line+1); request < len(earliestSince) {
			m.LostAt = p.momentOf(request)
		}
	}
}

// dateEdited takes matches in the transcript's order.
func (p *Places) dateEdited(matches []*Match) {
	s := p.session
	session.NewPlayer(s).Play(s.Contexts(), p.made.Settings, func(step *session.Step) bool {
		for _, m := range matches {
			if m.Line > s.Conversation.Requests[step.Index].Reply.Line {
				break
			}
			if step.Engine.ActionsOn(m.Line)&m.LostTo == 0 {
				m.LostAt = nil
			} else if m.LostAt == nil {
				m.LostAt = p.momentOf(step.Index)
			}
		}
		return step.Index < p.made.Index
	})
}

// countLapses goes through the prunes on record that did not last, for the matches that are back in sight.
func (p *Places) countLapses(matches []Match, needle Needle) {
	s, back := p.session, map[int]*Match{}
	for i := range matches {
		if m := &matches[i]; m.Role == prune.RoleToolResult && (m.Fate == report.Kept || m.IsPending) {
			back[m.Line] = m
		}
	}
	hasLapsed := s.Ledger.RecordedPrunes > 0 && !s.Conversation.Release.RemembersPrunes
	if len(back) == 0 || !hasLapsed || !p.made.Context.IsNext {
		return
	}
	session.NewPlayer(s).Play(s.Contexts(), p.made.Settings, func(step *session.Step) bool {
		if !s.Ledger.WasPruned(step.Index) {
			return true
		}
		for _, item := range step.Engine.Items() {
			if m := back[item.Message.Line]; m != nil && p.editThatTook(&item, needle).Prunes() {
				m.Lapses++
				m.LastLapse = p.momentOf(step.Index)
			}
		}
		return true
	})
}

// isLostOnlyNow reports whether the prune of this very request takes a match.
func (p *Places) isLostOnlyNow(m *Match) bool {
	return m.LostTo.Prunes() && !p.items[m.Line].AlreadyPruned
}

func (p *Places) momentOf(request int) *Moment {
	r := &p.session.Conversation.Requests[request]
	return &Moment{r.Reply.Line, report.Time(r.Start)}
}

func (p *Places) cause(m *Match) Cause {
	switch cut := p.cutBy[m.Line]; {
	case m.Fate == report.Unloaded && p.made.Context.Limited > 0:
		return HistoryLimit
	case m.Fate == report.Compacted && cut.Kind == prune.ResetEntry:
		return Reset
	case m.Fate == report.Compacted && marker.SummaryFailed(p.session.Transcript.Summary(cut.Message)):
		return FailedSummary
	case m.LostTo.Prunes() && p.items[m.Line].AlreadyPruned && p.made.Context.IsNext:
		return LastingPrune
	}
	return Usual
}

// BestMatch returns the match that answers for them all: one that the model still
// sees, else one that it is about to lose, else the first. There must be one.
func BestMatch(matches []*Match) *Match {
	return slices.MaxFunc(matches, func(a, b *Match) int { return cmp.Compare(a.Presence(), b.Presence()) })
}

// Presence is how surely the model sees a text.
type Presence int

// The presences, from the least.
const (
	Lost Presence = iota
	LikelyLost
	AboutToBeLost
	Seen
)

// Presence says how surely the model sees the match.
func (m *Match) Presence() Presence {
	switch {
	case m.Fate == report.Kept:
		return Seen
	case m.IsPending:
		return AboutToBeLost
	case m.Fate == report.ServerCleared:
		return LikelyLost
	}
	return Lost
}
