package whatif

import (
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/marker"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// Changes are settings to try together. The zero value changes nothing, and replies always stay as they were.
type Changes struct {
	// Retention is the life to ask of the cache, where that can be chosen.
	Retention time.Duration

	HeartbeatsOff, HeartbeatsIsolated, HeartbeatsLight bool
	// HeartbeatEvery can only make heartbeats rarer.
	HeartbeatEvery time.Duration

	// MainModel is for the owner's turns and for all that runs on their model. The others outrank it.
	MainModel, HeartbeatModel, CronModel, SubagentModel *Target

	// Pruning must not be changed once it has been tried. With nil, sessions are pruned as their bills show.
	Pruning *settings.Pruning
	// WindowTokens can only make a window smaller.
	WindowTokens int
	IdleReset    time.Duration

	// StatedRetentions and StatedWindows give each model what the config has for it, which its bills may predate.
	// Retention and WindowTokens pass over a model that has as much there already.
	StatedRetentions, StatedWindows bool
}

// Target is a model to move requests to.
type Target struct {
	*billing.Model
	WindowTokens int
	// SparedCronJobs has the ids of the jobs that it does not take as the CronModel.
	SparedCronJobs map[string]bool
}

// jobTarget returns the model that is set for a turn's kind of job, or nil.
func (c *Changes) jobTarget(turn *billing.Turn) *Target {
	switch {
	case turn.Trigger == marker.Heartbeat:
		return c.HeartbeatModel
	case turn.Trigger == marker.Cron && turn.CronID != "" && c.CronModel != nil &&
		!c.CronModel.SparedCronJobs[turn.CronID]:
		return c.CronModel
	case turn.Trigger == marker.Subagent:
		return c.SubagentModel
	}
	return nil
}

// Outcome is the bills under some changes.
type Outcome struct {
	// Cost includes the change in what compactions cost, though the book's total leaves them out.
	Cost float64
	// Low and High bound it, since a cache entry that is alive is not always read.
	Low, High float64
	// BySession has what the changes add to the cost of each session.
	BySession []float64
	Effects
}

// Effects count what the agent has and lacks under some changes, over the requests that count.
// What a change gives up is the difference between two of them.
type Effects struct {
	// Heartbeats counts those that run, and HeartbeatsWithWork those of them that found something to do.
	Heartbeats, HeartbeatsWithWork int
	// Isolated and IsolatedWithWork count the ones that lose sight of the conversation, and Lightened those that
	// lose the workspace files.
	Isolated, IsolatedWithWork, Lightened int
	// MovedTurns counts the turns on another model, and Overflows their requests that do not fit its window.
	MovedTurns, Overflows int
	// OtherLife counts the requests whose cache has another life.
	OtherLife int

	Resets, Compactions int
	// CappedResults counts the tool results that are cut for their size, and CapChars is the lowest such limit.
	CappedResults, CapChars int
	request.Withholding
	LargestPromptTokens float64
}

func (e *Effects) add(other *Effects) {
	e.Heartbeats += other.Heartbeats
	e.HeartbeatsWithWork += other.HeartbeatsWithWork
	e.Isolated += other.Isolated
	e.IsolatedWithWork += other.IsolatedWithWork
	e.Lightened += other.Lightened
	e.MovedTurns += other.MovedTurns
	e.Overflows += other.Overflows
	e.OtherLife += other.OtherLife
	e.Resets += other.Resets
	e.Compactions += other.Compactions
	e.CappedResults += other.CappedResults
	if e.CapChars == 0 || other.CapChars > 0 && other.CapChars < e.CapChars {
		e.CapChars = other.CapChars
	}
	e.Add(&other.Withholding)
	e.LargestPromptTokens = max(e.LargestPromptTokens, other.LargestPromptTokens)
}
