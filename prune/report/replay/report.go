// Package replay reports on every request of a session: what happened to its context, what would have prevented
// what went wrong, and what pruning does to the bill.
package replay

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/settings"
)

// Report is a replay of every request. Tokens and costs are nil where there is no usage on record.
type Report struct {
	report.Header
	Totals Totals `json:"totals"`
	// CacheLife is that of the last model asked.
	CacheLife       settings.Duration `json:"cacheLife"`
	CacheLifeSource string            `json:"cacheLifeSource"`
	// Rough: the stored results are more than the bills can have held.
	Rough       bool               `json:"rough"`
	Corrections billing.Correction `json:"corrections"`
	Misses      []Miss             `json:"misses"`
	Refetched   []report.ToolCount `json:"refetched"`
	Marks       *MarkCheck         `json:"marks,omitempty"`
	// LikelyWindow is set where overflows show that a window which nothing states is smaller than was thought.
	LikelyWindow *LikelyWindow `json:"likelyWindow,omitempty"`
	Warnings     []string      `json:"warnings"`

	// These three are written by the view: the first two with their sentences, and the last a row at a time.
	Events    []Event   `json:"-"`
	Diagnosis []Finding `json:"-"`
	Requests  []Request `json:"-"`

	Settings     settings.Pruning    `json:"-"`
	SystemPrompt report.SystemPrompt `json:"-"`
	// Billed adds up the session's bills, as cost does.
	Billed billing.Totals `json:"-"`
	// RecordedPrunes counts the prunes that the bills show. With any, the cost with pruning off is an estimate.
	RecordedPrunes int `json:"-"`
	// Obstacle is why OpenClaw would not prune ObstacleModel as the replay does.
	Obstacle      report.Obstacle `json:"-"`
	ObstacleModel prune.Model     `json:"-"`
	// LargestPrunes are the requests on which pruning took the most, in order.
	LargestPrunes []*Request `json:"-"`
	// CacheLifeOf names the last model, if others were asked too.
	CacheLifeOf string   `json:"-"`
	Commands    Commands `json:"-"`
}

// Commands go further on the session. One that does not apply is "".
type Commands struct {
	Tune, Cost string
	// SetWindow gives the config for the window that would have prevented the latest overflow.
	SetWindow string
	// LargestPrune and Overflow show those requests, and LikelyWindow replays with that window.
	LargestPrune, Overflow, LikelyWindow string
}

// Totals sum up the requests. A reply that is stored in several rows counts once.
type Totals struct {
	Requests     int      `json:"requests"`
	Rounds       int      `json:"rounds"`
	RecordedCost *float64 `json:"recordedCost"`
	OffCost      *float64 `json:"offCost"`
	Cost         *float64 `json:"cost"`
	// AbandonedCost is that of requests off the active branch. They are not replayed, and all three costs hold it.
	AbandonedCost float64      `json:"abandonedCost"`
	CostUnit      billing.Unit `json:"costUnit"`
	Loss          float64      `json:"loss"`
	PeakLoss      float64      `json:"peakLoss"`
	Refetches     int          `json:"refetches"`
}

// Request is one request as it would have been sent.
type Request struct {
	Line         int                `json:"line"`
	Time         time.Time          `json:"time"`
	Model        string             `json:"model"`
	BeforeChars  int                `json:"beforeChars"`
	AfterChars   int                `json:"afterChars"`
	Pruned       bool               `json:"pruned"`
	Verdict      prune.Verdict      `json:"verdict"`
	Cache        billing.CacheState `json:"cache"`
	PromptTokens *int               `json:"promptTokens"`
	Cost         *float64           `json:"cost"`

	Idle                    time.Duration `json:"-"`
	BeforeRatio, AfterRatio float64       `json:"-"`
	BilledCost              float64       `json:"-"`
}

// Miss is the cache misses of one cause, and what reading the cache would have saved on them.
type Miss struct {
	Cause    billing.CacheState `json:"cause"`
	Requests int                `json:"requests"`
	Cost     float64            `json:"cost"`
}
