package cost

import (
	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// Facts are what the report needs of one session. Apart from Found they are plain data, which the index keeps.
type Facts struct {
	Found        *store.Session `index:"-"`
	ID           string
	Release      report.Release
	SystemPrompt report.SystemPrompt
	// Primary is the model that the config gives the session's agent, if any.
	Primary   prune.Model
	Flaws     []prune.Flaw
	Statement *billing.Statement
	Outline   *billing.Outline
}

func factsOf(s *session.Session) *Facts {
	statement := s.Statement()
	primary, _ := s.Config.PrimaryModel()
	return &Facts{
		ID: s.ID(), Release: report.ReleaseOf(s.Config), SystemPrompt: report.SystemPromptOf(s),
		Primary: primary, Flaws: s.Flaws, Statement: statement, Outline: s.Outline(statement),
	}
}
