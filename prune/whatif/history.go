package whatif

import (
	"fmt"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/history"
	"prunectl/prune/marker"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// A course is what a session's requests hold under some changes. It does not depend on prices or on the cache.
type course struct {
	// shapes has one for each bill.
	shapes      []shape
	compactions []billing.Compaction
	Effects
}

// A shape is the context of one request. Its tokens are estimates, which an anchor turns into those of a bill.
type shape struct {
	tokens float32
	// intactTokens is how much of it the request before began with too.
	intactTokens float32
	// pieces counts its messages, and unchanged those of them with which the request before began.
	pieces, unchanged int32
	hadRound          bool
}

// A courseKey is the changes that a course depends on. Those that cannot touch a session are left out of it.
type courseKey struct {
	heartbeatsOff, heartbeatsIsolated bool
	heartbeatEvery                    time.Duration
	// heartbeatsHaveOwnModel: they no longer restart the clock of the other turns.
	heartbeatsHaveOwnModel bool
	pruning                *settings.Pruning
	// windows is the list of windowsOfTrial as text, since a key can hold no list.
	windows   string
	idleReset time.Duration
}

func (s *subject) keyOfTrial() courseKey {
	t := &s.trial
	key := courseKey{pruning: t.Pruning}
	if s.heartbeats > 0 {
		key.heartbeatsOff, key.heartbeatsIsolated = t.HeartbeatsOff, t.HeartbeatsIsolated
		key.heartbeatEvery = t.HeartbeatEvery
		key.heartbeatsHaveOwnModel = t.HeartbeatModel != nil && (t.Pruning != nil || s.Pruning.On())
	}
	if t.IdleReset.Milliseconds() < s.longestAbsence {
		key.idleReset = t.IdleReset
	}
	if windows := s.windowsOfTrial(); windows != nil {
		key.windows = fmt.Sprint(windows)
	}
	return key
}

// windowsOfTrial has the limit that the changes put on the window of each route, or 0. It is nil if none can matter.
func (s *subject) windowsOfTrial() (windows []int) {
	for i := range s.Routes {
		limit := s.windowLimit(i)
		// No release compacts a prompt of less than a third of the window.
		caps := request.CapsFor(prune.Route{WindowTokens: limit})
		mayMatter := 3*slices.Max(s.largestPromptTo) > float64(limit) || s.largestResult > min(caps.Each, caps.Guard/2)
		if limit == 0 || !mayMatter {
			continue
		}
		if windows == nil {
			windows = make([]int, len(s.Routes))
		}
		windows[i] = limit
	}
	return windows
}

// windowLimit is the limit under the changes for the model that takes a route's requests, or 0.
func (s *subject) windowLimit(route int) int {
	t, model := &s.trial, s.Models[route].Model
	if t.MainModel != nil && s.followsMain[route] {
		model = t.MainModel.Model.Model
	}
	switch stated := s.WindowLimits.Of(model); {
	case t.WindowTokens > 0 && (stated == 0 || t.WindowTokens < stated):
		return t.WindowTokens
	case t.StatedWindows:
		return stated
	}
	return 0
}

// courseOfTrial replays the session, unless an earlier trial had the same course.
func (s *subject) courseOfTrial() *course {
	const mostKept = 16
	key := s.keyOfTrial()
	if key == (courseKey{}) {
		return s.recorded
	}
	if s.courses[key] == nil {
		if len(s.courses) == mostKept {
			clear(s.courses)
		}
		s.courses[key] = s.newReplay(key, s.trial.fates, s.windowsOfTrial()).play()
	}
	return s.courses[key]
}

// replayRecord replays the session with no change, which also sets its anchors.
func (s *subject) replayRecord() {
	s.recordedWindows = make([]int, len(s.Routes))
	for i, route := range s.Routes {
		s.recordedWindows[i] = route.WindowTokens
		if s.largestPromptTo[i] > float64(route.WindowTokens) {
			s.recordedWindows[i] = s.formerWindow(i)
		}
	}
	s.playRecord()
	if s.widenIgnoredWindows() {
		s.playRecord()
	}
}

func (s *subject) playRecord() {
	s.anchors = make([]anchor, len(s.Bills))
	r := s.newReplay(courseKey{}, make([]fate, len(s.Turns)), nil)
	r.isRecord = true
	s.recorded = r.play()
}

// widenIgnoredWindows takes the config's limit on a window to be newer than the session, if two turns in a row began
// too full for it and no compaction came. It reports whether there is such a limit.
func (s *subject) widenIgnoredWindows() (hasWidened bool) {
	var before *billing.Bill
	for i := range s.Bills {
		b := &s.Bills[i]
		switch route := b.TermsIndex; {
		case !b.OpensTurn:
		case !s.anchors[i].wasFull:
			before = nil
		case before == nil || before.Epoch != b.Epoch:
			before = b
		case s.WindowLimits.Of(b.Model.Model) == s.recordedWindows[route]:
			s.recordedWindows[route], hasWidened = s.formerWindow(route), true
		}
	}
	return hasWidened
}

// formerWindow is a guess at the window of a model whose bills do not fit today's: its own, if that holds them.
func (s *subject) formerWindow(route int) int {
	largest := int(s.largestPromptTo[route])
	if own, isKnown := s.release.WindowTokens(s.Models[route].ID); isKnown && own >= largest {
		return own
	}
	return max(prune.DefaultWindowTokens, 2*largest)
}

// A replay gives a session's requests to the engine, one after another.
type replay struct {
	*subject
	key      courseKey
	isRecord bool
	course   *course
	context  *context
	engine   *request.Engine
	// routes are those of the subject, with the window under the changes.
	routes []prune.Route
	clock  clock
	visits visits
	compactor
	// last is the latest request that stayed in the conversation, and lastOutcome what the engine made of it.
	last        int
	lastOutcome request.Outcome
	// newestLine is the highest line that any context has had.
	newestLine int32
}

func (s *subject) newReplay(key courseKey, fates []fate, windows []int) *replay {
	r := &replay{subject: s, key: key, context: s.newContext(fates), last: -1}
	r.course = &course{shapes: make([]shape, len(s.Bills))}
	r.routes = slices.Clone(s.Routes)
	for i := range r.routes {
		r.routes[i].WindowTokens = s.recordedWindows[i]
		if windows != nil && windows[i] > 0 {
			r.routes[i].WindowTokens = min(r.routes[i].WindowTokens, windows[i])
		}
	}
	lendFiller := func(b *prune.Block, use func(string)) { use(s.run.filler[:b.Length]) }
	conversation := &history.Conversation{Release: s.release, Lines: len(r.context.rates)}
	conversation.Texts = lendFiller
	r.engine = request.New(conversation, r.context.rateOf)

	pruning := s.Pruning
	if key.pruning != nil {
		pruning = *key.pruning
	} else if !pruning.On() {
		// The bills may show rounds from a time when it was on. See replay.clockAt.
		pruning.Mode, pruning.TTL = settings.ModeCacheTTL, billing.ShortLife
	}
	r.engine.Restart(pruning)
	r.clock = clock{ttl: pruning.TTL, lastUse: make([]int64, len(s.Terms)+1), lastModel: -1}
	return r
}

func (r *replay) play() *course {
	for i := range r.Bills {
		b := &r.Bills[i]
		wasReset := r.moveTo(i)
		// A reset on record may have kept the last few messages, which a second one would take.
		absence := r.visits.absenceBefore(b)
		if r.key.idleReset > 0 && absence > r.key.idleReset.Milliseconds() && !wasReset {
			r.reset(b)
		}
		switch r.context.fates[b.TurnIndex] {
		case stays:
			r.send(i)
		case apart:
			r.runApart(i)
			fallthrough
		case dropped:
			r.clock.owesRound = r.clock.owesRound || b.WasPruned
		}
	}
	r.boundaryHappens(len(r.Bills))
	return r.course
}

// moveTo takes the context on to a bill, and reports whether there is a reset on record just before that.
func (r *replay) moveTo(i int) (wasReset bool) {
	if i == 0 || r.Bills[i].Epoch == r.Bills[i-1].Epoch {
		r.context.follow()
		return false
	}
	happens, wasReset := r.boundaryHappens(i)
	r.context.cross(happens)
	return wasReset
}

// visits follows the owner's messages, which alone count as activity.
type visits struct{ last int64 }

// absenceBefore is how long the owner had been away, in milliseconds, or 0 for a bill that opens no turn of theirs.
func (v *visits) absenceBefore(b *billing.Bill) (absence int64) {
	if v.last == 0 {
		v.last = b.Start
	}
	if b.OpensTurn && b.Turn.Trigger == marker.User {
		absence, v.last = b.Start-v.last, b.Start
	}
	return absence
}

// reset starts the conversation afresh with a bill's turn.
func (r *replay) reset(b *billing.Bill) {
	pieces := r.context.pieces
	if len(pieces) == 0 || pieces[0].Part != billing.SummaryPart && int(pieces[0].Line) >= b.Turn.Line {
		return
	}
	r.context.cut(int32(b.Turn.Line), 0)
	r.dueAt = 0
	if b.Counts {
		r.course.Resets++
	}
}

// send gives a request to the engine, after a compaction if it needs one.
func (r *replay) send(i int) {
	b, now := &r.Bills[i], &r.course.shapes[i]
	route, clock := r.routes[b.TermsIndex], r.clockAt(i)
	r.countCapped(b, route)
	out := r.sendOnce(i, route, clock)
	if r.needsCompaction(i, &out) && r.compact(i) {
		out = r.sendOnce(i, route, clock)
	}
	r.clock.finish(r.release, now.hadRound)
	r.last, r.lastOutcome = i, out
	if r.isRecord {
		r.anchors[i].historyTokens = r.historyTokens()
	}
	if b.Counts {
		r.course.Count(&out)
	}
}

func (r *replay) sendOnce(i int, route prune.Route, clock request.ClockState) request.Outcome {
	b, now, a := &r.Bills[i], &r.course.shapes[i], &r.anchors[i]
	before, sentBefore := &r.lastOutcome, sentTokens(&r.lastOutcome)
	*now = shape{pieces: int32(len(r.context.pieces)), unchanged: int32(r.context.unchanged())}
	intact := sentBefore * (1 - r.context.lostTokens/max(1, before.Before.Tokens))

	context := r.context.take(b.OpensTurn)
	out := r.engine.Send(&context, route, clock)
	now.tokens, now.hadRound = float32(sentTokens(&out)), out.Verdict.Pruned()
	if r.isRecord {
		a.tie(b.Usage.Prompt(), float64(now.tokens), r.SystemTokens)
		a.withheldTokens = out.Withheld.Tokens
	} else if a.scale > 1 {
		// What a bill holds beyond its context is not in the results, so pruning takes no part of it.
		now.tokens += float32((out.Withheld.Tokens - a.withheldTokens) * (1 - 1/a.scale))
	}
	if out.ImageCleanup.Chars != before.ImageCleanup.Chars {
		now.unchanged = 0
	}
	if out.IntactTokens >= 0 {
		intact = min(intact, out.IntactTokens)
	}
	if now.unchanged > 0 {
		now.intactTokens = float32(max(0, min(intact, float64(now.tokens))))
	}
	return out
}

// sentTokens estimates what is left of a context after every stage.
func sentTokens(out *request.Outcome) float64 {
	uncapped := out.Before.Minus(out.ImageCleanup).Minus(out.Withheld)
	rate := out.Results.Tokens / float64(max(1, out.Results.Chars))
	return max(0, uncapped.Tokens-float64(uncapped.Chars-out.AfterChars)*rate)
}

// runApart gives a heartbeat's request its own turn and nothing else.
func (r *replay) runApart(i int) {
	b, now := &r.Bills[i], &r.course.shapes[i]
	for _, p := range slices.Backward(r.context.cursor.Pieces()) {
		if int(p.Line) < b.Turn.Line || p.Part == billing.SummaryPart {
			break
		}
		now.tokens += p.Tokens
		now.pieces++
	}
	// The recorded request may have had its results capped.
	now.tokens = min(now.tokens, r.recorded.shapes[i].tokens)
	if !b.OpensTurn {
		earlier := &r.course.shapes[i-1]
		now.unchanged, now.intactTokens = earlier.pieces, earlier.tokens
	}
}

// countCapped counts the new results that are larger than a route lets through.
func (r *replay) countCapped(b *billing.Bill, route prune.Route) {
	limit, seen := request.CapsFor(route).Each, r.newestLine
	for _, p := range slices.Backward(r.context.pieces) {
		if p.Line <= seen || p.Part == billing.SummaryPart {
			break
		}
		r.newestLine = max(r.newestLine, p.Line)
		isCapped := p.Part >= billing.FirstToolPart && int(p.Chars-p.Images*prune.ImageChars) > limit
		if isCapped && b.Counts && !route.OtherRuntime {
			r.course.add(&Effects{CappedResults: 1, CapChars: limit})
		}
	}
}
