package config

import (
	"cmp"
	"strings"
	"time"

	"prunectl/prune/settings"
)

// applySmartDefaults settles the auth, and with it a mode and ttl that nothing sets.
func (r *Resolved) applySmartDefaults(s *Session) {
	modeIsUnset := r.Sources[settings.KeyMode] == SourceDefault
	r.Auth = cmp.Or(r.config.auth, r.config.gateway.auth)
	switch {
	case r.Auth.IsSet():
	case r.Known && modeIsUnset:
		r.Auth = r.inferAuth(s)
		r.Sources[settings.KeyMode] = r.Auth.Source
	case strings.EqualFold(r.Model.Provider, anthropic):
		r.Auth = Sourced[Auth]{UnknownAnthropic, SourceAssumed}
	default:
		r.Auth = Sourced[Auth]{OtherAuth, SourceAssumed}
	}
	r.ModeAssumed = modeIsUnset && r.Auth.Source == SourceAssumed
	if !modeIsUnset || r.Auth.Value == OtherAuth {
		return
	}
	r.Settings.Mode, r.Sources[settings.KeyMode] = settings.ModeCacheTTL, SourceSmart
	if r.Sources[settings.KeyTTL] == SourceDefault {
		r.Settings.TTL, r.Sources[settings.KeyTTL] = time.Hour, SourceSmart
	}
}

// inferAuth asks the transcript whether the gateway has a key that prunectl cannot see. While pruning is on, each turn
// on an eligible route ends in a clock entry. Two turns are asked, as the last one's entry may not be written yet.
func (r *Resolved) inferAuth(s *Session) Sourced[Auth] {
	const turnsAsked = 2
	auth, asked := Sourced[Auth]{OtherAuth, SourceAssumed}, 0
	if s.Turns == nil || r.Runtime != "" {
		return auth
	}
	for turn := range s.Turns {
		if !r.Eligible(turn.Model) {
			continue
		}
		if turn.SetsClock {
			return Sourced[Auth]{UnknownAnthropic, SourceTranscript}
		}
		auth.Source = SourceTranscript
		asked++
		if asked == turnsAsked {
			break
		}
	}
	return auth
}
