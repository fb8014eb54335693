package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/catalog"
)

// newModels returns the models that the edits bring in.
func (p *patcher) newModels() []prune.Model {
	models := []prune.Model{p.edits.Model, p.edits.HeartbeatModel, p.edits.CronModel, p.edits.SubagentModel}
	return distinct(slices.DeleteFunc(models, func(model prune.Model) bool { return model.ID == "" }))
}

func distinct(models []prune.Model) (kept []prune.Model) {
	for _, model := range models {
		if !slices.ContainsFunc(kept, model.Is) {
			kept = append(kept, model)
		}
	}
	return kept
}

// admitModels adds each new model to the lists that would forbid it, and drops the edits whose model OpenClaw lacks.
func (p *patcher) admitModels() {
	edits := &p.edits
	for _, model := range []*prune.Model{&edits.Model, &edits.HeartbeatModel, &edits.CronModel, &edits.SubagentModel} {
		if model.ID != "" && !p.canReach(*model) {
			p.leaveOut("%s is left out, as its provider does not list it. "+
				"Give it a row under models.providers first.", *model)
			*model = prune.Model{}
		}
	}
	agents := &p.installed.agents
	for _, model := range p.newModels() {
		if p.mapIsAllowlist() && !p.allows(slices.Collect(maps.Keys(agents.defaults.models)), model) {
			p.listModel(model)
		}
	}
	p.extendPolicy(agents.defaults)
	for _, one := range agents.all {
		if p.isFor(one) {
			p.extendPolicy(one)
		}
	}
}

// canReach is false for a model of the user's own provider that has no row, and that no session shows to work.
func (p *patcher) canReach(model prune.Model) bool {
	provider, row := p.installed.route(model)
	isOwn := provider.listsModels && !prune.IsBundledProvider(model.Provider) && !catalog.KnowsProvider(model.Provider)
	return !isOwn || row.place != nil || slices.ContainsFunc(p.edits.InUse, model.Is) || p.lastUse(model).ID != ""
}

// mapWouldRestrict reports whether OpenClaw allows only the models in agents.defaults.models, once that has any.
// After 2026.7 it still does so for a config that has no modelPolicy and has not been migrated.
func (p *patcher) mapWouldRestrict() bool {
	return p.Release.Value.ModelsMapAllows || !p.installed.agents.defaults.hasPolicy && !p.installed.isPolicyMigrated
}

func (p *patcher) mapIsAllowlist() bool {
	return p.mapWouldRestrict() && len(p.installed.agents.defaults.models) > 0
}

// listModel returns a model's place in agents.defaults.models, and gives it one if it has none.
func (p *patcher) listModel(model prune.Model) keyPath {
	defaults := p.installed.agents.defaults
	place := defaults.place.then("models", cmp.Or(defaults.listed(model).key, model.String()))
	p.merged.ensure(place.names())
	if p.mapWouldRestrict() && len(defaults.models) == 0 {
		p.merged.ensure(defaults.place.then("modelPolicy").names())
		p.note("The empty modelPolicy keeps every model allowed. Without it, OpenClaw allows only those under models.")
	}
	return place
}

// extendPolicy appends to modelPolicy.allow, where that has any model and lacks a new one.
func (p *patcher) extendPolicy(one *agent) {
	length := len(one.allowed)
	for _, model := range p.newModels() {
		if length > 0 && !p.allows(one.allowed, model) {
			p.write(one.place.then("modelPolicy", "allow").item(length), model.String())
			length++
		}
	}
}

// allows reports whether a list has a model by its name, by an alias, or by a prefix that ends in *.
func (p *patcher) allows(list []string, model prune.Model) bool {
	return slices.ContainsFunc(list, func(allowed string) bool {
		if prefix, isPattern := strings.CutSuffix(allowed, "*"); isPattern {
			return strings.HasPrefix(normalName(model.String()), normalName(prefix))
		}
		return p.modelOf(modelName{expanded: allowed}).Is(model)
	})
}

func (p *patcher) editCronModel() {
	if p.edits.CronModel.ID == "" {
		return
	}
	// An id comes from a transcript, and must not be taken for a flag.
	jobs := slices.DeleteFunc(slices.Clone(p.edits.CronJobs), func(id string) bool { return id == "" || id[0] == '-' })
	if len(jobs) == 0 {
		p.leaveOut("The model of a cron job is set by the job's id, and the sessions show none to move. "+
			"openclaw %s list gives the ids.", p.Release.Value.JobsCommand)
	}
	for _, id := range jobs {
		p.run(p.Release.Value.JobsCommand, "edit", id, "--model", p.edits.CronModel.String())
	}
}

func (p *patcher) editSubagentModel() {
	if p.edits.SubagentModel.ID == "" {
		return
	}
	p.editModel(p.edits.SubagentModel, p.edits.KeepSubagentModel, func(one *agent) (modelName, keyPath) {
		place := one.place.then("subagents", "model")
		if one.subagentModelIsObject {
			place = place.then("primary")
		}
		return one.subagentModel, place
	})
}

func (p *patcher) editPrimaryModel() {
	if p.edits.Model.ID == "" {
		return
	}
	p.editModel(p.edits.Model, nil, func(one *agent) (modelName, keyPath) {
		place := one.place.then("model")
		if one.modelIsObject || one == p.installed.agents.defaults {
			place = place.then("primary")
		}
		return one.model, place
	})
}

// editModel writes a model under the defaults, and over the agents' own, but for the agents that keep theirs.
// setting finds it in a block. Where it stands beside its fallbacks, only the primary is replaced.
func (p *patcher) editModel(model prune.Model, kept []string, setting func(*agent) (modelName, keyPath)) {
	keepsTheDefault := func(id string) bool {
		own, _ := setting(p.installed.agents.byID(id))
		return !own.written.IsSet()
	}
	if !slices.ContainsFunc(kept, keepsTheDefault) {
		_, place := setting(p.installed.agents.defaults)
		p.write(place, model.String())
	}
	for _, one := range p.installed.agents.all {
		switch own, place := setting(one); {
		case !own.written.IsSet() || p.modelOf(own).Is(model):
		case p.isFor(one) && !p.isAmong(kept, one):
			p.write(place, model.String())
		default:
			p.note("%s stays as it is.", place)
		}
	}
}
