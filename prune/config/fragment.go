package config

import (
	"strings"

	"prunectl/prune"
)

// Section is a contextPruning object. It marshals with nested keys, as openclaw.json has them.
type Section struct {
	Settings prune.Settings
	Keys     []prune.Setting
}

// SectionOf returns every setting that a release accepts.
func SectionOf(release *prune.Release, settings prune.Settings) Section {
	section := Section{Settings: settings}
	for _, setting := range prune.AllSettings {
		if release.Has(setting) {
			section.Keys = append(section.Keys, setting)
		}
	}
	return section
}

// Fragment returns what to merge into openclaw.json to get from current to
// chosen: the mode, the ttl, and all that either has away from its default.
func Fragment(release *prune.Release, current, chosen prune.Settings) Section {
	section, defaults := Section{Settings: chosen}, prune.Defaults()
	for _, setting := range SectionOf(release, chosen).Keys {
		if setting.Key == prune.KeyMode || setting.Key == prune.KeyTTL ||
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
