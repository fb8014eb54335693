package whatif

import (
	"slices"

	"prunectl/prune/marker"
)

// A fate is what some changes do with a turn.
type fate uint8

const (
	stays fate = iota
	dropped
	// apart: it runs in a session of its own.
	apart
)

// settleFates gives each turn the fate that follows from its own session.
func (s *subject) settleFates() {
	t := &s.trial
	t.fates = slices.Grow(t.fates[:0], len(s.Turns))[:len(s.Turns)]
	for i := range s.Turns {
		switch isHeartbeat := s.Turns[i].Trigger == marker.Heartbeat; {
		case isHeartbeat && t.HeartbeatsOff:
			t.fates[i] = dropped
		case isHeartbeat && t.HeartbeatsIsolated:
			t.fates[i] = apart
		default:
			t.fates[i] = stays
		}
	}
}

// thinHeartbeats keeps an agent's first heartbeat, and each that comes about an interval after the last one kept.
// It goes over all sessions, since isolated heartbeats have one each.
func (r *Run) thinHeartbeats() {
	const slack = 0.95
	type beater struct {
		owner string
		// alone is set for a session with heartbeats of its own and no known agent.
		alone *subject
	}
	lastKept := map[beater]int64{}
	for _, m := range r.timeline {
		s := m.subject
		if s.trial.HeartbeatEvery == 0 || s.heartbeats == 0 {
			continue
		}
		b := &s.Bills[m.bill]
		if !b.OpensTurn || b.Turn.Trigger != marker.Heartbeat {
			continue
		}
		who := beater{owner: s.Owner}
		if s.Owner == "" && s.heartbeats > 1 {
			who.alone = s
		}
		last, hasBeaten := lastKept[who]
		if hasBeaten && float64(b.Start-last) < slack*float64(s.trial.HeartbeatEvery.Milliseconds()) {
			s.trial.fates[b.TurnIndex] = dropped
		} else {
			lastKept[who] = b.Start
		}
	}
}
