package replay

import (
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/marker"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

// Problem is something that the figures show.
type Problem uint8

// The problems.
const (
	// DearHeartbeats are a Share of the bill.
	DearHeartbeats Problem = iota
	// PruningCosts more than it saves. The full text came back Count times.
	PruningCosts
	// LiveCacheLost Count times, to a ttl that is shorter than the cache's life.
	LiveCacheLost
	// FetchedAgain are results that had been pruned.
	FetchedAgain

	// The rest say why nothing was pruned.

	// StoppedAtGate: no request got further than the Verdict.
	StoppedAtGate
	// NeverFullEnough: the context peaked at a Share of the window.
	NeverFullEnough
	// NotFullWhenIdle: the context was at most a Share of the window whenever the ttl had run out.
	NotFullWhenIdle
	// NeverIdleEnough: Idle was the longest gap.
	NeverIdleEnough
	// HeartbeatsHoldTheClock by coming sooner than the ttl.
	HeartbeatsHoldTheClock
	// ToolsProtected: every large result is from a tool that may not be pruned.
	ToolsProtected
)

// Finding is a problem, its figures and the setting that it concerns. What to change is for tune to say.
type Finding struct {
	Problem Problem
	Setting string
	Verdict prune.Verdict
	Share   float64
	Count   int
	Idle    time.Duration
	// IsSettled: the config has dealt with it since, or no setting can.
	IsSettled bool
}

func (r *run) diagnose() (findings []Finding) {
	if len(r.Requests) == 0 {
		return nil
	}
	checks := []*Finding{r.dearHeartbeats()}
	if r.tally.Rounds == 0 {
		checks = append(checks, new(r.whyNothingWasPruned()))
	} else {
		checks = append(checks, r.pruningCosts(), r.liveCacheLost(), r.fetchedAgain())
	}
	for _, finding := range checks {
		if finding != nil {
			findings = append(findings, *finding)
		}
	}
	return findings
}

func (r *run) dearHeartbeats() *Finding {
	const notableShare = 0.25
	var cost float64
	for bill := range r.account.CountedOnBranch {
		if bill.Turn.Trigger == marker.Heartbeat {
			cost += bill.Cost()
		}
	}
	share := report.ShareOf(cost, r.Billed.Cost)
	if share < notableShare {
		return nil
	}
	finding := &Finding{Problem: DearHeartbeats, Setting: "heartbeat.isolatedSession", Share: share}
	if beat := r.session.Config.Heartbeat; beat.Isolated.Value || beat.IsWritten && beat.Every.Value == 0 {
		finding.Setting = keyHeartbeatEvery
		finding.IsSettled = true
	}
	return finding
}

func (r *run) pruningCosts() *Finding {
	if r.tally.Cost <= r.pruner.OffCost {
		return nil
	}
	finding := &Finding{Problem: PruningCosts, Setting: settings.KeyMode}
	if i := slices.IndexFunc(r.Misses, func(m Miss) bool { return m.Cause == billing.Restored }); i >= 0 {
		finding.Count = r.Misses[i].Requests
	}
	return finding
}

func (r *run) liveCacheLost() *Finding {
	life, lost := time.Duration(r.CacheLife), 0
	for i := 1; i < len(r.Requests); i++ {
		if r.Requests[i].Cache == billing.Pruned && r.Requests[i].Time.Sub(r.Requests[i-1].Time) < life {
			lost++
		}
	}
	if lost == 0 || r.Settings.TTL >= life {
		return nil
	}
	return &Finding{Problem: LiveCacheLost, Setting: settings.KeyTTL, Count: lost}
}

func (r *run) fetchedAgain() *Finding {
	if len(r.Refetched) == 0 {
		return nil
	}
	return &Finding{Problem: FetchedAgain, Setting: settings.KeyDeny, Count: r.Totals.Refetches}
}

const keyHeartbeatEvery = "heartbeat.every"

// gateSettings has the setting behind each gate that needs no more than its verdict to explain it.
var gateSettings = map[prune.Verdict]string{
	prune.Off: settings.KeyMode, prune.ProviderIneligible: settings.KeyMode, prune.ServerSide: "auth",
	prune.NoClock: settings.KeyTTL, prune.TooFewAssistants: "keepLastAssistants",
	prune.NothingToPrune: "softTrim.maxChars",
}

// whyNothingWasPruned looks at the furthest that any request got through the gates.
func (r *run) whyNothingWasPruned() Finding {
	var furthest int
	var peak, peakWhenIdle float64
	for i := range r.Requests {
		asked := &r.Requests[i]
		furthest = max(furthest, slices.Index(prune.Verdicts, asked.Verdict))
		peak = max(peak, asked.BeforeRatio)
		if asked.Verdict == prune.BelowThreshold {
			peakWhenIdle = max(peakWhenIdle, asked.BeforeRatio)
		}
	}
	verdict := prune.Verdicts[furthest]
	atGate := Finding{Problem: StoppedAtGate, Setting: gateSettings[verdict], Verdict: verdict}
	switch {
	case verdict == prune.Off:
		return atGate
	case verdict == prune.ProviderIneligible, verdict == prune.ServerSide:
		atGate.IsSettled = true
		return atGate
	case peak < r.Settings.SoftTrimRatio:
		return Finding{Problem: NeverFullEnough, Setting: "softTrimRatio", Share: peak}
	case r.heartbeatsHoldTheClock():
		return Finding{Problem: HeartbeatsHoldTheClock, Setting: keyHeartbeatEvery}
	case verdict == prune.CacheWarm:
		_, longest := request.Expiries(r.session.Conversation, r.Settings.TTL)
		return Finding{Problem: NeverIdleEnough, Setting: settings.KeyTTL, Idle: longest}
	case verdict == prune.BelowThreshold:
		return Finding{Problem: NotFullWhenIdle, Setting: settings.KeyTTL, Share: peakWhenIdle}
	case verdict == prune.NothingToPrune && r.prunesWithEveryToolAllowed():
		return Finding{Problem: ToolsProtected, Setting: settings.KeyDeny}
	}
	return atGate
}

func (r *run) prunesWithEveryToolAllowed() bool {
	pruning := r.Settings
	if len(pruning.Allow)+len(pruning.Deny) == 0 {
		return false
	}
	pruning.Allow, pruning.Deny = nil, nil
	untilPruned := func(step *session.Step) bool { return !step.Verdict.Pruned() }
	return session.NewPlayer(r.session).Play(r.session.Contexts(), pruning, untilPruned).Rounds > 0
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
