package billing

// An Option is the what-if of a setting other than pruning. It starts from the bills
// as recorded, and replies stay as they were. The savings of two options overlap.
type Option func(*Statement) WhatIf

// WhatIf is the bills of a session under an option.
type WhatIf struct {
	// Bills has those for each request of the statement: none if it is dropped, and more than one if it brings others with it.
	Bills [][]Bill
	// Affected says, of each request, whether it opens a turn that is dropped or runs apart, or has its context cut.
	Affected []bool
}

func newWhatIf(s *Statement) WhatIf {
	return WhatIf{make([][]Bill, len(s.Requests)), make([]bool, len(s.Requests))}
}

// Effect is what an option does to some sessions.
type Effect struct {
	// Change is what it adds to the cost. A saving is negative.
	Change Cost
	// Affected counts the turns or cuts, and DidMore the heartbeats among them that did more than acknowledge.
	Affected, DidMore int
}

// Plus adds two effects.
func (e Effect) Plus(f Effect) Effect {
	return Effect{e.Change.Plus(f.Change), e.Affected + f.Affected, e.DidMore + f.DidMore}
}

// On prices an option on a session. Repeats count for nothing.
func (o Option) On(s *Statement) (effect Effect) {
	whatIf := o(s)
	for i := range s.Requests {
		r := &s.Requests[i]
		if r.IsRepeat {
			continue
		}
		var cost Cost
		for j := range whatIf.Bills[i] {
			cost = cost.Plus(whatIf.Bills[i][j].Cost())
		}
		effect.Change = effect.Change.Plus(cost.Minus(r.Cost()))
		if whatIf.Affected[i] {
			effect.Affected++
			if s.turns[r.turn].didMore {
				effect.DidMore++
			}
		}
	}
	return effect
}
