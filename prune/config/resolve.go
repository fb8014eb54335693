package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
)

// Sources of values that no file or flag gave.
const (
	SourceDefault = "default"
	SourceSmart   = "smart default"
	// SourcePreview is the source of a mode that is on only for the sake of a preview.
	SourcePreview = "preview"
)

// Resolved is the settings in force for one session.
type Resolved struct {
	Release Sourced[*prune.Release]
	// Settings are what the engine runs with. Sources has the source of each, by key.
	Settings prune.Settings
	Sources  map[string]string
	// Preview: pruning is shown as if it were on and every provider eligible.
	Preview   bool
	Auth      Sourced[Auth]
	Heartbeat Sourced[time.Duration]
	CacheLife time.Duration // 0 leaves it to the bills
	Model     prune.Model
	Warnings  []string

	config         *Config
	recordedWindow int
}

// Resolve returns the settings for a session on a model. recordedWindow is the session's own contextTokens, or 0.
func (c *Config) Resolve(release Sourced[*prune.Release], model prune.Model, recordedWindow int) (*Resolved, error) {
	r := &Resolved{
		Release: release, Settings: prune.Defaults(), Sources: make(map[string]string, len(prune.AllSettings)),
		Auth: c.auth, CacheLife: c.cacheLife.Value, Model: model, Warnings: slices.Clone(c.warnings),
		config: c, recordedWindow: recordedWindow,
	}
	for _, setting := range prune.AllSettings {
		if err := r.apply(setting, c.pruning[setting.Key]); err != nil {
			return nil, err
		}
	}
	r.applySmartDefaults()
	r.Heartbeat.overrideWith(c.heartbeat)

	known := c.File != "" || c.hasAuth
	mode := c.pruning[prune.KeyMode]
	explicitlyOff := mode.IsSet() && r.Settings.Mode == prune.ModeOff
	r.Preview = !explicitlyOff && (!known || mode.Source == SourceFlag)
	if r.Preview && r.Settings.Mode == prune.ModeOff {
		r.Settings.Mode, r.Sources[prune.KeyMode] = prune.ModeCacheTTL, SourcePreview
	}
	return r, nil
}

func (r *Resolved) apply(setting prune.Setting, given Sourced[[]string]) error {
	r.Sources[setting.Key] = SourceDefault
	switch release := r.Release; {
	case !given.IsSet():
	case release.Value.Has(setting):
		for _, text := range given.Value {
			_ = setting.In(&r.Settings).Set(text) // The layer holds only valid text.
		}
		r.Sources[setting.Key] = given.Source
	case given.Source == SourceFlag:
		return &Error{message: fmt.Sprintf("--%s is fixed in OpenClaw %s (release chosen by: %s); drop the flag, or add --engine %s",
			setting.Flag, release.Value.Name, release.Source, prune.Releases[0].Name)}
	default:
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: OpenClaw %s ignores %s.%s; remove it",
			given.Source, release.Value.Name, PruningKey, setting.Key))
	}
	return nil
}

func (r *Resolved) applySmartDefaults() {
	if !r.Auth.IsSet() {
		r.Auth = Sourced[Auth]{OtherAuth, SourceDefault}
		if strings.EqualFold(r.Model.Provider, "anthropic") {
			r.Auth = Sourced[Auth]{UnknownAnthropic, "the session's provider"}
		}
	}
	switch r.Auth.Value {
	case OtherAuth:
		return
	case OAuth:
		r.Heartbeat = Sourced[time.Duration]{time.Hour, SourceSmart}
	case APIKey:
		r.Heartbeat = Sourced[time.Duration]{30 * time.Minute, SourceSmart}
	}
	if r.Sources[prune.KeyMode] == SourceDefault {
		r.Settings.Mode, r.Sources[prune.KeyMode] = prune.ModeCacheTTL, SourceSmart
		if r.Sources[prune.KeyTTL] == SourceDefault {
			r.Settings.TTL, r.Sources[prune.KeyTTL] = time.Hour, SourceSmart
		}
	}
}

// IsFlag reports whether a pruning setting was given on the command line.
func (r *Resolved) IsFlag(key string) bool { return r.Sources[key] == SourceFlag }

// Window returns a model's window in tokens.
func (r *Resolved) Window(model prune.Model) Sourced[int] {
	c, release := r.config, r.Release.Value
	if c.window.IsSet() {
		return c.window
	}
	window := Sourced[int]{prune.DefaultWindowTokens, "assumed"}
	if tokens, known := release.WindowTokens(model.ID); known {
		window = Sourced[int]{tokens, "model default"}
	}
	if r.recordedWindow > 0 && model.Is(r.Model) {
		window = Sourced[int]{r.recordedWindow, "session record"}
	}
	window.overrideWith(c.provider(model).windows[strings.ToLower(model.ID)])
	if release.CapsWindow && c.contextTokens.IsSet() && c.contextTokens.Value < window.Value {
		return c.contextTokens
	}
	return window
}

func (c *Config) provider(model prune.Model) provider {
	return c.providers[strings.ToLower(model.Provider)]
}

func (p provider) isAt(officialHost string) bool { return p.host == "" || p.host == officialHost }

// Eligible reports whether OpenClaw really prunes requests to a model.
func (r *Resolved) Eligible(model prune.Model) bool {
	p := r.config.provider(model)
	if model.API == "" {
		model.API = p.api
	}
	if model.API == "" && strings.EqualFold(model.Provider, "google") {
		model.API = "google-generative-ai"
	}
	return r.Release.Value.Prunes(model, prune.Endpoint{Host: p.host})
}

// Route returns what the gates need to know about a model.
func (r *Resolved) Route(model prune.Model) prune.Route {
	return prune.Route{
		WindowTokens: r.Window(model).Value,
		Eligible:     r.Preview || r.Eligible(model),
		ServerSide: r.Release.Value.ClearsServerSide && r.Auth.Value == APIKey &&
			strings.EqualFold(model.Provider, "anthropic") && r.config.provider(model).isAt("api.anthropic.com"),
	}
}

// WithoutSession returns the settings that a new session in an installation would get.
func (l *Loader) WithoutSession(installation string) (*Resolved, error) {
	c, err := l.For(installation)
	if err != nil {
		return nil, err
	}
	var model prune.Model
	if provider, id, _ := strings.Cut(c.primaryModel.Value, "/"); id != "" {
		model = prune.Model{Provider: provider, ID: id}
	}
	return c.Resolve(c.Release(Evidence{}), model, 0)
}
