package whatif

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/marker"
	"prunectl/prune/request"
)

// A clock is that of pruning, over the requests that stay in the conversation.
type clock struct {
	ttl   time.Duration
	timer request.Timer
	// lastUse has the end of the latest request to each model. Its last place is for the heartbeats' own model.
	lastUse   []int64
	lastModel int
	// asked is the request in hand, as far as the timer looks at it.
	asked history.Request
	// owesRound: a round on record fell on a request that is gone.
	owesRound bool
}

var succeeded = &prune.Message{Reply: &prune.Reply{}}

// clockAt returns the state of the clock that the engine is to see for a request.
//
// Unless the changes set pruning, the settings of the time are not known. So a round runs where the bills show one,
// and else only where it is the changes that let today's ttl run out.
func (r *replay) clockAt(i int) request.ClockState {
	b, c := &r.Bills[i], &r.clock
	model := b.TermsIndex
	if r.key.heartbeatsHaveOwnModel && b.Turn.Trigger == marker.Heartbeat {
		model = len(c.lastUse) - 1
	}
	c.asked = history.Request{
		Reply: succeeded, Start: b.Start, SetsClock: b.OpensTurn || model != c.lastModel, LastUse: c.lastUse[model],
	}
	c.lastUse[model], c.lastModel = b.End, model
	state, _ := c.timer.Start(&c.asked, c.ttl)

	hasExpired := state == request.ClockExpired
	if r.isRecord {
		r.anchors[i].hadExpired = hasExpired
	}
	switch {
	case r.key.pruning != nil:
		return state
	case b.WasPruned, hasExpired && (c.owesRound || r.Pruning.On() && !r.anchors[i].hadExpired):
		c.owesRound = false
		return request.ClockExpired
	}
	return request.ClockRunning
}

func (c *clock) finish(release *prune.Release, hadRound bool) {
	c.timer.Finish(&c.asked, release, hadRound)
}
