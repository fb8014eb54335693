package config

import (
	"cmp"
	"strings"

	"prunectl/prune"
)

// Eligible reports whether OpenClaw really prunes this session's requests to a model.
func (r *Resolved) Eligible(model prune.Model) bool {
	provider, row := r.config.gateway.route(model)
	if model.API == "" {
		model.API = r.config.gateway.apiOf(model)
	}
	endpoint := prune.Endpoint{Host: provider.host}
	if row.takesCacheKey.IsSet() {
		endpoint.TakesCacheKey = new(row.takesCacheKey.Value)
	}
	return r.Runtime == "" && r.Release.Value.Prunes(model, endpoint)
}

// Route returns what the gates need to know about a model.
func (r *Resolved) Route(model prune.Model) prune.Route {
	serverSide, _ := r.clearsServerSide(model)
	return prune.Route{
		WindowTokens:   r.Window(model).Value,
		Eligible:       r.Runtime == "" && (r.Preview || r.Eligible(model)),
		ServerSide:     serverSide,
		ResultMaxChars: r.ResultMaxChars.Value,
		OtherRuntime:   r.Runtime != "",
	}
}

// clearsServerSide reports whether clearing is left to Anthropic's server, and whether that answer is a guess.
func (r *Resolved) clearsServerSide(model prune.Model) (serverSide, assumed bool) {
	if !r.Release.Value.ClearsServerSide || r.Runtime != "" || !strings.EqualFold(model.Provider, anthropic) {
		return false, false
	}
	provider, _ := r.config.gateway.route(model)
	key := r.anthropicKey(provider)
	host := cmp.Or(provider.host, hostOf(r.config.env.installed[baseURLName]))
	if !isAnthropicHost(host) {
		return false, host == unknownHost && key.kind != OAuth
	}
	if key.assumed && host == "" {
		// A key from prunectl's own environment goes with the base URL beside it.
		host = hostOf(r.config.env.lookup(baseURLName))
	}
	return key.kind == APIKey && isAnthropicHost(host), key.assumed
}

func isAnthropicHost(host string) bool { return host == "" || host == "api.anthropic.com" }

// anthropicKey returns the kind of key that requests to Anthropic carry.
func (r *Resolved) anthropicKey(p provider) credential {
	env := r.config.env // A variable that is looked up in this file must be in [Config.State] too.
	switch {
	case r.Auth.Source == apiKeyName:
		return credential{kind: kindOfKey(env.installed[apiKeyName])}
	case r.Auth.Value == OAuth, r.Auth.Value == APIKey:
		return credential{kind: r.Auth.Value}
	case p.key.kind != "":
		return p.key
	case r.Auth.Source == SourceFlag:
		return credential{}
	case !r.Known:
		// A transcript from elsewhere has nothing to do with this shell.
		return credential{assumed: true}
	case env.lookup(oauthTokenName) != "":
		return credential{kind: OAuth, assumed: true}
	}
	return credential{kind: kindOfKey(env.lookup(apiKeyName)), assumed: true}
}
