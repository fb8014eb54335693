package request

import (
	"prunectl/prune"
	"prunectl/prune/settings"
)

// This file lets a search tell, from the outcomes of one replay, that other settings would need no replay of their own.

// clearing has the sizes of the context that decided how far a round cleared.
type clearing struct {
	// wentOnAt is the smallest at which a result was cleared, and stoppedAt the one at which a result was spared.
	wentOnAt, stoppedAt  int
	hasGoneOn, hasSpared bool
}

func (c *clearing) goOnAt(chars int) {
	if !c.hasGoneOn || chars < c.wentOnAt {
		c.wentOnAt = chars
	}
	c.hasGoneOn = true
}

func (c *clearing) stopAt(chars int) {
	c.stoppedAt = chars
	c.hasSpared = true
}

// WithoutGates returns some settings less those that only say whether a round runs and how far it clears.
func WithoutGates(s settings.Pruning) settings.Pruning {
	s.Mode = ""
	s.TTL = 0
	s.SoftTrimRatio = 0
	s.HardClear = false
	s.HardClearRatio = 0
	s.MinPrunableToolChars = 0
	return s
}

// WouldRunRound reports whether the gates of other settings would have let a round run on this request.
func (o *Outcome) WouldRunRound(s *settings.Pruning, route prune.Route, clock ClockState) bool {
	return o.closedGate(s, route, clock) == ""
}

// IsSameUnder reports whether other settings would have done the same to this request, if they had to all before it.
// Where a round ran, their [WithoutGates] must equal that of the settings which it ran under.
func (o *Outcome) IsSameUnder(s *settings.Pruning, route prune.Route, clock ClockState) bool {
	c := &o.clearing
	return o.WouldRunRound(s, route, clock) == o.RanRound() &&
		(!c.hasGoneOn || o.clearsAt(c.wentOnAt, s, route)) &&
		(!c.hasSpared || !o.clearsAt(c.stoppedAt, s, route))
}
