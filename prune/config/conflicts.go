package config

import (
	"fmt"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// conflicts finds settings that are valid but defeat each other.
func (r *Resolved) conflicts(s *settings.Pruning) (warnings []string) {
	const leftToServer = "with an Anthropic API key this release leaves clearing to the server, " +
		"and ignores ttl and hardClear"
	serverSide := r.Route(r.Model).ServerSide
	switch {
	case s.Mode == settings.ModeOff:
		return nil
	case s.TTL == 0:
		return []string{"pruning is on, but a ttl of 0 never prunes; set contextPruning.ttl to 5m or more"}
	case r.Runtime != "":
		return []string{fmt.Sprintf("pruning is on, but this session runs in %s, where these settings do nothing",
			r.Runtime)}
	case r.Model.ID != "" && !r.Eligible(r.Model):
		return []string{fmt.Sprintf("pruning is on, but OpenClaw never prunes %s, so these settings do nothing",
			r.Model)}
	case serverSide && r.AuthAssumed:
		return []string{leftToServer + "; the gateway is assumed to have the key that this shell has, " +
			"so give --auth if it does not"}
	case serverSide:
		return []string{leftToServer}
	case r.AuthAssumed && r.Known:
		warnings = append(warnings, "pruning is assumed to be local, "+
			"but with an Anthropic API key this release leaves it to the server; give --auth to settle it")
	}
	// With no key to tell which session this is, the warning still holds for the one that it names.
	if r.Heartbeat.KeepsClockRunning() || r.Heartbeat.outpacesTTL && r.sessionKey == "" {
		warnings = append(warnings, fmt.Sprintf(
			"a heartbeat every %s keeps the ttl of %s from running out in the session where it runs, "+
				"so pruning never starts there; lower ttl below heartbeat.every, or set heartbeat.isolatedSession",
			prune.FormatDuration(r.Heartbeat.Every.Value), prune.FormatDuration(s.TTL)))
	}
	if s.HeadChars+s.TailChars > s.MaxChars {
		warnings = append(warnings, "headChars and tailChars together exceed maxChars, "+
			"so only results longer than their sum are trimmed")
	}
	return warnings
}
