package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Auth is how OpenClaw signs in to Anthropic.
type Auth string

// The kinds of auth. UnknownAnthropic is inferred from a transcript.
const (
	OAuth            Auth = "oauth"
	APIKey           Auth = "api-key"
	OtherAuth        Auth = "other"
	UnknownAnthropic Auth = "anthropic"
)

const (
	anthropic = "anthropic"
	claudeCLI = "claude-cli"

	oauthTokenName = "ANTHROPIC_OAUTH_TOKEN"
	apiKeyName     = "ANTHROPIC_API_KEY"
	baseURLName    = "ANTHROPIC_BASE_URL"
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

// auth returns the first that tells: the order of profiles, the profiles, the installation's environment.
func (r *gatewayReader) auth(section *tree) Sourced[Auth] {
	profiles := section.at("profiles")
	for _, name := range slices.Concat(section.at("order", anthropic).list(), section.at("order", claudeCLI).list()) {
		if kind := r.profileKind(profiles.at(r.text(name))); kind.IsSet() {
			return kind
		}
	}
	found := map[Auth]Sourced[Auth]{}
	for _, name := range profiles.keys() {
		kind := r.profileKind(profiles.at(name))
		found[kind.Value] = kind
	}
	switch {
	case found[OAuth].IsSet() != found[APIKey].IsSet():
		return cmp.Or(found[OAuth], found[APIKey])
	case strings.TrimSpace(r.env.installed[oauthTokenName]) != "":
		return Sourced[Auth]{OAuth, oauthTokenName}
	case strings.TrimSpace(r.env.installed[apiKeyName]) != "":
		return Sourced[Auth]{APIKey, apiKeyName}
	}
	return Sourced[Auth]{}
}

func (r *gatewayReader) profileKind(profile *tree) Sourced[Auth] {
	provider, mode := r.name(profile.at("provider")), r.text(profile.at("mode"))
	switch {
	case provider == claudeCLI, provider == anthropic && (mode == "oauth" || mode == "token"):
		return Sourced[Auth]{OAuth, profile.file}
	case provider == anthropic && mode == "api_key":
		return Sourced[Auth]{APIKey, profile.file}
	}
	return Sourced[Auth]{}
}

// A credential is all that is kept of a key: its kind. The zero value is no key in sight.
type credential struct {
	kind Auth
	// assumed: the key is from prunectl's own environment.
	assumed bool
}

func kindOfKey(key string) Auth {
	switch {
	case strings.TrimSpace(key) == "" || firstVariable(key) != "":
		return ""
	case strings.Contains(key, "sk-ant-oat"):
		return OAuth
	}
	return APIKey
}

func (r *gatewayReader) credential(key *tree) credential {
	if kind := kindOfKey(r.env.expandInstalled(key.String())); kind != "" {
		return credential{kind: kind}
	}
	kind := kindOfKey(r.text(key))
	return credential{kind: kind, assumed: kind != ""}
}
