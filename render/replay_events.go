package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/marker"
	"prunectl/prune/phrase"
	"prunectl/prune/report/replay"
	"prunectl/render/doc"
)

// eventLooks has the name and the sign of each kind of event.
var eventLooks = map[replay.Kind]struct {
	name string
	sign doc.Span
}{
	replay.Overflow:      {"overflow", doc.Span{Style: doc.Bad, Text: "!"}},
	replay.Failure:       {"failure", doc.Span{Style: doc.Bad, Text: "✗"}},
	replay.Compaction:    {"compaction", doc.Span{Style: doc.Accent, Text: "◆"}},
	replay.Reset:         {"reset", doc.Span{Style: doc.Accent, Text: "◇"}},
	replay.Unloading:     {"not loaded", doc.Span{Style: doc.Warn, Text: "«"}},
	replay.Loop:          {"loop", doc.Span{Style: doc.Warn, Text: "∞"}},
	replay.Repeat:        {"repeat", doc.Span{Style: doc.Warn, Text: "≡"}},
	replay.StoredCut:     {"cut result", doc.Span{Style: doc.Warn, Text: "/"}},
	replay.RecordedPrune: {"pruned", doc.Span{Style: doc.Warn, Text: "▼"}},
	replay.ModelChange:   {"model change", doc.Span{Style: doc.Plain, Text: "≠"}},
}

// eventSentences say what happened. They quote no message or error.
func eventSentences(r *replay.Report, e *replay.Event) string {
	switch e.Kind {
	case replay.Overflow:
		return overflowSentences(e)
	case replay.Failure:
		return sentences(phrase.Count(e.Count, "request"), "to", cmp.Or(e.Model, "several models"),
			failureWords[prune.FailureKind(e.Cause)].what)
	case replay.Compaction:
		return compactionSentence(e)
	case replay.Reset:
		return "The conversation started afresh."
	case replay.Unloading:
		if e.ByChannel {
			return "From here on, the channel's historyLimit leaves out the oldest messages."
		}
		return "From here on, the transcript is too long to load whole, and the oldest messages are left out."
	case replay.Loop:
		return sentences(loopSentence(e), excessSentence(r, e))
	case replay.Repeat:
		source := repeatWords[e.Incident.Trigger].source
		return sentences(fmt.Sprintf("The same message%s started %s, up to %s.",
			source, phrase.Count(e.Count, "turn"), lineName(e.Incident.LastLine)), excessSentence(r, e))
	case replay.StoredCut:
		return "A result of " + toolOrAny(e.Tool) + " was cut to " + phrase.Count(e.Chars, "char") + " when stored."
	case replay.RecordedPrune:
		if e.AfterTokens == 0 {
			return "OpenClaw recorded that it pruned old tool results."
		}
		return fmt.Sprintf("The bill shows that the prompt fell to %s tokens, from about %s.",
			phrase.Int(int(e.AfterTokens)), phrase.Estimate(e.BeforeTokens))
	case replay.ModelChange:
		return "The session went on with " + e.Model + "."
	}
	return ""
}

// prevention says what would prevent an event that went wrong: a setting that was tried, or else a habit.
func prevention(r *replay.Report, e *replay.Event) string {
	switch e.Kind {
	case replay.Overflow:
		return overflowPrevention(e)
	case replay.Failure:
		return failureWords[prune.FailureKind(e.Cause)].prevention
	case replay.Compaction:
		return compactionPrevention(r, e)
	case replay.Unloading:
		return "Keep what must last in AGENTS.md or MEMORY.md."
	case replay.Loop:
		return "Tell the agent, in AGENTS.md, to stop when a call gets it no further."
	case replay.Repeat:
		return cmp.Or(repeatWords[e.Incident.Trigger].prevention, "Find what sends it, and have it send once.")
	case replay.StoredCut:
		return "Have " + toolOrAny(e.Tool) + " return less at a time."
	default:
		return ""
	}
}

func toolOrAny(tool string) string { return cmp.Or(tool, "a tool") }

func overflowSentences(e *replay.Event) string {
	prompt := e.Prompt
	failed := phrase.Count(e.Count, "request") + " failed as too long"
	if prompt.IsStated {
		failed += ", at " + phrase.Int(int(prompt.Tokens)) + " tokens"
	} else if !prompt.IsRewound && prompt.Tokens > 0 {
		failed += ", at about " + phrase.Estimate(prompt.Tokens) + " tokens"
	}
	if prompt.IsRewound {
		failed += ", and was retried"
	}
	part := "the conversation itself"
	if tool, isTool := strings.CutPrefix(e.Cause, replay.ToolCause); isTool {
		part = phrase.Count(prompt.Results, "result") + " of " + toolOrAny(tool)
	} else if e.Cause == replay.SystemCause {
		part = "the system prompt"
	}
	return failed + ". The largest part, about " + phrase.Share(prompt.Share) + ", was " + part + "."
}

func overflowPrevention(e *replay.Event) string {
	remedy := e.Prompt.Remedy
	if remedy != nil && remedy.WindowTokens > 0 {
		return fmt.Sprintf("Set contextTokens to %d, so that OpenClaw compacts sooner: replayed so, "+
			"no prompt passes about %s tokens.", remedy.WindowTokens, phrase.Estimate(remedy.PromptTokens))
	}
	if remedy != nil {
		return fmt.Sprintf("Prune with a ttl of %s: replayed so, this prompt is about %s tokens, which fits.",
			prune.FormatDuration(remedy.TTL), phrase.Estimate(remedy.PromptTokens))
	}
	if tool, isTool := strings.CutPrefix(e.Cause, replay.ToolCause); isTool {
		return "Have " + toolOrAny(tool) + " return less, or give such work to a sub-agent."
	}
	if e.Cause == replay.SystemCause {
		return shortenSystemPrompt
	}
	return "Send /compact sooner, or /new for each new subject."
}

const shortenSystemPrompt = "Shorten the workspace files, or switch off skills and tools that go unused."

var failureWords = map[prune.FailureKind]struct{ what, prevention string }{
	prune.FailureLimit: {
		"hit a rate limit, a quota or the end of the credit.",
		"Send fewer or smaller prompts, or raise the limit with the provider.",
	},
	prune.FailureAuth: {"failed for want of a valid key or login.", "Renew the key, or log in again."},
	prune.FailureOther: {
		"failed. That line of the transcript has the error.",
		"If it keeps coming, add a fallback model of another provider.",
	},
}

func compactionSentence(e *replay.Event) string {
	var sizes string
	switch {
	case e.BeforeTokens > 0 && e.AfterTokens > 0:
		sizes = fmt.Sprintf("The prompt went from about %s tokens to %s.",
			phrase.Estimate(e.BeforeTokens), phrase.Estimate(e.AfterTokens))
	case e.BeforeTokens > 0:
		sizes = "The prompt had about " + phrase.Estimate(e.BeforeTokens) + " tokens."
	}
	switch e.Outcome {
	case replay.Failed:
		return "The summary failed, so the agent lost the older history with nothing in its place."
	case replay.Empty:
		return "The summary has only " + phrase.Count(e.Chars, "char") + ", so the older history is as good as lost."
	case replay.Futile:
		return sentences("It freed next to nothing.", sizes)
	default:
		return sentences("Older history gave way to a summary of "+phrase.Count(e.Chars, "char")+".", sizes)
	}
}

func compactionPrevention(r *replay.Report, e *replay.Event) string {
	switch e.Outcome {
	case replay.Failed, replay.Empty:
		return "Send /compact before the window fills. Keep lasting rules in AGENTS.md."
	case replay.Futile:
		if system := r.SystemPrompt.Tokens; system != nil && float64(*system) > e.AfterTokens/2 {
			return "Most of that is the system prompt. " + shortenSystemPrompt
		}
		return "The latest messages are kept whole, so keep them small, or send /new."
	default:
		return ""
	}
}

func loopSentence(e *replay.Event) string {
	tools := e.Incident.Tools
	if len(tools) == 1 {
		return fmt.Sprintf("The agent called %s %s in a row, with the same arguments.", tools[0], phrase.Times(e.Count))
	}
	return fmt.Sprintf("The agent made %s to %s, the same %d over and over.",
		phrase.Count(e.Count, "call"), phrase.List(slices.Compact(slices.Sorted(slices.Values(tools)))), len(tools))
}

func excessSentence(r *replay.Report, e *replay.Event) string {
	if e.ExcessCost <= 0 {
		return ""
	}
	return "The repetition cost " + MoneyOf(&r.Billed).Part(e.ExcessCost) + "."
}

var repeatWords = map[marker.Trigger]struct{ source, prevention string }{
	marker.System: {
		", from OpenClaw or another session,",
		"Stop the sub-agent or task that keeps announcing itself, or send /new.",
	},
	marker.Hook: {", from a webhook,", "Have the webhook's sender send only what is new."},
}
