package tune

import (
	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/store"
	"prunectl/prune/whatif"
)

// facts are all that a study keeps of one session. They are plain data, and hold no text.
type facts struct {
	ID        string
	Updated   int64
	Statement *billing.Statement
	Setup     whatif.Setup
	// Models are those of the setup's routes.
	Models []prune.Model
	// Requests counts those of the branch, billed or not.
	Requests int
	// InUse is the agent's configured model, else the one that the session would ask next.
	InUse prune.Model
	// Stated is what the agent's config says of the options.
	Stated config.Edits
	// WasPruning: OpenClaw had pruning on for some of it. IsRough: its results are more than its bills can have held.
	WasPruning, IsRough bool
	// Refetched counts, by tool, the results that the agent would fetch again under the most eager pruning.
	Refetched map[string]int
	// PrunableChars is the most that such pruning takes from one request.
	PrunableChars int
	// MessagesInRounds adds up the contexts of its rounds under such pruning, which is what a replay's time goes by.
	MessagesInRounds int
}

// surveyed is a session of a study.
type surveyed struct {
	facts
	found   *store.Session   `index:"-"`
	account *billing.Account `index:"-"`
	// ownersSystemTokens is the system prompt of the owner's turns with its agent, or 0 where no session shows it.
	ownersSystemTokens float64 `index:"-"`
}

func survey(s *session.Session) *surveyed {
	statement := s.Statement()
	f := facts{
		ID: s.ID(), Updated: s.Updated(), Statement: statement, Setup: whatif.SetupOf(s, statement),
		Models:   s.Conversation.Models,
		Requests: len(s.Conversation.Requests), InUse: modelInUse(s.Config), WasPruning: s.Conversation.PruningWasOn,
	}
	f.Stated = s.Config.Stated(append([]prune.Model{f.InUse}, f.Models...)...)

	// Pruning all that any candidate could shows every tool that might be fetched again.
	eager := s.Config.Settings
	eager.Mode, eager.TTL, eager.SoftTrimRatio = settings.ModeCacheTTL, usualTTLs[0], 0
	player, gauge := session.NewPlayer(s), s.Ledger.NewGauge()
	player.Play(s.Contexts(), eager, func(step *session.Step) bool {
		gauge.Add(step.Index, step.Results.Tokens)
		if step.RanRound() {
			f.MessagesInRounds += len(step.Context.Messages)
		}
		if f.Setup.Routes[s.Conversation.Requests[step.Index].ModelIndex].Eligible {
			f.PrunableChars = max(f.PrunableChars, step.Withheld.Chars)
		}
		return true
	})
	f.IsRough, f.Refetched = gauge.IsRough(), player.Refetched()
	return &surveyed{facts: f}
}

func modelInUse(resolved *config.Resolved) prune.Model {
	if primary, isSet := resolved.PrimaryModel(); isSet {
		return primary
	}
	return resolved.Model
}
