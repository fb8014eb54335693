package cost

import (
	"cmp"
	"slices"

	"prunectl/prune/billing"
	"prunectl/prune/incident"
	"prunectl/prune/store"
)

// FindingKind is a kind of accident.
type FindingKind string

// The kinds of finding.
const (
	// Fallback: after a failed request a dearer model took over, and stayed for later turns.
	Fallback FindingKind = "fallback"
	// OtherModel: users' turns ran on a dearer model than the agent's primary, while that was in use elsewhere.
	OtherModel FindingKind = "other-model"
	// CacheStopped: a model that mostly hit the cache has mostly missed it since some day, after like pauses.
	CacheStopped FindingKind = "cache-stopped"
	// Loop: calls or turns went round in circles.
	Loop FindingKind = "loop"
)

// Finding is all the cases of one kind of accident.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Cost is what they cost beyond the usual.
	Cost float64 `json:"cost"`
	// Cases counts them. The rest describes the dearest.
	Cases int `json:"-"`

	// Model is the one that cost more, and Usual the one that it stood in for.
	Model, Usual string `json:"-"`
	// Since is the day on which the cache stopped.
	Since    string             `json:"-"`
	Incident *incident.Incident `json:"-"`
	// Session is where to look.
	Session *store.Session `json:"-"`
}

// leastFinding is the share of the bill that makes an accident worth telling.
const leastFinding = 0.05

func (r *Report) addFindings(tallies []*tally) {
	var fallbacks, loops []Finding
	afterFailure := map[*billing.Bill]bool{}
	for _, t := range tallies {
		fallbacks = append(fallbacks, t.fallbacks(afterFailure)...)
		loops = append(loops, t.loops()...)
	}
	r.Findings = []Finding{}
	for _, cases := range [][]Finding{fallbacks, otherModels(tallies, afterFailure), stoppedCaches(tallies), loops} {
		cases = slices.DeleteFunc(cases, func(f Finding) bool { return f.Cost <= 0 })
		if len(cases) == 0 {
			continue
		}
		all := slices.MaxFunc(cases, func(a, b Finding) int { return cmp.Compare(a.Cost, b.Cost) })
		all.Cost, all.Cases = 0, len(cases)
		for _, one := range cases {
			all.Cost += one.Cost
		}
		if all.Cost >= leastFinding*r.Totals.Cost {
			r.Findings = append(r.Findings, all)
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(b.Cost, a.Cost) })
}

// loops prices the requests beyond the first round of each incident. One that is in two counts for the earlier.
func (t *tally) loops() (cases []Finding) {
	isTaken := map[*billing.Bill]bool{}
	for i := range t.account.Incidents {
		found := Finding{Kind: Loop, Incident: &t.account.Incidents[i], Session: t.Found}
		for bill := range t.account.ExcessOf(found.Incident) {
			if !isTaken[bill] {
				isTaken[bill] = true
				found.Cost += bill.Cost()
			}
		}
		cases = append(cases, found)
	}
	return cases
}
