package config

import (
	"testing"
	"time"
)

func TestAStoredHeartbeatTakesNothingFromTheConfig(t *testing.T) {
	r := setup{config: november + oauth}.resolve(t)
	same(t, "without a key", r.Heartbeat, Heartbeat{})
	same(t, "warnings", warningsOf(r), "")

	for _, agents := range []string{defaults(`heartbeat: {every: "10m"}`), `agents: {entries: {a: {heartbeat: {}}}}`} {
		r = setup{config: november + oauth + agents}.resolve(t)
		same(t, "with a key", r.Heartbeat, Heartbeat{})
		same(t, "its row", rowOf(r, "heartbeat.every"), Row{Name: "heartbeat.every", Source: sourceStoredJob})
		shows(t, warningsOf(r), "stops the gateway", "doctor --fix")
	}
}

func TestOnlyTheNamedAgentBeats(t *testing.T) {
	s := setup{config: september + `agents: {defaults: {heartbeat: {agentId: "B"}}, entries: {main: {}, b: {}}}`}
	for agent, want := range map[string]time.Duration{"main": 0, "b": 30 * time.Minute} {
		s.session.Agent = agent
		same(t, agent, s.resolve(t).Heartbeat.Every.Value, want)
	}
}
