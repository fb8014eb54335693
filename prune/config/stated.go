package config

import (
	"cmp"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// Stated returns what the config itself says of each thing that edits can change, for this session's agent. The
// window and the retention are those of a model. What a default settles is left zero, and so is what a job stores.
func (r *Resolved) Stated(model prune.Model) Edits {
	g := r.config.gateway
	stated := Edits{
		HeartbeatIsolated: r.Heartbeat.Isolated.Value,
		HeartbeatLight:    r.Heartbeat.Light.Value,
		Model:             r.primaryModel,
		SubagentModel:     r.safeModel(r.subagentModel()),
		IdleReset:         g.sessions.resets.idleLimit(),
		WindowTokens:      r.contextTokens(model).Value,
	}
	if r.config.pruning[settings.KeyMode].IsSet() || r.config.pruning[settings.KeyTTL].IsSet() {
		stated.Pruning = new(r.RealSettings())
	}
	if r.Heartbeat.IsWritten || r.Heartbeat.Every.Source == sourceOthersBeat && len(g.agents.all) > 1 {
		stated.HeartbeatEvery = new(r.Heartbeat.Every.Value)
	}
	if r.Heartbeat.Model.IsSet() {
		stated.HeartbeatModel = r.safeModel(g.agents.heartbeatOf(r.agent).model)
	}
	if retention := r.CacheRetention(model); retention.Source != SourceDefault {
		stated.CacheRetention = retention.Value
	}
	return stated
}

func (r *Resolved) subagentModel() modelName {
	return cmp.Or(r.agent.subagentModel, r.config.gateway.agents.defaults.subagentModel)
}

// contextTokens returns the limit that the config puts on a model's window, as against the window's own size.
func (r *Resolved) contextTokens(model prune.Model) Sourced[int] {
	_, row := r.config.gateway.route(model)
	limit := r.config.gateway.contextTokens
	if r.Release.Value.CapsWindow && limit.IsSet() &&
		(!row.contextTokens.IsSet() || limit.Value < row.contextTokens.Value) {
		return limit
	}
	return row.contextTokens
}

// RealSettings returns the settings that OpenClaw really has.
func (r *Resolved) RealSettings() settings.Pruning {
	pruning := r.Settings
	if r.Sources[settings.KeyMode] == SourcePreview {
		pruning.Mode = settings.ModeOff
	}
	return pruning
}
