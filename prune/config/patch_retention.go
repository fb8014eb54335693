package config

import (
	"slices"
	"strings"

	"prunectl/prune"
)

// editRetention keeps the setting from other providers' models where it can.
// For Gemini, one under agents.defaults.params switches on a cache that is paid for by the hour.
func (p *patcher) editRetention() {
	if p.edits.CacheRetention == 0 {
		return
	}
	models := distinct(p.orMainModel(p.edits.RetentionFor))
	others := slices.DeleteFunc(p.modelsInUse(), func(other prune.Model) bool {
		return !isGemini(other) && slices.ContainsFunc(models, func(model prune.Model) bool {
			return strings.EqualFold(model.Provider, other.Provider)
		})
	})
	defaults := p.installed.agents.defaults
	needsOwnPlace := len(others) > 0
	if p.Release.Value.ModelsMapAllows {
		needsOwnPlace = slices.ContainsFunc(others, isGemini)
		if needsOwnPlace && len(defaults.models) == 0 {
			p.leaveOut("cacheRetention is left out. " +
				"Under agents.defaults.params it would switch on Gemini's paid cache, " +
				"and a new agents.defaults.models would forbid every model that it does not list.")
			return
		}
	}
	for _, model := range models {
		if defaults.listed(model).key != "" || needsOwnPlace && model.Provider != "" {
			p.writeRetention(p.listModel(model))
		} else {
			p.writeRetention(defaults.place)
		}
		p.overrideRetentions(model)
	}
}

func (p *patcher) writeRetention(place keyPath) {
	p.write(place.then("params", "cacheRetention"), retentionName(p.edits.CacheRetention))
}

// overrideRetentions deals with the values of agents' own, which win over the defaults.
func (p *patcher) overrideRetentions(model prune.Model) {
	for _, one := range p.installed.agents.all {
		inForce, place := one.retention, one.place
		if listed := one.listed(model); !inForce.IsSet() {
			inForce, place = listed.retention, one.place.then("models", listed.key)
		}
		switch {
		case !inForce.IsSet() || inForce.Value == p.edits.CacheRetention:
		case p.isFor(one):
			p.writeRetention(place)
		default:
			p.note("%s has a cacheRetention of its own, which stays as it is.", one.place)
		}
	}
}

// modelsInUse has those of the sessions, of the edits and of the config. Its names are not for showing.
func (p *patcher) modelsInUse() []prune.Model {
	models := slices.Concat(p.edits.InUse, p.newModels(), []prune.Model{p.Model})
	for _, use := range p.uses {
		models = append(models, use.Model)
	}
	agents := &p.installed.agents
	for _, one := range append([]*agent{agents.defaults}, agents.all...) {
		for _, name := range append([]modelName{one.model, one.heartbeat.model, one.subagentModel}, one.fallbacks...) {
			models = append(models, p.modelOf(name))
		}
	}
	return slices.DeleteFunc(models, func(model prune.Model) bool { return model.Provider == "" })
}

func isGemini(model prune.Model) bool {
	return strings.HasPrefix(normalName(model.Provider), "google") || model.API == "google-generative-ai"
}
