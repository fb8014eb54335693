package simulate

import (
	"math"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// Findings explain the figures of a report.
type Findings struct {
	Settings settings.Pruning
	Rules    *prune.Release
	Readings Readings

	Losses   Losses
	BySource []SourceLosses
	LeftOut  LeftOut
	// Protected counts the large results that pruning may not touch.
	Protected map[request.Protection]int
	// CutForLackOfRecord counts the results that the total cuts only because nothing shows that they were sent.
	CutForLackOfRecord int

	// Obstacle and Contradiction are reasons why this may not be what was, or would be, sent.
	Obstacle      report.Obstacle
	Contradiction Contradiction
	// OutgrowsBills: the tool results alone, capped but not pruned, are more than the bills can have held.
	OutgrowsBills bool

	// Lower is what would start a prune that is below its threshold. It is nil if that would trim nothing.
	Lower *Lower
	// MatchingTTL prunes a request whose recorded prune the settings miss. It is 0 if none that was tried does.
	MatchingTTL time.Duration
}

// Contradiction is how the record of a past request differs from its replay.
type Contradiction uint8

// The contradictions.
const (
	NoContradiction Contradiction = iota
	MarksShowPrune
	BillShowsPrune
	BillShowsNoPrune
)

// MissesPrune reports whether the record shows a prune that the replay does not make.
func (c Contradiction) MissesPrune() bool { return c == MarksShowPrune || c == BillShowsPrune }

// Lower is a threshold and a window, either of which the context reaches. Each is 0 if it is too small for any.
type Lower struct {
	Ratio        float64
	WindowTokens int
}

func (sim *simulation) explain() {
	s, made := sim.session, sim.made
	sim.Readings = sim.readings()
	sim.Gates = sim.gates()
	sim.Losses, sim.BySource = sim.losses()
	sim.LeftOut = sim.leftOut()
	sim.Protected = sim.protected()
	if made.Context.IsNext && !s.Conversation.HasRecord {
		sim.CutForLackOfRecord = made.CutByTotal
	}
	sim.Obstacle = report.ObstacleOf(s, made.Model, sim.Verdict.Pruned())
	sim.Contradiction = sim.contradiction()
	sim.OutgrowsBills = sim.outgrowsBills()
	if sim.Verdict == prune.BelowThreshold && sim.wouldPruneAtAnySize() {
		sim.Lower = &Lower{
			Ratio:        math.Floor(sim.Readings.Trim.Ratio*100) / 100,
			WindowTokens: int(float64(made.GateChars)/sim.Settings.SoftTrimRatio/prune.CharsPerToken) / 1000 * 1000,
		}
	}
	if sim.Contradiction.MissesPrune() {
		sim.MatchingTTL = sim.matchingTTL()
	}
}

func (sim *simulation) contradiction() Contradiction {
	withholdsNothing := sim.made.Withheld.Chars == 0
	switch bill := sim.Recorded; {
	case bill == nil:
	case withholdsNothing && bill.Withheld > 0:
		return BillShowsPrune
	case withholdsNothing && bill.Pruned:
		return MarksShowPrune
	case !bill.Pruned && sim.Verdict.Pruned() && !sim.session.Ledger.WasPruned(sim.made.Index):
		return BillShowsNoPrune
	}
	return NoContradiction
}

func (sim *simulation) outgrowsBills() bool {
	made := sim.made
	capped := made.Before.Chars - made.ImageCleanup.Chars - made.Withheld.Chars - made.AfterChars
	tokens := made.Results.Tokens * report.ShareOf(made.Results.Chars-capped, made.Results.Chars)
	return made.Prompt != nil && sim.Verdict != prune.ServerSide && tokens > made.Prompt.Before
}

func (sim *simulation) wouldPruneAtAnySize() bool {
	isOpen := func(item request.Item) bool { return item.Trimmable && item.Protection == request.Unprotected }
	if slices.ContainsFunc(sim.items, isOpen) {
		return true
	}
	eager := sim.Settings
	eager.SoftTrimRatio = 0
	engine := sim.session.NewEngine()
	engine.Restart(eager)
	return engine.Send(sim.made.Context, sim.made.Route, request.ClockExpired).Verdict.Pruned()
}

// matchingTTL tries the ttls that people set.
func (sim *simulation) matchingTTL() time.Duration {
	for _, ttl := range []time.Duration{time.Hour, settings.Defaults().TTL} {
		tried := sim.Settings
		tried.Mode, tried.TTL = settings.ModeCacheTTL, ttl
		if sim.session.Past(tried, sim.made.Index).Verdict.Pruned() {
			return ttl
		}
	}
	return 0
}
