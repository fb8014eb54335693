package config

import (
	"cmp"
	"strings"
	"time"

	"prunectl/prune"
)

// How long the prompt cache lives under each cacheRetention.
const (
	shortRetention = 5 * time.Minute
	longRetention  = time.Hour
)

// retention reads cacheRetention, or its former name, from a params block.
func (r *gatewayReader) retention(params *tree) Sourced[time.Duration] {
	t := cmp.Or(params.at("cacheRetention"), params.at("cacheControlTtl"))
	if t == nil {
		return Sourced[time.Duration]{}
	}
	isFormerName := params.at("cacheRetention") == nil
	switch text := r.text(t); {
	case text == "short", text == "5m" && isFormerName:
		return Sourced[time.Duration]{shortRetention, t.file}
	case text == "long", text == "1h" && isFormerName:
		return Sourced[time.Duration]{longRetention, t.file}
	case text == "none":
		return Sourced[time.Duration]{0, t.file}
	}
	r.warn(t, "params.cacheRetention", "must be short, long or none")
	return Sourced[time.Duration]{}
}

func retentionName(life time.Duration) string {
	switch {
	case life == 0:
		return "none"
	case life >= longRetention:
		return "long"
	}
	return "short"
}

func (a *agent) listed(model prune.Model) listedModel {
	return a.models[strings.ToLower(model.String())]
}

// CacheRetention returns how long the config asks a model's prompt cache to live: 5m, 1h, or 0 for no cache.
// Where it asks nothing, that is 5m from [SourceDefault].
func (r *Resolved) CacheRetention(model prune.Model) Sourced[time.Duration] {
	defaults := r.config.gateway.agents.defaults
	return cmp.Or(r.agent.retention, r.agent.listed(model).retention, defaults.listed(model).retention,
		defaults.retention, Sourced[time.Duration]{shortRetention, SourceDefault})
}
