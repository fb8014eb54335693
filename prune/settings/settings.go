// Package settings declares each pruning setting once. Flags, config files, the
// config command, tuning and the manual all work from [All].
package settings

import (
	"cmp"
	"math"
	"slices"
	"time"

	"prunectl/prune"
)

// Mode switches pruning on or off.
type Mode string

// The modes that OpenClaw accepts.
const (
	ModeOff      Mode = "off"
	ModeCacheTTL Mode = "cache-ttl"
)

// DefaultPlaceholder stands in for a cleared result.
const DefaultPlaceholder = "[Old tool result content cleared]"

// Pruning is the values under agents.defaults.contextPruning.
type Pruning struct {
	Mode                 Mode
	TTL                  time.Duration
	KeepLastAssistants   int
	SoftTrimRatio        float64
	HardClearRatio       float64
	MinPrunableToolChars int
	MaxChars             int
	HeadChars            int
	TailChars            int
	HardClear            bool
	Placeholder          string
	Allow, Deny          []string
}

// Defaults returns OpenClaw's built-in settings.
func Defaults() Pruning {
	return Pruning{
		Mode: ModeOff, TTL: 5 * time.Minute, KeepLastAssistants: 3,
		SoftTrimRatio: 0.3, HardClearRatio: 0.5, MinPrunableToolChars: 50_000,
		MaxChars: 4000, HeadChars: 1500, TailChars: 1500,
		HardClear: true, Placeholder: DefaultPlaceholder,
	}
}

// On reports whether the settings can ever start a round.
func (s *Pruning) On() bool { return s.Mode == ModeCacheTTL && s.TTL > 0 }

// TrimsOver is the length that a result must pass to be trimmed.
func (s *Pruning) TrimsOver() int { return max(s.MaxChars, s.HeadChars+s.TailChars) }

// Setting declares one field of Pruning.
type Setting struct {
	Key  string // under contextPruning
	Flag string
	Help string
	// Threshold marks a setting that a release with FixedThresholds has retired.
	Threshold bool
	// In returns the setting's value within s.
	In func(s *Pruning) Value
	// Steps are the round values that tuning by hand moves between.
	Steps []string
	// Tries are the values that the search tries.
	// Those of a setting that MovesWith another go with that one's, in order.
	Tries     []string
	MovesWith string
	// OnlyClears says that it has no effect unless results are cleared.
	OnlyClears bool
}

// Keys of the settings that other code singles out.
const (
	KeyMode = "mode"
	KeyTTL  = "ttl"
	KeyDeny = "tools.deny"
)

// All lists every setting, in the order in which the rules use them.
var All = []Setting{
	{
		Key: KeyMode, Flag: "mode", Help: "off, or cache-ttl to prune",
		In:    func(s *Pruning) Value { return &s.Mode },
		Steps: []string{"off", "cache-ttl"},
	},
	{
		Key: KeyTTL, Flag: "ttl", Help: "idle time before pruning may start; 0 never prunes",
		In:    func(s *Pruning) Value { return (*Duration)(&s.TTL) },
		Steps: []string{"1m", "2m", "5m", "10m", "15m", "30m", "1h", "2h", "4h"},
		Tries: []string{"2m", "5m", "10m", "15m", "30m", "1h", "2h", "4h"},
	},
	{
		Key: "keepLastAssistants", Flag: "keep-last-assistants", Threshold: true,
		Help:  "protect results after this many last assistant messages",
		In:    func(s *Pruning) Value { return (*Count)(&s.KeepLastAssistants) },
		Steps: []string{"1", "2", "3", "5", "8", "12", "20"},
		Tries: []string{"3", "5", "8"},
	},
	{
		Key: "softTrimRatio", Flag: "soft-trim-ratio", Threshold: true,
		Help:  "share of the window at which trimming starts",
		In:    func(s *Pruning) Value { return (*Share)(&s.SoftTrimRatio) },
		Steps: []string{"0.05", "0.1", "0.15", "0.2", "0.3", "0.4", "0.5", "0.6", "0.8"},
		Tries: []string{"0.1", "0.2", "0.3", "0.5"},
	},
	{
		Key: "hardClearRatio", Flag: "hard-clear-ratio", Threshold: true,
		Help:  "share of the window down to which results are cleared",
		In:    func(s *Pruning) Value { return (*Share)(&s.HardClearRatio) },
		Steps: []string{"0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7", "0.8"},
		Tries: []string{"0.2", "0.3", "0.5"}, OnlyClears: true,
	},
	{
		Key: "minPrunableToolChars", Flag: "min-prunable-tool-chars", Threshold: true,
		Help:  "clear only when the results that may be pruned total this many chars",
		In:    func(s *Pruning) Value { return (*Count)(&s.MinPrunableToolChars) },
		Steps: []string{"0", "10000", "25000", "50000", "100000", "200000"},
		Tries: []string{"10000", "50000"}, OnlyClears: true,
	},
	{
		Key: "softTrim.maxChars", Flag: "max-chars", Threshold: true,
		Help:  "trim results longer than this",
		In:    func(s *Pruning) Value { return (*Count)(&s.MaxChars) },
		Steps: []string{"1000", "2000", "4000", "8000", "16000", "32000"},
		Tries: []string{"2000", "4000", "16000"},
	},
	{
		Key: "softTrim.headChars", Flag: "head-chars", Threshold: true,
		Help:  "chars that a trim keeps from the start",
		In:    func(s *Pruning) Value { return (*Count)(&s.HeadChars) },
		Steps: []string{"250", "500", "750", "1500", "3000", "6000"},
		Tries: []string{"750", "1500", "3000"}, MovesWith: "softTrim.maxChars",
	},
	{
		Key: "softTrim.tailChars", Flag: "tail-chars", Threshold: true,
		Help:  "chars that a trim keeps from the end",
		In:    func(s *Pruning) Value { return (*Count)(&s.TailChars) },
		Steps: []string{"250", "500", "750", "1500", "3000", "6000"},
		Tries: []string{"750", "1500", "3000"}, MovesWith: "softTrim.maxChars",
	},
	{
		Key: "hardClear.enabled", Flag: "hard-clear", Help: "clear results when trimming is not enough",
		In:    func(s *Pruning) Value { return (*Switch)(&s.HardClear) },
		Steps: []string{"false", "true"},
		Tries: []string{"false", "true"}, OnlyClears: true,
	},
	{
		Key: "hardClear.placeholder", Flag: "placeholder", Help: "text that stands in for a cleared result",
		In: func(s *Pruning) Value { return (*Placeholder)(&s.Placeholder) },
	},
	{
		Key: "tools.allow", Flag: "allow", Help: "prune only these tools; * is a wildcard",
		In: func(s *Pruning) Value { return (*Patterns)(&s.Allow) },
	},
	{
		Key: KeyDeny, Flag: "deny", Help: "never prune these tools; * is a wildcard",
		In: func(s *Pruning) Value { return (*Patterns)(&s.Deny) },
	},
}

// ByKey returns the setting with a key, which must be one of theirs.
func ByKey(key string) Setting {
	return All[slices.IndexFunc(All, func(s Setting) bool { return s.Key == key })]
}

// Differs reports whether the setting has another value in a than in b.
func (s Setting) Differs(a, b *Pruning) bool { return s.In(a).String() != s.In(b).String() }

// Step returns the settings with this one at its next round value, down or up.
func (s Setting) Step(settings Pruning, direction int) Pruning {
	steps := slices.All(s.Steps)
	if direction < 0 {
		steps = slices.Backward(s.Steps)
	}
	for _, step := range steps {
		if stepped, side := s.toStep(settings, step); side == direction {
			return stepped
		}
	}
	return settings
}

// toStep returns the settings with this one at a step, and -1, 0 or +1 as that is below, at or above its present value.
func (s Setting) toStep(settings Pruning, step string) (stepped Pruning, side int) {
	stepped = settings
	_ = s.In(&stepped).Set(step) // Steps are valid text.
	return stepped, cmp.Compare(magnitude(s.In(&stepped)), magnitude(s.In(&settings)))
}

// Through returns the setting with its value in some settings among the Steps, so that stepping can come back to it.
func (s Setting) Through(settings Pruning) Setting {
	at := slices.IndexFunc(s.Steps, func(step string) bool {
		_, side := s.toStep(settings, step)
		return side >= 0
	})
	if at < 0 {
		at = len(s.Steps)
	}
	s.Steps = slices.Insert(slices.Clone(s.Steps), at, s.In(&settings).String())
	return s
}

// IsIn reports whether a release lets users change the setting.
func (s Setting) IsIn(release *prune.Release) bool { return !s.Threshold || !release.FixedThresholds }

// Apart says how different the setting is in a and b, from 0 to 1.
func (s Setting) Apart(a, b *Pruning) float64 {
	x, y := magnitude(s.In(a)), magnitude(s.In(b))
	if x == y {
		return 0
	}
	return math.Abs(x-y) / max(x, y)
}
