// Package config turns files and flags into settings, each with its source.
//
// [NewLoader] reads what applies to every session: .prunectl.yaml, --config and
// the flags. [Loader.For] adds an installation's openclaw.json and environment,
// and gives a [Config]. [Config.Release] then picks the release for a session, and
// [Config.Resolve] the settings for it. [Resolved.Report] lists those, and
// [Resolved.Patch] says how to change them.
//
// openclaw.json and .env hold secrets. Only known keys are read, and no error quotes a value.
package config

import (
	"fmt"
	"time"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// Config is every source of settings, merged.
type Config struct {
	*Layer
	// File is the installation's openclaw.json, if one was found.
	File string
	// installedTTL is the ttl in that file, or 0.
	installedTTL time.Duration
	// installedPruning is that file's contextPruning, as in a [Layer].
	installedPruning map[string]Sourced[[]string]

	installation string
	// today is what is known of the installation's release, whichever session asks.
	today Evidence
	// known: there is enough to say what OpenClaw really does, so nothing is previewed unasked.
	known bool
	env   *environment
	// gateway includes --config. installed leaves it out where there is an openclaw.json, which is what a patch is for.
	gateway, installed *gateway
	// hiddenTools has the tool patterns that came out of a ${NAME}, by the setting's key.
	hiddenTools map[string][]string
	// These two are nil unless the run reads prices.
	configuredPrices priceList
	agentCosts       *agentCosts
}

// newConfig merges layers, of which the first is the installation's own if file is set.
func newConfig(installation, file string, layers []*Layer, env *environment) *Config {
	c := &Config{Layer: merge(layers), File: file, installation: installation, env: env}
	c.known = isKnown(file, layers)
	c.gateway = readGateway(layers, env)
	c.installed = c.gateway
	c.warnings = append(c.warnings, env.warnings...)
	c.warnings = append(c.warnings, c.gateway.warnings...)
	c.hideVariables()
	if file == "" {
		return c
	}
	c.root = layers[0].root
	if len(rootsOf(layers)) > 1 {
		c.installed = readGateway(layers[:1], env)
	}
	c.installedPruning = layers[0].pruning
	if ttl := layers[0].pruning[settings.KeyTTL]; ttl.IsSet() {
		c.installedTTL, _ = prune.ParseDuration(ttl.Value[0]) // The layer holds only valid text.
	}
	return c
}

func isKnown(file string, layers []*Layer) bool {
	for _, layer := range layers {
		if layer.auth.IsSet() || layer.root.at("auth") != nil {
			return true
		}
	}
	return file != ""
}

// Error is a mistake in the settings.
type Error struct {
	// Installation is the folder whose own config is at fault, so that sessions elsewhere can still be read.
	// It is "" for a mistake in the flags, --config or .prunectl.yaml, which concerns every session.
	Installation string

	message string
}

func (e *Error) Error() string { return e.message }

func fileError(file, format string, args ...any) *Error {
	return &Error{message: file + ": " + fmt.Sprintf(format, args...)}
}
