package tune

import (
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/session"
)

// Flaw is why a session is no evidence on pruning.
type Flaw uint8

// The flaws.
const (
	NoFlaw Flaw = iota
	NoRequests
	// NeverPruned: it is on no model that is both in use and pruned.
	NeverPruned
	NoUsage
	// Rough: its stored results are more than its bills can have held.
	Rough
	// MostlyRepeats: it is a fork, which would count a saving again and pass for a second witness to it.
	MostlyRepeats
	OtherRelease
)

// LeftOut is a session that the search for pruning settings does not use.
type LeftOut struct {
	Path string
	Flaw Flaw
}

// Obstacle is why no other pruning settings are tried. Its Flaw is that of the latest session, and NoFlaw for none.
type Obstacle struct {
	Flaw  Flaw
	Model prune.Model
	// Runtime names the other runtime that runs the session, if any.
	Runtime string
	// IsIneligible: OpenClaw never prunes the model in use. IsServerSide: it leaves that to the server.
	IsIneligible, IsServerSide bool
	// FormerSessions counts the sessions that could be pruned, but are on a provider that is no longer in use.
	FormerSessions int
}

// Exists reports whether there is an obstacle.
func (o Obstacle) Exists() bool { return o.Flaw != NoFlaw }

// chooseSessions picks the settings to start from, and the sessions that can speak for the models in use now.
func (s *Study) chooseSessions() (err error) {
	// A session that has ended speaks for its installation only where no other can.
	var ended, live []*surveyed
	for _, one := range s.sessions {
		if one.found.Ended {
			ended = append(ended, one)
		} else {
			live = append(live, one)
		}
	}
	byStanding := slices.Concat(ended, live)
	s.findProviders(byStanding)

	s.reference = byStanding[len(byStanding)-1]
	for _, one := range byStanding {
		if s.flawOf(one) == NoFlaw {
			s.reference = one
		}
	}
	if s.settings, err = session.Settings(s.reference.found, s.many.Configs); err != nil {
		return err
	}
	s.stateStoredHeartbeats()
	s.stateBilledRetention()
	if flaw := s.flawOf(s.reference); flaw != NoFlaw {
		s.obstacle = s.obstacleWith(flaw)
	}
	for _, one := range s.sessions {
		flaw := s.flawOf(one)
		if flaw == NoFlaw && prune.ReleaseOf(one.Setup.Version).Name != s.settings.Release.Value.Name {
			flaw = OtherRelease
		}
		// With nothing to try, the current settings are still priced on every session that has bills.
		if flaw == NoFlaw || s.obstacle.Exists() && len(one.Statement.Requests) > 0 {
			s.used = append(s.used, one)
		} else {
			s.leftOut = append(s.leftOut, LeftOut{one.found.Location(), flaw})
		}
	}
	return nil
}

// findProviders takes the provider of each agent's last session.
func (s *Study) findProviders(byStanding []*surveyed) {
	type agent struct{ installation, name string }
	seen := map[agent]bool{}
	for _, one := range slices.Backward(byStanding) {
		if owner := (agent{one.found.Installation, one.found.Agent}); !seen[owner] && one.InUse.ID != "" {
			seen[owner] = true
			s.providers = append(s.providers, strings.ToLower(one.InUse.Provider))
		}
	}
}

func (s *Study) hasTunedModel(one *surveyed) bool {
	routes := s.tunedRoutes(one.Setup.Routes, one.Models)
	return slices.ContainsFunc(routes, func(route prune.Route) bool { return route.Eligible })
}

func (s *Study) flawOf(one *surveyed) Flaw {
	repeats := 0
	for i := range one.account.Bills {
		if one.account.Bills[i].IsRepeat {
			repeats++
		}
	}
	switch {
	case one.Requests == 0:
		return NoRequests
	case !s.hasTunedModel(one):
		return NeverPruned
	case len(one.account.Bills) == 0:
		return NoUsage
	case one.IsRough:
		return Rough
	case 2*repeats > len(one.account.Bills):
		return MostlyRepeats
	}
	return NoFlaw
}

func (s *Study) obstacleWith(flaw Flaw) Obstacle {
	model := s.reference.InUse
	o := Obstacle{
		Flaw: flaw, Model: model, Runtime: s.settings.Runtime,
		IsIneligible: model.ID != "" && !s.settings.Eligible(model), IsServerSide: s.settings.Route(model).ServerSide,
	}
	for _, one := range s.sessions {
		isFormer := false
		for i, route := range one.Setup.Routes {
			isFormer = isFormer || route.Eligible && !s.isInUse(one.Models[i])
		}
		if isFormer && !s.hasTunedModel(one) {
			o.FormerSessions++
		}
	}
	return o
}
