package billing

// An Option is the what-if of a setting other than pruning. It starts from the bills
// as recorded, and replies stay as they were. The savings of two options overlap.
type Option func(*Account) WhatIf

// WhatIf is the bills of a session under an option.
type WhatIf struct {
	// Bills has those for each request of the statement: none if it is dropped, and more than one if it brings others with it.
	Bills [][]Bill
	// Affected says, of each request, whether it opens a turn that is dropped or runs apart, or has its context cut.
	Affected []bool
}

func newWhatIf(s *Account) WhatIf {
	return WhatIf{make([][]Bill, len(s.Bills)), make([]bool, len(s.Bills))}
}

// Effect is what an option does to some sessions.
type Effect struct {
	// Change is what it adds to the cost. A saving is negative.
	Change float64
	// Affected counts the turns or cuts, and DidMore the heartbeats among them that did more than acknowledge.
	Affected, DidMore int
}

// Plus adds two effects.
func (e Effect) Plus(f Effect) Effect {
	return Effect{e.Change + f.Change, e.Affected + f.Affected, e.DidMore + f.DidMore}
}

// On prices an option on a session. Repeats count for nothing.
func (o Option) On(s *Account) (effect Effect) {
	whatIf := o(s)
	for i := range s.Bills {
		r := &s.Bills[i]
		if r.IsRepeat {
			continue
		}
		var cost float64
		for j := range whatIf.Bills[i] {
			cost += whatIf.Bills[i][j].Cost()
		}
		effect.Change += cost - r.Cost()
		if whatIf.Affected[i] {
			effect.Affected++
			if s.Turns[r.TurnIndex].FoundWork {
				effect.DidMore++
			}
		}
	}
	return effect
}

// system is the system prompt within a request's prompt.
func (s *Account) system(r *Bill) float64 { return min(s.SystemTokens, r.Usage.Prompt()) }

// turnSoFar estimates the messages of a request's turn that came before it.
func (s *Account) turnSoFar(r *Bill) float64 { return r.TokensBefore - r.Turn.TokensBefore }
