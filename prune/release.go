package prune

import (
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// Release lists the ways in which OpenClaw releases differ. No code outside
// this file asks which release it has.
type Release struct {
	Version Version
	// Name is that of its engine, the family of releases that it belongs to.
	Name string

	// FixedThresholds says that only mode, ttl, tools and hardClear can be set.
	FixedThresholds bool
	// CapsWindow says that agents.defaults.contextTokens caps the window, and toolResultMaxChars sets the cap
	// on results.
	CapsWindow bool
	// ResetsDaily says that sessions are reset each day unless the config says otherwise.
	ResetsDaily bool
	// ModelsMapAllows says that a model must be in agents.defaults.models if any is, and no modelPolicy can
	// say otherwise.
	ModelsMapAllows bool
	// JobsCommand is the subcommand of openclaw that edits scheduled jobs.
	JobsCommand string
	// StoresHeartbeats says that heartbeats are stored jobs, and a heartbeat key in the config stops the
	// gateway from starting.
	StoresHeartbeats bool

	// Scale weighs characters.
	Scale                 jstext.Scale
	countsAssistantImages bool

	// Loading history.
	LimitsLoad        bool
	HonoursResets     bool
	HonoursExclusions bool
	// LimitsHistoryInSteps says that a channel's history grows to half as much again before it is cut back.
	LimitsHistoryInSteps bool

	// History cleanup.
	KeepsRoutedSpacing    bool
	DropsEmptyFailures    bool // else they get a notice
	DropsRepeatedReply    bool
	DropsSilentThinking   bool
	DropsAssistantImages  bool
	KeepsFinishedPartials bool
	AnswersNearestCall    bool // else the oldest, where ids repeat
	ThinkingAcknowledges  bool
	// Heartbeats are whole messages. More lines may follow one of the HeartbeatPrompts.
	Heartbeats, HeartbeatPrompts []string
	dropsThinking                func(modelID string) bool

	// Image cleanup.
	CleansImages bool
	// HasFirstPass says that image cleanup and memory also run ahead of pruning.
	HasFirstPass        bool
	LastTurnCanComplete bool

	// Pruning.
	KeepsPairsWhole bool
	// RemembersPrunes says that a pruned result is marked and stays pruned, and memory is stored as a record.
	RemembersPrunes bool
	// RequestsTouchClock says that each request that succeeds restarts the TTL.
	RequestsTouchClock bool
	// ClearsServerSide says that with an Anthropic API key, clearing is left to the server.
	ClearsServerSide bool

	// Caps.
	// WeighsCuts says that the caps go by weighted length, and share a limit out among blocks so that it holds.
	WeighsCuts       bool
	GuardKeepsImages bool
	// TrailsFromLastReply says that every result after the last reply is trailing, and not only those that end
	// the context.
	TrailsFromLastReply bool
	// CutsTotal says that too much tool output is cut. Otherwise OpenClaw compacts.
	CutsTotal bool
	// Forgets says that history cleanup drops what memory holds on results that have changed or gone.
	Forgets bool

	// Compaction.
	// KeptTokens is about the most that it keeps of the latest messages.
	KeptTokens int
	// FlushesOffRecord says that the memory flush before a compaction leaves no turn in the transcript.
	FlushesOffRecord bool
	// CompactsAtShare says that compaction starts at 85% of the window, and not a fixed reserve short of it.
	CompactsAtShare bool

	// Models.
	prunesOpenAI bool
	// stripsRouterPrefix says that an id on OpenRouter may start with openrouter/ or ~.
	stripsRouterPrefix bool
	// prunesOptedIn says that any provider on an OpenAI api is eligible if its model takes a cache key.
	prunesOptedIn     bool
	openRouterVendors []string
	windows           []modelWindow
}

var july = Release{
	Name:                "2026.7",
	CapsWindow:          true,
	KeptTokens:          20_000,
	ResetsDaily:         true,
	ModelsMapAllows:     true,
	JobsCommand:         "cron",
	Scale:               jstext.July,
	Heartbeats:          []string{marker.HeartbeatPoll},
	HeartbeatPrompts:    []string{marker.HeartbeatPrompt},
	dropsThinking:       isClaudeBefore4,
	CleansImages:        true,
	LastTurnCanComplete: true,
	openRouterVendors:   []string{"anthropic/", "deepseek/", "moonshot/", "moonshotai/", "zai/"},
	windows: []modelWindow{
		{claude46To48, 1_048_576},
		{[]string{"gpt-5-4"}, 272_000},
		{[]string{"gpt-5-6"}, 1_050_000},
	},
}

var august = Release{
	Name:                  "2026.8",
	FixedThresholds:       true,
	KeptTokens:            16_000,
	JobsCommand:           "automations",
	Scale:                 jstext.September,
	countsAssistantImages: true,
	LimitsLoad:            true,
	HonoursResets:         true,
	HonoursExclusions:     true,
	LimitsHistoryInSteps:  true,
	KeepsRoutedSpacing:    true,
	DropsEmptyFailures:    true,
	DropsRepeatedReply:    true,
	DropsSilentThinking:   true,
	DropsAssistantImages:  true,
	KeepsFinishedPartials: true,
	AnswersNearestCall:    true,
	ThinkingAcknowledges:  true,
	Heartbeats:            []string{marker.HeartbeatPoll, marker.CronWake, marker.SessionEvent, marker.ExecDone},
	dropsThinking:         isClaudeWithoutKeptThinking,
	CleansImages:          true,
	HasFirstPass:          true,
	KeepsPairsWhole:       true,
	WeighsCuts:            true,
	GuardKeepsImages:      true,
	TrailsFromLastReply:   true,
	CutsTotal:             true,
	Forgets:               true,
	openRouterVendors:     []string{"anthropic/", "deepseek/", "moonshot/", "moonshotai/", "zai/", "z-ai/"},
	windows: []modelWindow{
		{claude46To48, 1_000_000},
		{[]string{"gpt-5-4"}, 1_050_000},
		{[]string{"gpt-5-6"}, 272_000},
	},
}

// ReleaseOf returns the release of a version.
func ReleaseOf(v Version) *Release {
	r := july
	from := func(month, number int) bool { return !v.Before(Version{2026, month, number}) }
	if from(7, 35) {
		r.KeepsPairsWhole = true
	}
	if from(8, 1) {
		r = august
	}
	if from(9, 1) {
		r.FlushesOffRecord = true
	}
	if from(9, 2) {
		r.Name = "2026.9"
		r.RemembersPrunes = true
		r.ClearsServerSide = true
	}
	if from(9, 3) {
		r.RequestsTouchClock = true
	}
	if from(9, 6) {
		r.prunesOpenAI = true
		r.stripsRouterPrefix = true
	}
	if from(11, 5) {
		r.StoresHeartbeats = true
	}
	if from(11, 10) {
		r.Name = "2026.11"
		r.CleansImages = false
		r.prunesOptedIn = true
	}
	if from(12, 1) {
		r.CompactsAtShare = true
	}
	r.Version = v
	return &r
}

// Checked reports whether the rules have been held against this very release.
func (r *Release) Checked() bool { return r.Version == July || r.Version == September }

// Releases lists the releases that are checked, oldest first.
var Releases = []*Release{ReleaseOf(July), ReleaseOf(September)}
