package cost

import (
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/marker"
)

// fallbacks finds where a dearer model took over after a failure, and adds those bills to a set.
func (t *tally) fallbacks(taken map[*billing.Bill]bool) (cases []Finding) {
	a := t.account
	// Heartbeats and cron runs may have models of their own, so each trigger is followed by itself.
	usual := map[marker.Trigger]*billing.Model{}
	seen, lastTried := 0, -1
	for _, failure := range a.Failures {
		next := a.FirstFrom(failure.Line + 1)
		// Of the failures in a row, the first is that of the model which was wanted.
		if next == len(a.Bills) || next == lastTried {
			continue
		}
		for lastTried = next; seen < next; seen++ {
			usual[a.Bills[seen].Turn.Trigger] = a.Bills[seen].Model
		}
		wanted, first := &a.Models[failure.TermsIndex], &a.Bills[next]
		trigger := first.Turn.Trigger
		isNoChange := first.Model == wanted || first.Model == usual[trigger] || first.Model.Is(t.Primary)
		if isNoChange || taken[first] || triggerAt(a.Turns, failure.Line) != trigger {
			continue
		}
		found := Finding{Kind: Fallback, Model: first.Model.Name, Usual: wanted.Name, Session: t.Found}
		hasMoved := func(other marker.Trigger) bool {
			// A kind of turn that has not run yet would have had the owner's model.
			return other == trigger || usual[other] == wanted || usual[other] == nil && trigger == marker.User
		}
		for _, bill := range stay(a.Bills[next:], hasMoved) {
			taken[bill] = true
			found.Cost += excess(bill, wanted)
		}
		cases = append(cases, found)
	}
	return cases
}

func triggerAt(turns []billing.Turn, line int) marker.Trigger {
	later, _ := slices.BinarySearchFunc(turns, line, func(t billing.Turn, line int) int { return t.Line - line })
	return turns[max(0, later-1)].Trigger
}

// stay returns the bills on the first one's model, of the triggers that moved to it, until a turn like its own has
// another. A model that does not last for two more turns was only standing in, and has none.
func stay(bills []billing.Bill, hasMoved func(marker.Trigger) bool) (onIt []*billing.Bill) {
	const fewestLaterTurns = 2
	first, laterTurns := &bills[0], 0
	for i := range bills {
		bill := &bills[i]
		if bill.Model != first.Model && bill.Turn.Trigger == first.Turn.Trigger {
			break
		}
		if bill.Model != first.Model || !hasMoved(bill.Turn.Trigger) {
			continue
		}
		onIt = append(onIt, bill)
		if bill.OpensTurn && i > 0 {
			laterTurns++
		}
	}
	if laterTurns < fewestLaterTurns {
		return nil
	}
	return onIt
}

// excess is what a bill that counts cost beyond the same on another model, or 0 where that is not known.
func excess(bill *billing.Bill, usual *billing.Model) float64 {
	if cost, isKnown := bill.CostOn(usual); isKnown && bill.Counts {
		return bill.Cost() - cost
	}
	return 0
}

// An agent is one of an installation's.
type agent struct{ installation, id string }

func (t *tally) agent() agent { return agent{t.Found.Installation, t.account.Agent} }

// primaryUse is when an agent's primary model was in use, in the sessions whose users had no other.
type primaryUse struct {
	model             *billing.Model
	byUsers, byAnyone span
}

// A span runs from first to last, in Unix milliseconds.
type span struct{ first, last int64 }

func (s *span) include(moment int64) {
	if s.first == 0 || moment < s.first {
		s.first = moment
	}
	s.last = max(s.last, moment)
}

// covers reports whether the primary was the agent's model at some moment. The config tells only what it is today.
// Heartbeats may have had it long before that, so users' turns are the better evidence.
func (p *primaryUse) covers(moment int64) bool {
	const pause = 24 * time.Hour
	use := p.byUsers
	if use.first == 0 {
		use = p.byAnyone
	}
	return use.first <= moment && moment <= use.last+pause.Milliseconds()
}

// otherModels finds the users' turns on a dearer model than the primary, apart from some that are explained already.
func otherModels(tallies []*tally, explained map[*billing.Bill]bool) (cases []Finding) {
	uses := map[agent]*primaryUse{}
	var strays []*tally
	for _, t := range tallies {
		switch {
		case t.Primary == prune.Model{}:
		case slices.ContainsFunc(t.cells, t.isOffPrimary):
			strays = append(strays, t)
		default:
			t.notePrimary(uses)
		}
	}
	for _, t := range strays {
		use := uses[t.agent()]
		if use == nil {
			continue
		}
		excesses := make([]float64, len(t.account.Models))
		for bill := range t.account.CountedOnBranch {
			isStray := bill.Turn.Trigger == marker.User && !bill.Model.Is(t.Primary)
			if isStray && use.covers(bill.Start) && !explained[bill] {
				excesses[bill.TermsIndex] += excess(bill, use.model)
			}
		}
		for i, cost := range excesses {
			cases = append(cases, Finding{
				Kind: OtherModel, Cost: cost, Model: t.account.Models[i].Name, Usual: use.model.Name, Session: t.Found,
			})
		}
	}
	return cases
}

func (t *tally) isOffPrimary(c *cell) bool {
	return c.trigger == string(marker.User) && !c.model.Is(t.Primary)
}

func (t *tally) notePrimary(uses map[agent]*primaryUse) {
	a := t.account
	index := slices.IndexFunc(a.Models, func(m billing.Model) bool { return m.Is(t.Primary) })
	use := uses[t.agent()]
	for i := range a.Bills {
		bill := &a.Bills[i]
		if bill.TermsIndex != index || bill.IsRepeat || bill.Start == 0 {
			continue
		}
		if use == nil {
			use = &primaryUse{model: bill.Model}
			uses[t.agent()] = use
		}
		use.byAnyone.include(bill.Start)
		if bill.Turn.Trigger == marker.User {
			use.byUsers.include(bill.Start)
		}
	}
}
