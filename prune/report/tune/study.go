package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/store"
	"prunectl/prune/whatif"
)

// Study is what is known of some sessions before anything is tried on them.
type Study struct {
	many session.Many
	all  *session.Collected[*surveyed]

	book      *billing.Book
	accounts  map[*store.Session]*billing.Account
	isBilled  bool
	retention *billing.Retention

	// settings are those of the latest live session on a model that is in use. providers are those in use.
	settings  *config.Resolved
	example   *store.Session
	providers []string
	// used are the sessions on which pruning settings are tried, oldest first.
	used    []*surveyed
	leftOut []store.Skip
	// obstacle says why no other pruning settings are tried, if so.
	obstacle string
}

type surveyed struct {
	found     *store.Session
	id        string
	settings  *config.Resolved
	statement *billing.Statement
	models    []prune.Model
	updated   int64
	requests  int
	// account is set once all the sessions are read.
	account   *billing.Account
	isRough   bool
	refetched map[string]int
}

// Open surveys the sessions.
func Open(ctx context.Context, many session.Many) (*Study, error) {
	many.Configs = many.Configs.AsOfToday(releasesOf(many.Listing))
	all, err := session.Collect(ctx, many, session.Selection{ByLastUpdate: true}, survey)
	switch {
	case err != nil:
		return nil, err
	case len(all.Results) == 0:
		return nil, cmp.Or(all.Problem(), errors.New("the filters leave no session to tune on; widen them"))
	}
	s := &Study{many: many, all: all}
	s.readBills()
	s.chooseSessions()
	return s, nil
}

// releasesOf says what the databases of each installation tell of its release. Its archives and old files cannot know.
func releasesOf(listing *store.Listing) map[string]config.Evidence {
	evidence := map[string]config.Evidence{}
	for _, found := range slices.Concat(listing.Sessions, listing.Filtered) {
		if found.Installation != "" && found.IsFromDatabase() {
			evidence[found.Installation] = evidence[found.Installation].Plus(config.Evidence{Database: true, Written: found.Written})
		}
	}
	return evidence
}

func survey(s *session.Session) *surveyed {
	// Pruning all that any candidate could shows every tool that might be fetched again.
	eager := s.Config.Settings
	eager.Mode, eager.TTL, eager.SoftTrimRatio = settings.ModeCacheTTL, usualTTLs[0], 0
	book := s.Book()
	player := whatif.Unprune(s, book.Accounts[0]).NewPruner()
	player.Play(s.Contexts(), eager, nil)
	return &surveyed{
		found: s.Found, id: s.ID(), settings: s.Config, statement: book.Accounts[0].Statement, models: s.Conversation.Models, updated: s.Updated(),
		requests: len(s.Conversation.Requests), isRough: player.IsRough(), refetched: player.Refetched(),
	}
}

func (s *Study) readBills() {
	var statements []*billing.Statement
	for _, one := range s.all.Results {
		statements = append(statements, one.statement)
	}
	s.book = billing.NewBook(statements, func(int64) bool { return true })
	s.accounts = map[*store.Session]*billing.Account{}
	for i, one := range s.all.Results {
		one.account = s.book.Accounts[i]
		s.accounts[one.found] = one.account
	}
	s.isBilled, s.retention = s.book.Requests > 0, billing.NewRetention(s.book.Accounts)
}

// Unprune returns the bills of one of the study's sessions, which has been loaded again, with pruning off.
func (s *Study) Unprune(loaded *session.Session) *whatif.Unpruned {
	return whatif.Unprune(loaded, s.accounts[loaded.Found])
}

// Unit is what the study's costs are in.
func (s *Study) Unit() billing.Unit { return s.book.Unit }

// BaseCost is the bill of all the sessions.
func (s *Study) BaseCost() float64 { return s.book.Cost }

// Sessions counts them.
func (s *Study) Sessions() int { return len(s.all.Results) }

// Example is the session to show while tuning by hand: the latest on which pruning is tried, else the latest.
func (s *Study) Example() *store.Session { return s.example }

// Problem says what could not be read, if anything.
func (s *Study) Problem() error { return s.all.Problem() }

// Configs loads a session as the study does, under the release that its installation has today.
func (s *Study) Configs() *config.Loader { return s.many.Configs }

// modelInUse is the agent's configured model, else the one that its session would ask next.
func (one *surveyed) modelInUse() prune.Model {
	primary, _ := one.settings.PrimaryModel()
	return cmp.Or(primary, one.settings.Model)
}

func (one *surveyed) standing() int {
	if one.found.Ended {
		return 0
	}
	return 1
}

// chooseSessions keeps those that can speak for the models in use now, under one release.
func (s *Study) chooseSessions() {
	byAge := slices.SortedStableFunc(slices.Values(s.all.Results), func(a, b *surveyed) int { return cmp.Compare(a.updated, b.updated) })
	// A session that has ended speaks for its installation only where no other can.
	byStanding := slices.SortedStableFunc(slices.Values(byAge), func(a, b *surveyed) int { return a.standing() - b.standing() })
	type agent struct{ installation, name string }
	seen := map[agent]bool{}
	for _, one := range slices.Backward(byStanding) {
		if owner := (agent{one.found.Installation, one.found.Agent}); !seen[owner] && one.modelInUse().ID != "" {
			seen[owner], s.providers = true, append(s.providers, strings.ToLower(one.modelInUse().Provider))
		}
	}

	latest := byStanding[len(byStanding)-1]
	s.settings, s.example, s.obstacle = latest.settings, latest.found, s.obstacleFor(latest)
	for _, one := range byStanding {
		if s.flawOf(one) == "" {
			s.settings, s.example, s.obstacle = one.settings, one.found, ""
		}
	}
	for _, one := range byAge {
		flaw := s.flawOf(one)
		if name := s.settings.Release.Value.Name; flaw == "" && one.settings.Release.Value.Name != name {
			flaw = fmt.Sprintf("it is from another release; --engine %s includes it", name)
		}
		// With nothing to try, the current settings are still priced on every session that has bills.
		if flaw == "" || s.obstacle != "" && len(one.statement.Requests) > 0 {
			s.used = append(s.used, one)
		} else {
			s.leftOut = append(s.leftOut, store.Skip{Path: one.found.Location(), Reason: "for pruning, as " + flaw})
		}
	}
}

// isTuned reports whether pruning settings are tried on a session's requests to a model.
func (s *Study) isTuned(resolved *config.Resolved, model prune.Model) bool {
	return slices.Contains(s.providers, strings.ToLower(model.Provider)) && resolved.Eligible(model) && !resolved.Route(model).ServerSide
}

func (s *Study) hasTunedModel(one *surveyed) bool {
	return slices.ContainsFunc(one.models, func(model prune.Model) bool { return s.isTuned(one.settings, model) })
}

// flawOf says why a session is no evidence on pruning, or is "".
func (s *Study) flawOf(one *surveyed) string {
	switch {
	case one.requests == 0:
		return "it has no request to a model"
	case !s.hasTunedModel(one):
		return "it is on no model that is both in use and pruned by OpenClaw"
	case len(one.statement.Requests) == 0:
		return "it has no usage on record"
	case one.isRough:
		return "its stored tool results are more than its bills can have held"
	case one.isMostlyRepeats():
		return "it mostly repeats an older session, as a fork does"
	}
	return ""
}

// isMostlyRepeats finds a copy, which would count the same saving again and pass for a second witness to it.
func (one *surveyed) isMostlyRepeats() bool {
	repeats := 0
	for i := range one.account.Bills {
		if one.account.Bills[i].IsRepeat {
			repeats++
		}
	}
	return 2*repeats > len(one.statement.Requests)
}

// formerProviders counts, in a note, the sessions that could be pruned but are on a provider which is no longer in use.
func (s *Study) formerProviders() []string {
	count := 0
	for _, one := range s.all.Results {
		isFormer := func(model prune.Model) bool {
			return one.settings.Eligible(model) && !slices.Contains(s.providers, strings.ToLower(model.Provider))
		}
		if slices.ContainsFunc(one.models, isFormer) && !s.hasTunedModel(one) {
			count++
		}
	}
	if count == 0 {
		return []string{}
	}
	return []string{fmt.Sprintf("That goes by the model in use: the config's, else the latest session's. It leaves out %s on a provider that is pruned but no longer in use.",
		phrase.Count(count, "session"))}
}

func (s *Study) obstacleFor(latest *surveyed) string {
	model := latest.modelInUse()
	switch {
	case model.ID != "" && !latest.settings.Eligible(model):
		return "Pruning settings have no effect: " + report.NeverPruned(latest.settings, model) + "."
	case latest.settings.Route(model).ServerSide:
		return "Pruning settings have no effect: with an Anthropic API key, this release leaves clearing to the server."
	}
	return "There is too little evidence on pruning, as no session can be used: " + s.flawOf(latest) + "."
}
