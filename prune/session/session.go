// Package session brings a found session to the point where requests can be made.
//
// [Load] reads its transcript, picks the release and settings, and reads the bills.
// [Collect] does that for many sessions on all cores. [Session.Next] then makes the
// next request, and a [Player] makes every past one.
package session

import (
	"cmp"
	"iter"
	"runtime"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/history"
	"prunectl/prune/request"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// Session is a loaded session. Close it when its report is made.
type Session struct {
	Found        *store.Session
	Transcript   *transcript.Transcript
	Config       *config.Resolved
	Conversation *history.Conversation
	Rates        *billing.Rates
	Ledger       *billing.Ledger
	// Routes has the route to each of the conversation's models.
	Routes []prune.Route
	// Warnings are about the session and its settings. Flaws are those which mean that it cannot be measured whole.
	Warnings []string
	Flaws    []prune.Flaw

	statedWindows bool
	askedAgain    func() []int32
}

// Error is a failure to read one session.
type Error struct {
	Found *store.Session
	Err   error
}

func (e *Error) Error() string { return e.Found.Location() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Load reads a session on all cores.
func Load(found *store.Session, configs *config.Loader) (*Session, error) {
	return load(found, configs, transcript.Options{Workers: runtime.GOMAXPROCS(0)}, false)
}

// Settings returns the settings in force for a session.
func Settings(found *store.Session, configs *config.Loader) (*config.Resolved, error) {
	t, _, resolved, err := open(found, configs, transcript.Options{Workers: runtime.GOMAXPROCS(0)})
	if err == nil {
		t.Close()
	}
	return resolved, err
}

func open(
	found *store.Session, configs *config.Loader, options transcript.Options,
) (*transcript.Transcript, *history.Conversation, *config.Resolved, error) {
	installed, err := configs.For(found.Installation)
	if err != nil {
		return nil, nil, nil, err
	}
	t, err := found.Read(options)
	if err != nil {
		return nil, nil, nil, &Error{found, store.Explain(err)}
	}
	release := releaseOf(installed, found, t)
	conversation := newConversation(t, release.Value)
	resolved, err := resolve(installed, release, found, t, conversation)
	if err != nil {
		t.Close()
	}
	return t, conversation, resolved, err
}

func newConversation(t *transcript.Transcript, release *prune.Release) *history.Conversation {
	source := history.Source{Texts: t.Text, Records: t.Record, HeaderBytes: t.HeaderBytes}
	return history.NewConversation(history.ActiveBranch(t.Entries), release, source)
}

func load(
	found *store.Session, configs *config.Loader, options transcript.Options, statedWindows bool,
) (*Session, error) {
	t, conversation, resolved, err := open(found, configs, options)
	if err != nil {
		return nil, err
	}
	s := &Session{
		Found: found, Transcript: t, Config: resolved, Conversation: conversation,
		Rates: billing.NewRates(conversation), statedWindows: statedWindows,
		askedAgain: findRepeatedCalls(conversation),
	}
	for _, model := range conversation.Models {
		s.Routes = append(s.Routes, s.Route(model))
	}
	walk := s.NewWalk(resolved.Settings)
	s.Ledger = billing.NewLedger(conversation, s.Rates, billing.LedgerOptions{
		TTL: resolved.InstalledTTL(),
		Sizes: func(i int) request.Sizes {
			_, sizes := walk.Measure(i)
			return sizes
		},
	})
	s.Warnings, s.Flaws = s.warnings()
	return s, nil
}

// Window returns a model's window.
func (s *Session) Window(model prune.Model) config.Sourced[int] {
	if s.statedWindows {
		return s.Config.StatedWindow(model)
	}
	return s.Config.Window(model)
}

// Route returns what the stages need to know about a model.
func (s *Session) Route(model prune.Model) prune.Route {
	route := s.Config.Route(model)
	route.WindowTokens = s.Window(model).Value
	return route
}

// RouteOf returns the route of a past request.
func (s *Session) RouteOf(request int) prune.Route {
	return s.Routes[s.Conversation.Requests[request].ModelIndex]
}

func (s *Session) newBuilder() *history.Builder {
	return s.Conversation.NewBuilder(s.Config.HistoryLimit.Value)
}

// Contexts yields the context of every past request.
func (s *Session) Contexts() iter.Seq2[int, *history.Context] { return s.newBuilder().All(s.Routes) }

// NewEngine returns an engine for the session's requests, with pruning off.
func (s *Session) NewEngine() *request.Engine { return request.New(s.Conversation, s.Rates.Of) }

// Close releases the transcript.
func (s *Session) Close() { s.Transcript.Close() }

// Err reports a failure to fetch text, which makes the reports since then unsound.
func (s *Session) Err() error {
	if err := s.Transcript.Err(); err != nil {
		return &Error{s.Found, err}
	}
	return nil
}

// ID returns the session's id: the database's, else the header's, else the file's name.
func (s *Session) ID() string {
	if s.Found.Place == store.InDatabase {
		return s.Found.ID
	}
	return cmp.Or(s.Transcript.ID, s.Found.ID)
}

// Updated is when the session last changed, in Unix milliseconds, or 0.
func (s *Session) Updated() int64 { return updated(s.Found, s.Transcript) }

func updated(found *store.Session, t *transcript.Transcript) int64 {
	if found.Updated == 0 && len(t.Entries) > 0 {
		return t.Entries[len(t.Entries)-1].Time
	}
	return found.Updated
}

// Describe fills in the model and last update of a session that has no record of them.
// One that cannot be read stays as it is.
func Describe(found *store.Session) {
	if found.Current {
		return
	}
	t, err := found.Read(transcript.Options{Workers: runtime.GOMAXPROCS(0)})
	if err != nil {
		return
	}
	defer t.Close()
	found.Updated, found.Model = updated(found, t), newConversation(t, prune.ReleaseOf(prune.July)).Model.ID
}
