package simulate

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

func (sim *simulation) wouldPruneAtAnySize() bool {
	if slices.ContainsFunc(sim.items, func(item request.Item) bool { return item.Trimmable && item.Protection == request.Unprotected }) {
		return true
	}
	eager := sim.Settings
	eager.SoftTrimRatio = 0
	engine := sim.session.NewEngine()
	engine.Restart(eager)
	return engine.Send(sim.made.Context, sim.made.Route, request.ClockExpired).Verdict.Pruned()
}

// whatWouldPrune says what would get a request past the gate that stopped it.
func (sim *simulation) whatWouldPrune() string {
	s, fixed := &sim.Settings, sim.session.Conversation.Release.FixedThresholds
	switch sim.Verdict {
	case prune.Off:
		if s.TTL == 0 {
			return "To preview pruning, add --mode cache-ttl --ttl 5m."
		}
		return "To preview pruning, add --mode cache-ttl."
	case prune.ProviderIneligible:
		if sim.session.Config.Runtime != "" {
			return "That runtime keeps a context of its own; these sizes are those of the transcript."
		}
		return "No setting changes that. To preview it anyway, add --mode cache-ttl."
	case prune.CacheWarm:
		return fmt.Sprintf("A round needs %s more idle time, or a shorter --ttl.", prune.FormatGap(s.TTL-sim.made.Idle))
	case prune.TooFewAssistants:
		return fmt.Sprintf("A round needs %s.", phrase.Count(s.KeepLastAssistants-sim.made.Assistants, "more assistant message"))
	case prune.BelowThreshold:
		ratio := math.Floor(prune.Ratio(sim.made.GateChars, sim.Window.Tokens)*100) / 100
		window := int(float64(sim.made.GateChars)/s.SoftTrimRatio/prune.CharsPerToken) / 1000 * 1000
		switch {
		case !sim.wouldPruneAtAnySize():
			return fmt.Sprintf("A lower threshold would start a round, but it would trim nothing: no result over %s chars is open to pruning.",
				phrase.Int(s.TrimsOver()))
		case ratio == 0 || window == 0:
			return "A round needs a much larger context."
		case fixed:
			return fmt.Sprintf("A round would run with --window %d; this release fixes the threshold.", window)
		}
		return fmt.Sprintf("A round would run with --soft-trim-ratio %g or --window %d.", ratio, window)
	case prune.NothingToPrune:
		if sim.protectedResults() != nil {
			return ""
		}
		over := phrase.Int(s.TrimsOver())
		if fixed {
			return "Only old tool results over " + over + " chars are trimmed; other messages never are."
		}
		return "Only old tool results over " + over + " chars are trimmed (--max-chars); other messages never are."
	}
	return ""
}

func (sim *simulation) notes() (notes []string) {
	if advice := sim.whatWouldPrune(); advice != "" {
		notes = append(notes, advice)
	}
	if sim.Verdict.Pruned() || sim.Verdict == prune.NothingToPrune {
		notes = append(notes, sim.protectedResults()...)
	}
	if sim.Verdict.Pruned() && !sim.session.Conversation.Release.RemembersPrunes && sim.ProviderEligible {
		notes = append(notes, "The prune lasts for this one request; the next sends the full text again.")
	}
	if cuts := sim.made.CutByTotal; cuts > 0 && sim.made.Context.IsNext && !sim.session.Conversation.HasRecord {
		notes = append(notes, "The limit on all results together cuts "+phrase.Int(cuts)+" only because the transcript has no record of what was sent, "+
			"as after an upgrade. A gateway that remembers sending them leaves them whole, and the tokens are estimated so.")
	}
	if sim.missesRecordedPrune() {
		notes = append(notes, sim.whatWouldMatchTheBill())
	}
	return append(notes, sim.systemPromptNote()...)
}

// systemPromptNote puts the messages in proportion: they are often the smaller part of the prompt.
func (sim *simulation) systemPromptNote() []string {
	tokens, parts := sim.SystemPrompt.Tokens, sim.SystemPrompt.LargestParts()
	switch {
	case tokens != nil && *tokens > 0 && *sim.After.PromptTokens > 0 && !sim.outgrowsItsBills():
		share := min(1, report.ShareOf(*tokens, *sim.After.PromptTokens))
		return []string{strings.TrimSpace(fmt.Sprintf("The system prompt and tools are about %s tokens, %s of what is sent. The bars leave them out. %s",
			phrase.Estimate(float64(*tokens)), phrase.Share(share), parts))}
	case parts != "":
		return []string{"The bars leave out the system prompt and tools. " + parts}
	}
	return nil
}

func (sim *simulation) protectedResults() (notes []string) {
	counts := map[request.Protection]int{}
	for i := range sim.items {
		if item := &sim.items[i]; item.Trimmable && !item.Actions.Prunes() {
			counts[item.Protection]++
		}
	}
	for _, protection := range []request.Protection{request.Recent, request.BeforeFirstUser, request.ToolNotAllowed} {
		if n := counts[protection]; n > 0 {
			notes = append(notes, fmt.Sprintf("%s %s protected %s.", phrase.Count(n, "large result"), phrase.Agree(n, "is", "are"), sim.protectedBy(protection)))
		}
	}
	return notes
}

func (sim *simulation) protectedBy(protection request.Protection) string {
	switch protection {
	case request.BeforeFirstUser:
		return "by coming before the first user message"
	case request.ToolNotAllowed:
		return "by tools.allow or tools.deny"
	}
	return "by the last " + phrase.Count(sim.Settings.KeepLastAssistants, "assistant message")
}

// whatWouldMatchTheBill tries the ttls that people set, and names one only if it prunes this request.
func (sim *simulation) whatWouldMatchTheBill() string {
	for _, ttl := range []time.Duration{time.Hour, settings.Defaults().TTL} {
		tried := sim.Settings
		tried.Mode, tried.TTL = settings.ModeCacheTTL, ttl
		if sim.session.Past(tried, sim.made.Index).Verdict.Pruned() {
			return "With --mode cache-ttl --ttl " + prune.FormatDuration(ttl) + " this request is pruned, as the record shows."
		}
	}
	return "The session ran with other settings or another window; --config and --window give them."
}
