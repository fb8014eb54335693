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

	// FixedThresholds: only mode, ttl, tools and hardClear can be set.
	FixedThresholds bool
	// CapsWindow: agents.defaults.contextTokens caps the window, and toolResultMaxChars sets the cap on results.
	CapsWindow bool
	// ResetsDaily: sessions are reset each day unless the config says otherwise.
	ResetsDaily bool
	// ModelsMapAllows: a model must be in agents.defaults.models if any is, and no modelPolicy can say otherwise.
	ModelsMapAllows bool
	// JobsCommand is the subcommand of openclaw that edits scheduled jobs.
	JobsCommand string
	// StoresHeartbeats: heartbeats are stored jobs, and a heartbeat key in the config stops the gateway from starting.
	StoresHeartbeats bool

	// Scale weighs characters.
	Scale                 jstext.Scale
	countsAssistantImages bool

	// Loading history.
	LimitsLoad        bool
	HonoursResets     bool
	HonoursExclusions bool
	// LimitsHistoryInSteps: a channel's history grows to half as much again before it is cut back.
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
	// HasFirstPass: image cleanup and memory also run ahead of pruning.
	HasFirstPass        bool
	LastTurnCanComplete bool

	// Pruning.
	KeepsPairsWhole bool
	// RemembersPrunes: a pruned result is marked and stays pruned, and memory is on record.
	RemembersPrunes bool
	// RequestsTouchClock: each request that succeeds restarts the TTL.
	RequestsTouchClock bool
	// ClearsServerSide: with an Anthropic API key, clearing is left to the server.
	ClearsServerSide bool

	// Caps.
	// WeighsCuts: the caps go by weighted length, and share a limit out among blocks so that it holds.
	WeighsCuts       bool
	GuardKeepsImages bool
	// TrailsFromLastReply: every result after the last reply is trailing, and not only those that end the context.
	TrailsFromLastReply bool
	// CutsTotal: too much tool output is cut. Otherwise OpenClaw compacts.
	CutsTotal bool
	// Forgets: history cleanup drops what memory holds on results that have changed or gone.
	Forgets bool

	// Compaction.
	// FlushesOffRecord: the memory flush before a compaction leaves no turn in the transcript.
	FlushesOffRecord bool
	// CompactsAtShare: compaction starts at 85% of the window, and not a fixed reserve short of it.
	CompactsAtShare bool

	// Models.
	prunesOpenAI bool
	// stripsRouterPrefix: an id on OpenRouter may start with openrouter/ or ~.
	stripsRouterPrefix bool
	// prunesOptedIn: any provider on an OpenAI api is eligible if its model takes a cache key.
	prunesOptedIn     bool
	openRouterVendors []string
	windows           []modelWindow
}

var july = Release{
	Name:                "2026.7",
	CapsWindow:          true,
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
		r.Name, r.RemembersPrunes, r.ClearsServerSide = "2026.9", true, true
	}
	if from(9, 3) {
		r.RequestsTouchClock = true
	}
	if from(9, 6) {
		r.prunesOpenAI, r.stripsRouterPrefix = true, true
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
