package simulate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
)

// tally counts the changes by kind.
type tally struct{ trimmed, cleared, already, images, references int }

func (r *Report) tally() (t tally) {
	for _, c := range r.Changes {
		switch {
		case c.AlreadyPruned:
			t.already++
		case c.Actions&prune.HardClear != 0:
			t.cleared++
		case c.Actions&prune.SoftTrim != 0:
			t.trimmed++
		}
		if c.Actions&prune.ReplaceImage != 0 {
			t.images += r.session.Timeline.Release.Size(c.Item.Message).Images
		}
		if c.Actions&prune.ReplaceMedia != 0 {
			t.references++
		}
	}
	return t
}

func (r *Report) summary(made *request) string {
	t := r.tally()
	var sentences []string
	if r.Caveat != "" {
		sentences = append(sentences, r.Caveat)
	}
	var pruned, replaced []string
	if t.trimmed > 0 {
		pruned = append(pruned, "trims "+phrase.Count(t.trimmed, "tool result"))
	}
	if t.cleared > 0 && t.trimmed > 0 {
		pruned = append(pruned, "clears "+phrase.Int(t.cleared))
	} else if t.cleared > 0 {
		pruned = append(pruned, "clears "+phrase.Count(t.cleared, "tool result"))
	}
	if t.images > 0 {
		replaced = append(replaced, phrase.Count(t.images, "image"))
	}
	if t.references > 0 {
		replaced = append(replaced, "the media references in "+phrase.Count(t.references, "message"))
	}

	if len(pruned) == 0 {
		sentences = append(sentences, r.whyNothing(made, t.already > 0))
	} else {
		sentences = append(sentences, phrase.Capital(phrase.List(pruned))+".")
	}
	if len(replaced) > 0 {
		sentences = append(sentences, "Image cleanup replaces "+phrase.List(replaced)+".")
	}
	if t.already > 0 {
		sentences = append(sentences, fmt.Sprintf("%s %s already pruned.", phrase.Count(t.already, "result"), phrase.Agree(t.already, "was", "were")))
	}
	if before, after := r.Before.PromptTokens, r.After.PromptTokens; before != nil {
		tokens := phrase.Estimate(float64(*before))
		if sent := phrase.Estimate(float64(*after)); sent != tokens {
			tokens += " → " + sent
		}
		sentences = append(sentences, "Prompt: about "+tokens+" tokens.")
	}
	return strings.Join(sentences, " ")
}

func (r *Report) whyNothing(made *request, marked bool) string {
	nothing := "Nothing is pruned: "
	if marked {
		nothing = "Nothing more is pruned: "
	}
	switch r.Verdict {
	case prune.Off:
		return nothing + "pruning is off."
	case prune.ProviderIneligible:
		return nothing + fmt.Sprintf("OpenClaw never prunes %s.", made.model)
	case prune.ServerSide:
		return "OpenClaw prunes nothing itself: it asks Anthropic's server to clear old tool results."
	case prune.NoClock:
		return nothing + "this is the first turn on this model."
	case prune.CacheWarm:
		return nothing + "the ttl has not run out."
	case prune.TooFewAssistants:
		return nothing + "there are too few assistant messages."
	case prune.BelowThreshold:
		return nothing + "the context is below the trim threshold."
	}
	if r.protectedResults() != nil {
		return nothing + "every large tool result is protected."
	}
	return nothing + "no tool result is large enough to trim."
}

func (r *Report) wouldPruneAtAnySize(made *request) bool {
	if slices.ContainsFunc(r.Items, func(item prune.Item) bool { return item.Trimmable && item.Protection == prune.Unprotected }) {
		return true
	}
	settings := r.Settings
	settings.SoftTrimRatio = 0
	return prune.NewPruner(r.session.Timeline, settings).Request(made.context, r.session.Config.Route(made.model), prune.ClockExpired).Verdict.Pruned()
}

// whatWouldPrune says what would get a request past the gate that stopped it.
func (r *Report) whatWouldPrune(made *request) string {
	s, fixed := &r.Settings, r.session.Timeline.Release.FixedThresholds
	switch r.Verdict {
	case prune.Off:
		if s.TTL == 0 {
			return "To preview pruning, add --mode cache-ttl --ttl 5m."
		}
		return "To preview pruning, add --mode cache-ttl."
	case prune.ProviderIneligible:
		return "No setting changes that. To preview it anyway, add --mode cache-ttl."
	case prune.CacheWarm:
		return fmt.Sprintf("A round needs %s more idle time, or a shorter --ttl.", prune.FormatGap(s.TTL-made.Idle))
	case prune.TooFewAssistants:
		return fmt.Sprintf("A round needs %s.", phrase.Count(s.KeepLastAssistants-made.context.Assistants(), "more assistant message"))
	case prune.BelowThreshold:
		ratio := math.Floor(prune.Ratio(made.GateChars, r.Window.Tokens)*100) / 100
		window := int(float64(made.GateChars)/s.SoftTrimRatio/prune.CharsPerToken) / 1000 * 1000
		switch {
		case !r.wouldPruneAtAnySize(made):
			return fmt.Sprintf("A lower threshold would start a round, but it would trim nothing: no result over %s chars is open to pruning.",
				phrase.Int(s.TrimsOver()))
		case ratio == 0 || window == 0:
			return "A round needs a much larger context."
		case fixed:
			return fmt.Sprintf("A round would run with --window %d; this release fixes the threshold.", window)
		}
		return fmt.Sprintf("A round would run with --soft-trim-ratio %g or --window %d.", ratio, window)
	case prune.NothingToPrune:
		if r.protectedResults() != nil {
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

func (r *Report) notes(made *request) (notes []string) {
	if advice := r.whatWouldPrune(made); advice != "" {
		notes = append(notes, advice)
	}
	if r.Verdict.Pruned() || r.Verdict == prune.NothingToPrune {
		notes = append(notes, r.protectedResults()...)
	}
	if r.Verdict.Pruned() && !r.session.Timeline.Release.RemembersPrunes && r.ProviderEligible {
		notes = append(notes, "The prune lasts for this one request; the next sends the full text again.")
	}
	// The two measures part ways most on CJK text, and on a long system prompt.
	const notable = 0.1
	if recorded := r.session.Ledger.LastPrompt / float64(r.Window.Tokens); r.At == 0 && recorded-r.Before.Ratio > notable &&
		r.Before.PromptTokens != nil && float64(*r.Before.PromptTokens) >= r.session.Ledger.LastPrompt/2 {
		notes = append(notes, fmt.Sprintf("The last recorded prompt was %.0f%% of the window; pruning goes by its own estimate of %d chars a token.",
			recorded*100, prune.CharsPerToken))
	}
	return notes
}

func (r *Report) protectedResults() (notes []string) {
	counts := map[prune.Protection]int{}
	for i := range r.Items {
		if item := &r.Items[i]; item.Trimmable && !item.Actions.Prunes() {
			counts[item.Protection]++
		}
	}
	for _, protection := range []prune.Protection{prune.Recent, prune.BeforeFirstUser, prune.ToolNotAllowed} {
		if n := counts[protection]; n > 0 {
			notes = append(notes, fmt.Sprintf("%s %s protected %s.", phrase.Count(n, "large result"), phrase.Agree(n, "is", "are"), r.protectedBy(protection)))
		}
	}
	return notes
}

func (r *Report) protectedBy(protection prune.Protection) string {
	switch protection {
	case prune.BeforeFirstUser:
		return "by coming before the first user message"
	case prune.ToolNotAllowed:
		return "by tools.allow or tools.deny"
	}
	return "by the last " + phrase.Count(r.Settings.KeepLastAssistants, "assistant message")
}
