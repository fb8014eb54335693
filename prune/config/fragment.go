package config

import (
	"bytes"
	"encoding/json"
	"fmt"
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
	var top objectWriter
	for keys := s.Keys; len(keys) > 0; {
		group, _, nested := strings.Cut(keys[0].Key, ".")
		if !nested {
			top.add(group, keys[0].In(&s.Settings))
			keys = keys[1:]
			continue
		}
		var inner objectWriter
		for ; len(keys) > 0 && strings.HasPrefix(keys[0].Key, group+"."); keys = keys[1:] {
			inner.add(keys[0].Key[len(group)+1:], keys[0].In(&s.Settings))
		}
		object, err := inner.close()
		if err != nil {
			return nil, err
		}
		top.add(group, json.RawMessage(object))
	}
	return top.close()
}

// An objectWriter writes a JSON object whose keys keep their order.
type objectWriter struct {
	members [][]byte
	err     error
}

func (w *objectWriter) add(plainKey string, value any) {
	encoded, err := json.Marshal(value)
	if err != nil {
		w.err = err
	}
	w.members = append(w.members, append([]byte(`"`+plainKey+`":`), encoded...))
}

func (w *objectWriter) close() ([]byte, error) {
	return fmt.Appendf(nil, "{%s}", bytes.Join(w.members, []byte(","))), w.err
}
