package config

import (
	"cmp"
	"slices"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// Report lists the settings in force, and the mistakes among them.
type Report struct {
	Engine       string      `json:"engine"`
	EngineSource string      `json:"engineSource"`
	Release      ReleaseInfo `json:"release"`
	// File is the installation's openclaw.json, if one was found.
	File string `json:"file,omitempty"`
	// Installation is where it was looked for.
	Installation string   `json:"-"`
	Agent        string   `json:"agent,omitempty"`
	Model        string   `json:"model,omitempty"`
	Runtime      string   `json:"runtime,omitempty"`
	Settings     Rows     `json:"settings"`
	Warnings     []string `json:"warnings"`
	// Pruning is the pruning settings among them. Stop is the verdict that they give any request, or "".
	Pruning settings.Pruning `json:"-"`
	Stop    prune.Verdict    `json:"-"`
	// Command shows the session under these settings, if there is one.
	Command string `json:"-"`
}

// Row is one setting. Its value is nil when nothing sets it.
type Row struct {
	Name   string         `json:"-"`
	Value  settings.Value `json:"value"`
	Source string         `json:"source"`
	// Assumed: the value is a guess. The source says so too.
	Assumed bool `json:"assumed,omitempty"`
	// Given: a file or flag set it. Fixed: the release lets nothing set it.
	Given bool `json:"-"`
	Fixed bool `json:"-"`
}

// Rows marshal as one object, keyed by name and in order.
type Rows []Row

// MarshalJSON implements json.Marshaler.
func (rows Rows) MarshalJSON() ([]byte, error) {
	var top object
	for _, row := range rows {
		top.set([]string{row.Name}, row)
	}
	return top.MarshalJSON()
}

// Report describes what OpenClaw would really use, which is never a preview.
func (r *Resolved) Report() *Report {
	pruning := r.asWritten(r.RealSettings())
	return &Report{
		Engine: r.Release.Value.Name, EngineSource: r.Release.Source, Release: r.ReleaseInfo(),
		File: r.config.File, Installation: r.config.installation, Agent: r.agentName, Model: r.Model.String(),
		Runtime:  r.Runtime,
		Settings: slices.Concat(r.pruningRows(&pruning), r.otherRows()), Pruning: pruning, Stop: r.stop(&pruning),
		Warnings: append([]string{}, slices.Concat(r.Warnings, r.conflicts(&pruning))...),
	}
}

func (r *Resolved) stop(pruning *settings.Pruning) prune.Verdict {
	switch {
	case r.Runtime != "", r.Model.ID != "" && !r.Eligible(r.Model):
		return prune.ProviderIneligible
	case pruning.Mode == settings.ModeOff, pruning.TTL == 0 && !r.Route(r.Model).ServerSide:
		return prune.Off
	case r.Route(r.Model).ServerSide:
		return prune.ServerSide
	}
	return ""
}

func (r *Resolved) pruningRows(pruning *settings.Pruning) (rows Rows) {
	for _, setting := range settings.All {
		source := r.Sources[setting.Key]
		if source == SourcePreview {
			source = SourceDefault
		}
		row := newRow(PruningKey+"."+setting.Key, setting.In(pruning), source)
		switch {
		case !setting.IsIn(r.Release.Value):
			row.Source, row.Fixed = r.fixedSource(), true
		case setting.Key == settings.KeyMode && r.ModeAssumed,
			setting.Key == settings.KeyTTL && (r.config.ttlAssumed || r.ModeAssumed && source == SourceSmart):
			row.markAssumed()
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *Resolved) otherRows() Rows {
	beat, retention, window := r.Heartbeat, r.CacheRetention(r.Model), r.Window(r.Model)
	resets := r.config.gateway.sessions.resets
	resultMax := countRow(keyResultMaxChars, r.ResultMaxChars)
	if !r.Release.Value.CapsWindow {
		resultMax.Source, resultMax.Fixed = r.fixedSource(), true
	}
	return Rows{
		resultMax,
		countRow("historyLimit", r.HistoryLimit),
		r.heartbeatRow("every", new(settings.Duration(beat.Every.Value)), beat.Every.Source),
		r.heartbeatRow("isolatedSession", new(settings.Switch(beat.Isolated.Value)), beat.Isolated.Source),
		r.heartbeatRow("lightContext", new(settings.Switch(beat.Light.Value)), beat.Light.Source),
		r.heartbeatRow("model", new(word(beat.Model.Value)), beat.Model.Source),
		wordRow("model.primary", r.primaryName().written),
		wordRow("subagents.model", r.subagentModel().written),
		wordRow("session.reset.mode", resets.modeIn(r.Release.Value)),
		countRow("session.reset.idleMinutes", resets.idleMinutes),
		newRow("cacheRetention", new(word(retentionName(retention.Value))), retention.Source),
		newRow("auth", new(r.Auth.Value), r.Auth.Source),
		countRow(keyWindow, window),
	}
}

func (r *Resolved) heartbeatRow(key string, value settings.Value, source string) Row {
	if r.Release.Value.StoresHeartbeats {
		return Row{Name: "heartbeat." + key, Source: sourceStoredJob}
	}
	return newRow("heartbeat."+key, value, source)
}

func (r *Resolved) fixedSource() string { return "fixed in " + r.Release.Value.Name }

// inferredSources are those that are no file, flag or variable.
var inferredSources = []string{
	"", SourceDefault, SourceSmart, SourceAssumed, SourceTranscript, SourceRecord, SourceModel, SourceBills,
	SourceOverflow, sourceOthersBeat,
}

func newRow(name string, value settings.Value, source string) Row {
	row := Row{Name: name, Source: cmp.Or(source, SourceDefault), Given: !slices.Contains(inferredSources, source)}
	if source != "" {
		row.Value = value
	}
	if source == SourceAssumed || source == SourceBills {
		row.markAssumed()
	}
	return row
}

func wordRow(name string, text Sourced[string]) Row {
	return newRow(name, new(word(text.Value)), text.Source)
}

func countRow(name string, count Sourced[int]) Row {
	return newRow(name, new(settings.Count(count.Value)), count.Source)
}

func (row *Row) markAssumed() {
	row.Assumed = true
	if row.Source != SourceAssumed && row.Source != SourceBills {
		row.Source += ", " + SourceAssumed
	}
}

// A word is a value that is plain text.
type word string

func (w *word) Set(text string) error {
	*w = word(text)
	return nil
}

func (w *word) String() string { return string(*w) }
func (*word) Type() string     { return "text" }
