package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/internal/paths"
	"prunectl/prune/settings"
)

// This file writes the settings that prunectl reads, and no others, for a copy that may be shared. It is a list of
// what may stay: a key that a rule starts to read must be added here, or the copy will give other figures.

// Names replaces the names that a config shares with its sessions.
type Names interface {
	Agent(id string) string
	Key(key string) string
	Peer(peer string) string
	Channel(name string) string
	Provider(name string) string
	Model(id string) string
	API(name string) string
	Tool(name string) string
	// Text is for any other text. It keeps the size.
	Text(text string) string
	// IsPublic reports whether a text is part of the name of a model or a tool that is no secret.
	IsPublic(name string) bool
}

// Export returns the installation's openclaw.json, or nil if it has none. Includes and variables are resolved.
func (c *Config) Export(names Names) ([]byte, error) {
	if c.File == "" {
		return nil, nil
	}
	e := exporter{names, c.env, c.installed.agents.first}
	root := e.root()(c.root).(section)
	e.addAuth(root, c.installed.auth)
	return indented(root)
}

// ExportAgentModels returns an agent's models.json, which has prices, or nil if it has none.
func (c *Config) ExportAgentModels(folder, agent string, names Names) ([]byte, error) {
	path := filepath.Join(folder, "agents", agent, "agent", "models.json")
	if folder == "" || !filepath.IsLocal(agent) || !paths.Exists(path) {
		return nil, nil
	}
	root, err := readObject(path, regularFile, c.env)
	if err != nil {
		return nil, err
	}
	return indented(objectOf(exports{"providers": exporter{names: names, env: c.env}.providers()})(root))
}

// ExportDotEnv returns a .env that cannot be read if the installation's cannot, and else nil. A budget minds that.
func (c *Config) ExportDotEnv() []byte {
	if len(c.env.warnings) == 0 {
		return nil
	}
	return []byte("The original could not be read whole.\n")
}

// DefaultAgent returns the id of the agent whose settings apply to a session that names none.
func (c *Config) DefaultAgent() string { return c.gateway.agents.first.id }

func indented(value any) ([]byte, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return append(text, '\n'), err
}

// An export gives what is written of a value, for encoding/json. exports has one for each key that stays.
type (
	export  func(*tree) any
	exports map[string]export
	section map[string]any
)

type exporter struct {
	names        Names
	env          *environment
	defaultAgent *agent
}

func (e exporter) root() export {
	limits := exports{"historyLimit": e.plain, "dmHistoryLimit": e.plain}
	limits["dms"] = eachOf(e.names.Peer, objectOf(exports{"historyLimit": e.plain}))
	reset := objectOf(exports{"mode": e.plain, "atHour": e.plain, "idleMinutes": e.plain})
	return objectOf(exports{
		"agents": objectOf(exports{
			"ownership": e.plain, "defaults": e.agent(exports{PruningKey: e.pruning(), "contextTokens": e.plain}),
			"list":    listOf(e.agent(exports{"id": e.text(e.names.Agent)})),
			"entries": e.agentEntries,
		}),
		"meta": objectOf(exports{
			"lastTouchedVersion": version, "migrations": objectOf(exports{"modelPolicyAllowlist": e.plain}),
		}),
		"models":   objectOf(exports{"providers": e.providers()}),
		"channels": eachOf(e.names.Channel, objectOf(limits)),
		"session": objectOf(exports{
			"mainKey": e.text(e.names.Key), "idleMinutes": e.plain, "reset": reset,
			"resetByType": eachOf(e.names.Key, reset), "resetByChannel": eachOf(e.names.Channel, reset),
		}),
	})
}

// agentEntries names the default agent, where that followed only from the order of ids that are now replaced.
func (e exporter) agentEntries(t *tree) any {
	entries := eachOf(e.names.Agent, e.agent(exports{}))(t).(section)
	if ids := t.keys(); len(ids) > 1 && normalName(ids[0]) == e.defaultAgent.id {
		entries[e.names.Agent(strings.TrimSpace(ids[0]))].(section)["default"] = true
	}
	return entries
}

func (e exporter) agent(own exports) export {
	params := objectOf(exports{"cacheRetention": e.plain, "cacheControlTtl": e.plain})
	maps.Copy(own, exports{
		"default": e.plain, "model": e.modelChoice, "params": params,
		"contextLimits": objectOf(exports{"toolResultMaxChars": e.plain}),
		"models":        eachOf(e.modelRef, objectOf(exports{"params": params, "alias": e.text(e.alias)})),
		"modelPolicy":   objectOf(exports{"allow": listOf(e.guarded(e.modelRef))}),
		"subagents":     objectOf(exports{"model": e.modelChoice}),
		"heartbeat": objectOf(exports{
			"every": e.plain, "isolatedSession": e.plain, "lightContext": e.plain, "model": e.modelChoice,
			"session": e.text(e.names.Key), "agentId": e.text(e.names.Agent),
		}),
	})
	return objectOf(own)
}

// pruning exports every setting of that section. The loader has refused any other key there.
func (e exporter) pruning() export {
	return func(t *tree) any {
		var out object
		for _, setting := range settings.All {
			path := strings.Split(setting.Key, ".")
			value := t.at(path...)
			switch _, isList := setting.In(new(settings.Pruning)).(*settings.Patterns); {
			case value == nil:
			case isList:
				out.set(path, listOf(e.toolPattern)(value))
			case setting.Key == keyPlaceholder:
				out.set(path, e.names.Text(value.text)) // It is measured as written.
			default:
				out.set(path, e.plain(value))
			}
		}
		return &out
	}
}

func (e exporter) providers() export {
	rates := func(own exports) export {
		for _, key := range priceKeys {
			own[key] = e.plain
		}
		return objectOf(own)
	}
	api := e.text(e.names.API)
	row := objectOf(exports{
		"id": e.guarded(e.names.Model), "api": api, "contextWindow": e.plain, "contextTokens": e.plain,
		"maxTokens": e.plain, "reasoning": e.plain, "input": listOf(e.plain),
		"compat": objectOf(exports{"supportsPromptCacheKey": e.plain}),
		"cost":   rates(exports{"tieredPricing": listOf(rates(exports{"range": listOf(e.plain)}))}),
	})
	return eachOf(e.names.Provider, objectOf(exports{
		"api": api, "baseUrl": e.text(urlOfKind), "models": listOf(row),
		"apiKey": e.text(keyOfKind),
	}))
}

// addAuth writes how the gateway signs in, without the names of its profiles.
func (e exporter) addAuth(root section, auth Sourced[Auth]) {
	if auth.IsSet() && auth.Source != oauthTokenName && auth.Source != apiKeyName {
		mode := "api_key"
		if auth.Value == OAuth {
			mode = "oauth"
		}
		root["auth"] = section{"profiles": section{"anthropic:default": section{"provider": anthropic, "mode": mode}}}
	}
	variables := section{}
	for name, replace := range map[string]func(string) string{
		oauthTokenName: keyOfKind, apiKeyName: keyOfKind, baseURLName: urlOfKind,
	} {
		if value := strings.TrimSpace(e.env.installed[name]); value != "" {
			variables[name] = replace(value)
		}
	}
	if len(variables) > 0 {
		root["env"] = variables
	}
}

// unsetVariable stands for any that is not set.
const unsetVariable = "${NOT_SET}"

func keyOfKind(key string) string {
	switch kind := kindOfKey(key); {
	case kind == OAuth:
		return "sk-ant-oat-removed"
	case kind == APIKey:
		return "removed"
	case key != "":
		return unsetVariable
	}
	return ""
}

func urlOfKind(baseURL string) string {
	switch host := hostOf(baseURL); host {
	case "":
		return ""
	case unknownHost:
		return unsetVariable
	case "api.anthropic.com", "api.openai.com", "chatgpt.com":
		return "https://" + host
	}
	return "https://removed.invalid"
}

func version(t *tree) any {
	if v, ok := prune.ParseVersion(t.text); ok {
		return v.String()
	}
	return ""
}

var plainWords = []string{
	"true", "false", "off", "cache-ttl", "short", "long", "none", "daily", "idle", "explicit", "text", "image",
}

// plain keeps a number, a switch, a duration or a word of OpenClaw's. Any other value was wrong, and stays wrong.
func (e exporter) plain(t *tree) any {
	text := strings.TrimSpace(e.env.expand(t.text))
	_, isAmount := parseAmount(text)
	_, durationErr := prune.ParseDuration(text)
	// Any digits read as a duration, but more than an amount has may be a phone number.
	isDuration := durationErr == nil && strings.Trim(text, "+.0123456789") != ""
	switch {
	case t.kind == boolKind, t.kind == numberKind && json.Valid([]byte(text)):
		return json.RawMessage(text)
	case text != t.text && json.Valid([]byte(text)) && (isAmount || text == "true" || text == "false"):
		return json.RawMessage(text) // It came from a variable, which has no type.
	case isAmount, isDuration, slices.Contains(plainWords, strings.ToLower(text)):
		return text
	case firstVariable(text) != "":
		return unsetVariable
	}
	return "?"
}

// text exports a string whose replacement keeps nothing private, so that it may as well come from a variable.
func (e exporter) text(replace func(string) string) export {
	return func(t *tree) any { return replace(strings.TrimSpace(e.env.expand(t.text))) }
}

// guarded exports a name that would stay as it is. One from a variable may be a secret, unless it is public.
func (e exporter) guarded(replace func(string) string) export {
	return func(t *tree) any {
		text := strings.TrimSpace(e.env.expand(t.text))
		if firstVariable(t.text) != "" && !e.names.IsPublic(text) && !e.names.IsPublic(parseModel(text).ID) {
			return unsetVariable
		}
		return replace(text)
	}
}

func (e exporter) toolPattern(t *tree) any {
	pattern := strings.TrimSpace(e.env.expand(t.text))
	pieces := strings.Split(pattern, "*")
	for i, piece := range pieces {
		if firstVariable(t.text) != "" && !e.names.IsPublic(piece) {
			return unsetVariable
		}
		pieces[i] = e.names.Tool(piece)
	}
	return strings.Join(pieces, "*")
}

// modelChoice exports a model's name, or an object that has a primary one and its fallbacks.
func (e exporter) modelChoice(t *tree) any {
	model := e.guarded(e.modelRef)
	if t.isScalar() {
		return model(t)
	}
	return objectOf(exports{"primary": model, "fallbacks": listOf(model)})(t)
}

// modelRef replaces provider/id, a bare id or an alias.
func (e exporter) modelRef(ref string) string {
	if model := parseModel(ref); model.Provider != "" {
		return e.names.Provider(model.Provider) + "/" + e.names.Model(model.ID)
	}
	return e.alias(ref)
}

// alias replaces a name that its user chose. A bare id looks the same, and stays if it is public.
func (e exporter) alias(name string) string {
	if e.names.IsPublic(name) {
		return name
	}
	return e.names.Peer(name)
}

func objectOf(known exports) export {
	return func(t *tree) any {
		out := section{}
		// The order matters, as names are numbered as they come.
		for _, key := range t.keys() {
			if write := known[key]; write != nil && t.at(key) != nil {
				out[key] = write(t.at(key))
			}
		}
		return out
	}
}

// eachOf exports an object whose keys are names.
func eachOf(rename func(string) string, write export) export {
	return func(t *tree) any {
		out := section{}
		for _, key := range t.keys() {
			out[rename(strings.TrimSpace(key))] = write(cmp.Or(t.at(key), &tree{}))
		}
		return out
	}
}

func listOf(write export) export {
	return func(t *tree) any {
		out := []any{}
		for _, item := range t.list() {
			out = append(out, write(cmp.Or(item, &tree{})))
		}
		return out
	}
}
