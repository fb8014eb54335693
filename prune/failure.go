package prune

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// FailureKind is the class of a request's error. It is blank for a request that succeeded or was only aborted.
type FailureKind string

// The classes of errors.
const (
	FailureOverflow FailureKind = "overflow" // the prompt was too long
	FailureLimit    FailureKind = "limit"    // a rate limit, a quota or credit
	FailureAuth     FailureKind = "auth"
	FailureOther    FailureKind = "other"
)

// Failure is what may be told of an error without quoting it.
type Failure struct {
	Kind FailureKind
	// PromptTokens and WindowTokens are the sizes that an overflow's message states, or 0.
	PromptTokens, WindowTokens int
}

// Failure classifies the reply's error. It reads the message anew on each call, but only for a reply that failed.
func (r *Reply) Failure() Failure {
	if r.Stop == StopError {
		return ClassifyError(r.Error)
	}
	// An aborted reply is no failure, unless it says that it overflowed.
	return r.Overflow()
}

// Overflow is the reply's Failure if that is an overflow, and else zero. It skips the work of telling the rest apart.
func (r *Reply) Overflow() Failure {
	if !r.Stop.Failed() {
		return Failure{}
	}
	return overflowIn(newErrorText(r.Error))
}

func overflowIn(text *errorText) Failure {
	// A limit on tokens a minute may call the request too large.
	if !speaksOfOverflow(text) || text.holdsAny(sureLimitPhrases) {
		return Failure{}
	}
	words := overflowWording()
	return Failure{FailureOverflow, statedTokens(text.lower, words.prompt), statedTokens(text.lower, words.window)}
}

// ClassifyError classifies an error's message, in any provider's wording.
func ClassifyError(message string) Failure {
	text := newErrorText(message)
	overflow := overflowIn(text)
	switch {
	case overflow.Kind != "":
		return overflow
	case text.holdsAny(sureLimitPhrases) || text.hasStatus("429", "402"),
		text.holdsAny(limitPhrases) && !text.holdsAny(limitLookalikes):
		return Failure{Kind: FailureLimit}
	case text.holdsAny(authPhrases) || text.hasStatus("401", "403"):
		return Failure{Kind: FailureAuth}
	}
	return Failure{Kind: FailureOther}
}

// Message returns an error that ClassifyError reads as f, also when a space and words without meaning follow it.
// It is in plain words if those fit in maxBytes, and otherwise as short as it can be.
func (f Failure) Message(maxBytes int) string {
	var plain, short string
	switch f.Kind {
	case FailureLimit:
		plain, short = "rate limit", "429"
	case FailureAuth:
		plain, short = "unauthorized", "401"
	case FailureOverflow:
		plain, short = "prompt is too long", "413"
		if f.PromptTokens > 0 || f.WindowTokens > 0 {
			plain += fmt.Sprintf(": %d tokens > %d maximum", f.PromptTokens, f.WindowTokens)
			short += fmt.Sprintf(" %d>%d", f.PromptTokens, f.WindowTokens)
		}
	}
	if len(plain) <= maxBytes {
		return plain
	}
	return short
}

// The phrases are in lower case, with spaces for underscores and hyphens.
var (
	sureLimitPhrases = []string{
		"rate limit", "ratelimit", "per min", "per hour", "per day", "(tpm)", "quota", "credit",
		"usage limit", "prompt tokens limit exceeded",
	}
	limitPhrases = []string{
		"too many requests", "too many tokens", "throttl", "resource exhausted", "resource has been exhausted",
		"billing", "balance", "insufficient funds", "payment required", "extra usage", "spending limit", "spend limit",
		"key limit", "daily limit", "weekly limit", "monthly limit", "hit your limit", "limit reached", "daily token",
		"reached your limit", "exhausted your", "budget has been exceeded", "budget exceeded", "cooldown",
		"concurrency", "arrearage", "余额不足", "额度不足", "限流", "速率限制",
	}
	// limitLookalikes hold one of the limitPhrases, and mean something else.
	limitLookalikes = []string{"balancer", "unbalanced", "retry limit", "output token limit"}
	authPhrases     = []string{
		"authenticat", "unauthorized", "unauthorised", "not authorized", "forbidden", "permission denied",
		"permission error", "access denied", "accessdenied", "api key", "apikey", "invalid key", "oauth",
		"credential", "invalid token", "bearer token", "access token", "security token", "refresh token",
		"token expired", "token has expired", "token is expired", "invalid grant", "not logged in", "sign in again",
		"log in again", "key expired", "key has expired", "key is expired",
	}
	overflowPhrases = []string{
		"context length", "context window", "contextwindow", "contextlength", "context size", "context overflow",
		"context limit", "context's length", "context's window", "context's size", "size of the context",
		"length of the context", "input length is out of range", "length of the input is out of range",
		"range of input length", "maximum prompt length", "maximum model length", "model token limit",
		"reduce the length of the messages", "too many input tokens", "n ctx:", "context is full",
		"context has overflowed", "input length must be in", "`inputs` tokens +", "more than max tokens",
		"上下文过长", "上下文长度", "上下文超", "最大上下文", "输入长度", "prompt 超长",
	}
	// excessWords are cheap to look for, and every match of wording.excess holds one.
	excessWords = []string{"too l", "too big", "ger than", "exceed"}
	// otherExcesses are what a request may exceed besides a size.
	otherExcesses = []string{
		"duration", "deadline", "timeout", "time limit", "retries", "daily", "weekly", "monthly", "output token limit",
	}
)

// wording holds the patterns for overflows. Of those for a size, the first that matches counts.
type wording struct {
	excess         *regexp.Regexp
	prompt, window []*regexp.Regexp
}

var overflowWording = sync.OnceValue(func() wording {
	const (
		subject = `(prompt|input|request|context|payload|conversation|message)`
		// Any other word may name a part, such as an image or a tool's name, which is no overflow.
		between = `is|was|are|far|much|way|body|entity|message|size|length|text|you|sent|provided|submitted|of|` +
			`has|have|become|for th(is|e) model|tokens?|[\d,]+|\([^)]*\)`
		measure = `size|length|tokens?|count|of|cannot|\(?[\d,]+( tokens)?\)?`
		// A proxy may pass an error on with its escapes.
		greater = `(?:>|\\+u003e|&gt;)`
	)
	return wording{
		excess: regexp.MustCompile(subject + `s?( (` + between + `))* (too (long|large|big)|(longer|larger) than)` +
			`|^too (long|large|big) ` + subject +
			`|` + subject + `( (` + measure + `))* exceed(s|ed)? (the |this )?` +
			`(max|limit|configured limit|allowed|model|\d[\d,]{3,})` +
			`|((prompt|input) (length|size|tokens)|token limit) exceeded` +
			`|exceed(s|ed)? (the )?(max(imum)? )?(context|message tokens)`),
		prompt: sizePatterns(
			`^413 #>`, `too long: #`, `context limit: # \+`, // Anthropic
			`# in (?:the messages|your prompt)`, `# tokens from the input`, `# input tokens`, // OpenAI, SGLang, vLLM
			`resulted in #`, `you requested (?:about )?#`, `\(requested: #`, // OpenAI, OpenRouter, Kimi
			`(?:request|prompt) (?:contains|has) #`, `current length is #`, // xAI, Mistral, Cerebras
			`(?:prompt|input) length:? # (?:tokens )?exceed`,
			`(?:request|input|prompt|token count|input length) (?:\(|\(length |of )#`, // llama.cpp, Gemini, Copilot
			`\(total length #`, `received # tokens`,
			`n prompt tokens\W+#`, `n keep: #`, // llama.cpp, LM Studio
		),
		window: sizePatterns(
			`^413 \d+>#`, greater+` # maximum`, `context limit: \d+ \+ \d+ `+greater+` #`, // Anthropic
			`# maximum context length`, `# tokens? context (?:window|length|limit)`, // Mistral, and others
			// An input's length with no "maximum" before it is that of the prompt.
			`(?:context|model|max(?:imum)?(?: allowed)? (?:prompt|input)) (?:length|size|window)`+
				`(?: is| of)?(?: only)?:? \(?#`, // OpenAI, and most
			`tokens allowed \(?#`, `input length (?:should be|is out of range) \[\d+, ?#`, // Gemini, Qwen
			`limit (?:of|is) #`, `token limit: #`, `n ctx\W+#`, // Copilot, Cerebras, Kimi, llama.cpp
		),
	}
})

// sizePatterns compiles patterns in which # stands for a number, and for the unit after it if that is not tokens.
func sizePatterns(sources ...string) (patterns []*regexp.Regexp) {
	const number = `\b(\d{1,3}(?:,\d{3})+|\d+)\b( ?(?:bytes|char|[kmg]i?b))?`
	for _, source := range sources {
		patterns = append(patterns, regexp.MustCompile(strings.Replace(source, "#", number, 1)))
	}
	return patterns
}

func speaksOfOverflow(text *errorText) bool {
	if text.holdsAny(overflowPhrases) || text.hasStatus("413") {
		return true
	}
	// Limits of other kinds are worded alike.
	return text.holdsAny(excessWords) && !text.holdsAny(otherExcesses) && !text.hasStatus("429", "402") &&
		overflowWording().excess.MatchString(text.lower)
}

// statedTokens returns the size that the first matching pattern finds, or 0.
func statedTokens(text string, patterns []*regexp.Regexp) int {
	for _, pattern := range patterns {
		match := pattern.FindStringSubmatch(text)
		if match == nil || match[2] != "" {
			continue
		}
		if tokens, err := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 32); err == nil {
			return int(tokens)
		}
	}
	return 0
}
