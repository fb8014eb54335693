package whatif

import (
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

// Setup is what a what-if needs to know of a session beside its account. It is plain data, and holds no text.
type Setup struct {
	Outline *billing.Outline
	// Owner is equal for the sessions of one agent of one installation, and "" where that is not known.
	Owner   string
	Version prune.Version
	// Routes has one for each of the conversation's models.
	Routes []prune.Route
	// Pruning is what OpenClaw has today.
	Pruning settings.Pruning
	// Primary is the agent's configured model, if any. Retentions and WindowLimits are what the config gives models.
	Primary      prune.Model
	Retentions   config.PerModel[time.Duration]
	WindowLimits config.PerModel[int]
	// WorkspaceChars is the size of the workspace files in the system prompt, or 0 where that is not on record.
	WorkspaceChars int
}

// SetupOf reads the setup of a loaded session.
func SetupOf(s *session.Session, statement *billing.Statement) Setup {
	setup := Setup{
		Outline: s.Outline(statement), Version: s.Conversation.Release.Version,
		Routes: RoutesOf(s), Pruning: s.Config.RealSettings(),
		Retentions: s.Config.Retentions(), WindowLimits: s.Config.WindowLimits(s.Conversation.Models),
	}
	setup.Primary, _ = s.Config.PrimaryModel()
	if s.Config.ModeAssumed && !s.Conversation.PruningWasOn {
		// A saving must not rest on a guess that the transcript speaks against.
		setup.Pruning.Mode = settings.ModeOff
	}
	if s.Found.Agent != "" {
		setup.Owner = s.Found.Installation + "\x00" + s.Found.Agent
	}
	if recorded := s.Found.SystemPrompt; recorded != nil {
		for _, file := range recorded.Files {
			setup.WorkspaceChars += file.Chars
		}
	}
	return setup
}

// RoutesOf returns a session's routes as they really are. Under a preview, its own take every model to be pruned.
func RoutesOf(s *session.Session) []prune.Route {
	routes := slices.Clone(s.Routes)
	for i, model := range s.Conversation.Models {
		routes[i].Eligible = s.Config.Eligible(model)
	}
	return routes
}

// ForSession returns a run of one loaded session, whose own book is given.
func ForSession(s *session.Session, book *billing.Book) *Run {
	return NewRun(book, []Setup{SetupOf(s, book.Accounts[0].Statement)})
}
