package billing

import (
	"time"

	"prunectl/prune/marker"
)

// A fate is what an option does with a turn.
type fate uint8

const (
	stays fate = iota
	dropped
	apart
)

// HeartbeatsOff drops every heartbeat.
func HeartbeatsOff(s *Account) WhatIf {
	return withHeartbeats(s, func(*Bill) fate { return dropped })
}

// HeartbeatsIsolated runs each heartbeat in a session of its own.
func HeartbeatsIsolated(s *Account) WhatIf {
	return withHeartbeats(s, func(*Bill) fate { return apart })
}

// HeartbeatsEvery keeps a session's first heartbeat, and each that comes about that long after the last one kept.
func HeartbeatsEvery(interval time.Duration) Option {
	const slack = 0.95
	return func(s *Account) WhatIf {
		var kept *Bill
		return withHeartbeats(s, func(first *Bill) fate {
			if kept != nil && float64(first.Start-kept.Start) < slack*float64(interval.Milliseconds()) {
				return dropped
			}
			kept = first
			return stays
		})
	}
}

// withHeartbeats asks for the fate of each heartbeat turn, by its first request, and bills what is left.
func withHeartbeats(s *Account, fateOf func(first *Bill) fate) WhatIf {
	whatIf, run := newWhatIf(s), heartbeatRun{Account: s, fates: make([]fate, len(s.Turns))}
	for i := range s.Bills {
		r := &s.Bills[i]
		if r.Turn.Trigger == marker.Heartbeat && r.OpensTurn {
			run.fates[r.TurnIndex] = fateOf(r)
			whatIf.Affected[i] = run.fates[r.TurnIndex] != stays
		}
		switch run.fates[r.TurnIndex] {
		case stays:
			whatIf.Bills[i] = []Bill{run.staying(i)}
		case apart:
			whatIf.Bills[i] = []Bill{run.runApart(i)}
		}
	}
	return whatIf
}

type heartbeatRun struct {
	*Account
	fates []fate
	// lastStayed and lastApart are nil until there is one.
	lastStayed, lastApart *Bill
	// gone is the heartbeat text that is no longer in history, and history what the turn that runs apart does without.
	gone, history float64
}

func (h *heartbeatRun) runApart(i int) Bill {
	r := &h.Bills[i]
	prompt, read, system := r.Usage.Prompt(), r.Usage.CacheRead, h.system(r)
	switch last := h.lastApart; {
	case r.OpensTurn:
		h.history, read = max(0, prompt-system-h.turnSoFar(r)), min(read, system)
		if isWarm := last != nil && last.Model == r.Model && r.Since(last.Request) <= r.Life; i > 0 && !isWarm {
			read = 0
		}
	case read > system:
		read = max(0, read-h.history)
	}
	h.lastApart = r
	return r.WithPrompt(max(system, prompt-h.history), read)
}

func (h *heartbeatRun) staying(i int) Bill {
	r, last := &h.Bills[i], h.lastStayed
	prompt, read, system := r.Usage.Prompt(), r.Usage.CacheRead, h.system(r)
	sameEpoch := last == nil && r.Epoch == 0 || last != nil && r.Epoch == last.Epoch
	if !sameEpoch {
		h.gone = 0
	}
	h.lastStayed = r
	if i == 0 || last == &h.Bills[i-1] {
		h.gone = min(h.gone, prompt-system)
		if read > system {
			read = max(system, read-h.gone)
		}
		return r.WithPrompt(prompt-h.gone, read)
	}

	switch {
	case last == nil || r.Since(last.Request) > r.Life:
		read = 0
	case read > system:
		read = max(system, min(read, last.Usage.Prompt())-h.gone)
	}
	if sameEpoch {
		h.gone += h.keptOfOthers(last, r)
	}
	h.gone = min(h.gone, prompt-system)
	return r.WithPrompt(prompt-h.gone, read)
}

// keptOfOthers is how much of the turns that did not stay was in a prompt, going by how
// much it grew since the last request that did. Cleanup has already dropped the idle ones.
func (h *heartbeatRun) keptOfOthers(last, r *Bill) float64 {
	earlier, from, firstTurn := h.system(r), 0.0, 0
	if last != nil {
		earlier, from, firstTurn = last.Usage.Prompt()+last.Usage.Output, last.TokensAfter, last.TurnIndex
	}
	var others float64
	for t := firstTurn; t < r.TurnIndex; t++ {
		if h.fates[t] != stays {
			others += h.Turns[t+1].TokensBefore - h.Turns[t].TokensBefore
		}
	}
	rest := r.TokensBefore - from - others
	return min(max(0, r.Usage.Prompt()-earlier-rest), others)
}
