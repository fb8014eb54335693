package whatif

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/marker"
)

// A side is a kind of turn with tools of its own. Sides share nothing in the cache.
type side uint8

const (
	ownersSide side = iota
	heartbeatSide
	cronSide
	childSide
	// followUpSide is a parent's turn after its sub-agent.
	followUpSide
)

func sideOf(turn *billing.Turn) side {
	switch {
	case turn.Trigger == marker.Heartbeat:
		return heartbeatSide
	case turn.Trigger == marker.Cron, turn.Trigger == marker.Hook, turn.Trigger == marker.Dreaming:
		return cronSide
	case turn.Trigger == marker.Subagent:
		return childSide
	case turn.Job == string(marker.Subagent):
		return followUpSide
	}
	return ownersSide
}

// ownTokens is the end of a side's system prompt, which differs from one session to the next.
func (s side) ownTokens() float64 {
	if s == cronSide {
		return 400
	}
	return 1500
}

// A trial is one session under the changes that are being tried. Its buffers serve one trial after another.
type trial struct {
	Changes
	// fates has one for each turn.
	fates  []fate
	course *course
	// routed has one for each bill.
	routed []routed
}

// routed is where a request goes under the changes.
type routed struct {
	// target is nil if it stays on its model.
	target *Target
	model  *billing.Model
	// retention is what it asks of the cache, or 0, and life what it gets.
	retention, life time.Duration
	side            side
	// isWarm: some session of the agent has left this side's system prompt in the cache.
	isWarm bool
}

// routeRequests gives each request its model and the life of its cache.
func (s *subject) routeRequests() {
	t := &s.trial
	t.routed = slices.Grow(t.routed[:0], len(s.Bills))[:len(s.Bills)]
	for i := range s.Bills {
		b := &s.Bills[i]
		if !b.OpensTurn && s.Bills[i-1].Model == b.Model && s.Bills[i-1].Life == b.Life {
			t.routed[i] = t.routed[i-1]
			continue
		}
		target := s.targetOf(b, t.jobTarget(b.Turn))
		retention := s.retentionOf(b, target)
		moved := reprice(b, target, retention)
		t.routed[i] = routed{
			target: target, model: moved.Model, retention: retention, life: moved.Life, side: sideOf(b.Turn),
		}
	}
}

// targetOf returns the model that a request moves to, or nil. jobs is the one that is set for its job, if any.
func (s *subject) targetOf(b *billing.Bill, jobs *Target) *Target {
	target := jobs
	if target == nil && s.followsMain[b.TermsIndex] {
		target = s.trial.MainModel
	}
	// Without a price on both sides there is nothing to compare.
	if target == nil || b.Source == billing.NoPrice || target.Is(b.Model.Model) {
		return nil
	}
	return target
}

// retentionOf returns the life that a request asks of the cache under the changes, or 0 where that stays as billed.
func (s *subject) retentionOf(b *billing.Bill, target *Target) time.Duration {
	t, own := &s.trial, s.Retentions.Of(b.Model.Model)
	switch {
	case target == nil && t.Retention != 0 && t.Retention != own:
		return t.Retention
	case target == nil && t.StatedRetentions:
		return own
	case target == nil:
		return 0
	case own != 0:
		// What is set for one model alone does not go along to another.
		return cmp.Or(t.Retention, s.Retentions.Of(target.Model.Model), billing.ShortLife)
	}
	return cmp.Or(t.Retention, s.Retentions.Of(target.Model.Model))
}

// reprice returns a bill on another model, if target is one, and under some retention, unless that is 0.
func reprice(b *billing.Bill, target *Target, retention time.Duration) billing.Bill {
	bill := *b
	if target != nil {
		bill = bill.OnModel(target.Model)
	}
	if retention != 0 {
		bill = bill.WithRetention(retention)
	}
	return bill
}

// repriced returns a bill under the changes. jobs is as for targetOf.
func (s *subject) repriced(b *billing.Bill, jobs *Target) *billing.Bill {
	target := s.targetOf(b, jobs)
	return new(reprice(b, target, s.retentionOf(b, target)))
}

// warmUp goes through all requests in time order, and notes those that find their system prompt in the cache.
func (r *Run) warmUp() {
	type prompt struct {
		owner, model string
		side         side
	}
	aliveUntil := map[prompt]*int64{}
	for _, m := range r.timeline {
		s := m.subject
		asked, to := &s.Requests[m.bill], &s.trial.routed[m.bill]
		if s.trial.fates[asked.TurnIndex] == dropped {
			continue
		}
		key := prompt{s.Owner, to.model.Name, to.side}
		until := aliveUntil[key]
		if until == nil {
			until = new(int64(-1))
			aliveUntil[key] = until
		}
		to.isWarm = asked.Start <= *until && !asked.FollowsWorkspaceEdit
		*until = asked.Start + to.life.Milliseconds()
	}
}

// A reach is how far a read goes.
type reach uint8

const (
	nothing reach = iota
	systemPrompt
	intoHistory
)

// A read is what the model of the cache expects a request to find.
type read struct {
	reach reach
	// historyTokens is how much of its context it finds, in the tokens of its shape.
	historyTokens float32
}

// A cache has the entries of one conversation, oldest first. All of them begin its latest context.
type cache struct {
	entries []entry
	// lastRound is the entry of a prune that lasts one request, if that was the request before.
	lastRound *entry
}

type entry struct {
	model      *billing.Model
	side       side
	pieces     int32
	tokens     float32
	aliveUntil int64
}

// readAll visits what each request of the trial finds.
func (s *subject) readAll(visit func(i int, found read)) {
	var conversation, apartTurn cache
	for i := range s.Bills {
		b, own := &s.Bills[i], &conversation
		if b.FollowsWorkspaceEdit || b.FollowsThinkingChange {
			conversation = cache{}
		}
		switch s.trial.fates[b.TurnIndex] {
		case dropped:
			visit(i, read{})
			continue
		case apart:
			own = &apartTurn
		}
		visit(i, own.read(b, &s.trial.routed[i], &s.trial.course.shapes[i], s.release.RemembersPrunes))
	}
}

// read finds the longest entry that begins a request, and leaves the request's own.
func (c *cache) read(b *billing.Bill, to *routed, now *shape, prunesLast bool) (found read) {
	if !to.model.HasCache() {
		return read{}
	}
	isPassing := now.hadRound && !prunesLast
	c.dropStale(b.Start, now, now.hadRound && prunesLast)
	if to.isWarm {
		found.reach = systemPrompt
	}
	candidates := c.entries
	if isPassing && c.lastRound != nil {
		candidates = []entry{*c.lastRound}
	}
	// Cleanup takes the poll of a heartbeat away, and with it the breakpoint that the next one would need.
	canRead := !b.OpensTurn || to.side != heartbeatSide || !to.model.HasBreakpoints()
	for i := len(candidates) - 1; canRead && i >= 0; i-- {
		e := &candidates[i]
		isWhole := !isPassing || e.tokens <= now.intactTokens+1
		isOwn := e.side == to.side && e.model.Name == to.model.Name
		if isOwn && b.Start <= e.aliveUntil && (isWhole || !to.model.HasBreakpoints()) {
			found = read{intoHistory, e.tokens}
			if !isWhole {
				found.historyTokens = now.intactTokens
			}
			e.aliveUntil = b.Start + to.life.Milliseconds()
			break
		}
	}

	own := entry{to.model, to.side, now.pieces, now.tokens, b.Start + to.life.Milliseconds()}
	c.lastRound = nil
	if isPassing {
		c.lastRound = new(own)
	} else {
		c.entries = append(c.entries, own)
	}
	return found
}

// dropStale drops the entries that have expired or no longer begin the context.
// Without breakpoints, an entry holds up to the first difference.
func (c *cache) dropStale(moment int64, now *shape, hasLastingRound bool) {
	// A breakpoint looks back over 20 positions, so no more entries than that are ever in reach.
	const mostKept = 20
	kept := c.entries[:0]
	for _, e := range c.entries[max(0, len(c.entries)-mostKept):] {
		isChanged := e.pieces > now.unchanged || hasLastingRound && e.tokens > now.intactTokens+1
		if isChanged {
			e.pieces, e.tokens = min(e.pieces, now.unchanged), min(e.tokens, now.intactTokens)
		}
		if moment <= e.aliveUntil && (!isChanged || e.pieces > 0 && !e.model.HasBreakpoints()) {
			kept = append(kept, e)
		}
	}
	c.entries = kept
}
