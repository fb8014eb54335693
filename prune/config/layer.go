package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
)

// Sourced is a value and where it came from. Its source is empty while it is unset.
type Sourced[T any] struct {
	Value  T      `json:"value"`
	Source string `json:"source"`
}

// IsSet reports whether anything gave the value.
func (s Sourced[T]) IsSet() bool { return s.Source != "" }

func (s *Sourced[T]) overrideWith(later Sourced[T]) {
	if later.IsSet() {
		*s = later
	}
}

// SourceFlag is the source of a value given on the command line.
const SourceFlag = "flag"

// Layer is what one file, or the command line, sets.
type Layer struct {
	Budgets Budgets

	// pruning holds valid text for each setting, by key. Only a list has more or less than one.
	pruning map[string]Sourced[[]string]

	engine        Sourced[*prune.Release] // nil means auto
	window        Sourced[int]
	auth          Sourced[Auth]
	cacheLife     Sourced[time.Duration]
	heartbeat     Sourced[time.Duration]
	contextTokens Sourced[int]
	lastTouched   Sourced[prune.Version]
	primaryModel  Sourced[string]
	providers     map[string]provider
	hasAuth       bool
	warnings      []string
}

// provider is an entry of models.providers.
type provider struct {
	api, host string
	windows   map[string]Sourced[int] // by model id in lower case
}

func (p provider) overriddenBy(later provider) provider {
	merged := provider{cmp.Or(later.api, p.api), cmp.Or(later.host, p.host), map[string]Sourced[int]{}}
	maps.Copy(merged.windows, p.windows)
	maps.Copy(merged.windows, later.windows)
	return merged
}

// NewLayer returns a layer that sets nothing.
func NewLayer() *Layer {
	return &Layer{pruning: map[string]Sourced[[]string]{}, providers: map[string]provider{}}
}

func (l *Layer) warn(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

func (l *Layer) isEmpty() bool {
	return len(l.pruning) == 0 && len(l.providers) == 0 && !l.hasAuth && l.Budgets == Budgets{} && len(l.warnings) == 0 &&
		l.engine.Source+l.window.Source+l.heartbeat.Source+l.contextTokens.Source+l.lastTouched.Source+l.primaryModel.Source == ""
}

// SetPruning sets a pruning setting, or adds to it if it is a list.
func (l *Layer) SetPruning(setting prune.Setting, text, source string) error {
	value := setting.In(new(prune.Settings))
	if err := value.Set(text); err != nil {
		return err
	}
	texts := []string{text}
	if _, isList := value.(*prune.Patterns); isList {
		texts = slices.Concat(l.pruning[setting.Key].Value, texts)
	}
	l.pruning[setting.Key] = Sourced[[]string]{texts, source}
	return nil
}

// Option declares a setting of prunectl's own.
type Option struct {
	// Key is its name in .prunectl.yaml, or "" if it is only a flag.
	Key              string
	Flag, Type, Help string
	Choices          []string
	Set              func(l *Layer, text, source string) error
}

// SessionOptions say how a session is read.
var SessionOptions = []Option{
	{
		Key: "engine", Flag: "engine", Type: "release", Choices: engineNames(),
		Help: "OpenClaw release to model: " + strings.Join(engineNames(), ", "),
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
		Key: "window", Flag: "window", Type: "tokens", Help: "context window in tokens, in place of the model's",
		Set: func(l *Layer, text, source string) error {
			var tokens prune.Count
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
			l.auth.Source, l.hasAuth = source, true
			return l.auth.Value.Set(text)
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

func engineNames() []string {
	names := []string{"auto"}
	for _, version := range prune.Engines {
		names = append(names, prune.ReleaseOf(version).Name)
	}
	return names
}

// merge lets later layers win, key by key.
func merge(layers []*Layer) *Layer {
	all := NewLayer()
	for _, l := range layers {
		maps.Copy(all.pruning, l.pruning)
		for name, later := range l.providers {
			all.providers[name] = all.providers[name].overriddenBy(later)
		}
		all.engine.overrideWith(l.engine)
		all.window.overrideWith(l.window)
		all.auth.overrideWith(l.auth)
		all.cacheLife.overrideWith(l.cacheLife)
		all.heartbeat.overrideWith(l.heartbeat)
		all.contextTokens.overrideWith(l.contextTokens)
		all.lastTouched.overrideWith(l.lastTouched)
		all.primaryModel.overrideWith(l.primaryModel)
		all.Budgets.overrideWith(l.Budgets)
		all.hasAuth = all.hasAuth || l.hasAuth
		all.warnings = append(all.warnings, l.warnings...)
	}
	return all
}
