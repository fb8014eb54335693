package cost

import (
	"cmp"
	"slices"

	"prunectl/prune/marker"
	"prunectl/prune/report"
	"prunectl/prune/store"
)

// Session is the bills of one session. Its name is its id.
type Session struct {
	Row
	// WithChildren is its cost with that of the sessions that it spawned, at any depth. Children counts those.
	WithChildren float64 `json:"withChildren"`
	Children     int     `json:"children"`
	// Job is what the session is for: its chat if it has one, and else its dearest job.
	Job string `json:"job"`

	Found              *store.Session `json:"-"`
	TokensWithChildren float64        `json:"-"`
	// IsChild: its cost is in another row's WithChildren.
	IsChild bool `json:"-"`
}

func (r *Report) addSessions(tallies []*tally) {
	rows := map[*tally]*Session{}
	var billed []*tally
	for _, t := range tallies {
		if len(t.cells) > 0 {
			rows[t] = t.sessionRow(r.Totals.Cost)
			billed = append(billed, t)
		}
	}
	parents := parentsOf(tallies)
	for _, child := range billed {
		for parent := parents[child]; parent != nil; parent = parents[parent] {
			if row := rows[parent]; row != nil {
				row.WithChildren += rows[child].Cost
				row.TokensWithChildren += rows[child].Tokens
				row.Children++
				rows[child].IsChild = true
			}
		}
	}

	slices.SortStableFunc(billed, func(a, b *tally) int { return dearestFirst(rows[a].Row, rows[b].Row) })
	r.BySession = make([]Session, len(billed))
	for i, t := range billed {
		r.BySession[i] = *rows[t]
	}
	r.Totals.Sessions = len(billed)
	r.SystemPrompt = report.SystemPrompt{Parts: []report.Part{}}
	if len(billed) > 0 {
		r.Release, r.SystemPrompt = billed[0].Release, billed[0].SystemPrompt
	}
}

func (t *tally) sessionRow(total float64) *Session {
	var all sum
	var chat string
	jobs := sums{}
	for _, c := range t.cells {
		all.add(&c.sum)
		jobs.add(c.job, &c.sum)
		if c.trigger == string(marker.User) {
			chat = c.job
		}
	}
	row := all.row(t.ID, total)
	return &Session{
		Row: row, WithChildren: row.Cost, TokensWithChildren: row.Tokens,
		Job: cmp.Or(chat, jobs.rows(total)[0].Name), Found: t.Found,
	}
}

// parentsOf finds the session that spawned each. A key stands for one session after another, so that is the last to
// have begun before the child.
func parentsOf(tallies []*tally) map[*tally]*tally {
	type key struct{ installation, key string }
	byKey := map[key][]*tally{}
	for _, t := range tallies {
		if t.Found.Key != "" {
			its := key{t.Found.Installation, t.Found.Key}
			byKey[its] = append(byKey[its], t)
		}
	}
	for _, sessions := range byKey {
		slices.SortStableFunc(sessions, func(a, b *tally) int { return cmp.Compare(a.account.Began, b.account.Began) })
	}
	parents := map[*tally]*tally{}
	for _, child := range tallies {
		sessions := byKey[key{child.Found.Installation, child.Found.SpawnedBy}]
		if len(sessions) == 0 {
			continue
		}
		later, _ := slices.BinarySearchFunc(sessions, child.account.Began+1, func(t *tally, moment int64) int {
			return cmp.Compare(t.account.Began, moment)
		})
		parent := sessions[max(0, later-1)]
		// Damaged records may name each other.
		ancestor := parent
		for ancestor != nil && ancestor != child {
			ancestor = parents[ancestor]
		}
		if ancestor == nil {
			parents[child] = parent
		}
	}
	return parents
}
