package tune

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/settings"
)

// patch says how to make some choices, and nothing else.
func (s *Study) patch(choices ...Choice) config.Patch { return s.settings.Patch(s.editsFor(choices)) }

// wholePatch also writes the pruning settings that were given as flags, since the choices were priced under them.
func (s *Study) wholePatch(choices []Choice) config.Patch {
	edits := s.editsFor(choices)
	if edits.Pruning == nil && s.hasPruningFlags() {
		edits.Pruning = new(s.settings.Settings)
	}
	return s.settings.Patch(edits)
}

func (s *Study) hasPruningFlags() bool {
	return slices.ContainsFunc(settings.All, func(setting settings.Setting) bool {
		return s.settings.IsFlag(setting.Key)
	})
}

func (s *Study) editsFor(choices []Choice) (edits config.Edits) {
	for _, c := range choices {
		c.kind().edit(s, &edits, c)
		switch c.Name {
		case HeartbeatModel:
			edits.KeepHeartbeatModel = s.agentsSparedBy(c)
		case SubagentModel:
			edits.KeepSubagentModel = s.agentsSparedBy(c)
		}
	}
	for _, one := range s.sessions {
		if agent := one.found.Agent; agent != "" && !slices.Contains(edits.Agents, agent) {
			edits.Agents = append(edits.Agents, agent)
		}
	}
	// A window and a retention are written for each model on which they were priced.
	for _, u := range s.uses {
		edits.InUse = append(edits.InUse, u.model.Model)
		mayFill := u.cost > 0 && 2*u.largestPrompt > float64(edits.WindowTokens)
		for _, model := range s.successorsOf(u) {
			if mayFill && s.settings.Window(model).Value > edits.WindowTokens {
				edits.WindowFor = append(edits.WindowFor, model)
			}
			edits.RetentionFor = append(edits.RetentionFor, model)
		}
	}
	edits.RetentionFor = slices.DeleteFunc(append(edits.RetentionFor, s.modelsOf(choices)...),
		func(model prune.Model) bool { return !billing.CacheOf(model).TakesRetention })
	if edits.Model.ID != "" {
		edits.WindowFor = append(edits.WindowFor, edits.Model)
	}
	return edits
}
