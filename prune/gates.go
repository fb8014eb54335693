package prune

// Verdict says which gate stopped a round, or what the round did.
type Verdict string

// The verdicts, in the order in which the gates are tried.
const (
	Off                Verdict = "off"
	ProviderIneligible Verdict = "provider-ineligible"
	ServerSide         Verdict = "server-side"
	NoClock            Verdict = "no-clock"
	CacheWarm          Verdict = "cache-warm"
	TooFewAssistants   Verdict = "too-few-assistants"
	BelowThreshold     Verdict = "below-threshold"
	NothingToPrune     Verdict = "nothing-to-prune"
	SoftTrimmed        Verdict = "soft-trim"
	HardCleared        Verdict = "hard-clear"
)

// Verdicts lists them all, in that order.
var Verdicts = []Verdict{
	Off, ProviderIneligible, ServerSide, NoClock, CacheWarm,
	TooFewAssistants, BelowThreshold, NothingToPrune, SoftTrimmed, HardCleared,
}

// Pruned reports whether a round changed something.
func (v Verdict) Pruned() bool { return v == SoftTrimmed || v == HardCleared }

// Route is what the gates need to know about the way to a model.
type Route struct {
	WindowTokens int
	Eligible     bool
	ServerSide   bool
}

// closedGate returns the verdict of the first gate that stops a round, or "".
func (s *Settings) closedGate(route Route, clock Clock, assistants, chars int) Verdict {
	switch {
	case !s.On():
		return Off
	case !route.Eligible:
		return ProviderIneligible
	case route.ServerSide:
		return ServerSide
	case clock == ClockUnset:
		return NoClock
	case clock == ClockRunning:
		return CacheWarm
	case assistants < s.KeepLastAssistants:
		return TooFewAssistants
	case Ratio(chars, route.WindowTokens) < s.SoftTrimRatio:
		return BelowThreshold
	}
	return ""
}

// ServerClearing is what OpenClaw asks of Anthropic's server in place of pruning.
type ServerClearing struct {
	TriggerTokens      int `json:"triggerTokens"`
	KeepToolUses       int `json:"keepToolUses"`
	ClearAtLeastTokens int `json:"clearAtLeastTokens"`
}

// ServerClearingFor returns the request that goes with a window.
func ServerClearingFor(windowTokens int) ServerClearing {
	return ServerClearing{
		TriggerTokens:      max(50_000, windowTokens*30/100),
		KeepToolUses:       3,
		ClearAtLeastTokens: max(12_500, windowTokens*5/100),
	}
}
