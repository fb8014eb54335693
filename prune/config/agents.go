package config

import (
	"slices"
	"time"
)

const mainAgent = "main"

// agents is the section of that name.
type agents struct {
	defaults *agent
	// all has those of agents.list and agents.entries. With neither, it has a main agent with no settings.
	all []*agent
	// first is the default agent.
	first *agent
	// someHaveHeartbeats: an agent has a heartbeat block of its own, so those without one do not beat.
	someHaveHeartbeats bool
	// explicitOwnership is agents.ownership: "explicit".
	explicitOwnership bool
}

// An agent has the settings written in one place: an agent's own, or the defaults.
type agent struct {
	id string
	// place is where they are written.
	place     keyPath
	isDefault bool

	model          modelName
	fallbacks      []modelName
	subagentModel  modelName
	heartbeat      heartbeatBlock
	retention      Sourced[time.Duration]
	models         map[string]listedModel // by provider/id in lower case
	aliases        map[string]string      // to provider/id, by alias in lower case
	resultMaxChars Sourced[int]
	// An object has a model as its primary, and may have fallbacks beside it.
	modelIsObject, subagentModelIsObject bool
	// hasPolicy: it has a modelPolicy. allowed is the list in that.
	hasPolicy bool
	allowed   []string
}

// listedModel is an entry of an agent's models.
type listedModel struct {
	key       string
	retention Sourced[time.Duration]
}

func (r *gatewayReader) agents(section *tree) agents {
	a := agents{defaults: r.agent(section.at("defaults"), "", keys("agents", "defaults"))}
	a.explicitOwnership = r.text(section.at("ownership")) == "explicit"
	entries := section.at("entries")
	for _, id := range entries.keys() {
		a.all = append(a.all, r.agent(entries.at(id), normalName(id), keys("agents", "entries", id)))
	}
	for i, entry := range section.at("list").list() {
		if id := r.name(entry.at("id")); id != "" {
			a.all = append(a.all, r.agent(entry, id, keys("agents", "list").item(i)))
		}
	}
	if a.all == nil {
		a.all = []*agent{{id: mainAgent}}
	}
	first := slices.IndexFunc(a.all, func(one *agent) bool { return one.isDefault })
	if first < 0 && entries != nil {
		// A list's first is the default, but entries have no order.
		first = slices.IndexFunc(a.all, func(one *agent) bool { return one.id == mainAgent })
	}
	a.first = a.all[max(0, first)]
	a.someHaveHeartbeats = slices.ContainsFunc(a.all, func(one *agent) bool { return one.heartbeat.exists })
	return a
}

func (r *gatewayReader) agent(t *tree, id string, place keyPath) *agent {
	a := &agent{
		id: id, place: place, isDefault: r.flag(t.at("default")).Value,
		model:         r.modelName(t.at("model")),
		subagentModel: r.modelName(t.at("subagents", "model")),
		hasPolicy:     t.at("modelPolicy") != nil,
		heartbeat:     r.heartbeat(t.at("heartbeat")),
		retention:     r.retention(t.at("params")),
	}
	a.modelIsObject = t.at("model").keys() != nil
	a.subagentModelIsObject = t.at("subagents", "model").keys() != nil
	for _, fallback := range t.at("model", "fallbacks").list() {
		a.fallbacks = append(a.fallbacks, r.modelName(fallback))
	}
	for _, allowed := range t.at("modelPolicy", "allow").list() {
		a.allowed = append(a.allowed, r.text(allowed))
	}
	if limit := t.at("contextLimits", "toolResultMaxChars"); limit != nil {
		if chars, err := parseResultMaxChars(r.text(limit)); err == nil {
			a.resultMaxChars = Sourced[int]{chars, limit.file}
		} else {
			r.flaw(&r.lostCaps, limit, keyResultMaxChars, err.Error())
		}
	}
	if listed := t.at("models"); listed != nil {
		a.models, a.aliases = map[string]listedModel{}, map[string]string{}
		for _, key := range listed.branches() {
			a.models[normalName(key)] = listedModel{key, r.retention(listed.at(key, "params"))}
			if alias := r.name(listed.at(key, "alias")); alias != "" {
				a.aliases[alias] = key
			}
		}
	}
	return a
}

// byID returns an agent's own settings, which may be none. "" stands for the default agent.
func (a *agents) byID(id string) *agent {
	if id == "" {
		return a.first
	}
	id = normalName(id)
	for _, one := range a.all {
		if one.id == id {
			return one
		}
	}
	return &agent{id: id}
}
