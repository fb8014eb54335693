package replay

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/marker"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// whyNoRound looks at the furthest that any request got through the gates. mayAdvise lets it suggest more pruning.
func (r *run) whyNoRound(mayAdvise bool) *Finding {
	furthest, peak, peakWhenIdle := 0, 0.0, 0.0
	for i := range r.Requests {
		asked := &r.Requests[i]
		furthest, peak = max(furthest, slices.Index(prune.Verdicts, asked.Verdict)), max(peak, asked.BeforeRatio)
		if asked.Verdict == prune.BelowThreshold {
			peakWhenIdle = max(peakWhenIdle, asked.BeforeRatio)
		}
	}
	finding, advise := r.stoppedBy(prune.Verdicts[furthest], peak, peakWhenIdle)
	if mayAdvise && advise != nil {
		finding.Advice = advise()
	}
	return finding
}

// stoppedBy explains a gate. advise, if there is any to try, gives the advice that holds up.
func (r *run) stoppedBy(verdict prune.Verdict, peak, peakWhenIdle float64) (finding *Finding, advise func() string) {
	ttl, threshold := prune.FormatDuration(r.Settings.TTL), phrase.Threshold(r.Settings.SoftTrimRatio)
	switch {
	case verdict == prune.Off:
		return &Finding{Setting: settings.KeyMode, Problem: "Pruning is off."}, r.adviseSwitchingOn
	case verdict == prune.ProviderIneligible:
		return &Finding{settings.KeyMode, phrase.Capital(report.NeverPruned(r.session.Config, r.session.Conversation.Model)) + ".", "No setting changes that."}, nil
	case verdict == prune.ServerSide:
		return &Finding{"auth", "With an Anthropic API key, this release leaves clearing to Anthropic's server.", "It ignores ttl."}, nil
	case peak < r.Settings.SoftTrimRatio:
		problem := fmt.Sprintf("The context peaked at %s of the window, below the %s at which pruning starts.", phrase.Percent(peak), threshold)
		return &Finding{Setting: keyTrimRatio, Problem: problem}, func() string { return r.adviseRatio(peak) }
	case r.heartbeatsHoldTheClock():
		problem := fmt.Sprintf("Heartbeats come sooner than the ttl of %s, so it does not run out while you are away, and pruning does not start.", ttl)
		return &Finding{Setting: "heartbeat.every", Problem: problem}, r.adviseTTL
	case verdict == prune.NoClock:
		return &Finding{Setting: settings.KeyTTL, Problem: "The ttl starts to count only after a first turn on a model, and no second turn followed."}, nil
	case verdict == prune.CacheWarm:
		_, longest := request.Expiries(r.session.Conversation, r.Settings.TTL)
		problem := fmt.Sprintf("The longest idle gap was %s, so a ttl of %s never expires.", prune.FormatGap(longest), ttl)
		return &Finding{Setting: settings.KeyTTL, Problem: problem}, r.adviseTTL
	case verdict == prune.TooFewAssistants:
		problem := fmt.Sprintf("Whenever the ttl had run out, there were fewer than %s.", phrase.Count(r.Settings.KeepLastAssistants, "assistant message"))
		return &Finding{Setting: "keepLastAssistants", Problem: problem}, nil
	case verdict == prune.NothingToPrune && r.prunesWithEveryToolAllowed():
		return &Finding{settings.KeyDeny, "Rounds ran, but every large result is from a tool that may not be pruned.", "Check tools.allow and tools.deny."}, nil
	case verdict == prune.NothingToPrune:
		return &Finding{"softTrim.maxChars", "Rounds ran, but found no old tool result large enough to trim.", "To see what fills the context instead: " + r.commands.On("simulate", r.session.Found)}, nil
	}
	problem := fmt.Sprintf("The context reached %s, but was at most %s, below %s, whenever the ttl of %s had run out.",
		phrase.Percent(peak), phrase.Percent(peakWhenIdle), threshold, ttl)
	return &Finding{Setting: settings.KeyTTL, Problem: problem}, r.adviseTTL
}

func (r *run) prunesWithEveryToolAllowed() bool {
	tried, _ := r.try(func(p *settings.Pruning) { p.Allow, p.Deny = nil, nil })
	return tried.Rounds > 0
}

func (r *run) adviseSwitchingOn() string {
	life := cmp.Or(time.Duration(r.CacheLife), billing.ShortLife)
	return r.adviseIfItSaves("Switch it on, with mode cache-ttl and a ttl of "+prune.FormatDuration(life), func(p *settings.Pruning) {
		p.Mode, p.TTL = settings.ModeCacheTTL, life
	})
}

// adviseRatio tries the highest round threshold at half of the peak or below.
func (r *run) adviseRatio(peak float64) string {
	setting, lowered := settings.ByKey(keyTrimRatio), r.Settings
	lowered.SoftTrimRatio = peak / 2
	ratio := setting.Step(lowered, -1).SoftTrimRatio
	if !setting.IsIn(r.session.Conversation.Release) || ratio == lowered.SoftTrimRatio {
		return ""
	}
	return r.adviseIfItSaves(fmt.Sprintf("Lower %s to %g", keyTrimRatio, ratio), func(p *settings.Pruning) { p.SoftTrimRatio = ratio })
}

// heartbeatsHoldTheClock finds a spell without a person that was longer than the ttl, yet saw no expiry.
func (r *run) heartbeatsHoldTheClock() bool {
	var spell time.Duration
	for i := range r.account.Bills {
		billed := &r.account.Bills[i]
		row := &r.Requests[billed.Index]
		if !r.session.Conversation.Requests[billed.Index].OpensTurn {
			continue
		}
		spell += row.Idle
		if row.Verdict == prune.CacheWarm && spell >= r.Settings.TTL {
			return true
		}
		if row.Verdict != prune.CacheWarm || billed.Turn.Trigger != marker.Heartbeat {
			spell = 0
		}
	}
	return false
}
