package render

import (
	"fmt"
	"path/filepath"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/report/simulate"
	"prunectl/prune/request"
	"prunectl/prune/settings"
	"prunectl/render/doc"
)

func gateSign(status simulate.GateStatus) doc.Span {
	switch status {
	case simulate.Passed:
		return doc.Good.Span("✓")
	case simulate.Assumed:
		return doc.Warn.Span("?")
	case simulate.Stopped:
		return doc.Bad.Span("✗")
	}
	return doc.Dim.Span("·")
}

// briefGates lists what was assumed in one line, and the gate that stopped the prune if its figures add anything.
func briefGates(r *simulate.Report) doc.Block {
	var assumed []string
	if release := r.Release.Release; release.IsAssumed() || !release.Checked {
		assumed = append(assumed, release.String())
	}
	var stopped doc.Block
	for _, gate := range r.Gates {
		switch {
		case isIdlePreview(r):
		case gate.Status == simulate.Assumed:
			assumed = append(assumed, assumption(r, gate.Name)...)
		case gate.Status == simulate.Stopped && r.Verdict != prune.ProviderIneligible:
			stopped = doc.Item(gateSign(gate.Status), string(gate.Name)+": "+gateDetail(r, gate))
		}
	}
	if assumed == nil {
		return stopped
	}
	assumes := doc.Note("Assumes " + phrase.List(assumed) + ".")
	assumes.Sign = gateSign(simulate.Assumed)
	return doc.Group(assumes, stopped)
}

func assumption(r *simulate.Report, gate simulate.GateName) []string {
	switch {
	case gate == simulate.ModeGate:
		return []string{"pruning on"}
	case gate == simulate.TTLGate:
		return []string{prune.FormatDuration(r.Settings.TTL) + " idle"}
	case r.ProviderEligible:
		return []string{"no API key (--auth)"}
	}
	return nil // The answer has said that this model is never pruned.
}

func allGates(r *simulate.Report) doc.Block {
	table := doc.Table{Columns: []doc.Column{{}, {}, {Fit: doc.Wrap}}}
	for _, gate := range r.Gates {
		style := doc.Plain
		if gate.Status == simulate.Skipped {
			style = doc.Dim
		}
		row := []doc.Span{gateSign(gate.Status), style.Span(string(gate.Name)), style.Span(gateDetail(r, gate))}
		table.Rows = append(table.Rows, row)
	}
	return doc.Group(
		doc.Heading{Title: "Conditions for pruning", Aside: "✓ met  ? assumed  ✗ not met  · not needed"}, table,
		doc.Note("The rules are those of "+releaseFact(r.Release.Release)+". "+
			"The window's source: "+r.Window.Source+"."),
	)
}

func gateDetail(r *simulate.Report, gate simulate.Gate) string {
	read := &r.Readings
	switch gate.Name {
	case simulate.ModeGate:
		return modeDetail(r)
	case simulate.ProviderGate:
		return providerDetail(r)
	case simulate.TTLGate:
		return ttlDetail(r)
	case simulate.HistoryGate:
		return fmt.Sprintf("%s; needs %d",
			phrase.Count(read.Assistants, "assistant message"), r.Settings.KeepLastAssistants)
	case simulate.TrimGate:
		if read.Trim.Ratio != r.Before.Ratio {
			return levelDetail(read.Trim) + ", after the steps that come before pruning"
		}
		return levelDetail(read.Trim)
	}
	return clearDetail(r, gate.Status)
}

func modeDetail(r *simulate.Report) string {
	read := &r.Readings
	source := filepath.Base(read.ModeSource)
	switch {
	case source == config.SourcePreview:
		return "cache-ttl, as if pruning were on"
	case read.ModeAssumed && source == config.SourceSmart:
		source = "assumed: the default for Anthropic"
	case read.ModeAssumed:
		source = "assumed: no Anthropic key is in sight"
	case source == config.SourceSmart && read.AuthSource == config.SourceTranscript:
		source = "the transcript shows it on"
	case source == config.SourceTranscript:
		source = "the transcript shows it off"
	case source == config.SourceSmart:
		source = "Anthropic default"
	}
	detail := fmt.Sprintf("%s (%s)", r.Settings.Mode, source)
	if r.Settings.Mode == settings.ModeCacheTTL && r.Settings.TTL == 0 {
		detail += ", but a ttl of 0 never prunes"
	}
	return detail
}

func providerDetail(r *simulate.Report) string {
	provider := r.Session.Provider
	switch {
	case r.Runtime != "":
		return "the session runs in the " + r.Runtime + " runtime"
	case r.Verdict == prune.ServerSide && r.Readings.AuthAssumed:
		return "assumed to have an API key, as this shell does, which leaves clearing to the server"
	case r.Verdict == prune.ServerSide:
		return "an Anthropic API key leaves clearing to the server"
	case r.Readings.AuthAssumed && r.ProviderEligible:
		return provider + " can be pruned; assumed to have no API key (--auth says)"
	case r.Session.Model == "":
		return "the transcript names no model"
	case r.ProviderEligible:
		return provider + " can be pruned"
	case r.Preview:
		return provider + " is never pruned; shown as if it were"
	}
	return provider + " is never pruned"
}

func ttlDetail(r *simulate.Report) string {
	read := &r.Readings
	ttl, idle := prune.FormatDuration(r.Settings.TTL), prune.FormatGap(read.Idle)
	switch {
	case r.Settings.TTL == 0:
		return "0"
	case read.ClockAssumed && r.TTLExpiries == 0:
		return ttl + ", assumed to have run out; in this transcript it never did"
	case read.ClockAssumed:
		return ttl + ", assumed to have run out; in this transcript it did " + phrase.Times(r.TTLExpiries)
	case read.Clock == request.ClockUnset:
		return "no earlier turn used this model, so the clock had not started"
	case read.Clock == request.ClockRunning:
		return fmt.Sprintf("idle for %s, less than %s", idle, ttl)
	}
	return fmt.Sprintf("idle for %s, at or above %s", idle, ttl)
}

func levelDetail(level simulate.Level) string {
	ratio, threshold := phrase.Percent(level.Ratio), phrase.Threshold(level.Threshold)
	if level.MissingChars == 0 {
		return ratio + " is at or above " + threshold
	}
	return ratio + " is " + phrase.Count(level.MissingChars, "char") + " below " + threshold
}

func clearDetail(r *simulate.Report, status simulate.GateStatus) string {
	level, prunable := levelDetail(r.Readings.Clear), phrase.Int(r.Readings.PrunableChars)
	switch {
	case !r.Settings.HardClear:
		return "hardClear is off"
	case !r.Readings.PastTrim:
		return level
	case status == simulate.Stopped:
		needed := phrase.Int(max(1, r.Settings.MinPrunableToolChars))
		return level + ", but only " + prunable + " chars may be pruned; needs " + needed
	case status == simulate.Passed:
		return "once trimmed, " + level + "; " + prunable + " chars may be pruned"
	}
	return "once trimmed, " + level
}

// whatWouldPrune says what would get a request past the gate that stopped it, or is "".
func whatWouldPrune(r *simulate.Report) string {
	s := &r.Settings
	switch {
	case r.Verdict == prune.Off && s.TTL == 0:
		return "To see it with pruning on, add --mode cache-ttl --ttl 5m."
	case r.Verdict == prune.Off:
		return "To see it with pruning on, add --mode cache-ttl."
	case r.Runtime != "":
		return "That runtime keeps a context of its own; these sizes are those of the transcript."
	case r.Verdict == prune.ProviderIneligible && r.Session.Model == "":
		return "To see it on a model, add --model PROVIDER/MODEL."
	case isIdlePreview(r):
		return ""
	case r.Verdict == prune.ProviderIneligible:
		return "No setting changes that. To see it as if it did, add --mode cache-ttl."
	case r.Verdict == prune.CacheWarm:
		return "A prune needs " + prune.FormatGap(s.TTL-r.Readings.Idle) + " more idle time, or a shorter --ttl."
	case r.Verdict == prune.TooFewAssistants:
		missing := s.KeepLastAssistants - r.Readings.Assistants
		return "A prune needs " + phrase.Count(missing, "more assistant message") + "."
	case r.Verdict == prune.BelowThreshold:
		return whatWouldReachTheThreshold(r)
	case r.Verdict == prune.NothingToPrune && len(r.Protected) == 0:
		flag := " (--max-chars)"
		if r.Rules.FixedThresholds {
			flag = ""
		}
		return "Only old tool results over " + phrase.Int(s.TrimsOver()) + " chars are trimmed" + flag +
			"; other messages never are."
	}
	return ""
}

func whatWouldReachTheThreshold(r *simulate.Report) string {
	switch lower := r.Lower; {
	case lower == nil:
		return "A lower threshold would trim nothing: no result over " + phrase.Int(r.Settings.TrimsOver()) +
			" chars may be pruned."
	case lower.Ratio == 0 || lower.WindowTokens == 0:
		return "A prune needs a much larger context."
	case r.Rules.FixedThresholds:
		return fmt.Sprintf("It would be pruned with --window %d; in this release the threshold is no setting.",
			lower.WindowTokens)
	}
	return fmt.Sprintf("It would be pruned with --soft-trim-ratio %g or --window %d.",
		r.Lower.Ratio, r.Lower.WindowTokens)
}
