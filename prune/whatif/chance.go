package whatif

import "math"

// chances count, for each reach, the turns of one model that were expected to read so far, and those that did.
type chances [intoHistory + 1]struct{ tries, hits float64 }

func (r *Run) learnChances() {
	r.chances = map[string]*chances{}
	for _, s := range r.subjects {
		for i := range s.Bills {
			b := &s.Bills[i]
			if r.chances[b.Model.Name] == nil {
				r.chances[b.Model.Name] = &chances{}
			}
			if b.OpensTurn && !b.IsRepeat {
				c := &r.chances[b.Model.Name][s.anchors[i].expected.reach]
				c.tries++
				c.hits += float64(count(s.surprise(i) >= 0))
			}
		}
	}
}

// of returns the chance that a read of some reach comes true, and two standard errors below that.
func (c *chances) of(to reach) (likely, lowest float64) {
	// With few tries it stays near the share of real turns that hit a live cache. A hit on history has
	// read the system prompt too, so that is where the chance for the system prompt starts.
	const usual, weight = 0.9, 2
	likely, tries := usual, 0.0
	for reach := intoHistory; reach >= to; reach-- {
		likely = (c[reach].hits + weight*likely) / (c[reach].tries + weight)
		tries = c[reach].tries
	}
	return likely, max(0, likely-2*math.Sqrt(likely*(1-likely)/(tries+weight+1)))
}
