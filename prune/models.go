package prune

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// DefaultWindowTokens is the window of a model about which nothing is known.
const DefaultWindowTokens = 200_000

// modelWindow gives a window to model ids that hold one of the names, with dots written as dashes.
type modelWindow struct {
	names  []string
	tokens int
}

var claude46To48 = []string{"opus-4-6", "opus-4-7", "opus-4-8", "sonnet-4-6"}

var commonWindows = []modelWindow{
	{[]string{"opus-5", "sonnet-5", "fable-5", "mythos-5"}, 1_000_000},
	{[]string{"gemini-2-5", "gemini-3"}, 1_048_576},
	{[]string{"gpt-5-4-mini", "gpt-5-4-nano", "gpt-5-3-codex"}, 400_000},
	{[]string{"gpt-5-5", "gpt-6"}, 272_000},
}

// WindowTokens returns the window that the release assumes for a model, if it knows the model.
func (r *Release) WindowTokens(modelID string) (tokens int, known bool) {
	id := strings.ReplaceAll(strings.ToLower(modelID), ".", "-")
	for _, w := range slices.Concat(commonWindows, r.windows) {
		for _, name := range w.names {
			if _, rest, found := strings.Cut(id, name); found && (rest == "" || rest[0] < '0' || rest[0] > '9') {
				return w.tokens, true
			}
		}
	}
	return DefaultWindowTokens, strings.Contains(id, "claude")
}

// Endpoint is what a config says of the way to a model, as far as eligibility depends on it.
type Endpoint struct {
	// Host is that of the provider's base URL, or "" for its own.
	Host string
	// TakesCacheKey is the model's compat.supportsPromptCacheKey, or nil.
	TakesCacheKey *bool
}

// Prunes reports whether the release ever prunes requests to a model.
func (r *Release) Prunes(m Model, endpoint Endpoint) bool {
	id := strings.ToLower(m.ID)
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(id, prefix) }
	switch m.API {
	case "anthropic-messages":
		return true
	case "google-generative-ai":
		if hasPrefix("gemini-2.5") || hasPrefix("gemini-3") {
			return true
		}
	}
	switch strings.ToLower(m.Provider) {
	case "anthropic", "anthropic-vertex":
		return true
	case "amazon-bedrock":
		return strings.Contains(id, "claude")
	case "kilocode":
		return hasPrefix("anthropic/")
	case "openrouter":
		if r.stripsRouterPrefix {
			id = strings.TrimPrefix(strings.TrimPrefix(id, "openrouter/"), "~")
		}
		return slices.ContainsFunc(r.openRouterVendors, hasPrefix)
	case "openai":
		if endpoint.TakesCacheKey != nil {
			return r.prunesOpenAI && *endpoint.TakesCacheKey
		}
		return r.prunesOpenAI && slices.Contains([]string{"", "api.openai.com", "chatgpt.com"}, endpoint.Host)
	}
	return r.prunesOptedIn && endpoint.TakesCacheKey != nil && *endpoint.TakesCacheKey &&
		slices.Contains([]string{"openai-responses", "openai-completions", "openai-chatgpt-responses"}, m.API)
}

var (
	claude4AndUp = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(opus|sonnet|haiku)-4|fable-5|claude-([5-9]|\d\d)`)
	})
	claudeKeepingThinking = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(opus-4[-.][5-8]|sonnet-4[-.]6|(opus|sonnet|fable|mythos)-5|mythos-preview)(\D|$)|^claude$`)
	})
)

// DropsThinking reports whether only the last reply keeps its thinking on a model, under the Anthropic rule.
func (r *Release) DropsThinking(modelID string) bool { return r.dropsThinking(modelID) }

func isClaudeBefore4(modelID string) bool { return isClaudeOtherThan(claude4AndUp, modelID) }

func isClaudeWithoutKeptThinking(modelID string) bool {
	return isClaudeOtherThan(claudeKeepingThinking, modelID)
}

func isClaudeOtherThan(pattern func() *regexp.Regexp, modelID string) bool {
	id := strings.ToLower(modelID)
	return strings.Contains(id, "claude") && !pattern().MatchString(id)
}
