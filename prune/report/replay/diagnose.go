package replay

import (
	"fmt"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/marker"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/whatif"
)

// Finding is something that the figures show, and the setting that it concerns. Its advice has been tried.
type Finding struct {
	Setting string `json:"setting"`
	Problem string `json:"problem"`
	Advice  string `json:"advice"`
}

const keyTrimRatio = "softTrimRatio"

func (r *run) diagnose() []Finding {
	findings := []Finding{}
	if len(r.Requests) == 0 {
		return findings
	}
	// Where heartbeats are the bill, pruning more is beside the point.
	heartbeats := r.dearHeartbeats()
	checks := []*Finding{heartbeats}
	switch {
	case r.tally.Rounds == 0:
		checks = append(checks, r.whyNoRound(heartbeats == nil))
	case r.tally.Cost > r.pruner.OffCost:
		checks = append(checks, r.pruningCosts())
	default:
		checks = append(checks, r.liveCacheLost(), r.fetchedAgain())
	}
	for _, finding := range checks {
		if finding != nil {
			findings = append(findings, *finding)
		}
	}
	return findings
}

func (r *run) money(amount float64) string { return "about " + r.Totals.CostUnit.Format(amount) }

// try replays the session with a change to its settings. isReal is false if that previews a round which OpenClaw would never make.
func (r *run) try(change func(*settings.Pruning)) (tally whatif.Tally, isReal bool) {
	s, changed, isReal := r.session, r.Settings, true
	change(&changed)
	tally = r.pruner.Play(s.Contexts(), changed, func(step *session.Step, _ *billing.Bill) {
		isReal = isReal && (!step.Verdict.Pruned() || s.Config.Eligible(*s.Conversation.Requests[step.Index].Model()))
	})
	return tally, isReal
}

// bearsAdvice reports whether the replay's figures are sound, and of rounds that can really happen.
func (r *run) bearsAdvice() bool {
	return !r.Rough && r.ProviderEligible && r.session.Config.Eligible(r.caveatModel)
}

// adviseIfItSaves tries a change, and gives the advice only if it prunes and beats both these settings and pruning off.
func (r *run) adviseIfItSaves(advice string, change func(*settings.Pruning)) string {
	const worthIt = 0.01
	if r.Totals.Cost == nil || !r.bearsAdvice() {
		return ""
	}
	tried, isReal := r.try(change)
	if best := min(r.tally.Cost, r.pruner.OffCost); !isReal || tried.Rounds == 0 || tried.Cost > best*(1-worthIt) {
		return ""
	}
	return fmt.Sprintf("%s: replayed, that saves %s and withholds %s of tool output on the worst request.",
		advice, r.money(r.tally.Cost-tried.Cost), phrase.Share(tried.PeakLoss))
}

// adviseTTL tries a ttl as long as the cache lives, which prunes only when the cache is gone anyway.
func (r *run) adviseTTL() string {
	life := time.Duration(r.CacheLife)
	if life == r.Settings.TTL {
		return ""
	}
	return r.adviseIfItSaves("Set ttl to "+r.CacheLife.String(), func(p *settings.Pruning) { p.TTL = life })
}

func (r *run) dearHeartbeats() *Finding {
	const notable = 0.25
	var cost float64
	for i := range r.account.Bills {
		if request := &r.account.Bills[i]; request.Turn.Trigger == marker.Heartbeat {
			cost += request.Cost()
		}
	}
	share := report.ShareOf(cost, r.billed.Cost)
	if share < notable {
		return nil
	}
	finding := &Finding{"heartbeat.every", "Heartbeats are " + phrase.Share(share) + " of this bill.", "prunectl tune weighs fewer of them."}
	if beat := r.session.Config.Heartbeat; beat.Isolated.Value || beat.IsWritten && beat.Every.Value == 0 {
		finding.Advice = "" // The config has dealt with them.
	} else if saving := -billing.Option(billing.HeartbeatsIsolated).On(r.account).Change; saving > 0.01*cost {
		finding.Setting = "heartbeat.isolatedSession"
		finding.Advice = "Isolating them would have saved " + r.money(saving) + "; prunectl tune has that and other choices."
	}
	return finding
}

// pruningCosts is for settings that cost more than pruning off does.
func (r *run) pruningCosts() *Finding {
	finding := &Finding{Setting: settings.KeyMode, Problem: "Pruning costs more here than it saves."}
	if i := slices.IndexFunc(r.Misses, func(m Miss) bool { return m.Cause == billing.Restored }); i >= 0 {
		finding.Problem = fmt.Sprintf("In this release a prune lasts one request, so the full text comes back and is paid for again: %s in this replay.", phrase.Times(r.Misses[i].Requests))
	}
	if lost := r.liveCacheLost(); lost != nil && lost.Advice != "" {
		return lost
	}
	switch saving := report.Saving(*r.Totals.RecordedCost, r.tally.Cost, r.pruner.OffCost); {
	case !r.bearsAdvice():
	case r.RecordedPrunes == 0:
		finding.Advice = "Set mode to off, or leave it so. This session's bills show no prune, so it paid none of that."
	case saving > 0:
		finding.Advice = "Set mode to off, which would have saved " + r.money(saving) + " of this bill."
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
	return &Finding{
		settings.KeyTTL, fmt.Sprintf("The ttl of %s is shorter than the cache's life of %s, so pruning threw away a live cache %s.",
			prune.FormatDuration(r.Settings.TTL), &r.CacheLife, phrase.Times(lost)),
		r.adviseTTL(),
	}
}

func (r *run) fetchedAgain() *Finding {
	if len(r.Refetched) == 0 {
		return nil
	}
	top := r.Refetched[0]
	from := "from " + top.Tool
	if len(r.Refetched) > 1 {
		from = phrase.Int(top.Count) + " " + from
	}
	finding := &Finding{Setting: settings.KeyDeny, Problem: fmt.Sprintf("The agent fetched %s again, %s.", phrase.Count(r.Totals.Refetches, "pruned result"), from)}
	if !prune.ValidToolName(top.Tool) || !r.bearsAdvice() {
		return finding
	}
	tried, _ := r.try(func(p *settings.Pruning) { p.Deny = append(slices.Clip(p.Deny), top.Tool) })
	if tried.Refetches >= r.Totals.Refetches || tried.Cost > r.pruner.OffCost {
		return finding
	}
	finding.Advice = "To keep those whole, add " + top.Tool + " to tools.deny."
	if more := tried.Cost - r.tally.Cost; more > 0 {
		finding.Advice += " Replayed, that costs " + r.money(more) + " more."
	}
	return finding
}
