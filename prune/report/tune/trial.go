package tune

import (
	"context"
	"iter"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/history"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/request"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/whatif"
)

// A trial is one session under every candidate. Those that cannot differ there share one replay.
type trial struct {
	// Replays begins with that of pruning off.
	Replays []outcome
	// ReplayOf has each candidate's. It is empty where no candidate prunes the session.
	ReplayOf []int32
}

func (t *trial) isUntouched() bool { return len(t.ReplayOf) == 0 }

func (t *trial) of(c *candidate) *outcome {
	if t.isUntouched() {
		return &t.Replays[0]
	}
	return &t.Replays[t.ReplayOf[c.index]]
}

// try replays a session once for each way in which the candidates treat it. Most settings are gates, and in any one
// session most of their values open and close alike, so a few dozen replays serve thousands of candidates.
func (s *Study) try(ctx context.Context, loaded *session.Session, cs *candidates) trial {
	b := s.newBench(loaded, cs)
	player := b.newPlayer()
	current := b.play(player, cs.current)
	off := b.play(player, cs.off)
	t := trial{Replays: []outcome{off.outcome}}
	if len(off.chances) == 0 || loaded.Conversation.Results == 0 {
		return t
	}

	replayOf := make([]*replay, len(cs.list))
	parallel.EachWithState(len(cs.families), func() func(int) {
		player := b.newPlayer()
		return func(i int) {
			played := []*replay{off}
			if cs.families[i][0] == cs.current {
				played = append(played, current)
			}
			for _, c := range cs.families[i] {
				if ctx.Err() != nil {
					return
				}
				same := slices.IndexFunc(played, func(r *replay) bool { return r.serves(c) })
				if same < 0 {
					same = len(played)
					played = append(played, b.play(player, c))
				}
				replayOf[c.index] = played[same]
			}
		}
	})
	if ctx.Err() != nil {
		return t
	}

	numbers := map[*replay]int32{off: 0}
	for _, r := range replayOf {
		if _, isKnown := numbers[r]; !isKnown {
			numbers[r] = int32(len(t.Replays))
			t.Replays = append(t.Replays, r.outcome)
		}
		t.ReplayOf = append(t.ReplayOf, numbers[r])
	}
	return t
}

// A replay is what one candidate did to a session.
type replay struct {
	outcome
	// chances are the requests on which any candidate could have run a round.
	chances []chance
}

type chance struct {
	request.Outcome
	route prune.Route
	idle  time.Duration
}

// serves reports whether a candidate would have done the same. It must be of the same family, unless no round ran.
func (r *replay) serves(c *candidate) bool {
	for i := range r.chances {
		at := &r.chances[i]
		if !at.IsSameUnder(&c.settings, at.route, request.ClockAfter(at.idle, c.settings.TTL)) {
			return false
		}
	}
	return true
}

// A bench replays one session.
type bench struct {
	session  *session.Session
	unpruned *whatif.Unpruned
	contexts iter.Seq2[int, *history.Context]
	routes   []prune.Route
	eagerest *settings.Pruning
	// already says how each request is too large under the current settings.
	already []overflow
}

// overflow says in which measures a request is larger than its window.
type overflow struct{ chars, tokens bool }

func (s *Study) newBench(loaded *session.Session, cs *candidates) *bench {
	return &bench{
		session: loaded, unpruned: s.Unprune(loaded), contexts: history.Keep(loaded.Contexts()),
		routes: s.tunedRoutes(whatif.RoutesOf(loaded), loaded.Conversation.Models), eagerest: &cs.eagerest,
	}
}

func (b *bench) newPlayer() *whatif.Pruner {
	player := b.unpruned.NewPruner()
	player.Routes = b.routes
	return player
}

// play takes the first candidate that it is given for the current one.
func (b *bench) play(player *whatif.Pruner, c *candidate) *replay {
	r := &replay{}
	r.Tally = player.Play(b.contexts, c.settings, func(step *session.Step, bill *billing.Bill) {
		route := b.routes[b.session.Conversation.Requests[step.Index].ModelIndex]
		now := overflow{
			chars:  step.AfterChars > route.WindowTokens*prune.CharsPerToken,
			tokens: bill != nil && bill.Usage.Prompt() > float64(route.WindowTokens),
		}
		if step.Index == len(b.already) {
			b.already = append(b.already, now)
		}
		was := b.already[step.Index]
		r.Overflows = r.Overflows || now.chars && !was.chars || now.tokens && !was.tokens

		clock := request.ClockAfter(step.Idle, b.eagerest.TTL)
		if step.Clock != request.ClockUnset && step.WouldRunRound(b.eagerest, route, clock) {
			r.chances = append(r.chances, chance{step.Outcome, route, step.Idle})
		}
	})
	return r
}
