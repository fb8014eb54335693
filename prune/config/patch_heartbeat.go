package config

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune"
)

func (p *patcher) editHeartbeats(edits Edits) {
	if p.Release.Value.StoresHeartbeats {
		p.editHeartbeatJob(edits)
		return
	}
	if edits.HeartbeatEvery != nil {
		p.editHeartbeatEvery(*edits.HeartbeatEvery)
	}
	if edits.HeartbeatIsolated {
		p.isolateHeartbeats()
	}
}

// editHeartbeatJob gives commands and writes no key, since one would stop the gateway from starting.
func (p *patcher) editHeartbeatJob(edits Edits) {
	var flags string
	if edits.HeartbeatEvery != nil {
		flags += " --every " + prune.FormatDuration(*edits.HeartbeatEvery)
	}
	if edits.HeartbeatIsolated {
		flags += " --session isolated"
	}
	switch {
	case flags == "":
		return
	case edits.HeartbeatEvery != nil && *edits.HeartbeatEvery == 0:
		p.commands = append(p.commands, "openclaw automations disable JOB")
	default:
		p.commands = append(p.commands, "openclaw automations edit JOB"+flags)
	}
	p.note("This release keeps an agent's heartbeat as a job named Proactive check. " +
		"For JOB, put the id that openclaw automations list --all shows for it.")
}

// A beatingBlock is a place from which beating agents get their heartbeat.
type beatingBlock struct {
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
			blocks = append(blocks, beatingBlock{owner.place.then("heartbeat"), every})
		}
	}
	const alreadyOff = "Heartbeats are off already, so they are left as they are."
	if blocks == nil && !slices.Contains(p.notes, alreadyOff) {
		p.note(alreadyOff)
	}
	const unseen = "No openclaw.json was read. If yours has several agents, put heartbeat in the block of each that beats: under agents.defaults it makes all beat."
	if p.config.File == "" && agents.first.place == nil && !slices.Contains(p.notes, unseen) {
		p.note(unseen)
	}
	return blocks
}

func (p *patcher) isolateHeartbeats() {
	for _, block := range p.beatingBlocks() {
		p.write(block.place.then("isolatedSession"), true)
	}
}

func (p *patcher) editHeartbeatEvery(every time.Duration) {
	blocks, text := p.beatingBlocks(), "0m"
	if every > 0 {
		text = prune.FormatDuration(every)
	}
	// Making some heartbeats rarer must not make others more frequent.
	if slices.ContainsFunc(blocks, func(b beatingBlock) bool { return b.every <= every }) {
		blocks = slices.DeleteFunc(blocks, func(b beatingBlock) bool { return b.every > every })
	}
	for _, block := range blocks {
		p.write(block.place.then("every"), text)
	}
}
