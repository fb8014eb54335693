package config

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// Resolved is the settings in force for one session.
type Resolved struct {
	Release Sourced[*prune.Release]
	// Settings are what the engine runs with. Sources has the source of each, by key.
	Settings settings.Pruning
	Sources  map[string]string
	// Known: the installation's config was found, a config has auth, or --auth was given.
	Known bool
	// Preview: pruning is shown as if it were on and every provider eligible.
	Preview bool
	// ModeAssumed: nothing settles whether pruning is on.
	ModeAssumed bool
	Auth        Sourced[Auth]
	// AuthAssumed: nothing settles whether the next request leaves clearing to the server.
	AuthAssumed bool
	// Runtime names the runtime that ran the session, if that is not OpenClaw's own. Nothing is pruned there.
	Runtime string
	// Model is the next request's.
	Model     prune.Model
	Heartbeat Heartbeat
	// ResultMaxChars is set where the config replaces the cap on one tool result.
	ResultMaxChars Sourced[int]
	// HistoryLimit, above 0, is how many user messages the session's channel keeps.
	HistoryLimit Sourced[int]
	CacheLife    time.Duration // 0 leaves it to the bills
	// RecordedOnly: a request has no price but the one that it records.
	RecordedOnly bool
	Warnings     []string
	// Flaws are those of the Warnings which mean that some of the settings could not be read.
	Flaws []prune.Flaw

	config          *Config
	agent           *agent
	agentName       string // as the session has it, since the config's id may come from a ${NAME}
	sessionKey      string
	uses            []Use
	overflowWindows []ModelWindow
	primaryModel    prune.Model
	recordedModel   prune.Model
	agentPrices     priceList
	recordedWindow  int
	toolsBehind     map[string][]string
}

// Resolve returns the settings for a session.
func (c *Config) Resolve(release Sourced[*prune.Release], s Session) (*Resolved, error) {
	r := &Resolved{
		Release:         release,
		Known:           c.known,
		Runtime:         s.runtime(),
		HistoryLimit:    c.gateway.historyLimit(s.Key),
		CacheLife:       c.cacheLife.Value,
		config:          c,
		agent:           c.gateway.agents.byID(s.agentID()),
		agentName:       s.agentID(),
		sessionKey:      s.Key,
		uses:            s.Uses,
		overflowWindows: s.OverflowWindows,
		recordedWindow:  s.RecordedWindow,
		RecordedOnly:    c.recordedOnly,
	}
	retired, err := r.retiredKeys()
	if err != nil {
		return nil, err
	}
	if err := r.readAgentPrices(); err != nil {
		return nil, err
	}
	r.Warnings = slices.Concat(c.warnings, retired, r.refusedHeartbeats())
	r.Flaws = prune.FlawsOf(prune.LostSettings, slices.Concat(c.env.warnings, c.gateway.lostWindows))
	if release.Value.CapsWindow {
		r.ResultMaxChars = r.givenResultMaxChars()
		r.Flaws = append(r.Flaws, prune.FlawsOf(prune.LostCap, c.gateway.lostCaps)...)
	}
	r.chooseModels(&s)
	r.applyPruning(&s)
	r.applySmartDefaults(&s)
	r.applyPreview()
	r.Heartbeat = r.heartbeat(s.Key)
	_, r.AuthAssumed = r.clearsServerSide(r.Model)
	return r, nil
}

func (r *Resolved) givenResultMaxChars() Sourced[int] {
	return cmp.Or(r.config.resultMaxChars, r.agent.resultMaxChars, r.config.gateway.agents.defaults.resultMaxChars)
}

func (r *Resolved) applyPruning(s *Session) {
	r.Settings, r.Sources = settings.Defaults(), make(map[string]string, len(settings.All))
	r.toolsBehind = map[string][]string{}
	for _, setting := range settings.All {
		given := r.config.pruning[setting.Key]
		if !given.IsSet() || !setting.IsIn(r.Release.Value) {
			r.Sources[setting.Key] = SourceDefault
			continue
		}
		r.Sources[setting.Key] = given.Source
		r.toolsBehind[setting.Key] = r.config.toolsBehind(setting.Key, s)
		setTo(setting.In(&r.Settings), slices.Concat(given.Value, r.toolsBehind[setting.Key]))
	}
}

// setTo gives a setting the texts that a layer holds for it, which are valid.
func setTo(value settings.Value, texts []string) {
	if patterns, isList := value.(*settings.Patterns); isList {
		*patterns = texts
	} else {
		_ = value.Set(texts[0])
	}
}

func (r *Resolved) applyPreview() {
	mode := r.config.pruning[settings.KeyMode]
	explicitlyOff := mode.IsSet() && r.Settings.Mode == settings.ModeOff
	r.Preview = !explicitlyOff && (!r.Known || mode.Source == SourceFlag)
	if r.Preview && r.Settings.Mode == settings.ModeOff {
		r.Settings.Mode, r.Sources[settings.KeyMode] = settings.ModeCacheTTL, SourcePreview
	}
}

// IsFlag reports whether a pruning setting was given on the command line.
func (r *Resolved) IsFlag(key string) bool { return r.Sources[key] == SourceFlag }

// InstalledTTL is the ttl in the installation's own config, or 0.
func (r *Resolved) InstalledTTL() time.Duration { return r.config.installedTTL }
