package render

import (
	"fmt"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/simulate"
	"prunectl/prune/request"
	"prunectl/render/doc"
)

// SimulateCaveat is the first reason why the report may not be what was, or would be, sent. It is "" if there is none.
func SimulateCaveat(r *simulate.Report) string {
	const missed = "which these settings do not reproduce. With them:"
	const compacts = "would compact this session before sending it, as it is too large for the window."
	switch obstacle, _ := obstacleWords(r.Obstacle, r.Model()); {
	case r.Contradiction == simulate.MarksShowPrune:
		return "The transcript shows that this request was pruned, " + missed
	case r.Contradiction == simulate.BillShowsPrune:
		return "The bill shows that this request was pruned, to " + phrase.Int(r.Recorded.PromptTokens) +
			" tokens, " + missed
	case r.Contradiction == simulate.BillShowsNoPrune:
		return "The bill, for " + phrase.Int(r.Recorded.PromptTokens) +
			" tokens, shows no prune on this request. With these settings:"
	case r.CompactsFirst && obstacle != "":
		return obstacle + ", and " + compacts + " If it did prune and send it:"
	case r.CompactsFirst:
		return "OpenClaw " + compacts + " If it did not:"
	case isIdlePreview(r):
		return ""
	}
	return obstacleCaveat(r.Obstacle, r.Model())
}

// SimulateAnswer names the stages by how much they take, and then why pruning takes nothing, if so.
func SimulateAnswer(r *simulate.Report) string {
	type stage struct {
		count, chars int
		sentence     string
	}
	l := &r.Losses
	stages := []stage{
		{r.LeftOut.Messages, r.LeftOut.Chars, leftOutSentence(r)},
		{l.Trimmed + l.Cleared, l.PrunedChars, pruningSentence(l)},
		{l.Earlier, l.EarlierChars, "Earlier pruning still shortens " + phrase.Count(l.Earlier, "tool result") + "."},
		{l.Capped, l.CappedChars, fmt.Sprintf("OpenClaw's caps on tool output cut %s by %s.",
			phrase.Count(l.Capped, "result"), phrase.Count(l.CappedChars, "char"))},
		{l.Images + l.References, l.ReplacedChars, replacedSentence(l)},
	}
	slices.SortStableFunc(stages, func(a, b stage) int { return b.chars - a.chars })
	var told string
	for _, s := range stages {
		if s.count > 0 {
			told += " " + s.sentence
		}
	}
	switch {
	case l.Trimmed+l.Cleared > 0:
		return sentences(SimulateCaveat(r), told)
	case isIdlePreview(r) && SimulateCaveat(r) == "":
		// The other stages act on every model, so they are no part of the "if".
		return sentences(neverPruned(r.Model().String(), "")+".",
			"If it did, it would take nothing here: "+whyNothingIsPruned(r)+".", told)
	case l.Earlier > 0:
		return sentences(SimulateCaveat(r), told, "Nothing more is pruned: "+whyNothingIsPruned(r)+".")
	}
	return sentences(SimulateCaveat(r), told, "Nothing is pruned: "+whyNothingIsPruned(r)+".")
}

// isIdlePreview: the model is never pruned, and the preview prunes nothing either. No threshold is then worth a word.
func isIdlePreview(r *simulate.Report) bool {
	return r.Obstacle == report.ModelNeverPruned && !r.Verdict.Pruned()
}

func leftOutSentence(r *simulate.Report) string {
	limit := "OpenClaw's limit on the history that it loads"
	if r.BeyondHistoryLimit > 0 {
		limit = "The channel's history limit"
	}
	return fmt.Sprintf("%s leaves out the oldest %s (%s), with no summary.",
		limit, phrase.Count(r.LeftOut.Messages, "message"), phrase.Count(r.LeftOut.Chars, "char"))
}

func pruningSentence(l *simulate.Losses) string {
	switch {
	case l.Trimmed == 0:
		return "Pruning clears " + phrase.Count(l.Cleared, "tool result") + "."
	case l.Cleared == 0:
		return "Pruning trims " + phrase.Count(l.Trimmed, "tool result") + "."
	}
	return "Pruning trims " + phrase.Count(l.Trimmed, "tool result") + " and clears " + phrase.Int(l.Cleared) + "."
}

func replacedSentence(l *simulate.Losses) string {
	var replaced []string
	if l.Images > 0 {
		replaced = append(replaced, phrase.Count(l.Images, "old image"))
	}
	if l.References > 0 {
		replaced = append(replaced, "the links to media in "+phrase.Count(l.References, "message"))
	}
	return "OpenClaw removes " + phrase.List(replaced) + "."
}

// lossCounts says what happens to the messages of one source.
func lossCounts(l simulate.Losses) string {
	var counts []string
	add := func(n int, text string) {
		if n > 0 {
			counts = append(counts, text)
		}
	}
	add(l.Trimmed, phrase.Int(l.Trimmed)+" trimmed")
	add(l.Cleared, phrase.Int(l.Cleared)+" cleared")
	add(l.Earlier, phrase.Int(l.Earlier)+" pruned earlier")
	add(l.Capped, phrase.Int(l.Capped)+" capped")
	add(l.Images, phrase.Count(l.Images, "image"))
	add(l.References, phrase.Int(l.References)+" with media links")
	return strings.Join(counts, ", ")
}

func whyNothingIsPruned(r *simulate.Report) string {
	reason := verdictReason(r.Verdict)
	switch {
	case r.Verdict == prune.Off && r.Readings.ModeAssumed:
		reason = "pruning is assumed to be off"
	case r.Verdict == prune.ProviderIneligible:
		reason = neverPruned(r.Model().String(), r.Runtime)
	case r.Verdict == prune.ServerSide && r.ServerSide.Expected:
		reason += ", and it is expected to clear " + phrase.Int(len(r.ServerSide.Clearable))
	case r.Verdict == prune.ServerSide:
		reason += ", which is not expected yet"
	case r.Verdict == prune.NothingToPrune && len(r.Protected) > 0:
		reason = "every large tool result is protected"
	}
	return reason
}

func promptSentence(r *simulate.Report) string {
	if r.Before.PromptTokens == nil {
		return ""
	}
	tokens := phrase.Estimate(float64(*r.Before.PromptTokens))
	if r.OutgrowsBills {
		return "The bills show about " + tokens + " tokens, too few for these tool results, " +
			"so the real context is smaller than the transcript's."
	}
	sentence := "The prompt is about " + tokens + " tokens"
	if sent := phrase.Estimate(float64(*r.After.PromptTokens)); sent != tokens {
		sentence = "The prompt goes from about " + tokens + " tokens to " + sent
	}
	if r.Recorded != nil {
		sentence += "; it was billed for " + phrase.Int(r.Recorded.PromptTokens)
	}
	if r.Overflowed {
		sentence += "; the provider refused it as too long"
	}
	return sentence + "."
}

// requestNotes are what else a reader should know. The default view has those that could change a decision.
func requestNotes(r *simulate.Report) doc.Block {
	notes := []doc.Block{doc.Say(whatWouldPrune(r))}
	if r.Verdict == prune.NothingToPrune {
		notes = append(notes, doc.Say(protectedSentences(r)))
	} else if r.Verdict.Pruned() {
		notes = append(notes, doc.Verbose(doc.Say(protectedSentences(r))))
	}
	if r.Verdict.Pruned() && !r.Rules.RemembersPrunes && r.ProviderEligible {
		notes = append(notes, doc.Say("The prune lasts for this one request; the next sends the full text again."))
	}
	if r.CutForLackOfRecord > 0 {
		notes = append(notes, doc.Say("The cap on all results together cuts "+phrase.Int(r.CutForLackOfRecord)+
			" only because the transcript has no record of what was sent, as after an upgrade. "+
			"A gateway that remembers sending them leaves them whole, and the tokens are estimated so."))
	}
	if r.MatchingTTL > 0 {
		notes = append(notes, doc.Say("With --mode cache-ttl --ttl "+prune.FormatDuration(r.MatchingTTL)+
			" this request is pruned, as the record shows."))
	} else if r.Contradiction.MissesPrune() {
		notes = append(notes, doc.Say("The session ran with other settings or another window; "+
			"--config and --window give them."))
	}
	return doc.Group(append(notes, systemPromptNote(r))...)
}

// systemPromptNote puts the messages in proportion, where they may be the smaller part of the prompt.
func systemPromptNote(r *simulate.Report) doc.Block {
	const worthSaying = 1.0 / 3
	tokens, parts := r.SystemPrompt.Tokens, largestParts(r.SystemPrompt)
	if tokens == nil || *tokens == 0 || *r.After.PromptTokens == 0 || r.OutgrowsBills {
		if parts == "" {
			return nil
		}
		return doc.Verbose(doc.Note("The chars leave out the system prompt and tools. " + parts))
	}
	share := min(1, report.ShareOf(*tokens, *r.After.PromptTokens))
	note := doc.Note(fmt.Sprintf("The chars leave out the system prompt and tools: "+
		"about %s tokens, %s of what is sent. %s",
		phrase.Estimate(float64(*tokens)), phrase.Share(share), parts))
	if share < worthSaying {
		return doc.Verbose(note)
	}
	return note
}

func protectedSentences(r *simulate.Report) string {
	var all []string
	for _, protection := range []request.Protection{request.Recent, request.BeforeFirstUser, request.ToolNotAllowed} {
		if n := r.Protected[protection]; n > 0 {
			all = append(all, phrase.Count(n, "large result"), phrase.Agree(n, "is", "are"), "protected",
				protectedBy(r, protection)+".")
		}
	}
	return sentences(all...)
}

func protectedBy(r *simulate.Report, protection request.Protection) string {
	switch protection {
	case request.BeforeFirstUser:
		return "by coming before the first user message"
	case request.ToolNotAllowed:
		return "by tools.allow or tools.deny"
	case request.Recent:
		return "by the last " + phrase.Count(r.Settings.KeepLastAssistants, "assistant message")
	}
	return ""
}
