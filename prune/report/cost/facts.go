package cost

import (
	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// facts are what the report needs of one session. Its costs show only beside the other sessions.
type facts struct {
	found        *store.Session
	id           string
	release      report.Release
	systemPrompt report.SystemPrompt
	statement    *billing.Statement
	outline      *billing.Outline
}

func factsOf(s *session.Session) *facts {
	statement := s.Statement()
	return &facts{
		found: s.Found, id: s.ID(), release: report.ReleaseOf(s.Config), systemPrompt: report.SystemPromptOf(s),
		statement: statement, outline: s.Outline(statement),
	}
}
