package history

import (
	"cmp"
	"strings"

	"prunectl/prune"
)

// cleanupRules are how history is cleaned up on the route to a model.
type cleanupRules struct {
	thinking thinkingRule
	// renamesCalls may spare Anthropic's own ids, which start with toolu_.
	renamesCalls, sparesAnthropicIDs bool
	mergesReplies, mergesUsers       bool
	// addsOpener says that a history that starts with a reply gets a user message in front.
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
	var r cleanupRules
	switch {
	case model.Provider == "openrouter":
	case strings.HasSuffix(model.API, "-responses"):
		r = cleanupRules{missingResult: "aborted"}
	case model.API == "openai-completions" && model.Provider == "openai":
		r = cleanupRules{renamesCalls: true}
	case model.API == "openai-completions":
		r = cleanupRules{renamesCalls: true, mergesReplies: true, mergesUsers: true, addsOpener: true}
	case strings.HasPrefix(model.API, "google-"):
		r = cleanupRules{renamesCalls: true, mergesReplies: true, addsOpener: true}
	case model.API == "ollama":
		r = cleanupRules{thinking: removeAllThinking, mergesReplies: true, mergesUsers: true, addsOpener: true}
	default:
		r = cleanupRules{renamesCalls: true, sparesAnthropicIDs: true, mergesReplies: true, mergesUsers: true}
		r.thinking = keepSignedThinking
		if release.DropsThinking(model.ID) {
			r.thinking = keepLastThinking
		}
	}
	r.missingResult = cmp.Or(r.missingResult, missingResult)
	return r
}
