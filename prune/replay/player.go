// Package replay reports on every request of a session.
//
// A [Player] runs the request loop under any settings, as often as asked.
// [Run] plays once and explains the result.
package replay

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/session"
)

// Player replays one session. It keeps its buffers between runs, so give each goroutine its own.
type Player struct {
	// Pruner is in the state of the latest request.
	Pruner *prune.Pruner

	session *session.Session
	whatIf  billing.WhatIf
	step    Step
}

// Step is one request of a replay.
type Step struct {
	// Index is the request's place in the timeline.
	Index int
	Clock prune.Clock
	// Idle is how long the clock had run.
	Idle time.Duration
	prune.Outcome
	// PromptTokens and Cost are 0 when the request has no usage on record.
	PromptTokens float64
	Cost         billing.Cost
}

// Tally sums up a replay, or several.
type Tally struct {
	Rounds int
	Cost   billing.Cost
	// WithheldChars and ResultChars are summed over all requests.
	WithheldChars, ResultChars int
	PeakLoss                   float64
}

// Loss is the share of tool-result chars that pruning withheld.
func (t *Tally) Loss() float64 {
	if t.ResultChars == 0 {
		return 0
	}
	return float64(t.WithheldChars) / float64(t.ResultChars)
}

// Add takes in the tally of another session.
func (t *Tally) Add(other *Tally) {
	t.Rounds, t.Cost = t.Rounds+other.Rounds, t.Cost.Plus(other.Cost)
	t.WithheldChars, t.ResultChars = t.WithheldChars+other.WithheldChars, t.ResultChars+other.ResultChars
	t.PeakLoss = max(t.PeakLoss, other.PeakLoss)
}

// NewPlayer returns a player for a session.
func NewPlayer(s *session.Session) *Player {
	return &Player{session: s, Pruner: prune.NewPruner(s.Timeline, s.Config.Settings)}
}

// Play replays the session from no marks. It calls visit after each request, and stops when that returns false.
func (p *Player) Play(settings prune.Settings, visit func(*Step) bool) (tally Tally) {
	t, step := p.session.Timeline, &p.step
	p.Pruner.Restart(settings)
	p.whatIf.Restart(p.session.Ledger)
	var timer prune.Timer
	for i := range t.Requests {
		request, context := &t.Requests[i], t.Past[i]
		step.Index = i
		step.Clock, step.Idle = timer.Start(request, settings.TTL)
		step.Outcome = p.Pruner.Request(context, p.session.Routes[request.ModelIndex], step.Clock)
		pruned := step.Verdict.Pruned()
		timer.Finish(request, t.Release, pruned)
		step.PromptTokens, step.Cost = p.whatIf.Charge(p.Pruner, &step.Outcome)

		if pruned {
			tally.Rounds++
		}
		tally.Cost, tally.ResultChars = tally.Cost.Plus(step.Cost), tally.ResultChars+context.Results.Chars
		if withheld := step.Withheld.Chars; withheld > 0 {
			tally.WithheldChars += withheld
			tally.PeakLoss = max(tally.PeakLoss, float64(withheld)/float64(context.Results.Chars))
		}
		if !visit(step) {
			break
		}
	}
	return tally
}
