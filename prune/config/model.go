package config

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune"
)

// builtInAPIs are those of providers that need no entry in the config.
var builtInAPIs = map[string]string{
	anthropic: "anthropic-messages", "google": "google-generative-ai", "openai": "openai-responses",
}

// A modelName is a model as the config names it: provider/id, a bare id or an alias.
type modelName struct {
	// written may be shown. expanded may be a secret where the two differ.
	written  Sourced[string]
	expanded string
}

func (r *gatewayReader) modelName(t *tree) modelName {
	primary := cmp.Or(t.at("primary"), t)
	if r.text(primary) == "" {
		return modelName{}
	}
	return modelName{Sourced[string]{strings.TrimSpace(primary.text), primary.file}, r.text(primary)}
}

func parseModel(text string) prune.Model {
	provider, id, found := strings.Cut(strings.TrimSpace(text), "/")
	if !found {
		return prune.Model{ID: provider}
	}
	return prune.Model{Provider: provider, ID: id}
}

func (r *Resolved) modelOf(name modelName) prune.Model {
	alias := normalName(name.expanded)
	return parseModel(cmp.Or(r.agent.aliases[alias], r.config.gateway.agents.defaults.aliases[alias], name.expanded))
}

// names reports whether a model, whose provider may be left out, is another.
func names(model, other prune.Model) bool {
	return model.Is(other) || model.Provider == "" && strings.EqualFold(model.ID, other.ID)
}

// chooseModels settles the record's model, the agent's, and the next request's.
func (r *Resolved) chooseModels(s *Session) {
	r.recordedModel = s.Recorded
	if s.Recorded.Provider == "" || s.Recorded.ID == "" {
		r.recordedModel = cmp.Or(r.lastUse(s.Recorded), s.Last)
	}
	r.primaryModel = r.withAPI(r.safeModel(r.primaryName()))
	r.Model = r.withAPI(cmp.Or(r.config.model.Value, r.recordedModel, r.primaryModel))
}

// PrimaryModel returns the model that the agent is configured with, with any alias resolved.
func (r *Resolved) PrimaryModel() (prune.Model, bool) { return r.primaryModel, r.primaryModel.ID != "" }

func (r *Resolved) primaryName() modelName {
	return cmp.Or(r.agent.model, r.config.gateway.agents.defaults.model)
}

// safeModel returns the model that a name stands for, or the zero model where that is unknown or may be a secret.
func (r *Resolved) safeModel(name modelName) prune.Model {
	model := r.modelOf(name)
	switch {
	case model.ID == "":
		return prune.Model{}
	case model.Provider != "" && firstVariable(name.written.Value) == "":
		return model
	case model.Is(r.recordedModel):
		return r.recordedModel
	}
	// A bare id needs a provider, and one from a ${NAME} is safe to show only if the session names it too.
	return r.lastUse(model)
}

// lastUse returns a model as the session last asked it, or the zero model.
func (r *Resolved) lastUse(model prune.Model) prune.Model {
	for _, use := range slices.Backward(r.uses) {
		if names(model, use.Model) {
			return use.Model
		}
	}
	return prune.Model{}
}

// withAPI takes a model's API from the last request to it, else to its provider, else from the config.
func (r *Resolved) withAPI(model prune.Model) prune.Model {
	if model.API != "" || model.ID == "" {
		return model
	}
	model.API = r.lastUse(model).API
	for _, use := range slices.Backward(r.uses) {
		if model.API == "" && strings.EqualFold(use.Model.Provider, model.Provider) {
			model.API = use.Model.API
		}
	}
	model.API = cmp.Or(model.API, r.config.gateway.apiOf(model))
	return model
}

func (g *gateway) apiOf(model prune.Model) string {
	provider, row := g.route(model)
	return cmp.Or(row.api, provider.api, builtInAPIs[strings.ToLower(model.Provider)])
}
