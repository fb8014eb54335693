package config

import (
	"fmt"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// A gateway is what openclaw.json says besides contextPruning, with each ${NAME} replaced.
// Its strings are for comparing, and never for showing.
type gateway struct {
	agents        agents
	providers     map[string]*provider // by name in lower case
	channels      map[string]channel   // likewise
	sessions      sessions
	auth          Sourced[Auth]
	contextTokens Sourced[int]
	lastTouched   Sourced[prune.Version]
	// isPolicyMigrated: OpenClaw has noted that agents.defaults.models is no allowlist in this config.
	isPolicyMigrated bool
	mistakes
}

// mistakes are the values that are taken as unset.
type mistakes struct {
	warnings []string
	// These are those of the warnings that are about a limit on sizes, without which a session is measured wrongly.
	lostWindows, lostCaps []string
}

// sessions is the section session.
type sessions struct {
	store, mainKey string
	resets         resets
}

// A gatewayReader reads leniently: OpenClaw has many keys there that prunectl does not know.
type gatewayReader struct {
	env *environment
	mistakes
}

func readGateway(layers []*Layer, env *environment) *gateway {
	r, root := &gatewayReader{env: env}, mergedRoot(layers)
	g := &gateway{
		agents:        r.agents(root.at("agents")),
		providers:     r.providers(rootsOf(layers)),
		channels:      r.channels(root.at("channels")),
		sessions:      r.sessions(root.at("session")),
		auth:          r.auth(root.at("auth")),
		contextTokens: r.tokens(root.at("agents", "defaults", "contextTokens")),
	}
	g.isPolicyMigrated = r.flag(root.at("meta", "migrations", "modelPolicyAllowlist")).Value
	touched := root.at("meta", "lastTouchedVersion")
	if version, ok := prune.ParseVersion(touched.String()); ok {
		g.lastTouched = Sourced[prune.Version]{version, touched.file}
	}
	g.mistakes = r.mistakes
	return g
}

// describesGateway reports whether a file has any section that is read.
func describesGateway(root *tree) bool {
	has := func(section *tree, keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return section.at(key) != nil })
	}
	return has(root, "auth", "channels", "env", "meta", "models", "session") ||
		has(root.at("agents"), "list", "entries") ||
		has(root.at("agents", "defaults"), defaultsKeys...)
}

func (r *gatewayReader) sessions(t *tree) sessions {
	return sessions{store: r.text(t.at("store")), mainKey: r.name(t.at("mainKey")), resets: r.resets(t)}
}

func (r *gatewayReader) warn(t *tree, key, problem string) {
	r.warnings = withMistake(r.warnings, t, key, problem)
}

// flaw warns, and adds the warning to one of the lists of lost limits.
func (r *gatewayReader) flaw(lost *[]string, t *tree, key, problem string) {
	r.warn(t, key, problem)
	*lost = withMistake(*lost, t, key, problem)
}

func withMistake(known []string, t *tree, key, problem string) []string {
	mistake := fmt.Sprintf("%s: %s %s; it is taken as unset", t.file, key, problem)
	if len(known) >= mostMistakes || slices.Contains(known, mistake) {
		return known
	}
	return append(known, mistake)
}

func (r *gatewayReader) text(t *tree) string { return strings.TrimSpace(r.env.expand(t.String())) }

func (r *gatewayReader) name(t *tree) string { return strings.ToLower(r.text(t)) }

func (r *gatewayReader) count(t *tree) Sourced[int] {
	var n settings.Count
	if t == nil || n.Set(r.text(t)) != nil {
		return Sourced[int]{}
	}
	return Sourced[int]{int(n), t.file}
}

// tokens reads a window, for which 0 is as good as unset.
func (r *gatewayReader) tokens(t *tree) Sourced[int] {
	tokens := r.count(t)
	if t != nil && !tokens.IsSet() {
		r.flaw(&r.lostWindows, t, "a contextTokens or contextWindow", "must be a whole number, such as 200000")
	}
	if tokens.Value == 0 {
		return Sourced[int]{}
	}
	return tokens
}

func (r *gatewayReader) flag(t *tree) Sourced[bool] {
	text := r.name(t)
	if text != "true" && text != "false" {
		return Sourced[bool]{}
	}
	return Sourced[bool]{text == "true", t.file}
}
