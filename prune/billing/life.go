package billing

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"prunectl/prune/marker"
)

// LifeSource is what tells how long a cache lives.
type LifeSource uint8

// The sources, from the weakest.
const (
	LifeAssumed LifeSource = iota
	LifeFromConfig
	LifeFromBills
	LifeFromFlag
)

// A probe is a turn that came after a pause, and so shows whether the cache outlived that.
type probe struct {
	day int64
	// idle is the time since any request of the session, and age that of the entry which it could have read.
	idle, age time.Duration
	hit       bool
}

// A miss has many causes and a hit has one, so a longer life needs this many hits, and more hits than misses.
const fewestHits = 3

type score struct{ hits, misses int }

func (s *score) add(hit bool) {
	if hit {
		s.hits++
	} else {
		s.misses++
	}
}

func (s score) showsLife() bool { return s.hits >= fewestHits && s.hits > s.misses }

// dayOf is the UTC day of a moment, so that a bill is the same in every time zone.
func dayOf(millis int64) int64 { return millis / (24 * time.Hour).Milliseconds() }

// addProbes notes the turns of an account that tell something about a cache's life.
func (a *Account) addProbes() {
	// Heartbeats have other tools than the other turns, so each side reads only what its own last request wrote.
	var lastHeartbeat, lastOther *Bill
	for i := range a.Bills {
		b := &a.Bills[i]
		last := &lastOther
		if b.Turn.Trigger == marker.Heartbeat {
			last = &lastHeartbeat
		}
		own := *last
		*last = b
		if own == nil || !b.OpensTurn || b.IsRepeat || own.Model != b.Model || own.Epoch != b.Epoch {
			continue
		}
		before := &a.Bills[i-1]
		// Other sessions may have kept the system prompt warm, so a read of no more than that shows nothing.
		earlier := own.Usage.Prompt()
		hit := isHit(b.Usage.CacheRead, earlier) && b.Usage.CacheRead >= min(earlier, a.SystemTokens)
		isAlike := before == own && b.Turn.Trigger == before.Turn.Trigger
		// A round misses a live cache, and so does a heartbeat where there are breakpoints.
		missesAnyway := b.WasPruned || b.Model.Cache.HasBreakpoints && b.Turn.Trigger == marker.Heartbeat
		if hit && (isAlike || b.Model.Cache.HasBreakpoints) || !hit && isAlike && !missesAnyway {
			p := probe{day: dayOf(b.Start), idle: b.Since(before.Request), age: b.Since(own.Request), hit: hit}
			b.Model.probes = append(b.Model.probes, p)
		}
	}
}

// probeSystemPrompts tests a config that asks for an hour against the system prompt, which an agent's turns of one
// kind share across sessions. Where each run has a session of its own, nothing else shows that bills predate it.
func (b *Book) probeSystemPrompts() {
	type kind struct {
		agent   string
		trigger marker.Trigger
		*evidence
	}
	type use struct {
		*Bill
		systemTokens float64
	}
	byKind := map[kind][]use{}
	for _, a := range b.Accounts {
		for i := range a.Bills {
			bill := &a.Bills[i]
			if m := bill.Model; m.terms.Retention == LongLife && m.Cache.TakesRetention && !bill.IsRepeat {
				k := kind{a.Agent, bill.Turn.Trigger, m.evidence}
				byKind[k] = append(byKind[k], use{bill, a.SystemTokens})
			}
		}
	}
	for k, uses := range byKind {
		slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(a.Start, b.Start) })
		for i, u := range uses[1:] {
			gap := u.Since(uses[i].Request)
			if u.OpensTurn && !u.FollowsWorkspaceEdit && (probe{idle: gap, age: gap}).outlives(ShortLife, LongLife) {
				s := k.systemByDay[dayOf(u.Start)]
				s.add(u.Usage.CacheRead >= min(u.systemTokens, u.Usage.Prompt())/2)
				k.systemByDay[dayOf(u.Start)] = s
			}
		}
	}
}

// isColdOn reports whether the system prompt mostly failed to outlive five minutes on a day.
func (e *evidence) isColdOn(day int64) bool {
	s := e.systemByDay[day]
	return s.misses > s.hits
}

// outlives reports whether a probe came clearly after one life and within another.
func (p probe) outlives(shorter, longer time.Duration) bool {
	const margin = 30 * time.Second
	return p.idle >= shorter+margin && p.age <= longer
}

// settleLife works out what the probes show of a model's cache.
func (e *evidence) settleLife() {
	if e.Cache.HasBreakpoints {
		e.findLongDays()
		return
	}
	shorter := e.Cache.UsualLife
	for _, life := range []time.Duration{30 * time.Minute, time.Hour, 6 * time.Hour, 24 * time.Hour} {
		var s score
		for _, p := range e.probes {
			if p.outlives(shorter, life) {
				s.add(p.hit)
			}
		}
		if s.showsLife() {
			e.longerLife = life
		}
		shorter = max(shorter, life)
	}
}

// A stretch is some days in a row, the first and the last included.
type stretch struct{ first, last int64 }

// findLongDays finds the stretches of days on which the one-hour cache was in use. The user may change it midway.
func (e *evidence) findLongDays() {
	e.byDay = map[int64]score{}
	for _, p := range e.probes {
		if p.outlives(ShortLife, LongLife) {
			s := e.byDay[p.day]
			s.add(p.hit)
			e.byDay[p.day] = s
		}
	}
	var open stretch
	// within scores the open stretch, and since the days after it, which it takes in if another day of hits follows.
	var within, since score
	end := func() {
		if within.showsLife() {
			e.longDays = append(e.longDays, open)
		}
		within, since = score{}, score{}
	}
	for _, day := range slices.Sorted(maps.Keys(e.byDay)) {
		s := e.byDay[day]
		since = score{since.hits + s.hits, since.misses + s.misses}
		switch {
		case s.hits > s.misses && within.hits == 0:
			open, within, since = stretch{day, day}, s, score{}
		case s.hits > s.misses:
			open.last = day
			within, since = score{within.hits + since.hits, within.misses + since.misses}, score{}
		case since.misses-since.hits >= fewestHits:
			end()
		}
	}
	end()
}

// billedLife is the life that the bills show for a request, or 0. before is the session's last bill of that model.
func (b *Bill) billedLife(before *Bill) time.Duration {
	e, day := b.Model.evidence, dayOf(b.Start)
	today := e.byDay[day]
	switch {
	case !b.Model.Cache.HasBreakpoints:
		return e.longerLife
	case b.Charge.LongWrites > 0:
		return LongLife
	case b.Charge.StatesLongWrites && b.Usage.CacheWrite > 0:
		return ShortLife
	case b.Charge.StatesLongWrites && before != nil:
		return before.shownLife
	case slices.ContainsFunc(e.longDays, func(s stretch) bool { return s.first <= day && day <= s.last }):
		return LongLife
	case today.misses > today.hits, b.Model.terms.Retention == LongLife && e.isColdOn(day):
		return ShortLife
	case before != nil:
		return before.shownLife
	}
	return 0
}

// settleLives gives each bill of an account the life of what it wrote.
func (a *Account) settleLives() {
	latest := make([]*Bill, len(a.Models))
	for b := range a.All {
		b.shownLife = b.billedLife(latest[b.TermsIndex])
		b.Life, b.LifeSource = b.Model.life(b.shownLife)
		latest[b.TermsIndex] = b
	}
}

// life takes the first that tells: the user, the bills, the config, the table.
func (m *Model) life(shown time.Duration) (time.Duration, LifeSource) {
	switch {
	case m.terms.Life != 0:
		return m.terms.Life, LifeFromFlag
	case shown != 0:
		return shown, LifeFromBills
	case m.terms.Retention != 0 && m.Cache.TakesRetention:
		return m.terms.Retention, LifeFromConfig
	}
	return m.Cache.UsualLife, LifeAssumed
}

// LatestLife is how long a model's cache lived at the end of the session, and what tells so.
func (a *Account) LatestLife(m *Model) (time.Duration, LifeSource) {
	for i := range slices.Backward(a.Bills) {
		if b := &a.Bills[i]; b.Model == m {
			return b.Life, b.LifeSource
		}
	}
	return m.life(m.longerLife)
}
