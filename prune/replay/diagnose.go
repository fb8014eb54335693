package replay

import (
	"fmt"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/prune/session"
)

// Finding is something that the figures show, and the setting to change.
type Finding struct {
	Setting string `json:"setting"`
	Problem string `json:"problem"`
	Advice  string `json:"advice"`
}

func diagnose(s *session.Session, r *Report) []Finding {
	findings := []Finding{}
	if len(r.Requests) == 0 {
		return findings
	}
	for _, check := range []func(*session.Session, *Report) *Finding{
		whyNoRound, heartbeatKeepsWarm, liveCacheLost, writtenTwice, fetchedAgain,
	} {
		if finding := check(s, r); finding != nil {
			findings = append(findings, *finding)
		}
	}
	return findings
}

// whyNoRound looks at the furthest that any request got through the gates.
func whyNoRound(s *session.Session, r *Report) *Finding {
	furthest, peak, peakWhenIdle := 0, 0.0, 0.0
	for i := range r.Requests {
		request := &r.Requests[i]
		ratio := prune.Ratio(request.BeforeChars, request.WindowTokens)
		furthest, peak = max(furthest, slices.Index(prune.Verdicts, request.Verdict)), max(peak, ratio)
		if request.Verdict == prune.BelowThreshold {
			peakWhenIdle = max(peakWhenIdle, ratio)
		}
	}
	ttl, threshold := prune.FormatDuration(r.Settings.TTL), phrase.Threshold(r.Settings.SoftTrimRatio)
	switch verdict := prune.Verdicts[furthest]; {
	case verdict.Pruned():
		return nil
	case verdict == prune.Off:
		return &Finding{prune.KeyMode, "Pruning is off.", "To see what it would have done, add --mode cache-ttl --ttl 5m."}
	case verdict == prune.ProviderIneligible:
		return &Finding{
			prune.KeyMode, fmt.Sprintf("OpenClaw never prunes %s.", s.Timeline.Model),
			"No setting changes that. To see what it would do if it did, add --mode cache-ttl.",
		}
	case verdict == prune.ServerSide:
		return &Finding{
			"auth", "With an Anthropic API key, this release leaves clearing to Anthropic's server.",
			"It ignores ttl. To see what it would prune itself, add --auth oauth.",
		}
	case peak < r.Settings.SoftTrimRatio:
		finding := &Finding{
			"softTrimRatio", fmt.Sprintf("The context peaked at %s of the window, below the %s at which pruning starts.", phrase.Percent(peak), threshold),
			"To prune sessions of this size, lower softTrimRatio.",
		}
		if s.Timeline.Release.FixedThresholds {
			finding.Setting, finding.Advice = "window", "This release fixes that threshold; only a smaller window starts sooner."
		}
		return finding
	case verdict == prune.NoClock || verdict == prune.CacheWarm:
		_, longest := s.Timeline.Expiries(r.Settings.TTL)
		finding := &Finding{
			prune.KeyTTL, fmt.Sprintf("The longest idle gap was %s, so a ttl of %s never expires.", prune.FormatGap(longest), ttl),
			fmt.Sprintf("Set ttl to %s.", &r.CacheLife),
		}
		if longest < time.Duration(r.CacheLife) {
			finding.Advice = "A ttl below that gap would prune, but only by throwing away a live cache; prunectl tune weighs the two."
		}
		return finding
	case verdict == prune.TooFewAssistants:
		return &Finding{
			"keepLastAssistants", fmt.Sprintf("Whenever the ttl had run out, there were fewer than %s.", phrase.Count(r.Settings.KeepLastAssistants, "assistant message")),
			"A round needs at least keepLastAssistants of them.",
		}
	case verdict == prune.NothingToPrune && replayWith(s, func(all *prune.Settings) { all.Allow, all.Deny = nil, nil }).Rounds > 0:
		return &Finding{prune.KeyDeny, "Rounds ran, but every large result is from a tool that may not be pruned.", "Check tools.allow and tools.deny."}
	case verdict == prune.NothingToPrune:
		return &Finding{
			"softTrim.maxChars", "Rounds ran, but found no old tool result large enough to trim.",
			"prunectl simulate shows what fills the context instead.",
		}
	}
	return &Finding{
		prune.KeyTTL, fmt.Sprintf("The context reached %s, but was at most %s, below %s, whenever the ttl of %s had run out.",
			phrase.Percent(peak), phrase.Percent(peakWhenIdle), threshold, ttl),
		"A shorter ttl would catch it fuller; prunectl tune tries that.",
	}
}

// replayWith replays the session with a change to its settings.
func replayWith(s *session.Session, change func(*prune.Settings)) Tally {
	settings := s.Config.Settings
	change(&settings)
	return NewPlayer(s).Play(settings, func(*Step) bool { return true })
}

// heartbeatKeepsWarm finds spells without a person that were longer than the ttl, yet saw no expiry.
func heartbeatKeepsWarm(s *session.Session, r *Report) *Finding {
	t := s.Timeline
	var spell, interval time.Duration
	spells := 0
	for i := range r.Requests {
		asked, row := &t.Requests[i], &r.Requests[i]
		if !asked.NewTurn {
			continue
		}
		if row.Verdict != prune.CacheWarm {
			spell = 0
		} else if spell += row.Idle; spell >= r.Settings.TTL && spell-row.Idle < r.Settings.TTL {
			spells++
		}
		if slices.ContainsFunc(asked.Added, func(m *prune.Message) bool { return t.Release.IsHeartbeat(m, t.Texts) }) {
			if row.Verdict == prune.CacheWarm {
				interval = max(interval, row.Idle)
			}
		} else {
			spell = 0
		}
	}
	if spells == 0 {
		return nil
	}
	return &Finding{
		"heartbeat.every",
		fmt.Sprintf("A heartbeat at most %s after each reply keeps the clock warm: without it, the ttl of %s would have run out %s more.",
			prune.FormatGap(interval), prune.FormatDuration(r.Settings.TTL), phrase.Times(spells)),
		"Set ttl below heartbeat.every, or make the heartbeat rarer.",
	}
}

func liveCacheLost(s *session.Session, r *Report) *Finding {
	life, lost := time.Duration(r.CacheLife), 0
	for i := 1; i < len(r.Requests); i++ {
		if r.Requests[i].Cache == billing.Pruned && r.Requests[i].Time.Sub(r.Requests[i-1].Time) < life {
			lost++
		}
	}
	if lost == 0 || r.Settings.TTL >= life {
		return nil
	}
	advice := fmt.Sprintf("Set ttl to %s.", &r.CacheLife)
	if longer := replayWith(s, func(all *prune.Settings) { all.TTL = life }); longer.Cost.In(r.Totals.CostUnit) > *r.Totals.Cost {
		advice = fmt.Sprintf("Here that still costs less than a ttl of %s would.", &r.CacheLife)
	}
	return &Finding{
		prune.KeyTTL, fmt.Sprintf("The ttl of %s is shorter than the cache's life of %s, so pruning threw away a live cache %s.",
			prune.FormatDuration(r.Settings.TTL), &r.CacheLife, phrase.Times(lost)),
		advice,
	}
}

func writtenTwice(_ *session.Session, r *Report) *Finding {
	i := slices.IndexFunc(r.Misses, func(m Miss) bool { return m.Cause == billing.Restored })
	if i < 0 || *r.Totals.Cost <= *r.Totals.OffCost {
		return nil
	}
	return &Finding{
		prune.KeyMode, fmt.Sprintf("In this release a prune lasts one request, so the full text came back and was paid for again, %s.",
			phrase.Times(r.Misses[i].Requests)),
		"Set mode to off, or run prunectl tune for settings that pay.",
	}
}

func fetchedAgain(_ *session.Session, r *Report) *Finding {
	if len(r.Refetched) == 0 {
		return nil
	}
	top := r.Refetched[0]
	return &Finding{
		prune.KeyDeny, fmt.Sprintf("The agent fetched %s again, %s from %s.",
			phrase.Count(r.Totals.Refetches, "pruned result"), phrase.Int(top.Count), top.Tool),
		fmt.Sprintf("To keep those whole, add %s to tools.deny.", top.Tool),
	}
}
