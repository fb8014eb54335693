package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"prunectl/prune/phrase"
)

// Filter is --agent, --since, --until and --exclude. The zero value holds everything.
type Filter struct {
	Agents []string
	// Since and Until are the first and last moments that are held, or zero.
	Since, Until time.Time
	// Exclude is applied apart from the rest, once copies are gone: those of an excluded session may lack its key.
	Exclude Exclusions
}

// IsSet reports whether --agent, --since or --until can leave anything out.
func (f Filter) IsSet() bool { return len(f.Agents) > 0 || !f.Since.IsZero() || !f.Until.IsZero() }

// Holds reports whether a time is within --since and --until.
// The time 0 is unknown and is held, so that a lack of dates hides nothing from a budget.
func (f Filter) Holds(unixMillis int64) bool {
	return !f.isTooOld(unixMillis) && (f.Until.IsZero() || unixMillis <= f.Until.UnixMilli())
}

func (f Filter) isTooOld(unixMillis int64) bool {
	return !f.Since.IsZero() && unixMillis != 0 && unixMillis < f.Since.UnixMilli()
}

// HoldsAgent reports whether --agent takes in an agent.
func (f Filter) HoldsAgent(agent string) bool { return len(f.Agents) == 0 || hasAgent(f.Agents, agent) }

// hasAgent ignores case, as OpenClaw does.
func hasAgent(agents []string, agent string) bool {
	return slices.ContainsFunc(agents, func(other string) bool { return strings.EqualFold(other, agent) })
}

// Apply moves to Filtered the sessions that can be left out without reading them.
func (f Filter) Apply(l *Listing) error {
	if err := f.check(l); err != nil {
		return err
	}
	l.Filter = f
	var kept []*Session
	for _, s := range l.Sessions {
		if f.HoldsAgent(s.Agent) && !f.isTooOld(s.lastChange()) {
			kept = append(kept, s)
		} else {
			l.Filtered = append(l.Filtered, s)
		}
	}
	l.Sessions = kept
	l.Skipped = slices.DeleteFunc(l.Skipped, func(skip Skip) bool {
		return skip.agent != "" && !f.HoldsAgent(skip.agent) || f.isTooOld(skip.hidesUntil)
	})
	return nil
}

func (f Filter) check(l *Listing) error {
	if !f.Since.IsZero() && !f.Until.IsZero() && f.Until.Before(f.Since) {
		return errors.New("--until is before --since, so nothing would be left; swap them")
	}
	if len(f.Agents) == 0 {
		return nil
	}
	agents := slices.Clone(l.agents)
	for _, s := range l.Sessions {
		agents = append(agents, s.Agent)
	}
	for _, skip := range l.Skipped {
		agents = append(agents, skip.agent)
	}
	slices.Sort(agents)
	agents = slices.DeleteFunc(slices.Compact(agents), func(agent string) bool { return agent == "" })
	for _, wanted := range f.Agents {
		if hasAgent(agents, wanted) {
			continue
		}
		problem := fmt.Errorf("--agent %s: there is no such agent; pick from %s", wanted, phrase.List(agents))
		if len(agents) == 0 {
			problem = fmt.Errorf("--agent %s: no session here is under agents/ in an installation; "+
				"leave the flag out", wanted)
		}
		return errors.Join(problem, Unreadable(l.Skipped))
	}
	return nil
}
