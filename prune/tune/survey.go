package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/replay"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// evidence is the sessions that the search will use.
type evidence struct {
	sessions []*store.Session
	// settings are those of the latest of them.
	settings *config.Resolved
	// flaw is what is wrong with these sessions, when none is sound.
	flaw             flaw
	requests, billed int
	unit             billing.Unit
	refetched        []replay.ToolCount
	skipped          []store.Skip
	warnings         []string
}

// A flaw keeps a session out of the search, unless no session is better. Later flaws are worse.
type flaw int

const (
	sound flaw = iota
	partlyIneligible
	rough
	unbilled
	serverSide
	ineligible
	noRequests
)

var flawReasons = [...]string{
	partlyIneligible: "some of its rounds would fall on a provider that OpenClaw never prunes",
	rough:            "its stored tool results are more than its bills can have held",
	unbilled:         "it has no usage on record",
	serverSide:       "clearing is left to Anthropic's server",
	ineligible:       "OpenClaw never prunes its provider",
	noRequests:       "it has no request to a model",
}

type surveyed struct {
	found            *store.Session
	err              error
	settings         *config.Resolved
	flaw             flaw
	updated          int64
	requests, billed int
	unit             billing.Unit
	refetched        []replay.ToolCount
	warnings         []string
}

func survey(ctx context.Context, options Options) (*evidence, error) {
	all := make([]surveyed, len(options.Listing.Sessions))
	err := session.Each(ctx, options.Listing.Sessions, options.Configs, session.EveryRequest, func(i int, s *session.Session, err error) {
		if all[i].err = err; err == nil {
			all[i] = surveyOne(s)
		}
	})
	if err != nil {
		return nil, err
	}
	e := &evidence{unit: billing.Dollars, skipped: append([]store.Skip{}, options.Listing.Skipped...)}
	var readable []surveyed
	for _, s := range all {
		if failure, ok := errors.AsType[*session.Error](s.err); ok {
			e.skipped = append(e.skipped, failure.Skip())
		} else if s.err != nil {
			return nil, s.err
		} else {
			readable = append(readable, s)
		}
	}
	if len(readable) == 0 {
		return nil, errors.Join(store.Unreadable(e.skipped),
			errors.New("no sessions were found to tune on; give a .jsonl transcript or a folder that holds some, or try --demo"))
	}
	e.choose(readable)
	e.warnings = session.Distinct(e.warnings)
	return e, nil
}

func surveyOne(s *session.Session) surveyed {
	// Pruning all that any candidate could shows every tool that might be fetched again.
	eager := s.Config.Settings
	eager.Mode, eager.TTL, eager.SoftTrimRatio = prune.ModeCacheTTL, usualTTLs[0], 0
	player, refetches := replay.NewPlayer(s), replay.NewRefetches(s.Timeline)
	flaw := flawOf(s)
	player.Play(eager, func(step *replay.Step) bool {
		refetches.Observe(player.Pruner, step)
		if step.Verdict.Pruned() && flaw == sound && !s.Config.Eligible(*s.Timeline.Requests[step.Index].Model()) {
			flaw = partlyIneligible
		}
		return true
	})
	return surveyed{
		found: s.Found, err: s.Err(), settings: s.Config, flaw: flaw, updated: s.Updated(),
		requests: len(s.Timeline.Requests), billed: s.Ledger.Billed, unit: s.Ledger.Unit,
		refetched: refetches.ByTool(), warnings: s.AllWarnings(),
	}
}

func flawOf(s *session.Session) flaw {
	route := noRequests
	for i, model := range s.Timeline.Models {
		switch {
		case !s.Config.Eligible(model):
			route = min(route, ineligible)
		case s.Routes[i].ServerSide:
			route = min(route, serverSide)
		default:
			route = sound
		}
	}
	switch {
	case route != sound:
		return route
	case s.Ledger.Billed == 0:
		return unbilled
	case s.Ledger.Rough:
		return rough
	}
	return sound
}

// choose keeps the least flawed sessions of one release.
func (e *evidence) choose(all []surveyed) {
	best := slices.MinFunc(all, func(a, b surveyed) int { return cmp.Or(cmp.Compare(a.flaw, b.flaw), cmp.Compare(b.updated, a.updated)) })
	e.settings, e.flaw = best.settings, best.flaw
	release, refetched := e.settings.Release.Value, map[string]int{}
	for _, s := range all {
		e.warnings = append(e.warnings, s.warnings...)
		switch {
		case s.flaw != e.flaw:
			e.skipped = append(e.skipped, store.Skip{Path: s.found.Location(), Reason: flawReasons[s.flaw]})
			continue
		case s.settings.Release.Value.Version != release.Version:
			reason := fmt.Sprintf("it is from another release; --engine %s includes it", release.Name)
			e.skipped = append(e.skipped, store.Skip{Path: s.found.Location(), Reason: reason})
			continue
		}
		e.sessions, e.requests, e.billed = append(e.sessions, s.found), e.requests+s.requests, e.billed+s.billed
		if s.unit != billing.Dollars {
			e.unit = s.unit
		}
		for _, tool := range s.refetched {
			refetched[tool.Tool] += tool.Count
		}
	}
	e.refetched = replay.Rank(refetched)
}
