package prune

import "strings"

// Verdict says which gate stopped a round, or what the round did.
type Verdict string

// The verdicts, in the order in which the gates are tried. Another runtime is ineligible whatever the mode.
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

// Route is what the stages of a request need to know about the way to a model.
type Route struct {
	WindowTokens int
	Eligible     bool
	ServerSide   bool
	// ResultMaxChars is contextLimits.toolResultMaxChars, or 0.
	ResultMaxChars int
	// OtherRuntime says that the session runs in another runtime, and OpenClaw's engine never sees it.
	OtherRuntime bool
}

// Actions is a set of things done to a message.
type Actions uint8

// The actions. Cap stands for the guard, the cap and the total alike.
const (
	SoftTrim Actions = 1 << iota
	HardClear
	ReplaceImage
	ReplaceMedia
	Cap
)

// Prunes tells a round's work from that of the stages that always run.
func (a Actions) Prunes() bool { return a&(SoftTrim|HardClear) != 0 }

// MarshalJSON lists the actions by name.
func (a Actions) MarshalJSON() ([]byte, error) {
	if a == 0 {
		return []byte("[]"), nil
	}
	return []byte(`["` + strings.Join(a.Names(), `","`) + `"]`), nil
}

// Names lists the actions.
func (a Actions) Names() []string {
	names := make([]string, 0, 2)
	for i, name := range [...]string{"soft-trim", "hard-clear", "image", "media-reference", "cap"} {
		if a&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}
