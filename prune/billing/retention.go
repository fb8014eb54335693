package billing

import (
	"iter"
	"slices"
	"sort"

	"prunectl/prune/marker"
)

// A class groups requests by how likely they are to find a live cache entry still valid.
type class uint8

const (
	inLoop class = iota
	stable
	changed
)

var priors = [...]float64{inLoop: 1, stable: 0.9, changed: 0.35}

type modelClass struct {
	model string
	class class
}

type agentModel struct{ agent, model string }

// Retention estimates the other life of the cache, from what all the sessions show.
type Retention struct {
	// tries and hits count the requests that came soon after their own, and those that read it.
	tries, hits map[modelClass]float64
	// ends has when each agent's requests to each model ended, in order.
	ends map[agentModel][]int64
}

// NewRetention reads the sessions.
func NewRetention(statements []*Account) *Retention {
	t := &Retention{map[modelClass]float64{}, map[modelClass]float64{}, map[agentModel][]int64{}}
	for _, s := range statements {
		for i, own := range s.owns() {
			r := &s.Bills[i]
			if r.IsRepeat {
				continue
			}
			user := agentModel{s.Agent, r.Model.ID}
			t.ends[user] = append(t.ends[user], r.End)
			if own != nil && r.Since(own.Request) <= ShortLife {
				key := modelClass{r.Model.ID, s.classOf(i)}
				t.tries[key]++
				if isHit(r.Usage.CacheRead, own.Usage.Prompt()) {
					t.hits[key]++
				}
			}
		}
	}
	for _, ends := range t.ends {
		slices.Sort(ends)
	}
	return t
}

// owns yields each request with the last one of its model and epoch on its side, or nil.
// Heartbeats are a side of their own, as their system prompt differs.
func (s *Account) owns() iter.Seq2[int, *Bill] {
	type side struct {
		model       *Model
		isHeartbeat bool
	}
	return func(yield func(int, *Bill) bool) {
		last := map[side]*Bill{}
		for i := range s.Bills {
			r := &s.Bills[i]
			own := last[side{r.Model, r.Turn.Trigger == marker.Heartbeat}]
			if own != nil && own.Epoch != r.Epoch {
				own = nil
			}
			last[side{r.Model, r.Turn.Trigger == marker.Heartbeat}] = r
			if !yield(i, own) {
				return
			}
		}
	}
}

func (s *Account) classOf(i int) class {
	r, previous := &s.Bills[i], &s.Bills[max(0, i-1)]
	switch {
	case r.Turn.Trigger != previous.Turn.Trigger, r.FollowsWorkspaceEdit, r.Usage.Prompt() < previous.Usage.Prompt():
		return changed
	case r.OpensTurn:
		return stable
	}
	return inLoop
}

// chance is how often a request of a class finds its entry valid.
func (t *Retention) chance(key modelClass) float64 {
	const priorWeight = 2
	if key.class == inLoop {
		return priors[inLoop]
	}
	return (t.hits[key] + priorWeight*priors[key.class]) / (t.tries[key] + priorWeight)
}

// ToLong is the one-hour cache. Its estimate lies between the bounds: every live entry is read, or none is.
func (t *Retention) ToLong() (estimate, low, high Option) {
	return t.toLong(t.chance), t.toLong(func(modelClass) float64 { return 1 }), t.toLong(func(modelClass) float64 { return 0 })
}

func (t *Retention) toLong(chance func(modelClass) float64) Option {
	return withRetention(longWriteFactor, func(s *Account, i int, own *Bill) float64 {
		r := &s.Bills[i]
		read := r.Usage.CacheRead
		if own != nil && r.Since(own.Request) > ShortLife && r.Since(own.Request) <= LongLife {
			read += chance(modelClass{r.Model.ID, s.classOf(i)}) * max(0, min(r.Usage.Prompt(), own.Usage.Prompt())-read)
		}
		return read
	})
}

// ToShort is the five-minute cache.
func (t *Retention) ToShort() Option {
	return withRetention(shortWriteFactor, func(s *Account, i int, own *Bill) float64 {
		r := &s.Bills[i]
		if own == nil || r.Since(own.Request) <= ShortLife {
			return r.Usage.CacheRead
		}
		// Another session of the agent may have kept the system prompt warm.
		ends := t.ends[agentModel{s.Agent, r.Model.ID}]
		earlier := sort.Search(len(ends), func(i int) bool { return ends[i] >= r.Start })
		if earlier > 0 && r.Start-ends[earlier-1] <= ShortLife.Milliseconds() {
			return min(r.Usage.CacheRead, s.system(r))
		}
		return 0
	})
}

// withRetention bills the explicit models that have the other life anew, with what they would read and another price for writes.
func withRetention(factor float64, read func(s *Account, i int, own *Bill) float64) Option {
	return func(s *Account) WhatIf {
		whatIf := newWhatIf(s)
		for i, own := range s.owns() {
			bill := s.Bills[i]
			if bill.Model.Cache.writeFactor(bill.Life) != factor && bill.Model.Writes && bill.Model.Cache.TakesRetention {
				bill = bill.WithPrompt(bill.Usage.Prompt(), read(s, i, own))
				bill.Prices.CacheWrite, whatIf.Affected[i] = bill.Prices.Input*factor, true
			}
			whatIf.Bills[i] = []Bill{bill}
		}
		return whatIf
	}
}
