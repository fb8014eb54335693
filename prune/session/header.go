package session

import (
	"cmp"
	"fmt"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/store"
)

// Header says which session a report is on, and what it assumed.
type Header struct {
	Engine  string   `json:"engine"`
	Session Identity `json:"session"`
	Window  Window   `json:"window"`
	// Preview: pruning is shown as if it were on and the provider eligible.
	Preview          bool `json:"preview"`
	ProviderEligible bool `json:"providerEligible"`
}

// Identity names a session and its model.
type Identity struct {
	ID       string `json:"id"`
	Key      string `json:"key"`
	Path     string `json:"path"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	// Name is what people call the session.
	Name string `json:"-"`
}

// Window is a context window and where its size came from.
type Window struct {
	Tokens int    `json:"tokens"`
	Source string `json:"source"`
}

// ID returns the session's id: the database's, else the header's, else the file's name.
func (s *Session) ID() string {
	if s.Found.Place == store.InDatabase {
		return s.Found.ID
	}
	return cmp.Or(s.Transcript.ID, s.Found.ID)
}

// Header describes the session as it is on a model.
func (s *Session) Header(model prune.Model) Header {
	window := s.Config.Window(model)
	name := s.Found.Name()
	if name == "-" {
		name = s.Found.Location()
	}
	return Header{
		Engine:  s.Timeline.Release.Name,
		Session: Identity{s.ID(), s.Found.Key, s.Found.Path, model.Provider, model.ID, name},
		Window:  Window{window.Value, window.Source},
		Preview: s.Config.Preview, ProviderEligible: s.Config.Eligible(model),
	}
}

// Caveat begins a report whose preview cannot come true as things stand. It is "" for any other.
// pruned says whether the report shows a prune.
func (s *Session) Caveat(model prune.Model, pruned bool) string {
	switch {
	case !s.Config.Preview || model.ID == "":
		return ""
	case !s.Config.Eligible(model):
		return fmt.Sprintf("OpenClaw never prunes %s. If it did:", model)
	case pruned && s.Config.Sources[prune.KeyMode] == config.SourcePreview:
		return fmt.Sprintf("OpenClaw prunes %s only with mode cache-ttl. If that is set:", model)
	}
	return ""
}
