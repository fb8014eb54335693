package config

import (
	"strings"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// Section is a contextPruning object. It marshals with nested keys, as openclaw.json has them.
type Section struct {
	Settings settings.Pruning
	Keys     []settings.Setting
}

// Section returns some settings as a report may show them: every one that the release accepts.
func (r *Resolved) Section(pruning settings.Pruning) Section {
	return sectionOf(r.Release.Value, r.asWritten(pruning))
}

func sectionOf(release *prune.Release, pruning settings.Pruning) Section {
	section := Section{Settings: pruning}
	for _, setting := range settings.All {
		if setting.IsIn(release) {
			section.Keys = append(section.Keys, setting)
		}
	}
	return section
}

// fragment returns what to merge into openclaw.json to get from current to
// chosen: the mode, the ttl, and all that either has away from its default.
func fragment(release *prune.Release, current, chosen settings.Pruning) Section {
	section, defaults := Section{Settings: chosen}, settings.Defaults()
	for _, setting := range sectionOf(release, chosen).Keys {
		if setting.Key == settings.KeyMode || setting.Key == settings.KeyTTL ||
			setting.Differs(&chosen, &defaults) || setting.Differs(&current, &defaults) {
			section.Keys = append(section.Keys, setting)
		}
	}
	return section
}

// MarshalJSON implements json.Marshaler.
func (s Section) MarshalJSON() ([]byte, error) {
	var top object
	for _, setting := range s.Keys {
		top.set(strings.Split(setting.Key, "."), setting.In(&s.Settings))
	}
	return top.MarshalJSON()
}
