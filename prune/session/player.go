package session

import (
	"iter"
	"sync"
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// Player replays one session. It keeps its buffers between runs, so give each goroutine its own.
type Player struct {
	// Routes are the session's, unless the caller puts others in their place.
	Routes []prune.Route

	session *Session
	engine  *request.Engine
	// refetched says, by line, which pruned results of the latest run were asked for again.
	refetched []bool
}

// Step is one request of a replay. What it points to is valid until the next step.
type Step struct {
	// Index is the request's place in the conversation.
	Index int
	Clock request.ClockState
	// Idle is how long the clock had run.
	Idle    time.Duration
	Context *history.Context
	Engine  *request.Engine
	request.Outcome
}

// Tally sums up a replay, or several.
type Tally struct {
	request.Withholding
	// Refetches counts the pruned results whose call the agent made again afterwards.
	Refetches int
}

// Add takes in the tally of another session.
func (t *Tally) Add(other *Tally) {
	t.Withholding.Add(&other.Withholding)
	t.Refetches += other.Refetches
}

// NewPlayer returns a player for a session.
func NewPlayer(s *Session) *Player {
	return &Player{Routes: s.Routes, session: s, engine: s.NewEngine()}
}

// Play replays the session from an empty memory. visit, if given, is called after each request, and stops the
// run with false.
func (p *Player) Play(
	contexts iter.Seq2[int, *history.Context], pruning settings.Pruning, visit func(*Step) bool,
) (tally Tally) {
	c, step := p.session.Conversation, &Step{Engine: p.engine}
	p.engine.Restart(pruning)
	clear(p.refetched)
	var timer request.Timer
	for i, context := range contexts {
		asked := &c.Requests[i]
		step.Index, step.Context = i, context
		step.Clock, step.Idle = timer.Start(asked, pruning.TTL)
		step.Outcome = p.engine.Send(context, p.Routes[asked.ModelIndex], step.Clock)
		timer.Finish(asked, c.Release, step.Verdict.Pruned())

		tally.Count(&step.Outcome)
		if step.Verdict.Pruned() {
			tally.Refetches += p.countRefetches(asked.Reply.Line)
		}
		if visit != nil && !visit(step) {
			break
		}
	}
	return tally
}

func (p *Player) countRefetches(replyLine int) (count int) {
	askedAgain := p.session.askedAgain()
	if p.refetched == nil {
		p.refetched = make([]bool, len(askedAgain))
	}
	for line := range p.engine.Pruned {
		if int(askedAgain[line]) >= replyLine && !p.refetched[line] {
			p.refetched[line] = true
			count++
		}
	}
	return count
}

// Refetched counts the refetches of the latest run by tool.
func (p *Player) Refetched() map[string]int {
	byTool := map[string]int{}
	for _, m := range p.session.Conversation.Messages {
		if p.refetched != nil && p.refetched[m.Line] {
			byTool[m.Tool]++
		}
	}
	return byTool
}

// findRepeatedCalls gives, by the line of each result, the last line on which the very same call was made.
func findRepeatedCalls(c *history.Conversation) func() []int32 {
	type sameCall struct {
		tool      string
		arguments uint64
	}
	return sync.OnceValue(func() []int32 {
		lastMade := map[sameCall]int32{}
		for _, m := range c.Messages {
			for i := range m.Blocks {
				if call := m.Blocks[i].Call; call != nil {
					lastMade[sameCall{call.Tool, call.Arguments}] = int32(m.Line)
				}
			}
		}
		askedAgain := make([]int32, c.Lines)
		for line, b := range c.Calls() {
			if b != nil {
				askedAgain[line] = lastMade[sameCall{b.Call.Tool, b.Call.Arguments}]
			}
		}
		return askedAgain
	})
}
