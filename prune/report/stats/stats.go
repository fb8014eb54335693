// Package stats reports on many sessions and holds them to budgets.
//
// [NewGate] checks the budgets first, so that a bad one fails before any work.
// [Run] then measures each session. A report holds sizes and names, never
// message content, and a hash in place of the peer that a session's key may end in.
package stats

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/store"
)

// Report is the figures of many sessions.
type Report struct {
	// Release is that of the session updated last.
	report.Release
	Totals      Totals             `json:"totals"`
	Budgets     []Budget           `json:"budgets"`
	Composition report.Composition `json:"composition"`
	Verdicts    []VerdictCount     `json:"verdicts"`
	Tools       []Tool             `json:"tools"`
	Largest     []Message          `json:"largest"`
	Sessions    []*Session         `json:"sessions"`
	Skipped     []store.Skip       `json:"skipped"`
	// Problems say why the report cannot be trusted as a gate.
	Problems []string `json:"problems"`
	Warnings []string `json:"warnings"`

	// Summary is the answer in a sentence or two.
	Summary string `json:"-"`
	// Listed are the sessions to show, in the Order asked for.
	Listed []*Session `json:"-"`
	Order  Order      `json:"-"`
}

// Totals sum up the sessions.
type Totals struct {
	Sessions    int `json:"sessions"`
	BeforeChars int `json:"beforeChars"`
	AfterChars  int `json:"afterChars"`
	// Unreadable counts what could not be measured.
	Unreadable int `json:"unreadable"`
	// Hypothetical counts the sessions whose provider OpenClaw never prunes, shown as if it did.
	Hypothetical int `json:"hypothetical"`
}

// Session is one session's figures.
type Session struct {
	ID      string     `json:"id"`
	Key     string     `json:"key"`
	Agent   string     `json:"agent"`
	Model   string     `json:"model"`
	Updated *time.Time `json:"updated"`
	Path    string     `json:"path"`
	// RelativePath is the path within the argument, by which a baseline knows the session.
	RelativePath string `json:"relativePath"`
	// Bytes is its size on disk.
	Bytes int64 `json:"bytes"`
	report.Release
	Window           report.Window `json:"window"`
	Preview          bool          `json:"preview"`
	ProviderEligible bool          `json:"providerEligible"`
	// Verdict, Before and After are those of the next request.
	Verdict     prune.Verdict `json:"verdict"`
	Before      report.Size   `json:"before"`
	After       report.Size   `json:"after"`
	Peak        Peak          `json:"peak"`
	Compactions int           `json:"compactions"`
	Overflows   int           `json:"overflows"`

	Name string `json:"-"`
	// ShrunkBy names the stage that takes the most where there is no round, or is "".
	ShrunkBy       string  `json:"-"`
	SoftTrimRatio  float64 `json:"-"`
	HardClearRatio float64 `json:"-"`

	found *store.Session
	// pinnedFlags make a command on the session use the same window.
	pinnedFlags []string
	// storedResult is the largest tool result on any branch, and sentResult the largest that the next request sends.
	storedResult, sentResult result
	// peakOfRequests leaves out the contexts that no request held.
	peakOfRequests Peak
	// wasAsked: it has a request to a model, answered or not.
	wasAsked bool
	// unbilledAt is the line of a request without usage that may be the largest, or 0.
	unbilledAt int
	// abandonedOverflowAt is the line of an overflow off the active branch, whose context is in no figure, or 0.
	abandonedOverflowAt int

	composition report.Composition
	tools       []Tool
	largest     []Message
}

type result struct{ line, chars int }

// IsHypothetical reports whether the session is shown with a prune that OpenClaw would never make.
func (s *Session) IsHypothetical() bool { return !s.ProviderEligible && s.Verdict.Pruned() }

// Tool is the results of one tool.
type Tool struct {
	Name    string `json:"name"`
	Results int    `json:"results"`
	Chars   int    `json:"chars"`
	// PrunedChars is what all stages together take from them.
	PrunedChars int     `json:"prunedChars"`
	PrunedShare float64 `json:"-"`
}

// Message is where a large message lies.
type Message struct {
	Path  string     `json:"path"`
	ID    string     `json:"id"`
	Line  int        `json:"line"`
	Role  prune.Role `json:"role"`
	Tool  string     `json:"tool,omitempty"`
	Chars int        `json:"chars"`
	// Name is the session's, which tells apart those that share an id.
	Name string `json:"-"`
}

// VerdictCount is how many sessions got a verdict.
type VerdictCount struct {
	Verdict  prune.Verdict `json:"verdict"`
	Sessions int           `json:"sessions"`
}
