package config

import (
	"fmt"
	"maps"
	"slices"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/settings"
)

const keyContextTokens = "agents.defaults.contextTokens"

// A retiredKey is a setting that was given, but that the release no longer has.
type retiredKey struct{ key, flag, source string }

// retiredKeys returns a warning for each file that holds such a key, and an error for a flag.
func (r *Resolved) retiredKeys() (warnings []string, err error) {
	release := r.Release.Value
	var retired []retiredKey
	for _, setting := range settings.All {
		if given := r.config.pruning[setting.Key]; given.IsSet() && !setting.IsIn(release) {
			retired = append(retired, retiredKey{PruningKey + "." + setting.Key, setting.Flag, given.Source})
		}
	}
	if given := r.givenResultMaxChars(); given.IsSet() && !release.CapsWindow {
		retired = append(retired, retiredKey{keyResultMaxChars, flagResultMax, given.Source})
	}
	if given := r.config.gateway.contextTokens; given.IsSet() && !release.CapsWindow {
		retired = append(retired, retiredKey{key: keyContextTokens, source: given.Source})
	}

	byFile := map[string][]string{}
	for _, one := range retired {
		if one.source == SourceFlag {
			return nil, &Error{message: fmt.Sprintf("--%s is fixed in OpenClaw %s (release chosen by: %s); "+
				"drop the flag, or add --engine %s",
				one.flag, release.Name, r.Release.Source, prune.Releases[0].Name)}
		}
		byFile[one.source] = append(byFile[one.source], one.key)
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		them := phrase.Agree(len(byFile[file]), "it", "them")
		warnings = append(warnings, fmt.Sprintf(
			"%s: OpenClaw %s has retired %s, and refuses an openclaw.json that holds %s; remove %s, "+
				"as openclaw doctor --fix does",
			file, release.Name, phrase.List(byFile[file]), them, them))
	}
	return warnings, nil
}
