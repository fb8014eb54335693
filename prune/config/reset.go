package config

import (
	"cmp"
	"math"
	"strings"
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
	// own are the rules of some channels and then of some types of session, which come first.
	own []ownReset
}

// An ownReset is a member of session.resetByChannel or session.resetByType.
type ownReset struct {
	place keyPath
	// Only one of channel and chatType is set.
	channel, chatType string
	mode              string
	idleMinutes       int
}

func (r *gatewayReader) resets(session *tree) resets {
	reset, legacyIdle := session.at("reset"), session.at("idleMinutes")
	found := resets{
		idleMinutes: r.count(cmp.Or(reset.at("idleMinutes"), legacyIdle)),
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
	for _, name := range session.at("resetByChannel").keys() {
		rule := r.ownReset(session, "resetByChannel", name)
		rule.channel = normalName(name)
		found.own = append(found.own, rule)
	}
	// A channel's rule replaces the general one, but a type's overlays it.
	for _, name := range session.at("resetByType").keys() {
		rule := r.ownReset(session, "resetByType", name)
		rule.chatType = strings.Replace(name, "dm", directChat, 1)
		rule.idleMinutes = cmp.Or(rule.idleMinutes, found.idleMinutes.Value)
		found.own = append(found.own, rule)
	}
	return found
}

func (r *gatewayReader) ownReset(session *tree, section, name string) ownReset {
	rule := session.at(section, name)
	return ownReset{
		place: keys("session", section, name), mode: r.name(rule.at("mode")),
		idleMinutes: r.count(rule.at("idleMinutes")).Value,
	}
}

func (r resets) modeIn(release *prune.Release) Sourced[string] {
	if release.ResetsDaily {
		return cmp.Or(r.mode, Sourced[string]{resetDaily, SourceDefault})
	}
	return cmp.Or(r.mode, Sourced[string]{resetNone, SourceDefault})
}

// idleLimit is 0 where no session is reset for being idle.
func (r resets) idleLimit() time.Duration { return idleLimit(r.mode.Value, r.idleMinutes.Value) }

func idleLimit(mode string, minutes int) time.Duration {
	if mode == resetNone {
		return 0
	}
	const longestMinutes = math.MaxInt64 / time.Minute
	return min(time.Duration(minutes), longestMinutes) * time.Minute
}

const directChat = "direct"

// idleLimitOf is that of the session keyed agent:AGENT:CHANNEL:KIND:PEER. Any other is taken for a direct chat.
func (r resets) idleLimitOf(sessionKey string) time.Duration {
	channel, chatType := "", directChat
	if parts := strings.Split(strings.ToLower(sessionKey), ":"); len(parts) >= 5 && len(r.own) > 0 {
		channel = parts[2]
		if threadSuffix().MatchString(sessionKey) {
			chatType = "thread"
		} else if parts[3] == "group" || parts[3] == "channel" {
			chatType = "group"
		}
	}
	for _, rule := range r.own {
		if rule.chatType == chatType || rule.channel == channel && channel != "" {
			return idleLimit(cmp.Or(rule.mode, r.mode.Value), rule.idleMinutes)
		}
	}
	return r.idleLimit()
}

// editIdleReset always names the mode, since a reset block without one starts the daily reset.
func (p *patcher) editIdleReset() {
	idle, resets := p.edits.IdleReset, &p.installed.sessions.resets
	if idle == 0 {
		return
	}
	minutes, hasWritten := int(math.Ceil(idle.Minutes())), false
	write := func(place keyPath, mode string) {
		if mode != resetDaily {
			mode = resetIdle
		}
		p.write(place.then("mode"), mode)
		p.write(place.then("idleMinutes"), minutes)
		hasWritten = true
	}
	mode := resets.modeIn(p.Release.Value).Value
	if limit := resets.idleLimit(); limit == 0 || limit >= idle {
		write(keys("session", "reset"), mode)
	}
	for _, rule := range resets.own {
		if limit := idleLimit(rule.mode, rule.idleMinutes); limit == 0 || limit > idle {
			write(rule.place, cmp.Or(rule.mode, mode))
		}
	}
	if !hasWritten {
		p.leaveLooserOut("An idle session is reset sooner than after " + prune.FormatDuration(idle))
	}
}
