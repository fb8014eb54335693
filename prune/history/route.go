package history

import (
	"strings"

	"prunectl/prune"
)

// cleanupRules are how history is cleaned up on the route to a model.
type cleanupRules struct {
	thinking thinkingRule
	// renamesCalls may spare Anthropic's own ids, which start with toolu_.
	renamesCalls, sparesAnthropicIDs bool
	mergesReplies, mergesUsers       bool
	// addsOpener: a history that starts with a reply gets a user message in front.
	addsOpener bool
	// missingResult is the text of a result that has to be made up.
	missingResult string
}

type thinkingRule uint8

const (
	keepThinking thinkingRule = iota
	removeAllThinking
	keepSignedThinking
	// keepLastThinking is keepSignedThinking for the last reply, and removes the rest.
	keepLastThinking
)

const missingResult = "[openclaw] missing tool result in session history; " +
	"inserted synthetic error result for transcript repair."

// cleanupRulesFor returns the first row that fits a model.
func cleanupRulesFor(model prune.Model, release *prune.Release) cleanupRules {
	r := cleanupRules{missingResult: missingResult}
	switch {
	case model.Provider == "openrouter":
	case strings.HasSuffix(model.API, "-responses"):
		r.missingResult = "aborted"
	case model.API == "openai-completions" && model.Provider == "openai":
		r.renamesCalls = true
	case model.API == "openai-completions":
		r.renamesCalls, r.mergesReplies, r.mergesUsers, r.addsOpener = true, true, true, true
	case strings.HasPrefix(model.API, "google-"):
		r.renamesCalls, r.mergesReplies, r.addsOpener = true, true, true
	case model.API == "ollama":
		r.thinking, r.mergesReplies, r.mergesUsers, r.addsOpener = removeAllThinking, true, true, true
	default:
		r.thinking, r.renamesCalls, r.sparesAnthropicIDs, r.mergesReplies, r.mergesUsers = keepSignedThinking, true, true, true, true
		if release.DropsThinking(model.ID) {
			r.thinking = keepLastThinking
		}
	}
	return r
}
