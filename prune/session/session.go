// Package session brings a found session to the point where requests can be made.
//
// [Load] reads its transcript, picks the release and settings, builds every
// context and reads the bills. [Each] does that for many sessions on all cores.
package session

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// Session is a loaded session. Close it when its reports have been written.
type Session struct {
	Found      *store.Session
	Transcript *transcript.Transcript
	Config     *config.Resolved
	Timeline   *prune.Timeline
	Ledger     *billing.Ledger
	// Routes has the route to each of the timeline's models.
	Routes []prune.Route
	// Warnings are about this session. Those about the settings are in Config.
	Warnings []string
}

// Error is a failure to read one session.
type Error struct {
	Found *store.Session
	Err   error
}

func (e *Error) Error() string { return e.Found.Location() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Skip lists the failure in a report. A folder may hold other logs; a file that the user named must be a session.
func (e *Error) Skip() store.Skip {
	if other, ok := errors.AsType[*transcript.NotASessionError](e.Err); ok && !e.Found.Named {
		return store.Skip{Path: e.Found.Location(), Reason: other.Kind}
	}
	return store.Skip{Path: e.Found.Location(), Reason: e.Err.Error(), Unreadable: true}
}

// Scope is what a session is loaded for.
type Scope uint8

// The scopes, quickest first.
const (
	// SettingsOnly stops once Config is known. Such a session has no timeline, ledger or warnings.
	SettingsOnly Scope = iota
	// NextRequest leaves out costs and most past contexts. Such a session cannot be replayed.
	NextRequest
	EveryRequest
)

// Load reads a session on all cores.
func Load(found *store.Session, configs *config.Loader, scope Scope) (*Session, error) {
	return load(found, configs, scope, runtime.GOMAXPROCS(0))
}

func load(found *store.Session, configs *config.Loader, scope Scope, workers int) (*Session, error) {
	settings, err := configs.For(found.Installation)
	if err != nil {
		return nil, err
	}
	t, err := found.Read(transcript.Options{Workers: workers, Costs: scope == EveryRequest})
	if err != nil {
		return nil, &Error{found, store.Explain(err)}
	}
	s := &Session{Found: found, Transcript: t}
	release := releaseOf(settings, found, t)
	conversation := prune.NewConversation(prune.ActiveBranch(t.Entries), release.Value, t.Text)
	if s.Config, err = resolve(settings, release, found, conversation); err != nil {
		s.Close()
		return nil, err
	}
	if scope == SettingsOnly {
		return s, nil
	}
	s.buildTimeline(conversation, scope, workers, billing.Record{Marked: t.HasMarks, TTL: settings.InstalledTTL, CacheLife: s.Config.CacheLife})
	for _, model := range conversation.Models {
		s.Routes = append(s.Routes, s.Config.Route(model))
	}
	s.warn()
	return s, nil
}

func (s *Session) buildTimeline(conversation *prune.Conversation, scope Scope, workers int, record billing.Record) {
	var cuts prune.Cuts
	var group sync.WaitGroup
	if route := s.Config.Route(conversation.Model); workers > 1 {
		group.Go(func() { cuts = conversation.MeasureCuts(&s.Config.Settings, route) })
	}
	rates, isAnchor := billing.NewRates(conversation), billing.Anchors(conversation)
	s.Timeline = conversation.Contexts(rates.Tokens, func(i int) bool { return scope == EveryRequest || isAnchor(i) })
	s.Ledger = billing.NewLedger(s.Timeline, rates, record)
	group.Wait()
	s.Timeline.Cuts = cuts
}

// Describe fills in the model and last update of a session that has no record of them. One that cannot be read stays as it is.
func Describe(found *store.Session) {
	if found.Current {
		return
	}
	t, err := found.Read(transcript.Options{Workers: runtime.GOMAXPROCS(0)})
	if err != nil {
		return
	}
	defer t.Close()
	found.Updated = (&Session{Found: found, Transcript: t}).Updated()
	found.Model = prune.NewConversation(prune.ActiveBranch(t.Entries), prune.Releases[0], t.Text).Model.ID
}

// Close releases the transcript.
func (s *Session) Close() { s.Transcript.Close() }

// Err reports a failure to fetch text, which makes the reports since then unsound.
func (s *Session) Err() error {
	if err := s.Transcript.Err(); err != nil {
		return &Error{s.Found, err}
	}
	return nil
}

// Warning words a warning so that it names the session.
func (s *Session) Warning(format string, args ...any) string {
	return s.Found.Location() + ": " + fmt.Sprintf(format, args...)
}

func (s *Session) warn() {
	add := func(format string, args ...any) { s.Warnings = append(s.Warnings, s.Warning(format, args...)) }
	for _, warning := range s.Transcript.Warnings {
		add("%s", warning)
	}
	t := s.Timeline
	if t.Branch.BrokenAt > 0 {
		add("the branch breaks off at line %d, whose parent is unknown; as in OpenClaw, %s %s out of the context",
			t.Branch.BrokenAt, phrase.Int(t.Branch.FellOut), phrase.Agree(t.Branch.FellOut, "entry falls", "entries fall"))
	}
	if t.Next.IsEmpty() {
		add("the context is empty: no message on the active branch would be sent")
	}
	for i := range slices.Backward(t.Requests) {
		r := &t.Requests[i]
		if prompt, window := int(r.Reply.Reply.Tokens.Prompt()), s.Routes[r.ModelIndex].WindowTokens; prompt > window {
			add("line %d was billed for %s tokens, more than the window of %s in use; give the real one with --window",
				r.Reply.Line, phrase.Int(prompt), phrase.Int(window))
			break
		}
	}
}

// Updated is when the session last changed, in Unix milliseconds, or 0.
func (s *Session) Updated() int64 {
	if entries := s.Transcript.Entries; s.Found.Updated == 0 && len(entries) > 0 {
		return entries[len(entries)-1].Time
	}
	return s.Found.Updated
}

// Distinct joins lists of warnings, keeping the first of each.
func Distinct(lists ...[]string) []string {
	distinct, seen := []string{}, map[string]bool{}
	for _, warning := range slices.Concat(lists...) {
		if !seen[warning] {
			distinct, seen[warning] = append(distinct, warning), true
		}
	}
	return distinct
}

// AllWarnings returns the warnings about the settings and about the session.
func (s *Session) AllWarnings() []string {
	return Distinct(s.Config.Warnings, s.Found.Warnings, s.Warnings)
}
