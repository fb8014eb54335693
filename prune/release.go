package prune

import "slices"

// Release lists the ways in which OpenClaw releases differ. No code outside
// this file asks which release it has.
type Release struct {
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

	cleansImagesFirst   bool
	lastTurnCanComplete bool
	keepsPairsWhole     bool

	prunesOpenAI      bool
	openRouterVendors []string
	windows           []modelWindow
}

const (
	heartbeatPoll   = "[OpenClaw heartbeat poll]"
	heartbeatPrompt = "Read HEARTBEAT.md if it exists (workspace context). Follow it strictly. " +
		"Do not infer or repeat old tasks from prior chats. If nothing needs attention, reply HEARTBEAT_OK."
)

// July is OpenClaw 2026.7.1.
var July = &Release{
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

// September is OpenClaw 2026.9.6.
var September = &Release{
	Name:                  "2026.9",
	FixedThresholds:       true,
	RemembersPrunes:       true,
	RequestsTouchClock:    true,
	ClearsServerSide:      true,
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
	prunesOpenAI:      true,
	openRouterVendors: []string{"anthropic/", "deepseek/", "moonshot/", "moonshotai/", "zai/", "z-ai/"},
	windows: []modelWindow{
		{claude46To48, 1_000_000},
		{[]string{"gpt-5-4"}, 1_050_000},
		{[]string{"gpt-5-6"}, 272_000},
	},
}

// Releases lists the releases that are modelled, oldest first.
var Releases = []*Release{July, September}

// FindRelease returns the release of that name, or nil.
func FindRelease(name string) *Release {
	if i := slices.IndexFunc(Releases, func(r *Release) bool { return r.Name == name }); i >= 0 {
		return Releases[i]
	}
	return nil
}

// Evidence is what a session and its installation reveal about their release.
type Evidence struct {
	Database      bool
	HeaderVersion int
	Marks         bool
	// LastTouched is the config's meta.lastTouchedVersion.
	LastTouched Version
}

// Version is the year, month and number of an OpenClaw release.
type Version [3]int

func (v Version) before(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

var firstFixedThresholds, firstMarks = Version{2026, 8}, Version{2026, 9, 2}

// Unmodelled reports whether a release has the fixed thresholds of September but the one-request prunes of July.
func (v Version) Unmodelled() bool { return !v.before(firstFixedThresholds) && v.before(firstMarks) }

// Release returns the release that the evidence points to, and what points to it.
func (e Evidence) Release() (release *Release, reason string) {
	switch {
	case e.Database:
		return September, "database"
	case e.HeaderVersion >= 4:
		return September, "transcript header"
	case e.Marks:
		return September, "recorded marks"
	case !e.LastTouched.before(firstFixedThresholds):
		return September, "meta.lastTouchedVersion"
	}
	return July, "default"
}
