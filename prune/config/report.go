package config

import (
	"fmt"

	"prunectl/prune"
)

// Report lists the settings in force, and the mistakes among them.
type Report struct {
	Engine       string `json:"engine"`
	EngineSource string `json:"engineSource"`
	// File is the installation's openclaw.json, if one was found.
	File string `json:"file,omitempty"`
	// Installation is where it was looked for.
	Installation string   `json:"-"`
	Model        string   `json:"model,omitempty"`
	Settings     Rows     `json:"settings"`
	Warnings     []string `json:"warnings"`
}

// Row is one setting. Its value is nil when nothing tells it.
type Row struct {
	Name   string      `json:"-"`
	Value  prune.Value `json:"value"`
	Source string      `json:"source"`
	// Given: a file or flag set it.
	Given bool `json:"-"`
}

// Rows marshal as one object, keyed by name and in order.
type Rows []Row

// MarshalJSON implements json.Marshaler.
func (rows Rows) MarshalJSON() ([]byte, error) {
	var object objectWriter
	for _, row := range rows {
		object.add(row.Name, row)
	}
	return object.close()
}

// Report describes what OpenClaw would really use, which is never a preview.
func (r *Resolved) Report() *Report {
	report := &Report{
		Engine: r.Release.Value.Name, EngineSource: r.Release.Source, File: r.config.File, Installation: r.config.installation, Model: r.Model.String(),
		Warnings: append([]string{}, r.Warnings...),
	}
	settings := r.Settings
	for _, setting := range prune.AllSettings {
		source := r.Sources[setting.Key]
		if source == SourcePreview {
			settings.Mode, source = prune.ModeOff, SourceDefault
		}
		if !r.Release.Value.Has(setting) {
			source = "fixed in " + report.Engine
		}
		report.Settings = append(report.Settings, Row{PruningKey + "." + setting.Key, setting.In(&settings), source, r.config.pruning[setting.Key].Source == source})
	}
	heartbeat := Row{Name: "heartbeat.every", Source: SourceDefault, Given: r.config.heartbeat.IsSet()}
	if r.Heartbeat.IsSet() {
		heartbeat.Value, heartbeat.Source = new(prune.Duration(r.Heartbeat.Value)), r.Heartbeat.Source
	}
	window := r.Window(r.Model)
	report.Settings = append(report.Settings, heartbeat,
		Row{"auth", new(r.Auth.Value), r.Auth.Source, r.config.auth.IsSet()},
		Row{"window", new(prune.Count(window.Value)), window.Source, r.config.window.IsSet()})
	report.Warnings = append(report.Warnings, r.conflicts(&settings)...)
	return report
}

// conflicts finds settings that are valid but defeat each other.
func (r *Resolved) conflicts(s *prune.Settings) (warnings []string) {
	switch {
	case s.Mode == prune.ModeOff:
		return nil
	case s.TTL == 0:
		return []string{"pruning is on, but a ttl of 0 never prunes; set contextPruning.ttl to 5m or more"}
	case r.Model.ID != "" && !r.Eligible(r.Model):
		return []string{fmt.Sprintf("pruning is on, but OpenClaw never prunes %s: its provider is not eligible, so these settings do nothing", r.Model)}
	case r.Route(r.Model).ServerSide:
		return []string{"with an Anthropic API key this release leaves clearing to the server, and ignores ttl and hardClear"}
	}
	if every := r.Heartbeat.Value; every > 0 && every < s.TTL {
		warnings = append(warnings, fmt.Sprintf(
			"a heartbeat every %s is more frequent than the ttl of %s, so the clock may never run out; lower ttl below heartbeat.every",
			prune.FormatDuration(every), prune.FormatDuration(s.TTL)))
	}
	if s.HeadChars+s.TailChars > s.MaxChars {
		warnings = append(warnings, "headChars and tailChars together exceed maxChars, so only results longer than their sum are trimmed")
	}
	return warnings
}
