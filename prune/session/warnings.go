package session

import (
	"fmt"
	"slices"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
)

// Warning words a warning so that it names the session.
func (s *Session) Warning(format string, args ...any) string {
	return s.Found.Location() + ": " + fmt.Sprintf(format, args...)
}

func (s *Session) flaws() []prune.Flaw {
	flaws := slices.Concat(s.Config.Flaws, prune.FlawsOf(prune.LostSettings, s.Found.Flaws))
	add := func(kind prune.FlawKind, warning string) {
		flaws = append(flaws, prune.Flaw{Kind: kind, Warning: warning})
	}
	for _, flaw := range s.Transcript.Flaws {
		add(flaw.Kind, s.Warning("%s", flaw.Warning))
	}
	if branch := s.Conversation.Branch; branch.BrokenAt > 0 {
		effect := "the transcript may have lost its start"
		if branch.FellOut > 0 {
			effect = "as in OpenClaw, " + phrase.Int(branch.FellOut) +
				phrase.Agree(branch.FellOut, " entry falls", " entries fall") + " out of the context"
		}
		add(prune.BrokenHistory, s.Warning(
			"the branch breaks off at line %d, whose parent is unknown; %s", branch.BrokenAt, effect))
	}
	if s.Found.HasReplied && !slices.ContainsFunc(s.Transcript.Entries, isReply) {
		add(prune.LostLines, s.Warning(
			"its record shows replies, but its transcript has none; restore it, or have OpenClaw delete the session"))
	}
	return flaws
}

func (s *Session) warnings() (all []string, flaws []prune.Flaw) {
	all, flaws = slices.Concat(s.Config.Warnings, s.Found.Warnings), s.flaws()
	for _, warning := range s.Transcript.Warnings {
		all = append(all, s.Warning("%s", warning))
	}
	for _, flaw := range flaws {
		all = append(all, flaw.Warning)
	}
	all = Distinct(all)
	if len(s.Conversation.Kept(&s.Conversation.Pending)) == 0 {
		all = append(all, s.Warning("the context is empty: no message of the transcript would be sent"))
	}
	return append(all, s.windowWarning()...), flaws
}

func isReply(e *prune.Entry) bool { return e.Message != nil && e.Message.Reply != nil }

// windowWarning speaks up when the bills show that the window in use is not the one that the session had.
func (s *Session) windowWarning() []string {
	over, largest := 0, -1
	requests := s.Conversation.Requests
	prompt := func(i int) int { return int(requests[i].Reply.Reply.PromptTokens()) }
	for i := range requests {
		if prompt(i) > s.RouteOf(i).WindowTokens {
			over++
			if largest < 0 || prompt(i) > prompt(largest) {
				largest = i
			}
		}
	}
	if over == 0 {
		return nil
	}
	window := s.Window(*requests[largest].Model())
	if window.Source == config.SourceFlag {
		return []string{s.Warning("a window of %s tokens is a what-if: %s of %s would not have fitted, "+
			"and %s shown without the compaction that this would bring",
			phrase.Int(window.Value), phrase.Int(over), phrase.Count(len(requests), "request"),
			phrase.Agree(over, "is", "are"))}
	}
	return []string{s.Warning("line %d was billed for %s tokens, more than the window of %s in use; "+
		"give the real one with --window",
		requests[largest].Reply.Line, phrase.Int(prompt(largest)), phrase.Int(window.Value))}
}

// Distinct joins lists of warnings, keeping the first of each.
func Distinct(lists ...[]string) []string {
	distinct, seen := []string{}, map[string]bool{}
	for _, warning := range slices.Concat(lists...) {
		if !seen[warning] {
			distinct, seen[warning] = append(distinct, warning), true
		}
	}
	return distinct
}
