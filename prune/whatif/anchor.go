package whatif

import (
	"math"

	"prunectl/prune"
	"prunectl/prune/marker"
)

// An anchor ties the replay of one request, with no change, to its bill.
type anchor struct {
	// The bill's prompt is systemTokens, and scale times the tokens of its shape.
	systemTokens, scale float64
	// withheldTokens is what the prunes on record had taken from it.
	withheldTokens float64
	// expected is what the model of the cache says that it read.
	expected read
	// historyTokens is the size by which a compaction on record is judged.
	historyTokens float32
	// hadExpired says that today's ttl had run out.
	hadExpired bool
	// wasFull says that by the rule OpenClaw should have compacted, and it did not.
	wasFull bool
}

// tie splits a billed prompt into the system prompt and the context. What the context leaves over is taken for the
// system prompt, which varies with the side and over time. Only beyond that is the context's estimate scaled.
func (a *anchor) tie(prompt, contextTokens, usualSystem float64) {
	const variation, mostScale = 0.25, 1.5
	system := min(max(prompt-contextTokens, (1-variation)*usualSystem), (1+variation)*usualSystem)
	if system >= prompt {
		system = max(prompt-contextTokens, prompt/2)
	}
	a.systemTokens, a.scale = max(system, prompt-mostScale*contextTokens), 1
	if contextTokens > 0 {
		a.scale = (prompt - a.systemTokens) / contextTokens
	}
}

func (a *anchor) promptOf(s *shape) float64 { return a.systemTokens + a.scale*float64(s.tokens) }

// tokensOf is the size of a read, where the system prompt has some size.
func (a *anchor) tokensOf(found read, system float64, on side) float64 {
	switch found.reach {
	case systemPrompt:
		return max(0, system-on.ownTokens())
	case intoHistory:
		return system + a.scale*float64(found.historyTokens)
	}
	return 0
}

// anchorReads notes what the model of the cache expects of the record. The trial must be the one with no change.
func (s *subject) anchorReads() {
	s.readAll(func(i int, found read) { s.anchors[i].expected = found })
}

// surprise is how much more a request read than the model of the cache expects, or 0 where that is too little to tell.
func (s *subject) surprise(i int) float64 {
	b, a := &s.Bills[i], &s.anchors[i]
	surplus := b.Usage.CacheRead - a.tokensOf(a.expected, a.systemTokens, sideOf(b.Turn))
	if math.Abs(surplus) <= max(1000, 0.05*b.Usage.Prompt()) {
		return 0
	}
	return surplus
}

// A difference is what a trial adds to the cost of one session. Its range goes so much below and above that.
type difference struct {
	cost, below, above float64
	Effects
}

func (s *subject) difference() difference {
	t := &s.trial
	d := difference{Effects: t.course.Effects}
	s.readAll(func(i int, found read) {
		switch b := &s.Bills[i]; {
		case !b.Counts:
		case t.fates[b.TurnIndex] == dropped:
			d.cost -= b.Cost()
		default:
			s.addRequest(&d, i, found)
		}
	})
	// A compaction runs on the session's model, whichever turn it falls on.
	for i := range t.course.compactions {
		c := &t.course.compactions[i]
		if b := &s.Bills[c.After]; b.Counts {
			d.cost += c.Cost(s.repriced(b, nil))
		}
	}
	d.cost -= s.UnrecordedCost()
	d.cost += s.abandonedDifference()
	return d
}

// abandonedDifference is for the replies off the active branch. Their contexts are not known, so they keep their size.
func (s *subject) abandonedDifference() (cost float64) {
	t := &s.trial
	for i := range s.AbandonedBills {
		switch b, turn := &s.AbandonedBills[i], &s.AbandonedTurns[i]; {
		case !b.Counts:
		case turn.Trigger == marker.Heartbeat && t.HeartbeatsOff:
			cost -= b.Cost()
		default:
			cost += s.repriced(b, t.jobTarget(turn)).Cost() - b.Cost()
		}
	}
	return cost
}

// addRequest bills a request that still runs.
func (s *subject) addRequest(d *difference, i int, found read) {
	t, b, a := &s.trial, &s.Bills[i], &s.anchors[i]
	to, now := &t.routed[i], &t.course.shapes[i]
	system := a.systemTokens
	if t.HeartbeatsLight && to.side == heartbeatSide {
		// Some instructions always remain.
		system = max(system-float64(s.WorkspaceChars)/prune.CharsPerToken, system/4)
	}
	prompt := system + a.scale*float64(now.tokens)
	s.addEffects(&d.Effects, i, prompt, system < a.systemTokens)

	isAsRecorded := *now == s.recorded.shapes[i] && found == a.expected && system == a.systemTokens
	isPricedAlike := to.target == nil && (to.retention == 0 || b.IsPricedFor(to.retention))
	if isAsRecorded && isPricedAlike && (s.surprise(i) <= 0 || s.keepsLuck(i)) {
		return
	}
	bill := reprice(b, to.target, to.retention)
	costAt := func(share float64) float64 {
		return new(bill.WithPrompt(prompt, s.anchoredRead(i, found, system, share))).Cost()
	}
	if found.reach <= a.expected.reach {
		d.cost += costAt(1) - b.Cost()
		return
	}
	// A miss that the replay explains becomes a hit as often as this model's turns do hit.
	chance, lowestChance := s.run.chances[b.Model.Name].of(found.reach)
	likely := costAt(chance)
	d.cost += likely - b.Cost()
	d.below += likely - costAt(1)
	d.above += costAt(lowestChance) - likely
}

// anchoredRead applies to a recorded read the difference between what is expected with the changes and without.
// Where they give a read more reach, only some share of that is taken to come true.
func (s *subject) anchoredRead(i int, found read, system, share float64) float64 {
	a, on, recorded := &s.anchors[i], s.trial.routed[i].side, s.Bills[i].Usage.CacheRead
	was, is := a.tokensOf(a.expected, a.systemTokens, on), a.tokensOf(found, system, on)
	recordedHistory := recorded - a.systemTokens
	if found.reach > a.expected.reach {
		anyway := min(was, recorded, is)
		is = anyway + share*(is-anyway)
	}
	switch surprise := s.surprise(i); {
	case surprise == 0 && found.reach == a.expected.reach:
		return max(0, is+recorded-was)
	case surprise == 0, surprise < 0 && found.reach > a.expected.reach:
		return is

	// A miss that nothing explains stays a miss.
	case surprise < 0 && recordedHistory <= 0:
		return min(is, recorded)
	case surprise < 0:
		return min(is, system+recordedHistory*ratio(found.historyTokens, a.expected.historyTokens))

	// So does a hit, while what it may have rested on is still there.
	case !s.keepsLuck(i):
		return is
	case recordedHistory <= 0:
		return max(is, min(recorded, system))
	}
	intact := ratio(s.trial.course.shapes[i].intactTokens, s.recorded.shapes[i].intactTokens)
	return max(is, system+recordedHistory*intact)
}

func ratio(part, whole float32) float64 {
	if part == whole || whole == 0 {
		return 1
	}
	return float64(part / whole)
}

// keepsLuck reports whether a hit that the replay does not expect survives the changes. It does if the request
// before it is still there, in the same conversation and on the same model, and the cache still lives that long.
// Where that was a heartbeat which is now left out, an earlier one may stand in for it.
func (s *subject) keepsLuck(i int) bool {
	t, b := &s.trial, &s.Bills[i]
	to := &t.routed[i]
	if i == 0 {
		return to.life >= b.Life
	}
	last := i - 1
	for last > 0 && t.fates[s.Bills[last].TurnIndex] == dropped && s.Bills[last-1].Turn.Trigger == marker.Heartbeat {
		last--
	}
	before := &s.Bills[last]
	staysTogether := before.Turn == b.Turn || t.fates[before.TurnIndex] == stays && t.fates[b.TurnIndex] == stays
	movesTogether := (t.routed[last].model.Name == to.model.Name) == (before.Model == b.Model)
	isAlive := last == i-1 && to.life >= b.Life || b.Since(before.Request) <= to.life
	return staysTogether && movesTogether && isAlive
}

func (s *subject) addEffects(e *Effects, i int, prompt float64, isLightened bool) {
	b, to := &s.Bills[i], &s.trial.routed[i]
	e.LargestPromptTokens = max(e.LargestPromptTokens, prompt)
	if to.target != nil && prompt > float64(to.target.WindowTokens) {
		e.Overflows++
	}
	if to.target == nil && to.life != b.Life {
		e.OtherLife++
	}
	if !b.OpensTurn {
		return
	}
	e.MovedTurns += count(to.target != nil)
	if b.Turn.Trigger == marker.Heartbeat {
		hasLessHistory := s.trial.course.shapes[i].pieces < s.recorded.shapes[i].pieces
		isIsolated := s.trial.fates[b.TurnIndex] == apart && hasLessHistory
		e.Heartbeats++
		e.HeartbeatsWithWork += count(b.Turn.FoundWork)
		e.Isolated += count(isIsolated)
		e.IsolatedWithWork += count(isIsolated && b.Turn.FoundWork)
		e.Lightened += count(isLightened)
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
