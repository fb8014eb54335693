// Package stats reports on many sessions and holds them to budgets.
//
// [NewGate] checks the budgets first, so that a bad one fails before any work.
// [Run] then measures each session. A report holds sizes and names, never
// message content, and a hash in place of the peer that a session's key may end in.
package stats

import (
	"cmp"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/config"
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
	// Problems are why the report cannot be trusted as a gate, and Doubts what a reader should know beside it.
	// JSON has them in words, as problems and among the warnings.
	Problems []Gap    `json:"-"`
	Doubts   []Gap    `json:"-"`
	Warnings []string `json:"warnings"`

	// Listed are the sessions to show, in the Order asked for.
	Listed []*Session `json:"-"`
	Order  Order      `json:"-"`
	// ListIsAskedFor is that of the [Options].
	ListIsAskedFor bool `json:"-"`
	// Fullest is the session whose context now fills the most of its window, or nil.
	Fullest *Session `json:"-"`
	// FullestCommand shows that session, and OverflowCommand one that overflowed, if there is one.
	FullestCommand, OverflowCommand string `json:"-"`
}

// Totals sum up the sessions.
type Totals struct {
	Sessions    int `json:"sessions"`
	BeforeChars int `json:"beforeChars"`
	AfterChars  int `json:"afterChars"`
	// Unreadable counts what could not be measured.
	Unreadable int `json:"unreadable"`
	// Excluded counts what --exclude left out, and Filtered what --agent, --since and --until did.
	Excluded int `json:"excluded"`
	Filtered int `json:"filtered"`
	// These count sessions: those over any budget, those that overflowed, and those that did not finish.
	Over       int `json:"over"`
	Overflowed int `json:"overflowed"`
	Unfinished int `json:"unfinished"`
	// Hypothetical counts the sessions whose provider OpenClaw never prunes, shown as if it did.
	Hypothetical int `json:"hypothetical"`
}

// Session is one session's figures. The index keeps them as [measure] gives them.
type Session struct {
	ID  string `json:"id"`
	Key string `json:"key"`
	// KeyPattern is the key with * for each UUID, by which a baseline knows it in a later run.
	KeyPattern string     `json:"keyPattern"`
	Agent      string     `json:"agent"`
	Model      string     `json:"model"`
	Updated    *time.Time `json:"updated"`
	Path       string     `json:"path"`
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
	// AbandonedOverflows counts the requests that overflowed off the active branch, whose contexts are in no figure.
	AbandonedOverflows int    `json:"abandonedOverflows"`
	Unfinished         Ending `json:"unfinished,omitempty"`
	// Name is its key if it is current, and else its path. Job is the label of a cron run.
	Name string `json:"name"`
	Job  string `json:"job,omitempty"`

	// Over are the rules whose budgets it is over.
	Over []Rule `json:"-"`
	// ShrunkBy is the kind of change that takes the most from the next request.
	ShrunkBy       Shrinkage `json:"-"`
	SoftTrimRatio  float64   `json:"-"`
	HardClearRatio float64   `json:"-"`

	found *store.Session `index:"-"`
	// pinnedFlags make a command on the session use the same window.
	pinnedFlags []string
	// storedResult is the largest tool result on any branch, and sentResult the largest that the next request sends.
	storedResult, sentResult result
	// peakOfRequests leaves out the contexts that no request held.
	peakOfRequests Peak
	// unsizedAt is the line of a request that may be the largest and whose size nothing states, or 0.
	unsizedAt int
	// overflowAt is the line of an overflow, and abandonedOverflowAt of one off the active branch, or 0.
	overflowAt, abandonedOverflowAt int
	// windowlessModel is a model of the session whose window is only assumed, or "".
	windowlessModel string
	flaws           []prune.Flaw
	tornBytes       int
	// earlier is what the baseline holds the session to, or nil.
	earlier *baselineSession `index:"-"`

	composition report.Composition
	tools       []Tool
	largest     []Message
}

type result struct{ line, chars int }

// Shrinkage is a reason for a request to be smaller than its context.
type Shrinkage uint8

// The reasons.
const (
	NotShrunk Shrinkage = iota
	ByPruning
	ByCaps
	ByImageCleanup
)

// Title is the shortest name that a person would know the session by: its job, else its key, else its file or,
// for an archive, its id.
func (s *Session) Title() string {
	if s.found.Place == store.InArchive && s.Agent != "" {
		return strings.TrimPrefix(s.Agent+"/", "main/") + store.ShortID(s.ID) + " (archived)"
	}
	title := strings.Replace(s.Name, "agents/main/sessions/", "", 1)
	title = strings.Replace(title, "agents/"+s.Agent+"/sessions/", s.Agent+"/", 1)
	if s.Key != "" {
		title = strings.TrimPrefix(s.Key, "agent:main:")
	}
	return cmp.Or(s.Job, uuid().ReplaceAllStringFunc(title, store.ShortID))
}

// WindowIsGuessed reports whether nothing states the window of the next request.
func (s *Session) WindowIsGuessed() bool {
	return s.Window.Source == config.SourceAssumed || s.Window.Source == config.SourceBills
}

// HasOverflowed reports whether a request overflowed, on any branch.
func (s *Session) HasOverflowed() bool { return s.overflowAt > 0 }

// PeakRatio is the most of its window that the session has filled, by its chars or by an overflow.
func (s *Session) PeakRatio() float64 {
	if s.HasOverflowed() {
		return max(s.Peak.Ratio, overflowRatio)
	}
	return s.Peak.Ratio
}

// plus returns a size of the next request with more chars.
func (s *Session) plus(size report.Size, chars int) report.Size {
	size.Chars += chars
	size.Ratio = prune.Ratio(size.Chars, s.Window.Tokens)
	if size.PromptTokens != nil {
		size.PromptTokens = new(*size.PromptTokens + chars/prune.CharsPerToken)
	}
	return size
}

// IsHypothetical reports whether the session is shown with a prune that OpenClaw would never make.
func (s *Session) IsHypothetical() bool { return !s.ProviderEligible && s.Verdict.Pruned() }

// Tool is the results of one tool.
type Tool struct {
	Name    string `json:"name"`
	Results int    `json:"results"`
	Chars   int    `json:"chars"`
	// PrunedChars is what all stages together take from them.
	PrunedChars int `json:"prunedChars"`
}

// Message is where a large message lies.
type Message struct {
	Path  string     `json:"path"`
	ID    string     `json:"id"`
	Line  int        `json:"line"`
	Role  prune.Role `json:"role"`
	Tool  string     `json:"tool,omitempty"`
	Chars int        `json:"chars"`
	// Session tells apart those that share an id.
	Session *Session `json:"-" index:"-"`
}

// VerdictCount is how many sessions got a verdict.
type VerdictCount struct {
	Verdict  prune.Verdict `json:"verdict"`
	Sessions int           `json:"sessions"`
}
