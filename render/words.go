package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/render/doc"
)

// screenLines is the most that a default view takes, other than that of simulate.
const screenLines = 40

// verdictWords is the one explanation of each verdict: a few words for a table, and a clause that says why.
var verdictWords = map[prune.Verdict]struct{ name, reason string }{
	prune.Off:                {"pruning off", "pruning is off"},
	prune.ProviderIneligible: {"never pruned", "OpenClaw never prunes this model"},
	prune.ServerSide:         {"left to server", "OpenClaw asks Anthropic's server to clear old tool results instead"},
	prune.NoClock:            {"first turn", "this is the first turn on this model"},
	prune.CacheWarm:          {"not idle enough", "the session has not been idle for as long as the ttl"},
	prune.TooFewAssistants:   {"too few replies", "there are too few assistant messages"},
	prune.BelowThreshold:     {"too small to prune", "the context is below the size at which trimming starts"},
	prune.NothingToPrune:     {"nothing to trim", "no old tool result is large enough to trim"},
	prune.SoftTrimmed:        {"trimmed", "old tool results are trimmed"},
	prune.HardCleared:        {"cleared", "old tool results are cleared"},
}

func verdictName(v prune.Verdict) string   { return verdictWords[v].name }
func verdictReason(v prune.Verdict) string { return verdictWords[v].reason }

// neverPruned is the reason for ProviderIneligible, with the model or the other runtime named.
func neverPruned(model, runtime string) string {
	switch {
	case runtime != "":
		return "this session runs in the " + runtime + " runtime, which OpenClaw never prunes"
	case model == "":
		return "the transcript names no model"
	}
	return "OpenClaw never prunes " + model
}

// obstacleWords says what stands in the way of a preview, and on what condition it holds. Both are "" if nothing does.
func obstacleWords(obstacle report.Obstacle, model prune.Model) (what, condition string) {
	switch obstacle {
	case report.ModelNeverPruned:
		return neverPruned(model.String(), ""), "If it did"
	case report.ModeNotSet:
		return "OpenClaw prunes " + model.String() + " only with mode cache-ttl", "If that is set"
	}
	return "", ""
}

// obstacleCaveat begins an answer that cannot come true as things stand. It is "" for any other.
func obstacleCaveat(obstacle report.Obstacle, model prune.Model) string {
	if what, condition := obstacleWords(obstacle, model); what != "" {
		return what + ". " + condition + ":"
	}
	return ""
}

func sessionName(name report.Name) string { return cmp.Or(JobName(name.Job), name.Text) }

// sessionFacts head a report on one session.
func sessionFacts(h *report.Header, more ...string) []string {
	window := "window " + phrase.Int(h.Window.Tokens) + " tokens"
	if h.Window.Source == config.SourceAssumed || h.Window.Source == config.SourceBills {
		window += " (" + h.Window.Source + ")"
	}
	return append(append([]string{sessionName(h.Session.Name)}, more...), h.Model().String(), window)
}

func releaseFact(release config.ReleaseInfo) string {
	if release.IsAssumed() {
		return release.String() + " (assumed)"
	}
	return release.String()
}

// fateLabel says what became of a message.
func fateLabel(fate report.Fate) doc.Span {
	switch fate {
	case report.Kept:
		return doc.Good.Span("kept")
	case report.Trimmed, report.Capped:
		return doc.Warn.Span(string(fate))
	case report.ServerCleared:
		return doc.Warn.Span("left to server")
	case report.Replaced:
		return doc.Accent.Span("replaced")
	case report.Cleared, report.Compacted:
		return doc.Bad.Span(string(fate))
	case report.Unloaded:
		return doc.Bad.Span("not loaded")
	case report.CleanedUp:
		return doc.Dim.Span("cleaned up")
	case report.OffBranch:
		return doc.Dim.Span("rewound")
	}
	return doc.Dim.Span(string(fate))
}

func lineName(line int) string {
	if line == 0 {
		return "added by OpenClaw"
	}
	return "line " + strconv.Itoa(line)
}

// speaker is a result's tool, or another message's role.
func speaker(role prune.Role, tool string) string {
	if role == prune.RoleToolResult && tool != "" {
		return tool
	}
	switch role {
	case prune.RoleCompaction:
		return "compaction summary"
	case prune.RoleBranchSummary:
		return "branch summary"
	case prune.RoleToolResult:
		return "tool result"
	}
	return string(role)
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text[:min(len(text), 4<<10)]), " ")
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(strings.Fields(strings.Join(all, " ")), " ")
}

// fullness is the style of a context that fills a share of its window.
func fullness(ratio, trimAt, clearAt float64) doc.Style {
	switch {
	case ratio >= clearAt:
		return doc.Bad
	case ratio >= trimAt:
		return doc.Warn
	}
	return doc.Good
}

// compositionBars shows what a context is made of.
func compositionBars(c report.Composition) doc.Bars {
	bars := doc.Bars{Full: 1}
	for _, part := range c.Shares() {
		figures := []string{phrase.Percent(part.Share), phrase.Int(part.Chars) + " chars"}
		bars.Rows = append(bars.Rows, doc.Bar{Label: part.Name, Value: part.Share, Figures: figures})
	}
	return bars
}

// largestParts names the largest parts of a system prompt in a sentence, or is "" when none is on record.
func largestParts(prompt report.SystemPrompt) string {
	const mostNamed = 4
	parts, _ := phrase.First(prompt.Parts, mostNamed)
	var named []string
	for _, part := range parts {
		named = append(named, fmt.Sprintf("%s %s", part.Name, phrase.Int(part.Chars)))
	}
	if named == nil {
		return ""
	}
	return "Its largest parts, in chars: " + phrase.List(named) + "."
}
