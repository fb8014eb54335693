package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// Stated returns what the config itself says of each thing that edits can change, for this session's agent. The
// window and the retention are those of the first of some models that has one. What a default settles is left zero,
// and so is what a job stores.
func (r *Resolved) Stated(models ...prune.Model) Edits {
	g := r.config.gateway
	stated := Edits{
		HeartbeatIsolated: r.Heartbeat.Isolated.Value,
		HeartbeatLight:    r.Heartbeat.Light.Value,
		Model:             r.primaryModel,
		SubagentModel:     r.safeModel(r.subagentModel()),
		IdleReset:         g.sessions.resets.idleLimitOf(r.sessionKey),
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
	for _, model := range models {
		stated.WindowTokens = cmp.Or(stated.WindowTokens, r.contextTokens(model).Value)
		stated.CacheRetention = cmp.Or(stated.CacheRetention, r.statedRetention(model))
	}
	return stated
}

// PerModel is a setting that the config can give each model. Its keys are names in lower case, and "" for any other.
type PerModel[T comparable] map[string]T

// Of returns a model's value, which is zero where the config gives none.
func (p PerModel[T]) Of(model prune.Model) T {
	if len(p) > 0 {
		if own, hasOwn := p[strings.ToLower(model.String())]; hasOwn {
			return own
		}
	}
	return p[""]
}

// perModel is nil where no model has a value.
func perModel[T comparable](models []prune.Model, valueOf func(prune.Model) T) PerModel[T] {
	var none T
	values := PerModel[T]{"": valueOf(prune.Model{})}
	for _, model := range models {
		if own := valueOf(model); own != values[""] {
			values[strings.ToLower(model.String())] = own
		}
	}
	if len(values) == 1 && values[""] == none {
		return nil
	}
	return values
}

// Retentions returns the cache's life that the config asks for, for every model of this session's agent.
func (r *Resolved) Retentions() PerModel[time.Duration] {
	var listed []prune.Model
	for _, one := range []*agent{r.config.gateway.agents.defaults, r.agent} {
		for name := range one.models {
			listed = append(listed, parseModel(name))
		}
	}
	return perModel(listed, r.statedRetention)
}

func (r *Resolved) statedRetention(model prune.Model) time.Duration {
	if retention := r.CacheRetention(model); retention.Source != SourceDefault {
		return retention.Value
	}
	return 0
}

// WindowLimits returns the limits that the config puts on the windows of some models and of the primary.
func (r *Resolved) WindowLimits(models []prune.Model) PerModel[int] {
	limitOf := func(model prune.Model) int { return r.contextTokens(model).Value }
	return perModel(append(slices.Clip(models), r.primaryModel), limitOf)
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
