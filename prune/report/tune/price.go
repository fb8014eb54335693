package tune

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune/settings"
	"prunectl/prune/whatif"
)

// price returns the bill with some choices made on top of the start.
func (s *Study) price(choices []Choice) *whatif.Outcome {
	const mostKept = 1000
	choices = gentlestFirst(choices)
	var key strings.Builder
	for _, c := range choices {
		key.WriteString(c.String() + "\x00")
		if c.pruning != nil {
			key.WriteString(nameOf(c.pruning))
		}
	}
	if known := s.outcomes[key.String()]; known != nil {
		return known
	}
	outcome := s.run().TryEach(func(i int) whatif.Changes { return s.changesTo(s.all.Results[i], choices) })
	if len(s.outcomes) == mostKept {
		clear(s.outcomes)
	}
	s.outcomes[key.String()] = &outcome
	return &outcome
}

// changesTo leaves out of a session's changes what its config has already.
func (s *Study) changesTo(one *surveyed, choices []Choice) whatif.Changes {
	changes := s.statedChanges(one, s.start.alreadySet)
	for _, c := range choices {
		if !s.leavesAlone(c, one) {
			c.kind().apply(s, &changes, c)
		}
	}
	if changes.MainModel != nil {
		// Jobs that are set to a model do not follow the main one.
		changes.HeartbeatModel = cmp.Or(changes.HeartbeatModel, s.target(one.Stated.HeartbeatModel))
		changes.SubagentModel = cmp.Or(changes.SubagentModel, s.target(one.Stated.SubagentModel))
	}
	return changes
}

// leavesAlone reports whether a choice would change nothing in the config of a session's agent.
func (s *Study) leavesAlone(c Choice, one *surveyed) bool {
	stated, isStated := c.kind().statedIn(&one.Stated)
	switch {
	case !isStated || isStatedByModel(c.Name, one):
		return false
	case c.Name == HeartbeatModel, c.Name == SubagentModel:
		return stated.covers(c) || slices.Contains(s.agentsSparedBy(c), one.found.Agent)
	}
	return stated.covers(c)
}

// pruningOf returns the settings of a choice of pruning. One that gives only a ttl keeps the other settings.
func (s *Study) pruningOf(c Choice) *settings.Pruning {
	if c.pruning != nil {
		return c.pruning
	}
	if s.prunings[c] == nil {
		pruning := s.settings.Settings
		pruning.Mode = settings.ModeOff
		if c.Duration > 0 {
			pruning.Mode, pruning.TTL = settings.ModeCacheTTL, c.Duration
		}
		s.prunings[c] = &pruning
	}
	return s.prunings[c]
}
