package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/settings"
)

// Edits are changes to an installation's settings. The zero value changes nothing.
type Edits struct {
	Pruning *settings.Pruning
	// HeartbeatEvery of 0 switches heartbeats off.
	HeartbeatEvery                    *time.Duration
	HeartbeatIsolated, HeartbeatLight bool
	// Model replaces the primary. CronModel is for the jobs whose ids are in CronJobs.
	Model, HeartbeatModel, SubagentModel, CronModel prune.Model
	CronJobs                                        []string
	// KeepHeartbeatModel and KeepSubagentModel are the agents that stay on the one which they have.
	KeepHeartbeatModel, KeepSubagentModel []string
	IdleReset                             time.Duration
	// WindowTokens is for the models in WindowFor, and CacheRetention, which is 5m or 1h, for those in RetentionFor.
	// With none, each is for the new primary, else for the next request's model.
	WindowTokens            int
	CacheRetention          time.Duration
	WindowFor, RetentionFor []prune.Model

	// Agents and InUse are the agents and the models of all the sessions that the edits are meant for.
	// Those of the one session that is asked for the patch go without saying.
	Agents []string
	InUse  []prune.Model
}

// Patch is how to make some edits.
type Patch struct {
	// Config is a JSON object to merge into openclaw.json.
	Config json.RawMessage
	// Commands make the changes to stored jobs, and those inside lists, which a merge would replace whole.
	// They are quoted for a shell.
	Commands []string
	Notes    []string
	// Obstacles are those of the Notes that say why an edit is left out.
	Obstacles []string
}

// A patcher gathers a patch.
type patcher struct {
	*Resolved
	edits Edits
	// installed is the config that the patch goes into.
	installed                  *gateway
	merged                     object
	commands, notes, obstacles []string
	// refusedLater has the patch's keys that later releases have retired.
	refusedLater []string
}

// Patch says what to write so that the edits take effect, and nothing else changes.
func (r *Resolved) Patch(edits Edits) Patch {
	p := &patcher{Resolved: r, edits: edits, installed: r.config.installed, commands: []string{}, notes: []string{}}
	// OpenClaw refuses a job a model that is not allowed yet, so the commands that allow one come first.
	p.admitModels()
	p.editPruning()
	p.editHeartbeats()
	p.editCronModel()
	p.editSubagentModel()
	p.editPrimaryModel()
	p.editIdleReset()
	p.editWindow()
	p.editRetention()
	p.restateOwnership()
	if len(p.refusedLater) > 0 {
		p.note("From 2026.8 OpenClaw refuses a config that holds %s. When you update, run openclaw doctor --fix.",
			phrase.List(p.refusedLater))
	}
	config, _ := p.merged.MarshalJSON() // It holds only settings, which all have a JSON form.
	return Patch{config, p.commands, p.notes, p.obstacles}
}

// CanWrite reports whether a patch can make all of some edits.
func (r *Resolved) CanWrite(edits Edits) bool { return len(r.Patch(edits).Obstacles) == 0 }

func (p *patcher) note(format string, args ...any) {
	p.notes = withOnce(p.notes, fmt.Sprintf(format, args...))
}

func (p *patcher) leaveOut(format string, args ...any) {
	p.note(format, args...)
	p.obstacles = withOnce(p.obstacles, fmt.Sprintf(format, args...))
}

// leaveLooserOut is for an edit that would loosen a limit. The bills cannot tell what that would cost.
func (p *patcher) leaveLooserOut(reason string) {
	p.leaveOut("%s already, so that is left out: no bill shows what a looser setting would cost.", reason)
}

func withOnce(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// run adds a command with these arguments to openclaw.
func (p *patcher) run(args ...string) {
	command := []string{"openclaw"}
	for _, arg := range args {
		command = append(command, phrase.ShellWord(arg))
	}
	p.commands = withOnce(p.commands, strings.Join(command, " "))
}

// write puts a value into the fragment, or into a command if its place is inside a list.
func (p *patcher) write(place keyPath, value any) {
	if place.entersList() {
		p.run("config", "set", place.String(), fmt.Sprint(value))
	} else {
		p.merged.set(place.names(), value)
	}
}

// setJSON adds a command that puts a list at a place.
func (p *patcher) setJSON(place keyPath, list any, flags ...string) {
	text, _ := json.Marshal(list) // As in Patch.
	p.run(append([]string{"config", "set", place.String(), string(text), "--strict-json"}, flags...)...)
}

// isFor reports whether the edits are meant for an agent, so that its own settings must give way to them.
func (p *patcher) isFor(one *agent) bool {
	return one.id == p.agent.id || p.isAmong(p.edits.Agents, one)
}

func (p *patcher) isAmong(ids []string, one *agent) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return p.installed.agents.byID(id).id == one.id })
}

// orMainModel returns the models that an edit names, or else the one that will do most of the work.
func (p *patcher) orMainModel(models []prune.Model) []prune.Model {
	if len(models) > 0 {
		return models
	}
	return []prune.Model{cmp.Or(p.edits.Model, p.Model)}
}

// restateOwnership keeps a fragment valid by itself.
// OpenClaw refuses several entries unless it is told which comes first.
func (p *patcher) restateOwnership() {
	switch agents := &p.installed.agents; {
	case p.merged.count("agents", "entries") < 2:
	case agents.explicitOwnership:
		p.write(keys("agents", "ownership"), "explicit")
	case agents.first.isDefault:
		p.write(agents.first.place.then("default"), true)
	}
}
