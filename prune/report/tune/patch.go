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
	var movedTo []prune.Model
	for _, c := range choices {
		c.kind().edit(s, &edits, c)
		if c.Model.ID != "" && s.target(c.Model) != nil {
			movedTo = append(movedTo, s.target(c.Model).Model.Model)
		}
	}
	for _, one := range s.sessions {
		if agent := one.found.Agent; agent != "" && !slices.Contains(edits.Agents, agent) {
			edits.Agents = append(edits.Agents, agent)
		}
	}
	// A window and a retention are written for each model on which they were priced, and that is still in use.
	for _, u := range s.uses {
		edits.InUse = append(edits.InUse, u.model.Model)
		if !s.isInUse(u.model.Model) {
			continue
		}
		mayFill := 2*u.largestPrompt > float64(edits.WindowTokens)
		if mayFill && s.settings.Window(u.model.Model).Value > edits.WindowTokens {
			edits.WindowFor = append(edits.WindowFor, u.model.Model)
		}
		if u.model.Cache.TakesRetention {
			edits.RetentionFor = append(edits.RetentionFor, u.model.Model)
		}
	}
	for _, model := range movedTo {
		if billing.CacheOf(model).TakesRetention && !slices.ContainsFunc(edits.RetentionFor, model.Is) {
			edits.RetentionFor = append(edits.RetentionFor, model)
		}
	}
	if edits.Model.ID != "" && !slices.ContainsFunc(edits.WindowFor, edits.Model.Is) {
		edits.WindowFor = append(edits.WindowFor, edits.Model)
	}
	return edits
}
