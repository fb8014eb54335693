package simulate

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// Gate is one condition for pruning, with its figures.
type Gate struct {
	Name   string     `json:"name"`
	Status GateStatus `json:"status"`
	Detail string     `json:"detail"`
}

// GateStatus is how a gate turned out.
type GateStatus string

// The statuses. A gate is assumed when a preview takes it as passed, and
// skipped when it did not apply or an earlier one had stopped the round.
const (
	Passed  GateStatus = "passed"
	Assumed GateStatus = "assumed"
	Stopped GateStatus = "stopped"
	Skipped GateStatus = "skipped"
)

func (sim *simulation) gates() []Gate {
	reached := slices.Index(prune.Verdicts, sim.Verdict)
	// A gate stops the round with one of its verdicts, and is not reached after an earlier verdict.
	gate := func(name, detail string, assumed bool, verdicts ...prune.Verdict) Gate {
		g := Gate{name, Passed, detail}
		switch {
		case slices.Contains(verdicts, sim.Verdict):
			g.Status = Stopped
		case reached < slices.Index(prune.Verdicts, verdicts[0]):
			g.Status = Skipped
		case assumed:
			g.Status = Assumed
		}
		return g
	}
	resolved := sim.session.Config
	modeSource := resolved.Sources[settings.KeyMode]
	assistants, keep := sim.made.Assistants, sim.Settings.KeepLastAssistants
	return []Gate{
		gate("mode", sim.modeDetail(modeSource), modeSource == config.SourcePreview || resolved.ModeAssumed, prune.Off),
		gate("provider", sim.providerDetail(), !sim.ProviderEligible || resolved.AuthAssumed, prune.ProviderIneligible, prune.ServerSide),
		gate("ttl", sim.ttlDetail(), sim.assumesClock(), prune.NoClock, prune.CacheWarm),
		gate("history", fmt.Sprintf("%s; needs %d", phrase.Count(assistants, "assistant message"), keep), false, prune.TooFewAssistants),
		gate("trim", sim.against(sim.made.GateChars, sim.Settings.SoftTrimRatio)+sim.gateSizeNote(), false, prune.BelowThreshold),
		sim.clearGate(reached >= slices.Index(prune.Verdicts, prune.NothingToPrune)),
	}
}

func (sim *simulation) modeDetail(source string) string {
	switch resolved := sim.session.Config; {
	case source == config.SourcePreview:
		return "cache-ttl, assumed for this preview"
	case resolved.ModeAssumed && source == config.SourceSmart:
		source = "assumed: the default for Anthropic"
	case resolved.ModeAssumed:
		source = "assumed: no Anthropic key is in sight"
	case source == config.SourceSmart && resolved.Auth.Source == config.SourceTranscript:
		source = "the transcript shows it on"
	case source == config.SourceTranscript:
		source = "the transcript shows it off"
	case source == config.SourceSmart:
		source = "Anthropic default"
	}
	detail := fmt.Sprintf("%s (%s)", sim.Settings.Mode, filepath.Base(source))
	if sim.Settings.Mode == settings.ModeCacheTTL && sim.Settings.TTL == 0 {
		detail += ", but a ttl of 0 never prunes"
	}
	return detail
}

func (sim *simulation) providerDetail() string {
	model := sim.made.Model
	switch resolved := sim.session.Config; {
	case resolved.Runtime != "":
		return "the session runs in the " + resolved.Runtime + " runtime"
	case sim.Verdict == prune.ServerSide && resolved.AuthAssumed:
		return "assumed to have an API key, as this shell does, which leaves clearing to the server"
	case sim.Verdict == prune.ServerSide:
		return "an Anthropic API key leaves clearing to the server"
	case resolved.AuthAssumed && sim.ProviderEligible:
		return model.Provider + " is eligible; assumed to have no API key (--auth says)"
	case model.ID == "":
		return "the transcript names no model"
	case sim.ProviderEligible:
		return model.Provider + " is eligible"
	case sim.Preview:
		return model.Provider + " is not eligible; assumed so for this preview"
	}
	return model.Provider + " is not eligible"
}

func (sim *simulation) ttlDetail() string {
	ttl, idle := prune.FormatDuration(sim.Settings.TTL), prune.FormatGap(sim.made.Idle)
	switch {
	case sim.Settings.TTL == 0:
		return "0"
	case sim.assumesClock() && sim.TTLExpiries == 0:
		return ttl + ", assumed to have run out; in this transcript it never did"
	case sim.assumesClock():
		return ttl + ", assumed to have run out; in this transcript it did " + phrase.Times(sim.TTLExpiries)
	case sim.made.Clock == request.ClockUnset:
		return "no earlier turn used this model, so the clock had not started"
	case sim.made.Clock == request.ClockRunning:
		return fmt.Sprintf("idle for %s, less than %s", idle, ttl)
	}
	return fmt.Sprintf("idle for %s, at or above %s", idle, ttl)
}

func (sim *simulation) gateSizeNote() string {
	if sim.made.GateChars == sim.Before.Chars {
		return ""
	}
	return ", after the stages that come before pruning"
}

// against compares a size with a threshold.
func (sim *simulation) against(chars int, threshold float64) string {
	ratio := prune.Ratio(chars, sim.Window.Tokens)
	if ratio >= threshold {
		return fmt.Sprintf("%s is at or above %s", phrase.Percent(ratio), phrase.Threshold(threshold))
	}
	// The product can round to just above a whole number.
	needed := int(math.Ceil(threshold * float64(sim.Window.Tokens) * prune.CharsPerToken))
	if prune.Ratio(needed-1, sim.Window.Tokens) >= threshold {
		needed--
	}
	return fmt.Sprintf("%s is %s below %s", phrase.Percent(ratio), phrase.Count(needed-chars, "char"), phrase.Threshold(threshold))
}

func (sim *simulation) clearGate(roundRan bool) Gate {
	s, g := &sim.Settings, Gate{Name: "clear", Status: Skipped}
	switch {
	case !s.HardClear:
		g.Detail = "hardClear is off"
	case !roundRan:
		g.Detail = sim.against(sim.made.GateChars, s.HardClearRatio)
	case prune.Ratio(sim.made.TrimmedChars, sim.Window.Tokens) < s.HardClearRatio:
		g.Detail = "once trimmed, " + sim.against(sim.made.TrimmedChars, s.HardClearRatio)
	case sim.Verdict != prune.HardCleared:
		g.Status = Stopped
		g.Detail = fmt.Sprintf("%s, but only %s chars are prunable; needs %s",
			sim.against(sim.made.TrimmedChars, s.HardClearRatio), phrase.Int(sim.made.PrunableChars), phrase.Int(max(1, s.MinPrunableToolChars)))
	default:
		g.Status = Passed
		g.Detail = fmt.Sprintf("once trimmed, %s; %s chars prunable", sim.against(sim.made.TrimmedChars, s.HardClearRatio), phrase.Int(sim.made.PrunableChars))
	}
	return g
}

// assumesClock reports whether the clock's state was neither measured nor given.
func (sim *simulation) assumesClock() bool { return sim.made.Context.IsNext && sim.options.Idle == nil }
