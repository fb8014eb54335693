package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
)

// Auth is how OpenClaw signs in to Anthropic.
type Auth string

// The kinds of auth. UnknownAnthropic is inferred from a transcript's provider.
const (
	OAuth            Auth = "oauth"
	APIKey           Auth = "api-key"
	OtherAuth        Auth = "other"
	UnknownAnthropic Auth = "anthropic"
)

// Set accepts the kinds that a user can name.
func (a *Auth) Set(text string) error {
	if auth := Auth(text); auth != OAuth && auth != APIKey && auth != OtherAuth {
		return errors.New("must be oauth, api-key or other")
	}
	*a = Auth(text)
	return nil
}

func (a *Auth) String() string { return string(*a) }

// Type names the kind of value.
func (*Auth) Type() string { return "kind" }

// openClawLayer reads an openclaw.json, or a fragment that starts at any level of it.
func openClawLayer(root *tree, mayBeFragment bool) (*Layer, error) {
	r := newKeyReader(true)
	if root != nil && root.kind != objectKind {
		return nil, fileError(root.file, "it must be an object, such as { agents: { defaults: { contextPruning: { ttl: \"1h\" } } } }")
	}
	defaults := root.at("agents", "defaults")
	if mayBeFragment {
		defaults = cmp.Or(defaults, root.at("defaults"), root)
	}
	pruning := defaults.at(PruningKey)
	isPruningKey := func(key string) bool {
		return key != "tools" && (slices.Contains(r.known, PruningKey+"."+key) || len(r.within(PruningKey+"."+key+".")) > 0)
	}
	if pruning == nil && defaults == root && slices.ContainsFunc(root.keys(), isPruningKey) {
		pruning = root
	}
	r.readSection(pruning, PruningKey+".")
	r.checkPlacement(root, defaults)

	l := r.layer
	l.readHeartbeat(defaults.at("heartbeat", "every"))
	l.readAuth(root.at("auth"))
	l.contextTokens = tokensAt(defaults.at("contextTokens"))
	if model := cmp.Or(defaults.at("model", "primary"), defaults.at("model")); model.String() != "" {
		l.primaryModel = Sourced[string]{model.text, model.file}
	}
	if touched := root.at("meta", "lastTouchedVersion"); touched != nil {
		var v prune.Version
		if parts, _ := fmt.Sscanf(touched.text, "%d.%d.%d", &v[0], &v[1], &v[2]); parts >= 2 {
			l.lastTouched = Sourced[prune.Version]{v, touched.file}
		}
	}
	providers := root.at("models", "providers")
	for _, name := range providers.keys() {
		l.providers[strings.ToLower(name)] = readProvider(providers.fields[name])
	}
	return r.result()
}

// checkPlacement finds a pruning section that is misspelt or where OpenClaw does not look.
func (r *keyReader) checkPlacement(root, defaults *tree) {
	for _, path := range [][]string{{}, {"agents"}, {"agents", "defaults"}} {
		section := root.at(path...)
		for _, name := range section.keys() {
			if (name != PruningKey || section != defaults) && resembles(name, PruningKey) {
				r.fail(section.file, "unknown key "+strings.Join(append(path, name), ".")+"; the nearest valid one is agents.defaults."+PruningKey)
			}
		}
	}
}

func (l *Layer) readHeartbeat(every *tree) {
	if every == nil {
		return
	}
	if interval, err := prune.ParseDuration(every.text); err == nil {
		l.heartbeat = Sourced[time.Duration]{interval, every.file}
	} else {
		l.warn("%s: heartbeat.every %v", every.file, err)
	}
}

func (l *Layer) readAuth(auth *tree) {
	l.hasAuth = auth != nil
	profiles := auth.at("profiles")
	kindOf := func(name string) Auth {
		switch provider, mode := strings.ToLower(strings.TrimSpace(profiles.at(name, "provider").String())), profiles.at(name, "mode").String(); {
		case provider == "claude-cli", provider == "anthropic" && (mode == "oauth" || mode == "token"):
			return OAuth
		case provider == "anthropic" && mode == "api_key":
			return APIKey
		}
		return ""
	}
	for _, name := range auth.at("order", "anthropic").list() {
		if kind := kindOf(name.String()); kind != "" {
			l.auth = Sourced[Auth]{kind, auth.file}
			return
		}
	}
	for _, name := range profiles.keys() {
		if kind := kindOf(name); kind != "" && !l.auth.IsSet() {
			l.auth = Sourced[Auth]{kind, auth.file}
		} else if kind != "" && kind != l.auth.Value {
			l.auth.Value = UnknownAnthropic
		}
	}
}

func readProvider(t *tree) provider {
	p := provider{api: t.at("api").String(), windows: map[string]Sourced[int]{}}
	if base := t.at("baseUrl").String(); base != "" {
		// Only the host is kept: the rest of a URL may hold a key.
		p.host = "unknown"
		if parsed, err := url.Parse(base); err == nil && parsed.Host != "" {
			p.host = strings.ToLower(parsed.Hostname())
		}
	}
	for _, model := range t.at("models").list() {
		window := tokensAt(model.at("contextWindow"))
		if window.overrideWith(tokensAt(model.at("contextTokens"))); window.IsSet() {
			p.windows[strings.ToLower(model.at("id").String())] = window
		}
	}
	return p
}

func tokensAt(t *tree) Sourced[int] {
	var tokens prune.Count
	if tokens.Set(t.String()) != nil || tokens == 0 {
		return Sourced[int]{}
	}
	return Sourced[int]{int(tokens), t.file}
}
