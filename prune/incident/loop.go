package incident

import "prunectl/prune"

const (
	mostCallsInRound = 3
	fewestRounds     = 5
)

// A call is a tool call, with the reply that made it.
type call struct {
	*prune.Call
	reply *prune.Message
}

func (c call) equals(other call) bool { return c.Arguments == other.Arguments && c.Tool == other.Tool }

func loops(messages []*prune.Message) (found []Incident) {
	// Most turns fit in this, which stays on the stack.
	turn := make([]call, 0, 64)
	for _, m := range messages {
		switch m.Role {
		case prune.RoleUser:
			found = appendLoops(found, turn)
			turn = turn[:0]
		case prune.RoleAssistant:
			for i := range m.Blocks {
				if made := m.Blocks[i].Call; made != nil {
					turn = append(turn, call{made, m})
				}
			}
		}
	}
	return appendLoops(found, turn)
}

func appendLoops(found []Incident, calls []call) []Incident {
	for len(calls) >= fewestRounds {
		round, length := leadingLoop(calls)
		if length > 0 {
			found = append(found, newLoop(calls[:length], round))
		}
		calls = calls[max(1, length):]
	}
	return found
}

// leadingLoop returns the calls in a round and in all of the loop that calls start with, or zeros.
func leadingLoop(calls []call) (round, length int) {
	for round = 1; round <= mostCallsInRound; round++ {
		length = round
		for length < len(calls) && calls[length].equals(calls[length-round]) {
			length++
		}
		if length >= fewestRounds*round {
			return round, length
		}
	}
	return 0, 0
}

func newLoop(calls []call, round int) Incident {
	first, last := calls[0].reply, calls[len(calls)-1].reply
	loop := Incident{Kind: Loop, Count: len(calls), FirstLine: first.Line, LastLine: last.Line, Time: first.Time}
	for _, c := range calls[:round] {
		loop.Tools = append(loop.Tools, c.Tool)
	}
	if firstRoundEnd := calls[round-1].reply.Line; firstRoundEnd < last.Line {
		loop.Excess = []Lines{{firstRoundEnd + 1, last.Line}}
	}
	return loop
}
