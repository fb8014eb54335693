package tune

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/store"
	"prunectl/prune/whatif"
)

// Study is what is known of some sessions before anything is tried on them.
type Study struct {
	many session.Many
	all  *session.Collected[*surveyed]
	book *billing.Book
	uses []*use
	// sessions are those that have anything within the period, oldest first.
	sessions []*surveyed
	accounts map[*store.Session]*billing.Account

	// settings are those of the latest live session on a model that is in use. providers are those in use.
	settings  *config.Resolved
	reference *surveyed
	providers []string
	// used are the sessions on which pruning settings are tried, oldest first.
	used    []*surveyed
	leftOut []LeftOut
	// obstacle says why no other pruning settings are tried, if so.
	obstacle Obstacle

	// run is made when it is first needed. The rest is what pricing keeps, and pricing holds the lock.
	run       func() *whatif.Run
	pricing   sync.Mutex
	start     *start
	outcomes  map[string]*whatif.Outcome
	targets   map[prune.Model]*whatif.Target
	prunings  map[Choice]*settings.Pruning
	spared    map[Choice][]string
	firstUses map[Name]map[string]int64
}

// Open surveys the sessions.
func Open(ctx context.Context, many session.Many) (*Study, error) {
	many.Configs = many.Configs.AsOfToday(releasesOf(many.Listing))
	all, err := session.Collect(ctx, many, session.Selection{IndexAs: "tune"}, survey)
	if err != nil {
		return nil, err
	}
	s := &Study{
		many: many, all: all, accounts: map[*store.Session]*billing.Account{}, outcomes: map[string]*whatif.Outcome{},
		targets: map[prune.Model]*whatif.Target{}, prunings: map[Choice]*settings.Pruning{},
		spared: map[Choice][]string{}, firstUses: map[Name]map[string]int64{},
	}
	s.openBook()
	if len(s.sessions) == 0 {
		return nil, cmp.Or(all.Problem(), errors.New("the filters leave no session to tune on; widen them"))
	}
	s.uses = usesOf(s.book)
	s.shareWorkspaces()
	s.run = sync.OnceValue(s.newRun)
	return s, s.chooseSessions()
}

// releasesOf says what the databases of each installation tell of its release. Its archives and old files cannot know.
func releasesOf(listing *store.Listing) map[string]config.Evidence {
	evidence := map[string]config.Evidence{}
	for _, found := range slices.Concat(listing.Sessions, listing.Filtered) {
		if found.Installation != "" && found.IsFromDatabase() {
			told := config.Evidence{Database: true, Written: found.Written}
			evidence[found.Installation] = evidence[found.Installation].Plus(told)
		}
	}
	return evidence
}

func (s *Study) openBook() {
	var statements []*billing.Statement
	for _, one := range s.all.Results {
		statements = append(statements, one.Statement)
	}
	isInPeriod := s.many.Listing.Filter.Holds
	s.book = billing.NewBook(statements, isInPeriod)
	for i, one := range s.all.Results {
		one.found = s.all.Found[i]
		one.account = s.book.Accounts[i]
		s.accounts[one.found] = one.account
		startsInPeriod := func(r billing.Request) bool { return isInPeriod(r.Start) }
		if isInPeriod(one.Updated) || slices.ContainsFunc(one.Statement.Requests, startsInPeriod) {
			s.sessions = append(s.sessions, one)
		}
	}
	slices.SortStableFunc(s.sessions, func(a, b *surveyed) int { return cmp.Compare(a.Updated, b.Updated) })
}

func (s *Study) newRun() *whatif.Run {
	setups := make([]whatif.Setup, len(s.all.Results))
	for i, one := range s.all.Results {
		setups[i] = one.Setup
		setups[i].Routes = s.tunedRoutes(one.Setup.Routes, one.Models)
	}
	return whatif.NewRun(s.book, setups)
}

// tunedRoutes are a session's routes, of which only those to a provider that is still in use are pruned.
func (s *Study) tunedRoutes(routes []prune.Route, models []prune.Model) []prune.Route {
	routes = slices.Clone(routes)
	for i := range routes {
		routes[i].Eligible = routes[i].Eligible && !routes[i].ServerSide && s.isInUse(models[i])
	}
	return routes
}

func (s *Study) isInUse(model prune.Model) bool {
	return slices.Contains(s.providers, strings.ToLower(model.Provider))
}

// Unprune returns the bills of one of the study's sessions, which has been loaded again, with pruning off.
func (s *Study) Unprune(loaded *session.Session) *whatif.Unpruned {
	return whatif.Unprune(loaded, s.accounts[loaded.Found])
}

// Bill adds up the bills of all the sessions.
func (s *Study) Bill() *billing.Totals { return &s.book.Totals }

// Sessions counts them.
func (s *Study) Sessions() int { return len(s.sessions) }

// Examples are the sessions to show while tuning by hand, first those from which pruning can take the most.
func (s *Study) Examples() (examples []*store.Session) {
	byInterest := slices.Clone(s.sessions)
	slices.Reverse(byInterest)
	slices.SortStableFunc(byInterest, func(a, b *surveyed) int { return b.PrunableChars - a.PrunableChars })
	for _, one := range byInterest {
		examples = append(examples, one.found)
	}
	return examples
}

// Problem says what could not be read, if anything.
func (s *Study) Problem() error { return s.all.Problem() }

// Configs loads a session as the study does, under the release that its installation has today.
func (s *Study) Configs() *config.Loader { return s.many.Configs }
