package request

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
)

// ClockState is the state of the TTL when a request starts.
type ClockState uint8

// The states of the clock.
const (
	ClockUnset ClockState = iota
	ClockRunning
	ClockExpired
)

// ClockAfter returns the state of a clock that has run for that long.
func ClockAfter(idle, ttl time.Duration) ClockState {
	if idle >= ttl {
		return ClockExpired
	}
	return ClockRunning
}

// Timer keeps the clock across a conversation's requests, which it must see in order.
type Timer struct{ setAt int64 }

// Start returns the state of the clock at a request, and how long it has run.
func (t *Timer) Start(r *history.Request, ttl time.Duration) (ClockState, time.Duration) {
	if r.SetsClock {
		t.setAt = r.LastUse
	}
	if t.setAt == 0 {
		return ClockUnset, 0
	}
	idle := time.Duration(max(0, r.Start-t.setAt)) * time.Millisecond
	return ClockAfter(idle, ttl), idle
}

// Finish restarts the clock if the request did.
func (t *Timer) Finish(r *history.Request, release *prune.Release, pruned bool) {
	if pruned || release.RequestsTouchClock && !r.Reply.Reply.Stop.Failed() {
		t.setAt = r.Start
	}
}

// Expiries counts how often a TTL ran out, taking each expiry to restart the
// clock, and returns the longest that the clock ran.
func Expiries(c *history.Conversation, ttl time.Duration) (count int, longest time.Duration) {
	var timer Timer
	for i := range c.Requests {
		clock, idle := timer.Start(&c.Requests[i], ttl)
		longest = max(longest, idle)
		if clock == ClockExpired {
			count++
		}
		timer.Finish(&c.Requests[i], c.Release, clock == ClockExpired)
	}
	return count, longest
}
