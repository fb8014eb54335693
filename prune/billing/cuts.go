package billing

import (
	"math"
	"time"

	"prunectl/prune"

	"prunectl/prune/marker"
)

// IdleReset starts the conversation afresh when the user comes back after longer than idle.
func IdleReset(idle time.Duration) Option {
	return func(s *Account) WhatIf {
		var lastVisit *Bill
		return withCuts(s, func(r *Bill, _, _ float64) float64 {
			if lastVisit == nil {
				lastVisit = r
			}
			if r.Turn.Trigger != marker.User || !r.OpensTurn {
				return math.Inf(1)
			}
			away := time.Duration(r.Start-lastVisit.Start) * time.Millisecond
			lastVisit = r
			if away <= idle {
				return math.Inf(1)
			}
			return s.system(r) + s.turnSoFar(r)
		}, nil)
	}
}

// What a compaction keeps and writes, and the room that OpenClaw leaves for a reply.
const (
	keptTokens    = 20_000
	summaryTokens = 2000
	reserveTokens = 20_000
)

// Window compacts the conversation whenever it nears a smaller window.
func Window(tokens int) Option {
	window := float64(tokens)
	threshold := window - min(reserveTokens, window/4)
	return func(s *Account) WhatIf {
		cutTo := func(r *Bill, prompt, previous float64) float64 {
			compacted := s.system(r) + keptTokens + summaryTokens
			if isFull := r.OpensTurn && prompt >= threshold || prompt > window; !isFull || compacted >= threshold {
				return math.Inf(1)
			}
			return compacted + max(0, prompt-previous)
		}
		return withCuts(s, cutTo, func(r, before *Bill, wasCut bool, previous float64) (calls []Bill) {
			if wasCut {
				calls = append(calls, s.compactionCalls(r, previous, +1))
			}
			if recorded := before.Usage.Prompt(); r.Epoch != before.Epoch && previous < recorded && recorded > threshold {
				calls = append(calls, s.compactionCalls(r, recorded, -1))
			}
			return calls
		})
	}
}

// compactionCalls bills the memory flush and the summariser of a prompt, or with -1 takes them off.
func (s *Account) compactionCalls(r *Bill, prompt, sign float64) Bill {
	calls, tokens := *r, sign*(prompt+max(0, prompt-s.system(r)-keptTokens))
	calls.Usage = prune.Usage{CacheWrite: tokens, Output: sign * summaryTokens}
	if r.Usage.CacheWrite == 0 {
		calls.Usage.Input, calls.Usage.CacheWrite = tokens, 0
	}
	return calls
}

// withCuts bills a session whose context is cut now and then. cutTo is told a request's prompt and the one
// before, as they now stand, and returns what to cut it to. alsoPays, if given, adds the bills that this brings.
func withCuts(s *Account, cutTo func(r *Bill, prompt, previous float64) float64,
	alsoPays func(r, before *Bill, wasCut bool, previous float64) []Bill,
) WhatIf {
	whatIf := newWhatIf(s)
	var previous, recordedPrevious float64
	for i := range s.Bills {
		r := &s.Bills[i]
		recorded, read, system := r.Usage.Prompt(), r.Usage.CacheRead, s.system(r)
		prompt, repeated := recorded, min(recorded, recordedPrevious)
		if previous != recordedPrevious {
			prompt = min(recorded, previous+max(0, recorded-recordedPrevious))
		}
		switch cut := cutTo(r, prompt, previous); {
		case cut < prompt:
			prompt, read, whatIf.Affected[i] = cut, min(read, system), true
		case read > system && repeated > system && min(prompt, previous) != repeated:
			read = system + (read-system)*max(0, min(prompt, previous)-system)/(repeated-system)
		}
		whatIf.Bills[i] = []Bill{r.WithPrompt(prompt, read)}
		if alsoPays != nil && i > 0 {
			whatIf.Bills[i] = append(whatIf.Bills[i], alsoPays(r, &s.Bills[i-1], whatIf.Affected[i], previous)...)
		}
		previous, recordedPrevious = prompt, recorded
	}
	return whatIf
}
