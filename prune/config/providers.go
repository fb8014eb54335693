package config

import (
	"cmp"
	"net/url"
	"strings"

	"prunectl/prune"
)

// unknownHost stands for a base URL that cannot be read, such as a ${NAME} that is not set.
const unknownHost = "?"

// provider is an entry of models.providers.
type provider struct {
	name, api string
	// host is all that is kept of the base URL, whose rest may hold a key.
	host   string
	key    credential
	models map[string]modelRow // by id in lower case
	// listsModels: it has a list of them, though maybe an empty one.
	listsModels bool
}

// modelRow is a member of a provider's models.
type modelRow struct {
	place keyPath
	api   string
	// window is the contextTokens, else the contextWindow.
	window, contextTokens Sourced[int]
	takesCacheKey         Sourced[bool]
}

// providers reads each file in turn, so that a later one adds to a provider's models and does not replace them.
func (r *gatewayReader) providers(roots []*tree) map[string]*provider {
	all := map[string]*provider{}
	for _, root := range roots {
		section := root.at("models", "providers")
		if section == nil {
			continue
		}
		for _, name := range section.branches() {
			p := cmp.Or(all[normalName(name)], &provider{name: name, models: map[string]modelRow{}})
			r.addToProvider(p, section.at(name))
			all[normalName(name)] = p
		}
	}
	return all
}

func (r *gatewayReader) addToProvider(p *provider, t *tree) {
	p.api = cmp.Or(r.text(t.at("api")), p.api)
	p.host = cmp.Or(hostOf(r.text(t.at("baseUrl"))), p.host)
	p.key = cmp.Or(r.credential(t.at("apiKey")), p.key)
	p.listsModels = p.listsModels || t.at("models") != nil
	for i, model := range t.at("models").list() {
		id := r.name(model.at("id"))
		if id == "" {
			continue
		}
		row := p.models[id]
		row.place = keys("models", "providers", p.name, "models").item(i)
		row.api = cmp.Or(r.text(model.at("api")), row.api)
		row.window.overrideWith(r.tokens(model.at("contextWindow")))
		row.window.overrideWith(r.tokens(model.at("contextTokens")))
		row.contextTokens.overrideWith(r.tokens(model.at("contextTokens")))
		row.takesCacheKey.overrideWith(r.flag(model.at("compat", "supportsPromptCacheKey")))
		p.models[id] = row
	}
}

func hostOf(baseURL string) string {
	if baseURL == "" {
		return ""
	}
	parsed, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || parsed.Host == "" {
		return unknownHost
	}
	return strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
}

// route returns what the config says of a model and its provider, which may be nothing.
func (g *gateway) route(model prune.Model) (provider, modelRow) {
	p := g.providers[strings.ToLower(model.Provider)]
	if p == nil {
		return provider{}, modelRow{}
	}
	return *p, p.models[strings.ToLower(model.ID)]
}
