package tune

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/marker"
)

// This file reads from the bills what no config tells of how OpenClaw is set today, such as the jobs that it stores.

// A job is the turns that one setting gives a model to: those of one cron job, or of one agent with one trigger.
type job struct {
	cronID string
	cost   float64
	// latest is the bill that opens its latest turn, which is in session.
	latest  *billing.Bill
	session *surveyed
}

// jobsOf lists the jobs of a trigger, the dearest first.
func (s *Study) jobsOf(trigger marker.Trigger) (jobs []*job) {
	byName := map[string]*job{}
	for _, one := range s.sessions {
		for b := range one.account.CountedOnBranch {
			// A reminder has no id, and so no model of its own.
			if b.Turn.Trigger != trigger || trigger == marker.Cron && b.Turn.CronID == "" {
				continue
			}
			name := cmp.Or(b.Turn.CronID, one.Setup.Owner)
			j := byName[name]
			if j == nil {
				j = &job{cronID: b.Turn.CronID, latest: b, session: one}
				byName[name] = j
				jobs = append(jobs, j)
			}
			j.cost += b.Cost()
			if b.OpensTurn && b.Start >= j.latest.Start {
				j.latest, j.session = b, one
			}
		}
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(b.cost, a.cost) })
	return jobs
}

// jobsSparedBy returns the cron jobs that a move to some model leaves alone: those that are on it already, those
// with no known price and, if it would make any job cheaper, those that it would not.
func (s *Study) jobsSparedBy(model *billing.Model) map[string]bool {
	gains := func(j *job) bool { return isCheaperModel(model, j.latest.Model) }
	jobs, spared := s.jobsOf(marker.Cron), map[string]bool{}
	anyGains := slices.ContainsFunc(jobs, gains)
	for _, j := range jobs {
		spared[j.cronID] = j.latest.Model.Is(model.Model) || j.latest.Source == billing.NoPrice || anyGains && !gains(j)
	}
	return spared
}

func isCheaperModel(model, than *billing.Model) bool {
	prices, other := model.ListPrices(), than.ListPrices()
	return prices.Input+prices.Output < other.Input+other.Output && !model.Is(than.Model)
}

// agentsSparedBy returns the agents that a choice of a model for heartbeats or sub-agents leaves alone: if it would
// make any agent's cheaper, those that are set to a model which it would not.
func (s *Study) agentsSparedBy(c Choice) []string {
	if spared, isKnown := s.spared[c]; isKnown {
		return spared
	}
	var spared []string
	k, target, anyGains := c.kind(), s.target(c.Model), false
	for _, j := range s.jobsOf(k.job) {
		_, hasOwn := k.statedIn(&j.session.Stated)
		if today := s.modelToday(k, j); today != nil && target != nil && isCheaperModel(target.Model, today) {
			anyGains = true
		} else if hasOwn && j.session.found.Agent != "" {
			spared = append(spared, j.session.found.Agent)
		}
	}
	if !anyGains {
		spared = nil
	}
	s.spared[c] = spared
	return spared
}

// cronJobs lists the ids of the cron jobs that move to a model.
func (s *Study) cronJobs(model prune.Model) (ids []string) {
	target := s.target(model)
	for _, j := range s.jobsOf(marker.Cron) {
		if target != nil && !target.SparedCronJobs[j.cronID] {
			ids = append(ids, j.cronID)
		}
	}
	slices.Sort(ids)
	return ids
}

// A beat is the bill that opens a heartbeat.
type beat struct {
	*billing.Bill
	// isAlone: no conversation came before it.
	isAlone bool
	sight   sight
}

// stateStoredHeartbeats adds what an agent's latest heartbeats show to what its config states, where the release
// keeps them as a job. Otherwise a step that the user has taken would be advised again.
func (s *Study) stateStoredHeartbeats() {
	if !s.settings.Release.Value.StoresHeartbeats {
		return
	}
	beats := map[string][]beat{}
	for _, one := range s.sessions {
		bills := one.account.Bills
		for i := range bills {
			if b := &bills[i]; b.Counts && b.OpensTurn && b.Turn.Trigger == marker.Heartbeat {
				isAlone := i == 0 || bills[i-1].Epoch != b.Epoch
				beats[one.Setup.Owner] = append(beats[one.Setup.Owner], beat{b, isAlone, one.sightOf(i)})
			}
		}
	}
	shown := map[string]config.Edits{}
	for owner, own := range beats {
		slices.SortStableFunc(own, func(a, b beat) int { return cmp.Compare(a.Start, b.Start) })
		shown[owner] = s.shownBy(own)
	}
	for _, one := range s.all.Results {
		job := shown[one.Setup.Owner]
		one.Stated.HeartbeatIsolated = job.HeartbeatIsolated
		one.Stated.HeartbeatLight = job.HeartbeatLight
		one.Stated.HeartbeatModel = job.HeartbeatModel
		one.Stated.HeartbeatEvery = job.HeartbeatEvery
	}
}

// shownBy returns what the last of some heartbeats, oldest first, all have in common.
func (s *Study) shownBy(beats []beat) (shown config.Edits) {
	// Fewer than these may be alike by chance. A cadence is new if it is clearly rarer than the first heartbeats'.
	const fewestBeats, clearlyRarer = 3, 1.5
	if len(beats) < fewestBeats {
		return shown
	}
	latest := beats[len(beats)-fewestBeats:]
	shown.HeartbeatIsolated = !slices.ContainsFunc(latest, func(b beat) bool { return !b.isAlone })
	for _, b := range beats {
		if b.sight != unclear {
			shown.HeartbeatLight = b.sight == seesNoFiles
		}
	}
	model := latest[0].Model.Model
	if !s.isOwners(model) && !slices.ContainsFunc(latest, func(b beat) bool { return !b.Model.Is(model) }) {
		shown.HeartbeatModel = prune.Model{Provider: model.Provider, ID: model.ID}
	}
	if every := shortestGap(latest); float64(every) > clearlyRarer*float64(shortestGap(beats[:fewestBeats])) {
		shown.HeartbeatEvery = &every
	}
	return shown
}

// shortestGap passes over the longer ones, as a heartbeat may be skipped.
func shortestGap(beats []beat) time.Duration {
	gap := beats[1].Since(beats[0].Request)
	for i := 2; i < len(beats); i++ {
		gap = min(gap, beats[i].Since(beats[i-1].Request))
	}
	return gap.Round(time.Minute)
}

// stateBilledRetention takes an agent to have the one-hour cache if its latest bill shows that and its config is
// silent, as it is for a transcript that was copied without one.
func (s *Study) stateBilledRetention() {
	latest := map[string]*billing.Bill{}
	for _, one := range s.all.Results {
		for b := range one.account.All {
			known := latest[one.Setup.Owner]
			if b.Model.Cache.TakesRetention && (known == nil || b.Start >= known.Start) {
				latest[one.Setup.Owner] = b
			}
		}
	}
	for _, one := range s.all.Results {
		b := latest[one.Setup.Owner]
		if b != nil && b.LifeSource == billing.LifeFromBills && b.Life == billing.LongLife {
			one.Stated.CacheRetention = cmp.Or(one.Stated.CacheRetention, billing.LongLife)
		}
	}
}
