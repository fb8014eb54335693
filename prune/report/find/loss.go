package find

import (
	"cmp"
	"fmt"
	"slices"

	"prunectl/prune"
	"prunectl/prune/marker"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/session"
)

// dateLosses says when the model lost each match. For a limit or an edit, that is the request since which a replay has gone without it.
func (p *Places) dateLosses(matches []Match) {
	var byRequest []*Match
	for i := range matches {
		switch m := &matches[i]; {
		case m.Fate == report.Compacted:
			cut := p.cutBy[m.Line]
			m.LostAt = &Moment{int(cut.Line), report.Time(cut.Time)}
		case m.Fate == report.Unloaded, m.lostTo != 0 && !p.isLostOnlyNow(m):
			byRequest = append(byRequest, m)
		case m.lostTo != 0 && p.made.Context.IsNext:
			m.isPending = true
		case m.lostTo != 0:
			m.LostAt = p.momentOf(p.made.Index)
		}
	}
	if byRequest == nil {
		return
	}
	s := p.session
	session.NewPlayer(s).Play(s.Contexts(), p.made.Settings, func(step *session.Step) bool {
		for _, m := range byRequest {
			isLost := step.Engine.ActionsOn(m.Line)&m.lostTo != 0 || m.Fate == report.Unloaded && m.Line < step.Context.FirstLine
			if !isLost {
				m.LostAt = nil
			} else if m.LostAt == nil {
				m.LostAt = p.momentOf(step.Index)
			}
		}
		return step.Index < p.made.Index
	})
}

// countLapses goes through the prunes on record that did not last, for the matches that the model has seen again since.
func (p *Places) countLapses(matches []Match, needle Needle) {
	s, back := p.session, map[int]*Match{}
	for i := range matches {
		if m := &matches[i]; m.Role == prune.RoleToolResult && (m.Fate == report.Kept || m.isPending) {
			back[m.Line] = m
		}
	}
	if len(back) == 0 || s.Ledger.RecordedPrunes == 0 || s.Conversation.Release.RemembersPrunes || !p.made.Context.IsNext {
		return
	}
	session.NewPlayer(s).Play(s.Contexts(), p.made.Settings, func(step *session.Step) bool {
		if !s.Ledger.WasPruned(step.Index) {
			return true
		}
		for _, item := range step.Engine.Items() {
			if m := back[item.Message.Line]; m != nil && p.editThatTook(&item, needle).Prunes() {
				m.lapses, m.lastLapse = m.lapses+1, p.momentOf(step.Index)
			}
		}
		return true
	})
}

func lapsesOf(m *Match) string {
	if m.lapses == 0 {
		return ""
	}
	return ". With these settings, the prunes on record kept it from " + phrase.Count(m.lapses, "request") + phrase.Agree(m.lapses, ",", ", the last") + m.lastLapse.when()
}

// when is "" for nil.
func (m *Moment) when() string {
	switch {
	case m == nil:
		return ""
	case m.Time == nil:
		return fmt.Sprintf(" (line %d)", m.Line)
	}
	return fmt.Sprintf(" on %s (line %d)", phrase.Time(m.Time.UnixMilli()), m.Line)
}

// isLostOnlyNow reports whether the round of this very request takes a match.
func (p *Places) isLostOnlyNow(m *Match) bool {
	return m.lostTo.Prunes() && !p.items[m.Line].AlreadyPruned
}

func (p *Places) momentOf(request int) *Moment {
	r := &p.session.Conversation.Requests[request]
	return &Moment{r.Reply.Line, report.Time(r.Start)}
}

// why completes "It ...".
func (p *Places) why(m *Match) string {
	when := m.LostAt.when()
	switch m.Fate {
	case report.Kept:
		return "is still sent"
	case report.Trimmed, report.Cleared:
		return p.whyPruned(m, when)
	case report.Capped:
		return "was cut by the caps on tool results" + when
	case report.Replaced:
		return "was part of a media reference, which image cleanup replaced" + when
	case report.ServerCleared:
		return "is sent, but Anthropic's server is expected to clear it"
	case report.CleanedUp:
		return "is removed by history cleanup, as idle heartbeats, failed replies and old thinking are"
	case report.Unloaded:
		if p.made.Context.Limited > 0 {
			return "fell beyond the channel's history limit" + when
		}
		return "fell beyond the load limit" + when
	case report.Compacted:
		return p.whyCut(p.cutBy[m.Line], when)
	case report.Ended:
		return "is in a session that was reset or deleted"
	case report.Later:
		return "came after this request"
	}
	return "is on an abandoned branch"
}

func (p *Places) whyPruned(m *Match, when string) string {
	if m.isPending {
		return "would be " + string(m.Fate) + " once the ttl has run out"
	}
	why := "was " + string(m.Fate) + " by pruning" + when
	if p.items[m.Line].AlreadyPruned && p.made.Context.IsNext {
		why += ", which no setting undoes"
	}
	return why
}

func (p *Places) whyCut(cut *prune.Entry, when string) string {
	if cut.Kind == prune.ResetEntry {
		return "was lost to a reset" + when
	}
	if marker.SummaryFailed(p.session.Transcript.Summary(cut.Message)) {
		return "was lost to a compaction" + when + ", whose summary failed"
	}
	return "was lost to a compaction" + when + ", which kept only a summary"
}

// Telling returns the match that answers for them all: one that the model still
// sees, else one that it is about to lose, else the first. There must be one.
func Telling(matches []*Match) *Match {
	return slices.MaxFunc(matches, func(a, b *Match) int { return cmp.Compare(a.presence(), b.presence()) })
}

type presence int

const (
	lost presence = iota
	likelyLost
	aboutToBeLost
	seen
)

func (m *Match) presence() presence {
	switch {
	case m.Fate == report.Kept:
		return seen
	case m.isPending:
		return aboutToBeLost
	case m.Fate == report.ServerCleared:
		return likelyLost
	}
	return lost
}

// Answer says whether the model still sees a text, going by its telling match.
func Answer(telling *Match) string {
	said := fmt.Sprintf("It is on line %d", telling.Line)
	if telling.Time != nil {
		said += ", from " + phrase.Time(telling.Time.UnixMilli())
	}
	return [...]string{
		lost:          "The model does not see that text. ",
		likelyLost:    "The model probably does not see that text. ",
		aboutToBeLost: "The model loses that text at the next round of pruning. ",
		seen:          "The model still sees that text. ",
	}[telling.presence()] + said + ", and " + telling.Why + "."
}
