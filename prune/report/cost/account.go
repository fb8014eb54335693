package cost

import (
	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// An account is one session's bills, split request by request. Which of them are repeats shows only beside the other sessions.
type account struct {
	found        *store.Session
	id           string
	release      report.Release
	systemPrompt report.SystemPrompt
	statement    *billing.Statement
	// splits has one for each request of the statement, and parts names the parts of their content.
	splits []split
	parts  []string
}

type split struct {
	cache billing.CacheState
	// missed is what reading the cache would have saved.
	missed  billing.Cost
	content []billing.Cost
}

func openAccount(s *session.Session) *account {
	statement := s.Statement()
	a := &account{
		found: s.Found, id: s.ID(), release: report.ReleaseOf(s.Config), systemPrompt: report.SystemPromptOf(s),
		statement: statement, splits: make([]split, 0, len(statement.Requests)),
	}
	walk, content, watch := s.NewWalk(s.Config.Settings), billing.NewContent(s.Rates), billing.CacheWatch{PrunesLast: s.Conversation.HasRecord}
	for i := range statement.Requests {
		r := &statement.Requests[i]
		context, sizes := walk.Measure(r.Index)
		content.Follow(context)
		cache, missed := watch.Label(billing.Seen{Request: r, Bill: r.Bill, HadRound: r.WasPruned, CleanupChars: sizes.ImageCleanup.Chars})
		a.splits = append(a.splits, split{cache, missed, content.Split(&r.Bill, statement.SystemTokens)})
	}
	a.parts = content.Names()
	return a
}
