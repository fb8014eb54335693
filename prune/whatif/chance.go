package whatif

import "math"

// chances count the requests to one model that were expected to read the cache, and those that did.
type chances struct {
	// turns has the requests that open a turn, by their reach. withinTurns has the others that reach into history.
	turns       [intoHistory + 1]hitCount
	withinTurns hitCount
}

type hitCount struct{ tries, hits float64 }

// A rate that was expected counts for as much as this many tries.
const expectedWeight = 2

// rate is the share of hits. With few tries it stays near the one that was expected.
func (c hitCount) rate(expected float64) float64 {
	return (c.hits + expectedWeight*expected) / (c.tries + expectedWeight)
}

func (r *Run) learnChances() {
	r.chances = map[string]*chances{}
	for _, s := range r.subjects {
		for i := range s.Bills {
			b, reach := &s.Bills[i], s.anchors[i].expected.reach
			if r.chances[b.Model.Name] == nil {
				r.chances[b.Model.Name] = &chances{}
			}
			if b.IsRepeat || !b.OpensTurn && reach != intoHistory {
				continue
			}
			c := &r.chances[b.Model.Name].withinTurns
			if b.OpensTurn {
				c = &r.chances[b.Model.Name].turns[reach]
			}
			c.tries++
			c.hits += float64(count(s.surprise(i) >= 0))
		}
	}
}

// of returns the chance that a turn's read of some reach comes true, and two standard errors below that.
func (c *chances) of(to reach) (likely, lowest float64) {
	// This is the share of real turns that hit a live cache.
	const usual = 0.9
	likely = c.expecting(c.withinTurns.rate(usual), to)
	// A cache that holds within a turn may still fail between two, so the low end takes no comfort from that.
	low := min(likely, c.expecting(usual, to))
	return likely, max(0, low-2*math.Sqrt(low*(1-low)/(c.turns[to].tries+expectedWeight+1)))
}

// expecting returns the chance for a reach, given what is expected for history. A hit on history has read the system
// prompt too, so the chance for the one is what is expected for the other.
func (c *chances) expecting(chance float64, to reach) float64 {
	for reach := intoHistory; reach >= to; reach-- {
		chance = c.turns[reach].rate(chance)
	}
	return chance
}
