package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
)

const (
	usualHeartbeat = 30 * time.Minute
	oauthHeartbeat = time.Hour

	sourceOthersBeat = "only other agents beat"
	sourceStoredJob  = "a stored job"
)

// Heartbeat is that of a session's agent.
type Heartbeat struct {
	// Every is 0 for an agent that does not beat. It is unset where heartbeats are stored jobs: only transcripts tell.
	Every Sourced[time.Duration]
	// IsWritten: the config itself gives Every.
	IsWritten       bool
	Isolated, Light Sourced[bool]
	// Model is as the config has it, or unset.
	Model Sourced[string]

	// outpacesTTL: the beats come often enough, on the session's model, to keep a clock running.
	outpacesTTL bool
	// runsHere: they run in this session.
	runsHere bool
}

// KeepsClockRunning reports whether heartbeats are sure to keep this session's ttl from running out.
func (h Heartbeat) KeepsClockRunning() bool { return h.outpacesTTL && h.runsHere }

// heartbeatBlock is a heartbeat as it is written in one place.
type heartbeatBlock struct {
	exists bool
	// file is where the block stands.
	file string
	// agentID, under the defaults, names the only agent that beats.
	agentID         string
	every           Sourced[time.Duration]
	isolated, light Sourced[bool]
	model           modelName
	session         string
}

func (r *gatewayReader) heartbeat(t *tree) heartbeatBlock {
	if t == nil {
		return heartbeatBlock{}
	}
	block := heartbeatBlock{
		exists:   true,
		file:     t.file,
		agentID:  r.name(t.at("agentId")),
		isolated: r.flag(t.at("isolatedSession")),
		light:    r.flag(t.at("lightContext")),
		model:    r.modelName(t.at("model")),
		session:  r.name(t.at("session")),
	}
	if every := t.at("every"); every != nil {
		if interval, err := prune.ParseDuration(r.text(every)); err == nil {
			block.every = Sourced[time.Duration]{interval, every.file}
		} else {
			r.warn(every, "heartbeat.every", err.Error())
		}
	}
	return block
}

// beats reports whether an agent is among those that have heartbeats.
func (a *agents) beats(one *agent) bool {
	switch {
	case a.someHaveHeartbeats:
		return one.heartbeat.exists
	case a.defaults.heartbeat.agentID != "":
		return one.id == a.defaults.heartbeat.agentID
	}
	return a.defaults.heartbeat.exists || one == a.first
}

// heartbeatOf lays an agent's block over the defaults.
func (a *agents) heartbeatOf(one *agent) heartbeatBlock {
	own, defaults := one.heartbeat, a.defaults.heartbeat
	return heartbeatBlock{
		every:    cmp.Or(own.every, defaults.every),
		isolated: cmp.Or(own.isolated, defaults.isolated),
		light:    cmp.Or(own.light, defaults.light),
		model:    cmp.Or(own.model, defaults.model),
		session:  cmp.Or(own.session, defaults.session),
	}
}

// heartbeatSession returns the key of the session in which an agent's heartbeats run.
func (g *gateway) heartbeatSession(one *agent) string {
	named := g.agents.heartbeatOf(one).session
	switch {
	case named == "" || named == "main":
		named = cmp.Or(g.sessions.mainKey, "main")
	case strings.HasPrefix(named, "agent:"):
		return named
	}
	return "agent:" + one.id + ":" + named
}

// defaultHeartbeat is the interval where the config gives none.
func (r *Resolved) defaultHeartbeat() Sourced[time.Duration] {
	switch {
	case r.Auth.Value == OAuth:
		return Sourced[time.Duration]{oauthHeartbeat, SourceSmart}
	case r.Auth.Value == APIKey:
		return Sourced[time.Duration]{usualHeartbeat, SourceSmart}
	case r.Auth.Value == UnknownAnthropic || r.Auth.Source == SourceAssumed:
		return Sourced[time.Duration]{usualHeartbeat, SourceAssumed}
	}
	return Sourced[time.Duration]{usualHeartbeat, SourceDefault}
}

func (r *Resolved) heartbeat(sessionKey string) Heartbeat {
	if r.Release.Value.StoresHeartbeats {
		return Heartbeat{}
	}
	g := r.config.gateway
	block := g.agents.heartbeatOf(r.agent)
	h := Heartbeat{
		Every:     cmp.Or(block.every, r.defaultHeartbeat()),
		Isolated:  cmp.Or(block.isolated, Sourced[bool]{false, SourceDefault}),
		Light:     cmp.Or(block.light, Sourced[bool]{false, SourceDefault}),
		Model:     block.model.written,
		IsWritten: block.every.IsSet(),
		runsHere:  strings.EqualFold(sessionKey, g.heartbeatSession(r.agent)),
	}
	// Without the config there is no telling which agents beat.
	canTell := r.config.File != "" || g.agents.someHaveHeartbeats || g.agents.defaults.heartbeat.exists
	if canTell && !g.agents.beats(r.agent) {
		h.Every = Sourced[time.Duration]{0, sourceOthersBeat}
	}
	longestGap, isGuess := h.Every.Value, h.Every.Source == SourceAssumed
	if isGuess {
		longestGap = oauthHeartbeat
	}
	onThisModel := !h.Model.IsSet() || names(r.modelOf(block.model), r.Model)
	h.outpacesTTL = longestGap > 0 && longestGap <= r.Settings.TTL && !h.Isolated.Value && onThisModel &&
		(r.Known || !isGuess)
	return h
}

// refusedHeartbeats warns of each file that holds a heartbeat key, where the release will not start with one.
func (r *Resolved) refusedHeartbeats() (warnings []string) {
	if !r.Release.Value.StoresHeartbeats {
		return nil
	}
	agents := &r.config.gateway.agents
	for _, one := range append([]*agent{agents.defaults}, agents.all...) {
		if !one.heartbeat.exists {
			continue
		}
		warning := fmt.Sprintf("%s: a heartbeat key under agents stops the gateway of OpenClaw %s from starting; "+
			"run openclaw doctor --fix, which turns it into a job", one.heartbeat.file, r.Release.Value.Version)
		if !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
