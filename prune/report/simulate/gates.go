package simulate

import (
	"math"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// Gate is one condition for pruning.
type Gate struct {
	Name   GateName   `json:"name"`
	Status GateStatus `json:"status"`
}

// GateName names a gate.
type GateName string

// The gates, in order.
const (
	ModeGate     GateName = "mode"
	ProviderGate GateName = "provider"
	TTLGate      GateName = "ttl"
	HistoryGate  GateName = "history"
	TrimGate     GateName = "trim"
	ClearGate    GateName = "clear"
)

// GateStatus is how a gate turned out.
type GateStatus string

// The statuses. A gate is assumed when a preview takes it as passed, and
// skipped when it did not apply or an earlier one had stopped the prune.
const (
	Passed  GateStatus = "passed"
	Assumed GateStatus = "assumed"
	Stopped GateStatus = "stopped"
	Skipped GateStatus = "skipped"
)

// Readings are what the gates were given.
type Readings struct {
	// ModeSource and AuthSource are sources of package config.
	ModeSource, AuthSource   string
	ModeAssumed, AuthAssumed bool
	// ClockAssumed: the idle time was neither measured nor given.
	ClockAssumed bool
	Clock        request.ClockState
	Idle         time.Duration
	Assistants   int
	// Trim and Clear hold the context against their thresholds. PastTrim says that it had been trimmed by then.
	Trim, Clear   Level
	PastTrim      bool
	PrunableChars int
}

// Level is a size against a threshold.
type Level struct {
	Ratio, Threshold float64
	// MissingChars is what it lacks to reach the threshold, or 0.
	MissingChars int
}

func (sim *simulation) readings() Readings {
	made, resolved := sim.made, sim.session.Config
	r := Readings{
		ModeSource:  resolved.Sources[settings.KeyMode],
		ModeAssumed: resolved.ModeAssumed && sim.Settings.Mode == resolved.Settings.Mode,
		AuthSource:  resolved.Auth.Source, AuthAssumed: resolved.AuthAssumed,
		ClockAssumed: made.Context.IsNext && sim.options.Idle == nil, Clock: made.Clock, Idle: made.Idle,
		Assistants: made.Assistants, PrunableChars: made.PrunableChars,
		Trim:     sim.level(made.GateChars, sim.Settings.SoftTrimRatio),
		Clear:    sim.level(made.GateChars, sim.Settings.HardClearRatio),
		PastTrim: !comesBefore(sim.Verdict, prune.NothingToPrune),
	}
	if r.PastTrim {
		r.Clear = sim.level(made.TrimmedChars, sim.Settings.HardClearRatio)
	}
	return r
}

func (sim *simulation) level(chars int, threshold float64) Level {
	level := Level{Ratio: prune.Ratio(chars, sim.Window.Tokens), Threshold: threshold}
	if level.Ratio < threshold {
		// The product can round to just above a whole number.
		needed := int(math.Ceil(threshold * float64(sim.Window.Tokens) * prune.CharsPerToken))
		if prune.Ratio(needed-1, sim.Window.Tokens) >= threshold {
			needed--
		}
		level.MissingChars = needed - chars
	}
	return level
}

func comesBefore(a, b prune.Verdict) bool {
	return slices.Index(prune.Verdicts, a) < slices.Index(prune.Verdicts, b)
}

func (r *Report) gates() []Gate {
	// A gate stops the prune with one of its verdicts, and is not reached after an earlier verdict.
	gate := func(name GateName, isAssumed bool, verdicts ...prune.Verdict) Gate {
		switch {
		case slices.Contains(verdicts, r.Verdict):
			return Gate{name, Stopped}
		case comesBefore(r.Verdict, verdicts[0]):
			return Gate{name, Skipped}
		case isAssumed:
			return Gate{name, Assumed}
		}
		return Gate{name, Passed}
	}
	read := &r.Readings
	clearing := Gate{ClearGate, Stopped}
	if r.Verdict == prune.HardCleared {
		clearing.Status = Passed
	} else if !r.Settings.HardClear || !read.PastTrim || read.Clear.MissingChars > 0 {
		clearing.Status = Skipped
	}
	return []Gate{
		gate(ModeGate, read.ModeSource == config.SourcePreview || read.ModeAssumed, prune.Off),
		gate(ProviderGate, !r.ProviderEligible || read.AuthAssumed, prune.ProviderIneligible, prune.ServerSide),
		gate(TTLGate, read.ClockAssumed, prune.NoClock, prune.CacheWarm),
		gate(HistoryGate, false, prune.TooFewAssistants),
		gate(TrimGate, false, prune.BelowThreshold),
		clearing,
	}
}
