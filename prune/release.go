package prune

// Release lists the ways in which OpenClaw releases differ. No code outside
// this file asks which release it has.
type Release struct {
	Version Version
	// Name is that of its engine, the family of releases that it belongs to.
	Name string

	// FixedThresholds: only mode, ttl, tools and hardClear can be set.
	FixedThresholds bool
	// RemembersPrunes: a pruned result is marked and stays pruned.
	RemembersPrunes bool
	// RequestsTouchClock: each request that succeeds restarts the TTL.
	RequestsTouchClock bool
	// ClearsServerSide: with an Anthropic API key, clearing is left to the server.
	ClearsServerSide bool
	// CapsWindow: agents.defaults.contextTokens caps the window.
	CapsWindow bool

	scale                 scale
	countsAssistantImages bool
	honoursResets         bool
	honoursExclusions     bool

	dropsEmptyFailures    bool
	dropsRepeatedReply    bool
	dropsSilentThinking   bool
	dropsAssistantImages  bool
	keepsFinishedPartials bool
	keepsRoutedSpacing    bool
	thinkingAcknowledges  bool
	answersNearestCall    bool // else the oldest, where ids repeat
	dropsThinking         func(modelID string) bool
	heartbeats            []string
	heartbeatPrompts      []string
	heartbeatTrait        Traits

	cleansImages        bool
	cleansImagesFirst   bool
	lastTurnCanComplete bool
	keepsPairsWhole     bool

	prunesOpenAI bool
	// prunesOptedIn: any provider on an OpenAI api is eligible if its model takes a cache key.
	prunesOptedIn     bool
	openRouterVendors []string
	windows           []modelWindow
}

const (
	heartbeatPoll   = "[OpenClaw heartbeat poll]"
	heartbeatPrompt = "Read HEARTBEAT.md if it exists (workspace context). Follow it strictly. " +
		"Do not infer or repeat old tasks from prior chats. If nothing needs attention, reply HEARTBEAT_OK."
)

var july = Release{
	cleansImages:        true,
	Name:                "2026.7",
	CapsWindow:          true,
	scale:               julyScale,
	dropsThinking:       isClaudeBefore4,
	heartbeats:          []string{heartbeatPoll},
	heartbeatPrompts:    []string{heartbeatPrompt},
	heartbeatTrait:      julyHeartbeat,
	lastTurnCanComplete: true,
	openRouterVendors:   []string{"anthropic/", "deepseek/", "moonshot/", "moonshotai/", "zai/"},
	windows: []modelWindow{
		{claude46To48, 1_048_576},
		{[]string{"gpt-5-4"}, 272_000},
		{[]string{"gpt-5-6"}, 1_050_000},
	},
}

var august = Release{
	Name:                  "2026.8",
	cleansImages:          true,
	FixedThresholds:       true,
	scale:                 septemberScale,
	countsAssistantImages: true,
	honoursResets:         true,
	honoursExclusions:     true,
	dropsEmptyFailures:    true,
	dropsRepeatedReply:    true,
	dropsSilentThinking:   true,
	dropsAssistantImages:  true,
	keepsFinishedPartials: true,
	keepsRoutedSpacing:    true,
	thinkingAcknowledges:  true,
	answersNearestCall:    true,
	dropsThinking:         isClaudeWithoutKeptThinking,
	heartbeats: []string{
		heartbeatPoll, "[OpenClaw cron wake]", "[OpenClaw session event]", "[OpenClaw exec completion]",
	},
	heartbeatTrait:    septemberHeartbeat,
	cleansImagesFirst: true,
	keepsPairsWhole:   true,
	openRouterVendors: []string{"anthropic/", "deepseek/", "moonshot/", "moonshotai/", "zai/", "z-ai/"},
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
		r.keepsPairsWhole = true
	}
	if from(8, 1) {
		r = august
	}
	if from(9, 2) {
		r.Name, r.RemembersPrunes, r.ClearsServerSide = "2026.9", true, true
	}
	if from(9, 3) {
		r.RequestsTouchClock = true
	}
	if from(9, 6) {
		r.prunesOpenAI = true
	}
	if from(11, 10) {
		r.Name, r.cleansImages, r.prunesOptedIn = "2026.11", false, true
	}
	r.Version = v
	return &r
}

// Checked reports whether the rules have been held against this very release.
func (r *Release) Checked() bool { return r.Version == July || r.Version == September }

// Releases lists the releases that are checked, oldest first.
var Releases = []*Release{ReleaseOf(July), ReleaseOf(September)}
