package config

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/phrase"
)

func (p *patcher) editHeartbeats() {
	edits := &p.edits
	if edits.HeartbeatEvery == nil && !edits.HeartbeatIsolated && !edits.HeartbeatLight &&
		edits.HeartbeatModel.ID == "" {
		return
	}
	if p.Release.Value.StoresHeartbeats {
		p.editHeartbeatJob()
		return
	}
	blocks := p.beatingBlocks()
	if edits.HeartbeatEvery != nil {
		p.editHeartbeatEvery(blocks, *edits.HeartbeatEvery)
	}
	for _, block := range blocks {
		if edits.HeartbeatIsolated {
			p.write(block.place.then("isolatedSession"), true)
		}
		if edits.HeartbeatLight {
			p.write(block.place.then("lightContext"), true)
		}
		if edits.HeartbeatModel.ID != "" && !p.isAmong(edits.KeepHeartbeatModel, block.owner) {
			p.write(block.place.then("model"), edits.HeartbeatModel.String())
		}
	}
}

// editHeartbeatJob gives a command and writes no key, since one would stop the gateway from starting.
func (p *patcher) editHeartbeatJob() {
	p.note("This release keeps each agent's heartbeat as a job named Proactive check. " +
		"For JOB, put the id that openclaw automations list --all shows for it.")
	every := p.edits.HeartbeatEvery
	if every != nil && *every == 0 {
		p.run("automations", "disable", "JOB")
		return
	}
	args := []string{"automations", "edit", "JOB"}
	if every != nil {
		args = append(args, "--every", prune.FormatDuration(*every))
	}
	if p.edits.HeartbeatIsolated {
		args = append(args, "--session", "isolated")
	}
	if p.edits.HeartbeatLight {
		args = append(args, "--light-context")
	}
	if model := p.edits.HeartbeatModel; model.ID != "" {
		args = append(args, "--model", model.String())
		if kept := p.edits.KeepHeartbeatModel; len(kept) > 0 {
			p.note("Leave --model out for %s, whose heartbeats would gain nothing by it.", phrase.List(kept))
		}
	}
	p.run(args...)
}

// A beatingBlock is a place from which beating agents get their heartbeat.
type beatingBlock struct {
	owner *agent
	place keyPath
	every time.Duration
}

// beatingBlocks returns where to write so that the agents that beat now, and no others, beat afterwards.
func (p *patcher) beatingBlocks() (blocks []beatingBlock) {
	agents := &p.installed.agents
	owners := []*agent{agents.defaults}
	switch {
	case agents.someHaveHeartbeats:
		owners = slices.DeleteFunc(slices.Clone(agents.all), func(one *agent) bool { return !one.heartbeat.exists })
	case !agents.defaults.heartbeat.exists && len(agents.all) > 1:
		// A new block under the defaults would make every agent beat.
		owners = []*agent{agents.first}
	}
	for _, owner := range owners {
		if every := cmp.Or(agents.heartbeatOf(owner).every, p.defaultHeartbeat()).Value; every > 0 {
			blocks = append(blocks, beatingBlock{owner, owner.place.then("heartbeat"), every})
		}
	}
	if blocks == nil {
		p.leaveOut("Heartbeats are off already, so they are left as they are.")
	}
	if p.config.File == "" && agents.first.place == nil {
		p.note("No openclaw.json was read. If yours has several agents, " +
			"put heartbeat in the block of each that beats: under agents.defaults it makes all beat.")
	}
	return blocks
}

func (p *patcher) editHeartbeatEvery(blocks []beatingBlock, every time.Duration) {
	text := "0m"
	if every > 0 {
		text = prune.FormatDuration(every)
	}
	// Making some heartbeats rarer must not make others more frequent.
	rarer := slices.DeleteFunc(slices.Clone(blocks), func(b beatingBlock) bool { return every > 0 && b.every > every })
	if len(rarer) == 0 && len(blocks) > 0 {
		p.leaveLooserOut("Heartbeats are rarer than every " + text)
	}
	for _, block := range rarer {
		p.write(block.place.then("every"), text)
	}
}
