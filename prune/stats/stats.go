// Package stats reports on many sessions and holds them to budgets.
//
// [NewGate] checks the budgets first, so that a bad one fails before any work.
// [Run] then measures each session as simulate does. A report holds sizes and
// names, never message content.
package stats

import (
	"cmp"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/session"
	"prunectl/prune/simulate"
	"prunectl/prune/store"
)

// largestKept is how many of the largest messages a report lists.
const largestKept = 10

// Report is the figures of many sessions.
type Report struct {
	Totals      Totals               `json:"totals"`
	Budgets     []Budget             `json:"budgets"`
	Composition simulate.Composition `json:"composition"`
	Verdicts    []VerdictCount       `json:"verdicts"`
	Tools       []Tool               `json:"tools"`
	Largest     []Message            `json:"largest"`
	Sessions    []*Session           `json:"sessions"`
	Skipped     []store.Skip         `json:"skipped"`
	Warnings    []string             `json:"warnings"`
}

// Totals sum up the sessions.
type Totals struct {
	Sessions    int `json:"sessions"`
	BeforeChars int `json:"beforeChars"`
	AfterChars  int `json:"afterChars"`
	// Unreadable counts the sessions that could not be measured.
	Unreadable int `json:"unreadable"`
	// Hypothetical counts the sessions whose provider OpenClaw never prunes, shown as if it did.
	Hypothetical int `json:"hypothetical"`
}

// Session is one session's figures.
type Session struct {
	ID      string     `json:"id"`
	Key     string     `json:"key"`
	Agent   string     `json:"agent"`
	Updated *time.Time `json:"updated"`
	Path    string     `json:"path"`
	// RelativePath is the path within the argument, by which a baseline knows the session.
	RelativePath     string         `json:"relativePath"`
	Engine           string         `json:"engine"`
	Window           session.Window `json:"window"`
	Preview          bool           `json:"preview"`
	ProviderEligible bool           `json:"providerEligible"`
	Verdict          prune.Verdict  `json:"verdict"`
	Before           simulate.Size  `json:"before"`
	After            simulate.Size  `json:"after"`

	Name           string  `json:"-"`
	SoftTrimRatio  float64 `json:"-"`
	HardClearRatio float64 `json:"-"`

	found *store.Session
	// largestResult is the largest tool result before pruning, then after.
	largestResult [2]struct{ line, chars int }
}

// IsHypothetical reports whether the session is shown with a prune that OpenClaw would never make.
func (s *Session) IsHypothetical() bool { return !s.ProviderEligible && s.Verdict.Pruned() }

// Tool is the results of one tool.
type Tool struct {
	Name        string `json:"name"`
	Results     int    `json:"results"`
	Chars       int    `json:"chars"`
	PrunedChars int    `json:"prunedChars"`
}

// Message is where a large message lies.
type Message struct {
	Path  string     `json:"path"`
	ID    string     `json:"id"`
	Line  int        `json:"line"`
	Role  prune.Role `json:"role"`
	Tool  string     `json:"tool,omitempty"`
	Chars int        `json:"chars"`

	SessionName string `json:"-"`
	order       int
}

// VerdictCount is how many sessions got a verdict.
type VerdictCount struct {
	Verdict  prune.Verdict `json:"verdict"`
	Sessions int           `json:"sessions"`
}

// Fullest returns the sessions by how full they are before pruning, fullest first.
func (r *Report) Fullest() []*Session {
	return slices.SortedStableFunc(slices.Values(r.Sessions), func(a, b *Session) int { return cmp.Compare(b.Before.Ratio, a.Before.Ratio) })
}
