package history

import (
	"slices"

	"prunectl/prune"
)

// channelLimit returns what a channel's limit on user messages leaves of the history. A limit of 0 leaves all.
func (s *settler) channelLimit(limit int) excerpt {
	all := excerpt{of: s, from: s.history.First(), to: s.history.End()}
	if limit <= 0 {
		return all
	}
	users := s.users.All()
	keep := min(len(users), limit)
	if s.Release.LimitsHistoryInSteps {
		most := (3*limit + 1) / 2
		keep = len(users)
		if len(users) > most {
			keep = limit + (len(users)-limit)%(most-limit+1)
		}
	}
	if keep == len(users) {
		return all
	}
	limited := excerpt{of: s, from: users[len(users)-keep], to: all.to}
	if first := all.at(all.from); first.Role == prune.RoleCompaction {
		limited.summary = first
	}
	return limited
}

// An excerpt is a settler's history from one place up to another.
type excerpt struct {
	of       *settler
	from, to int
	// summary, unless it is nil, stays all the same. It takes the place just before from.
	summary *prune.Message
}

func (e excerpt) first() int {
	if e.summary != nil {
		return e.from - 1
	}
	return e.from
}

// leftOut counts the messages of the history that the excerpt lacks.
func (e excerpt) leftOut() int { return e.first() - e.of.history.First() }

func (e excerpt) at(place int) *prune.Message {
	if place < e.from {
		return e.summary
	}
	return *e.of.history.At(place)
}

func (e excerpt) messages(from, to int) []*prune.Message {
	if from < e.from && from < to {
		return slices.Concat([]*prune.Message{e.summary}, e.of.history.Between(e.from, to))
	}
	return e.of.history.Between(from, to)
}

// overlapWith returns what an excerpt is known to have in common with one of the history just before.
func (e excerpt) overlapWith(previous excerpt) Overlap {
	from := max(e.of.unchanged.from, e.from, previous.from)
	kept := e.of.unchanged.to - from
	if e.of != previous.of || kept <= 0 {
		return Overlap{}
	}
	return Overlap{OldHead: from - previous.first(), Head: from - e.first(), Kept: kept}
}
