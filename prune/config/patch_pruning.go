package config

import (
	"strings"

	"prunectl/prune/settings"
)

// editPruning writes the mode, the ttl, and whatever else openclaw.json does not say yet.
func (p *patcher) editPruning() {
	if p.edits.Pruning == nil {
		return
	}
	chosen := p.asWritten(*p.edits.Pruning)
	for _, setting := range sectionOf(p.Release.Value, chosen).Keys {
		if !p.mustWrite(setting, &chosen) {
			continue
		}
		place := keys("agents", "defaults", PruningKey).then(strings.Split(setting.Key, ".")...)
		value := setting.In(&chosen)
		if _, isList := value.(*settings.Patterns); isList && p.config.installedPruning[setting.Key].IsSet() {
			p.setJSON(place, value)
		} else {
			p.write(place, value)
		}
		if setting.Threshold {
			p.refusedLater = append(p.refusedLater, PruningKey+"."+setting.Key)
		}
	}
}

func (p *patcher) mustWrite(setting settings.Setting, chosen *settings.Pruning) bool {
	switch {
	case setting.Key == settings.KeyMode:
		return true
	case chosen.Mode == settings.ModeOff:
		return false
	case setting.Key == settings.KeyTTL:
		return true // A mode that is written forgoes the smart ttl.
	}
	installed := settings.Defaults()
	if given := p.config.installedPruning[setting.Key]; given.IsSet() {
		setTo(setting.In(&installed), given.Value)
	}
	return setting.Differs(chosen, &installed)
}
