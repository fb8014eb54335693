package simulate

import (
	"fmt"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/request"
)

// missesRecordedPrune reports whether the bill shows a prune that the replay does not make.
func (sim *simulation) missesRecordedPrune() bool {
	return sim.Recorded != nil && (sim.Recorded.Withheld > 0 || sim.Recorded.Pruned) && sim.made.Withheld.Chars == 0
}

// outgrowsItsBills reports whether the tool results alone, capped but not pruned, are more than the bills can have held.
func (sim *simulation) outgrowsItsBills() bool {
	made := sim.made
	capped := made.Before.Chars - made.ImageCleanup.Chars - made.Withheld.Chars - made.AfterChars
	tokens := made.Results.Tokens * report.ShareOf(made.Results.Chars-capped, made.Results.Chars)
	return made.Prompt != nil && sim.Verdict != prune.ServerSide && tokens > made.Prompt.Before
}

// caveat is the first reason why the report may not be what was, or would be, sent.
func (sim *simulation) caveat() string {
	switch bill := sim.Recorded; {
	case sim.missesRecordedPrune() && bill.Withheld == 0:
		return "The marks show that this request was pruned, which these settings do not reproduce. With them:"
	case sim.missesRecordedPrune():
		return fmt.Sprintf("The bill shows that this request was pruned, to %s tokens, which these settings do not reproduce. With them:", phrase.Int(bill.PromptTokens))
	case bill != nil && !bill.Pruned && sim.Verdict.Pruned() && !sim.session.Ledger.WasPruned(sim.made.Index):
		return fmt.Sprintf("The bill, for %s tokens, shows no prune on this request. With these settings:", phrase.Int(bill.PromptTokens))
	}
	return sim.whatStandsInTheWay()
}

// whatStandsInTheWay says why OpenClaw would not make the request as shown, if so.
func (sim *simulation) whatStandsInTheWay() string {
	const compacts = "would compact this session before sending it, as it is too large for the window."
	switch obstacle, _ := report.Obstacle(sim.session, sim.made.Model, sim.Verdict.Pruned()); {
	case sim.CompactsFirst && obstacle != "":
		return obstacle + ", and " + compacts + " If it did prune and send it:"
	case sim.CompactsFirst:
		return "OpenClaw " + compacts + " If it did not:"
	}
	return report.Caveat(sim.session, sim.made.Model, sim.Verdict.Pruned())
}

// A loss is what one stage takes, in a sentence.
type loss struct {
	chars    int
	sentence string
}

// summary names the stages by how much they take, and then why pruning takes nothing, if so.
func (sim *simulation) summary() string {
	t := sim.tally()
	losses := []loss{sim.leftOut(), t.pruning(), t.earlier(), t.caps(), t.cleanup()}
	losses = slices.DeleteFunc(losses, func(l loss) bool { return l.sentence == "" })
	slices.SortStableFunc(losses, func(a, b loss) int { return b.chars - a.chars })
	sentences := []string{sim.Caveat}
	for _, l := range losses {
		sentences = append(sentences, l.sentence)
	}
	if t.trimmed+t.cleared == 0 {
		sentences = append(sentences, sim.whyNothing(t.already > 0))
	}
	return strings.TrimSpace(strings.Join(append(sentences, sim.prompt()), " "))
}

func (sim *simulation) prompt() string {
	before, after := sim.Before.PromptTokens, sim.After.PromptTokens
	if before == nil {
		return ""
	}
	tokens := phrase.Estimate(float64(*before))
	if sim.outgrowsItsBills() {
		return "The bills show about " + tokens + " tokens, too few for these tool results, so the real context is smaller than the transcript's."
	}
	if sent := phrase.Estimate(float64(*after)); sent != tokens {
		tokens += " → " + sent
	}
	if sim.Recorded != nil {
		return "Prompt: about " + tokens + " tokens; billed for " + phrase.Int(sim.Recorded.PromptTokens) + "."
	}
	return "Prompt: about " + tokens + " tokens."
}

func (sim *simulation) leftOut() (l loss) {
	c := sim.session.Conversation
	messages := c.LeftOut(sim.made.Asked, sim.made.Context)
	if len(messages) == 0 {
		return loss{}
	}
	for _, m := range messages {
		l.chars += c.Release.Size(m).Chars
	}
	limit := "The load limit"
	if sim.BeyondHistoryLimit > 0 {
		limit = "The channel's history limit"
	}
	l.sentence = fmt.Sprintf("%s leaves out the oldest %s (%s chars), with no summary.", limit, phrase.Count(len(messages), "message"), phrase.Int(l.chars))
	return l
}

// tally counts the changes by kind, and the chars that each stage takes.
type tally struct {
	trimmed, cleared, already, capped, images, references int
	prunedChars, alreadyChars, cappedChars, cleanedChars  int
}

func (sim *simulation) tally() (t tally) {
	for _, item := range sim.changed {
		switch {
		case item.AlreadyPruned:
			t.already++
		case item.Actions&prune.HardClear != 0:
			t.cleared++
		case item.Actions&prune.SoftTrim != 0:
			t.trimmed++
		}
		if item.Actions&prune.Cap != 0 {
			t.capped++
		}
		for _, step := range item.Steps() {
			t.addStep(step, item.AlreadyPruned)
		}
	}
	return t
}

func (t *tally) addStep(step request.Step, alreadyPruned bool) {
	switch taken := step.BeforeChars - step.AfterChars; {
	case step.Actions.Prunes() && alreadyPruned:
		t.alreadyChars += taken
	case step.Actions.Prunes():
		t.prunedChars += taken
	case step.Actions == prune.Cap:
		t.cappedChars += taken
	default:
		t.cleanedChars += taken
		for i := range step.Before {
			if step.Before[i].Kind == prune.Image {
				t.images++
			}
		}
		if step.Actions&prune.ReplaceMedia != 0 {
			t.references++
		}
	}
}

func (t *tally) pruning() loss {
	var did []string
	if t.trimmed > 0 {
		did = append(did, "trims "+phrase.Count(t.trimmed, "tool result"))
	}
	if t.cleared > 0 && t.trimmed > 0 {
		did = append(did, "clears "+phrase.Int(t.cleared))
	} else if t.cleared > 0 {
		did = append(did, "clears "+phrase.Count(t.cleared, "tool result"))
	}
	return lossIf(did != nil, t.prunedChars, "Pruning "+phrase.List(did)+".")
}

func (t *tally) earlier() loss {
	return lossIf(t.already > 0, t.alreadyChars, phrase.Count(t.already, "result")+phrase.Agree(t.already, " was", " were")+" already pruned.")
}

func (t *tally) caps() loss {
	return lossIf(t.capped > 0, t.cappedChars,
		fmt.Sprintf("The caps on tool output cut %s by %s chars.", phrase.Count(t.capped, "result"), phrase.Int(t.cappedChars)))
}

func (t *tally) cleanup() loss {
	var replaced []string
	if t.images > 0 {
		replaced = append(replaced, phrase.Count(t.images, "image"))
	}
	if t.references > 0 {
		replaced = append(replaced, "the media references in "+phrase.Count(t.references, "message"))
	}
	return lossIf(replaced != nil, t.cleanedChars, "Image cleanup replaces "+phrase.List(replaced)+".")
}

func lossIf(happens bool, chars int, sentence string) loss {
	if !happens {
		return loss{}
	}
	return loss{chars, sentence}
}

func (sim *simulation) whyNothing(isMarked bool) string {
	nothing := "Nothing is pruned: "
	if isMarked {
		nothing = "Nothing more is pruned: "
	}
	switch resolved := sim.session.Config; sim.Verdict {
	case prune.Off:
		if resolved.ModeAssumed && sim.Settings.Mode == resolved.Settings.Mode {
			return nothing + "pruning is assumed to be off."
		}
		return nothing + "pruning is off."
	case prune.ProviderIneligible:
		return nothing + report.NeverPruned(resolved, sim.made.Model) + "."
	case prune.ServerSide:
		return sim.whatTheServerDoes()
	case prune.NoClock:
		return nothing + "this is the first turn on this model."
	case prune.CacheWarm:
		return nothing + "the ttl has not run out."
	case prune.TooFewAssistants:
		return nothing + "there are too few assistant messages."
	case prune.BelowThreshold:
		return nothing + "the context is below the trim threshold."
	}
	if sim.protectedResults() != nil {
		return nothing + "every large tool result is protected."
	}
	return nothing + "no tool result is large enough to trim."
}

func (sim *simulation) whatTheServerDoes() string {
	const asks = "OpenClaw prunes nothing itself: it asks Anthropic's server to clear old tool results"
	if sim.ServerSide.Expected {
		return asks + ", and the server is expected to clear " + phrase.Int(len(sim.ServerSide.Open)) + "."
	}
	return asks + ", which is not expected yet."
}
