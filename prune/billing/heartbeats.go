package billing

import "time"

// A fate is what an option does with a turn.
type fate uint8

const (
	stays fate = iota
	dropped
	apart
)

// HeartbeatsOff drops every heartbeat.
func HeartbeatsOff(s *Statement) WhatIf {
	return withHeartbeats(s, func(*Request) fate { return dropped })
}

// HeartbeatsIsolated runs each heartbeat in a session of its own.
func HeartbeatsIsolated(s *Statement) WhatIf {
	return withHeartbeats(s, func(*Request) fate { return apart })
}

// HeartbeatsEvery keeps a session's first heartbeat, and each that comes about that long after the last one kept.
func HeartbeatsEvery(interval time.Duration) Option {
	const slack = 0.95
	return func(s *Statement) WhatIf {
		var kept *Request
		return withHeartbeats(s, func(first *Request) fate {
			if kept != nil && float64(first.Start-kept.Start) < slack*float64(interval.Milliseconds()) {
				return dropped
			}
			kept = first
			return stays
		})
	}
}

// withHeartbeats asks for the fate of each heartbeat turn, by its first request, and bills what is left.
func withHeartbeats(s *Statement, fateOf func(first *Request) fate) WhatIf {
	whatIf, run := newWhatIf(s), heartbeatRun{Statement: s, fates: make([]fate, len(s.turns))}
	for i := range s.Requests {
		r := &s.Requests[i]
		if r.Trigger == Heartbeat && r.opensTurn {
			run.fates[r.turn] = fateOf(r)
			whatIf.Affected[i] = run.fates[r.turn] != stays
		}
		switch run.fates[r.turn] {
		case stays:
			whatIf.Bills[i] = []Bill{run.staying(i)}
		case apart:
			whatIf.Bills[i] = []Bill{run.runApart(i)}
		}
	}
	return whatIf
}

type heartbeatRun struct {
	*Statement
	fates []fate
	// lastStayed and lastApart are nil until there is one.
	lastStayed, lastApart *Request
	// gone is the heartbeat text that is no longer in history, and history what the turn that runs apart does without.
	gone, history float64
}

func (h *heartbeatRun) runApart(i int) Bill {
	r := &h.Requests[i]
	prompt, read, system := r.Usage.Prompt(), r.Usage.CacheRead, h.system(r)
	switch last := h.lastApart; {
	case r.opensTurn:
		h.history, read = max(0, prompt-system-h.turnSoFar(r)), min(read, system)
		if isWarm := last != nil && last.Model == r.Model && r.since(&last.Bill) <= r.Model.Life; i > 0 && !isWarm {
			read = 0
		}
	case read > system:
		read = max(0, read-h.history)
	}
	h.lastApart = r
	return r.withPrompt(max(system, prompt-h.history), read)
}

func (h *heartbeatRun) staying(i int) Bill {
	r, last := &h.Requests[i], h.lastStayed
	prompt, read, system := r.Usage.Prompt(), r.Usage.CacheRead, h.system(r)
	sameEpoch := last == nil && r.Epoch == 0 || last != nil && r.Epoch == last.Epoch
	if !sameEpoch {
		h.gone = 0
	}
	h.lastStayed = r
	if i == 0 || last == &h.Requests[i-1] {
		h.gone = min(h.gone, prompt-system)
		if read > system {
			read = max(system, read-h.gone)
		}
		return r.withPrompt(prompt-h.gone, read)
	}

	switch {
	case last == nil || r.since(&last.Bill) > r.Model.Life:
		read = 0
	case read > system:
		read = max(system, min(read, last.Usage.Prompt())-h.gone)
	}
	if sameEpoch {
		h.gone += h.keptOfOthers(last, r)
	}
	h.gone = min(h.gone, prompt-system)
	return r.withPrompt(prompt-h.gone, read)
}

// keptOfOthers is how much of the turns that did not stay was in a prompt, going by how
// much it grew since the last request that did. Cleanup has already dropped the idle ones.
func (h *heartbeatRun) keptOfOthers(last, r *Request) float64 {
	earlier, from, firstTurn := h.system(r), 0.0, 0
	if last != nil {
		earlier, from, firstTurn = last.Usage.Prompt()+last.Usage.Output, last.tokensAfter, last.turn
	}
	var others float64
	for t := firstTurn; t < r.turn; t++ {
		if h.fates[t] != stays {
			others += h.turns[t+1].tokensBefore - h.turns[t].tokensBefore
		}
	}
	rest := r.tokensBefore - from - others
	return min(max(0, r.Usage.Prompt()-earlier-rest), others)
}
