package config

import (
	"errors"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/settings"
)

const (
	keyEngine         = "engine"
	keyWindow         = "window"
	keyResultMaxChars = "contextLimits.toolResultMaxChars"
	flagResultMax     = "tool-result-max-chars"
	// noFile, for --openclaw-config, leaves the installation's config unread.
	noFile = "none"
)

// Option declares a setting other than those of contextPruning.
type Option struct {
	// Key is its name in .prunectl.yaml, or "" if it is only a flag.
	Key              string
	Flag, Type, Help string
	Choices          []string
	// IsList: a file may give a list, and Set is called for each item.
	IsList bool
	Set    func(l *Layer, text, source string) error
}

// SwitchType is the Type of an option that is on or off. As a flag it needs no value.
const SwitchType = "bool"

// fileOptions are all that a file may set.
func fileOptions() []Option {
	return slices.Concat(SessionOptions, BudgetOptions, []Option{MaxDailyOption, ExcludeOption})
}

// SessionOptions say how a session is read.
var SessionOptions = []Option{
	{
		Flag: "openclaw-config", Type: "file",
		Help: "read this in place of the installation's openclaw.json, or " + noFile,
		Set: func(l *Layer, path, _ string) error {
			if path == "" {
				return errors.New("must name a file, or be " + noFile)
			}
			l.openClawFile = path
			return nil
		},
	},
	{
		Key: keyEngine, Flag: "engine", Type: "release", Choices: engineNames(),
		Help: "OpenClaw version to model, such as 2026.9.6 (default auto)",
		Set: func(l *Layer, text, source string) error {
			l.engine = Sourced[*prune.Release]{nil, source}
			if version, ok := prune.ParseVersion(text); ok {
				l.engine.Value = prune.ReleaseOf(version)
			} else if text != "auto" {
				return errors.New("must be a version such as 2026.9.6, or one of " + strings.Join(engineNames(), ", "))
			}
			return nil
		},
	},
	{
		Flag: "model", Type: "provider/id", Help: "the next request's model, in place of the session's",
		Set: func(l *Layer, text, source string) error {
			model := parseModel(text)
			if model.Provider == "" || model.ID == "" {
				return errors.New("must be a provider and a model, such as anthropic/claude-opus-4-6")
			}
			l.model = Sourced[prune.Model]{model, source}
			return nil
		},
	},
	{
		Key: keyWindow, Flag: "window", Type: "tokens", Help: "context window in tokens, in place of the model's",
		Set: func(l *Layer, text, source string) error {
			var tokens settings.Count
			if tokens.Set(text) != nil || tokens == 0 {
				return errors.New("must be a whole number of tokens above 0, such as 200000")
			}
			l.window = Sourced[int]{int(tokens), source}
			return nil
		},
	},
	{
		Flag: "auth", Type: "kind", Choices: []string{string(OAuth), string(APIKey), string(OtherAuth)},
		Help: "how OpenClaw signs in to Anthropic: oauth, api-key or other",
		Set: func(l *Layer, text, source string) error {
			l.auth.Source = source
			return l.auth.Value.Set(text)
		},
	},
	{
		Key: keyResultMaxChars, Flag: flagResultMax, Type: "int",
		Help: "cap each tool result at this many chars (2026.7 only)",
		Set: func(l *Layer, text, source string) error {
			chars, err := parseResultMaxChars(text)
			l.resultMaxChars = Sourced[int]{chars, source}
			return err
		},
	},
}

// CacheLifeOption overrides what the bills say of the prompt cache.
var CacheLifeOption = Option{
	Flag: "cache-life", Type: "duration", Choices: []string{"5m", "1h"},
	Help: "how long the prompt cache lives, such as 5m or 1h (default: read from the bills)",
	Set: func(l *Layer, text, source string) error {
		life, err := prune.ParseDuration(text)
		if err != nil || life == 0 {
			return errors.New("must be a duration above 0, such as 5m or 1h")
		}
		l.cacheLife = Sourced[time.Duration]{life, source}
		return nil
	},
}

func parseResultMaxChars(text string) (int, error) {
	var chars settings.Count
	if chars.Set(text) != nil || chars < 1 || chars > 1_000_000 {
		return 0, errors.New("must be a whole number from 1 to 1000000")
	}
	return int(chars), nil
}

func engineNames() []string {
	names := []string{"auto"}
	for _, version := range prune.Engines {
		names = append(names, prune.ReleaseOf(version).Name)
	}
	return names
}
