package cost

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/marker"
	"prunectl/prune/store"
)

// probes score the requests that had no reason but time to miss the cache.
type probes map[probeKey]score

type probeKey struct {
	model *billing.Model
	day   string
	like  likeness
}

// A likeness is what requests share if the cache should treat them alike.
type likeness struct {
	trigger   marker.Trigger
	opensTurn bool
	// pause is the place of the time since the request before, among the pauses.
	pause int
}

// pauses are the lives that caches have. Nothing is expected of one after the last.
var pauses = []time.Duration{5 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour, 6 * time.Hour}

type score struct {
	hits, misses int
	// missed is what the misses cost beyond hits.
	missed float64
}

func (s score) plus(other score) score {
	return score{s.hits + other.hits, s.misses + other.misses, s.missed + other.missed}
}

func (s score) requests() int { return s.hits + s.misses }

func (s score) missRate() float64 { return float64(s.misses) / float64(s.requests()) }

func (p probes) add(day string, before, bill *billing.Bill, state billing.CacheState, missed float64) {
	pause, _ := slices.BinarySearch(pauses, bill.Since(before.Request))
	if day == Undated || pause == len(pauses) || bill.Turn.Trigger != before.Turn.Trigger {
		return
	}
	key := probeKey{bill.Model, day, likeness{bill.Turn.Trigger, bill.OpensTurn, pause}}
	switch state {
	case billing.Hit:
		p[key] = p[key].plus(score{hits: 1})
	case billing.Expired, billing.PrefixOnly, billing.Unexplained:
		p[key] = p[key].plus(score{misses: 1, missed: missed})
	}
}

// A dayScore is the score of like requests in one session on one day.
type dayScore struct {
	probeKey
	score
	session *store.Session
}

func stoppedCaches(tallies []*tally) (cases []Finding) {
	byModel := map[string][]dayScore{}
	for _, t := range tallies {
		for key, s := range t.probes {
			byModel[key.model.Name] = append(byModel[key.model.Name], dayScore{key, s, t.Found})
		}
	}
	for _, model := range slices.Sorted(maps.Keys(byModel)) {
		cases = append(cases, stoppedCache(byModel[model]))
	}
	return cases
}

func compareLikeness(a, b likeness) int {
	if a.opensTurn != b.opensTurn {
		if a.opensTurn {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(a.trigger, b.trigger), a.pause-b.pause)
}

// stoppedCache tries each day as the one on which a model's cache stopped, and takes that which explains the most.
func stoppedCache(scores []dayScore) Finding {
	slices.SortStableFunc(scores, func(a, b dayScore) int {
		return cmp.Or(cmp.Compare(a.day, b.day), compareLikeness(a.like, b.like))
	})
	all, before := map[likeness]score{}, map[likeness]score{}
	for _, s := range scores {
		all[s.like] = all[s.like].plus(s.score)
	}
	likenesses := slices.SortedFunc(maps.Keys(all), compareLikeness)
	found := Finding{Kind: CacheStopped, Model: scores[0].model.Name}
	for i, s := range scores {
		if i > 0 && s.day != scores[i-1].day {
			var cost float64
			for _, like := range likenesses {
				cost += lostSince(before[like], all[like])
			}
			if cost > found.Cost {
				found.Cost, found.Since = cost, s.day
			}
		}
		before[s.like] = before[s.like].plus(s.score)
	}
	var worst float64
	for _, s := range scores {
		if s.day >= found.Since && s.missed > worst {
			worst, found.Session = s.missed, s.session
		}
	}
	return found
}

// lostSince is what like requests lost by missing more often than they did before. Some caches hit half of the time
// by nature, so it takes a clear turn, on enough requests that chance does not give one.
func lostSince(before, all score) float64 {
	const fewestRequests, mostly = 8, 2.0 / 3
	after := all.plus(score{-before.hits, -before.misses, -before.missed})
	if min(before.requests(), after.requests()) < fewestRequests {
		return 0
	}
	if 1-before.missRate() < mostly || after.missRate() < mostly {
		return 0
	}
	return after.missed * (1 - before.missRate()/after.missRate())
}
