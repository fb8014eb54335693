package whatif

import (
	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

// Setup is what a what-if needs to know of a session beside its account. It is plain data, and holds no text.
type Setup struct {
	Outline *billing.Outline
	// Owner is equal for the sessions of one agent of one installation, and "" where that is not known.
	Owner   string
	Version prune.Version
	// Routes has one for each of the conversation's models. Unlike a preview's, they say what is really pruned.
	Routes []prune.Route
	// Pruning is what OpenClaw has today.
	Pruning settings.Pruning
	// WorkspaceChars is the size of the workspace files in the system prompt, or 0 where that is not on record.
	WorkspaceChars int
}

// SetupOf reads the setup of a loaded session.
func SetupOf(s *session.Session, statement *billing.Statement) Setup {
	setup := Setup{Outline: s.Outline(statement), Version: s.Conversation.Release.Version, Pruning: s.Config.RealSettings()}
	if s.Found.Agent != "" {
		setup.Owner = s.Found.Installation + "\x00" + s.Found.Agent
	}
	for i, route := range s.Routes {
		route.Eligible = s.Config.Eligible(s.Conversation.Models[i])
		setup.Routes = append(setup.Routes, route)
	}
	if recorded := s.Found.SystemPrompt; recorded != nil {
		for _, file := range recorded.Files {
			setup.WorkspaceChars += file.Chars
		}
	}
	return setup
}

// ForSession returns a run of one loaded session, whose own book is given.
func ForSession(s *session.Session, book *billing.Book) *Run {
	return NewRun(book, []Setup{SetupOf(s, book.Accounts[0].Statement)})
}
