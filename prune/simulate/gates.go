package simulate

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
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

func (r *Report) gates(made *request) []Gate {
	reached := slices.Index(prune.Verdicts, r.Verdict)
	// A gate stops the round with one of its verdicts, and is not reached after an earlier verdict.
	gate := func(name, detail string, assumed bool, verdicts ...prune.Verdict) Gate {
		g := Gate{name, Passed, detail}
		switch {
		case slices.Contains(verdicts, r.Verdict):
			g.Status = Stopped
		case reached < slices.Index(prune.Verdicts, verdicts[0]):
			g.Status = Skipped
		case assumed:
			g.Status = Assumed
		}
		return g
	}
	modeSource := r.session.Config.Sources[prune.KeyMode]
	assistants, keep := made.context.Assistants(), r.Settings.KeepLastAssistants
	return []Gate{
		gate("mode", r.modeDetail(modeSource), modeSource == config.SourcePreview, prune.Off),
		gate("provider", r.providerDetail(made.model), !r.ProviderEligible, prune.ProviderIneligible, prune.ServerSide),
		gate("ttl", r.ttlDetail(made), made.assumed, prune.NoClock, prune.CacheWarm),
		gate("history", fmt.Sprintf("%s; needs %d", phrase.Count(assistants, "assistant message"), keep), false, prune.TooFewAssistants),
		gate("trim", r.against(made.GateChars, r.Settings.SoftTrimRatio)+r.gateSizeNote(made), false, prune.BelowThreshold),
		r.clearGate(made, reached >= slices.Index(prune.Verdicts, prune.NothingToPrune)),
	}
}

func (r *Report) modeDetail(source string) string {
	switch source {
	case config.SourcePreview:
		return "cache-ttl, assumed for this preview"
	case config.SourceSmart:
		source = "Anthropic default"
	}
	detail := fmt.Sprintf("%s (%s)", r.Settings.Mode, filepath.Base(source))
	if r.Settings.Mode == prune.ModeCacheTTL && r.Settings.TTL == 0 {
		detail += ", but a ttl of 0 never prunes"
	}
	return detail
}

func (r *Report) providerDetail(model prune.Model) string {
	switch {
	case r.Verdict == prune.ServerSide:
		return "an Anthropic API key leaves clearing to the server"
	case model.ID == "":
		return "the transcript names no model"
	case r.ProviderEligible:
		return model.Provider + " is eligible"
	case r.Preview:
		return model.Provider + " is not eligible; assumed so for this preview"
	}
	return model.Provider + " is not eligible"
}

func (r *Report) ttlDetail(made *request) string {
	ttl, idle := prune.FormatDuration(r.Settings.TTL), prune.FormatGap(made.Idle)
	switch {
	case r.Settings.TTL == 0:
		return "0"
	case made.assumed && r.TTLExpiries == 0:
		return ttl + ", assumed to have run out; in this transcript it never did"
	case made.assumed:
		return ttl + ", assumed to have run out; in this transcript it did " + phrase.Times(r.TTLExpiries)
	case made.Clock == prune.ClockUnset:
		return "no earlier turn used this model, so the clock had not started"
	case made.Clock == prune.ClockRunning:
		return fmt.Sprintf("idle for %s, less than %s", idle, ttl)
	}
	return fmt.Sprintf("idle for %s, at or above %s", idle, ttl)
}

func (r *Report) gateSizeNote(made *request) string {
	if made.GateChars == r.Before.Chars {
		return ""
	}
	return ", after earlier prunes and image cleanup"
}

// against compares a size with a threshold.
func (r *Report) against(chars int, threshold float64) string {
	ratio := prune.Ratio(chars, r.Window.Tokens)
	if ratio >= threshold {
		return fmt.Sprintf("%s is at or above %s", phrase.Percent(ratio), phrase.Threshold(threshold))
	}
	// The product can round to just above a whole number.
	needed := int(math.Ceil(threshold * float64(r.Window.Tokens) * prune.CharsPerToken))
	if prune.Ratio(needed-1, r.Window.Tokens) >= threshold {
		needed--
	}
	return fmt.Sprintf("%s is %s below %s", phrase.Percent(ratio), phrase.Count(needed-chars, "char"), phrase.Threshold(threshold))
}

func (r *Report) clearGate(made *request, roundRan bool) Gate {
	s, g := &r.Settings, Gate{Name: "clear", Status: Skipped}
	switch {
	case !s.HardClear:
		g.Detail = "hardClear is off"
	case !roundRan:
		g.Detail = r.against(made.GateChars, s.HardClearRatio)
	case prune.Ratio(made.TrimmedChars, r.Window.Tokens) < s.HardClearRatio:
		g.Detail = "once trimmed, " + r.against(made.TrimmedChars, s.HardClearRatio)
	case r.Verdict != prune.HardCleared:
		g.Status = Stopped
		g.Detail = fmt.Sprintf("%s, but only %s chars are prunable; needs %s",
			r.against(made.TrimmedChars, s.HardClearRatio), phrase.Int(made.PrunableChars), phrase.Int(max(1, s.MinPrunableToolChars)))
	default:
		g.Status = Passed
		g.Detail = fmt.Sprintf("once trimmed, %s; %s chars prunable", r.against(made.TrimmedChars, s.HardClearRatio), phrase.Int(made.PrunableChars))
	}
	return g
}

// ServerClearing is what OpenClaw asks Anthropic's server to clear. What the server then does is not known.
type ServerClearing struct {
	prune.ServerClearing
	// Clearable are the results that the request leaves open to clearing.
	Clearable []Change `json:"clearable"`
}

func (r *Report) serverClearing() *ServerClearing {
	clearing := &ServerClearing{prune.ServerClearingFor(r.Window.Tokens), []Change{}}
	later := 0
	for i := range slices.Backward(r.Items) {
		if item := &r.Items[i]; item.Message.Role == prune.RoleToolResult {
			if later++; later > clearing.KeepToolUses && r.pruner.Allows(item.Message.Tool) {
				clearing.Clearable = append(clearing.Clearable, changeOf(item))
			}
		}
	}
	slices.Reverse(clearing.Clearable)
	return clearing
}
