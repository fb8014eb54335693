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

// MarshalJSON implements json.Marshaler.
func (s Section) MarshalJSON() ([]byte, error) {
	var top object
	for _, setting := range s.Keys {
		top.set(strings.Split(setting.Key, "."), setting.In(&s.Settings))
	}
	return top.MarshalJSON()
}
