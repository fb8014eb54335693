package config

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"prunectl/prune/phrase"
	"prunectl/prune/settings"
)

// Edits are changes to an installation's settings. The zero value changes nothing.
type Edits struct {
	Pruning *settings.Pruning
	// HeartbeatEvery of 0 switches heartbeats off.
	HeartbeatEvery    *time.Duration
	HeartbeatIsolated bool
	IdleReset         time.Duration
	// WindowTokens and CacheRetention, which is 5m or 1h, are for the next request's model.
	WindowTokens   int
	CacheRetention time.Duration
}

// Patch is how to make some edits.
type Patch struct {
	// Config is a JSON object to merge into openclaw.json.
	Config json.RawMessage
	// Commands make the changes inside lists, which a merge would replace whole. They are quoted for a shell.
	Commands []string
	Notes    []string
}

// The modes of session.reset.
const (
	resetDaily = "daily"
	resetIdle  = "idle"
)

// A patcher gathers a patch.
type patcher struct {
	*Resolved
	// installed is the config that the patch goes into.
	installed *gateway
	merged    object
	commands  []string
	notes     []string
	// refusedLater has the patch's keys that later releases have retired.
	refusedLater []string
}

// Patch says what to write so that the edits take effect, and nothing else changes.
func (r *Resolved) Patch(edits Edits) Patch {
	p := &patcher{Resolved: r, installed: r.config.installed, commands: []string{}, notes: []string{}}
	if edits.Pruning != nil {
		p.editPruning(*edits.Pruning)
	}
	p.editHeartbeats(edits)
	if edits.IdleReset > 0 {
		p.editIdleReset(edits.IdleReset)
	}
	if edits.WindowTokens > 0 {
		p.editWindow(edits.WindowTokens)
	}
	if edits.CacheRetention > 0 {
		p.editRetention(edits.CacheRetention)
	}
	p.restateOwnership()
	if len(p.refusedLater) > 0 {
		p.note("From 2026.8 OpenClaw refuses a config that holds %s. When you update, run openclaw doctor --fix.", phrase.List(p.refusedLater))
	}
	config, _ := p.merged.MarshalJSON() // It holds only settings, which all have a JSON form.
	return Patch{config, p.commands, p.notes}
}

func (p *patcher) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// write puts a value into the fragment, or into a command if its place is inside a list.
func (p *patcher) write(place keyPath, value any) {
	if place.entersList() {
		p.commands = append(p.commands, "openclaw config set "+phrase.ShellWord(place.String())+" "+phrase.ShellWord(fmt.Sprint(value)))
	} else {
		p.merged.set(place.names(), value)
	}
}

// restateOwnership keeps a fragment valid by itself: OpenClaw refuses several entries unless it is told which comes first.
func (p *patcher) restateOwnership() {
	switch agents := &p.installed.agents; {
	case p.merged.count("agents", "entries") < 2:
	case agents.explicitOwnership:
		p.write(keys("agents", "ownership"), "explicit")
	case agents.first.isDefault:
		p.write(agents.first.place.then("default"), true)
	}
}

func (p *patcher) editPruning(chosen settings.Pruning) {
	section := fragment(p.Release.Value, p.asWritten(p.Settings), p.asWritten(chosen))
	p.write(keys("agents", "defaults", PruningKey), section)
	for _, setting := range section.Keys {
		if setting.Threshold {
			p.refusedLater = append(p.refusedLater, PruningKey+"."+setting.Key)
		}
	}
}

// editIdleReset always names the mode, since a reset block without one may start or end the daily reset.
func (p *patcher) editIdleReset(idle time.Duration) {
	mode, inForce := resetIdle, p.installed.sessions.resetMode
	if inForce == resetDaily || inForce == "" && p.Release.Value.ResetsDaily {
		mode = resetDaily
	}
	p.write(keys("session", "reset", "mode"), mode)
	p.write(keys("session", "reset", "idleMinutes"), int(math.Ceil(idle.Minutes())))
	if p.installed.sessions.hasOwnResets {
		p.note("The rules under session.resetByType and session.resetByChannel come first; set idleMinutes in those too.")
	}
}

func (p *patcher) editWindow(tokens int) {
	if p.Release.Value.CapsWindow {
		p.write(keys("agents", "defaults", "contextTokens"), tokens)
		p.refusedLater = append(p.refusedLater, keyContextTokens)
		return
	}
	if _, row := p.installed.route(p.Model); row.place != nil {
		p.write(row.place.then("contextTokens"), tokens)
		return
	}
	model, provider := p.Model.String(), p.Model.Provider
	if provider == "" {
		model, provider = "the model", "PROVIDER"
	}
	p.note("A window is set in the model's row of models.providers.%s.models, and %s has none. A row replaces what OpenClaw knows of the model, "+
		"so beside contextTokens: %d it must hold id, name, reasoning, input, contextWindow, maxTokens and cost.", provider, model, tokens)
}

// editRetention never adds to agents.defaults.models, which 2026.7 takes for the list of allowed models.
func (p *patcher) editRetention(life time.Duration) {
	write := func(place keyPath) { p.write(place.then("params", "cacheRetention"), retentionName(life)) }
	defaults := p.installed.agents.defaults
	if listed := defaults.listed(p.Model); listed.key != "" {
		write(defaults.place.then("models", listed.key))
	} else {
		write(defaults.place)
	}
	// An agent's own value would win over that one.
	for _, one := range p.installed.agents.all {
		inForce, place := one.retention, one.place
		if listed := one.listed(p.Model); !inForce.IsSet() {
			inForce, place = listed.retention, one.place.then("models", listed.key)
		}
		switch {
		case !inForce.IsSet() || inForce.Value == life:
		case one.id == p.agent.id:
			write(place)
		default:
			p.note("%s has a cacheRetention of its own, which stays as it is.", one.place)
		}
	}
}
