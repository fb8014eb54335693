package config

import (
	"cmp"
	"math"
	"time"

	"prunectl/prune"
)

// The modes of session.reset.
const (
	resetNone  = "none"
	resetDaily = "daily"
	resetIdle  = "idle"
)

// resets is what the section session says of when a session starts afresh.
type resets struct {
	// mode is unset where the release's default holds.
	mode        Sourced[string]
	idleMinutes Sourced[int]
	// hasOwnRules: some kinds of session have a rule of their own.
	hasOwnRules bool
}

func (r *gatewayReader) resets(session *tree) resets {
	reset, legacyIdle := session.at("reset"), session.at("idleMinutes")
	found := resets{
		idleMinutes: r.count(cmp.Or(reset.at("idleMinutes"), legacyIdle)),
		hasOwnRules: session.at("resetByType") != nil || session.at("resetByChannel") != nil,
	}
	mode := r.name(reset.at("mode"))
	isValid := mode == resetNone || mode == resetDaily || mode == resetIdle
	if !isValid && reset.at("mode") != nil {
		r.warn(reset.at("mode"), "session.reset.mode", "must be daily, idle or none")
	}
	if idle := reset.at("idleMinutes"); idle != nil && !found.idleMinutes.IsSet() {
		r.warn(idle, "session.reset.idleMinutes", "must be a whole number of minutes")
	}
	switch {
	case isValid:
		found.mode = Sourced[string]{mode, reset.at("mode").file}
	case reset != nil:
		found.mode = Sourced[string]{resetDaily, reset.file}
	case legacyIdle != nil && session.at("resetByType") == nil:
		found.mode = Sourced[string]{resetIdle, legacyIdle.file}
	}
	return found
}

func (r resets) modeIn(release *prune.Release) Sourced[string] {
	if release.ResetsDaily {
		return cmp.Or(r.mode, Sourced[string]{resetDaily, SourceDefault})
	}
	return cmp.Or(r.mode, Sourced[string]{resetNone, SourceDefault})
}

// idleLimit is 0 where no session is reset for being idle.
func (r resets) idleLimit() time.Duration {
	if r.mode.Value == resetNone {
		return 0
	}
	const longestMinutes = math.MaxInt64 / time.Minute
	return min(time.Duration(r.idleMinutes.Value), longestMinutes) * time.Minute
}

// editIdleReset always names the mode, since a reset block without one starts the daily reset.
func (p *patcher) editIdleReset() {
	if p.edits.IdleReset == 0 {
		return
	}
	if limit := p.installed.sessions.resets.idleLimit(); limit > 0 && limit < p.edits.IdleReset {
		p.leaveLooserOut("An idle session is reset sooner than after " + prune.FormatDuration(p.edits.IdleReset))
		return
	}
	mode := resetIdle
	if p.installed.sessions.resets.modeIn(p.Release.Value).Value == resetDaily {
		mode = resetDaily
	}
	p.write(keys("session", "reset", "mode"), mode)
	p.write(keys("session", "reset", "idleMinutes"), int(math.Ceil(p.edits.IdleReset.Minutes())))
	if p.installed.sessions.resets.hasOwnRules {
		p.note("The rules under session.resetByType and session.resetByChannel come first; " +
			"set idleMinutes in those too.")
	}
}
