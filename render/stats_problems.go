package render

import (
	"fmt"
	"slices"

	"prunectl/prune/phrase"
	"prunectl/prune/report/stats"
	"prunectl/render/doc"
)

// problemsSection is for a report that is read without the errors beside it.
func problemsSection(r *stats.Report) doc.Block {
	if len(r.Problems) == 0 {
		return nil
	}
	blocks := []doc.Block{doc.Heading{Title: "Not everything could be measured"}}
	for _, problem := range StatsProblems(r, false) {
		blocks = append(blocks, doc.Item(doc.Warn.Span("!"), problem))
	}
	return doc.Verbose(blocks...)
}

// StatsWarnings are the report's warnings, with its doubts in words.
func StatsWarnings(r *stats.Report) []string {
	warnings := slices.Clone(r.Warnings)
	for _, gap := range r.Doubts {
		warnings = append(warnings, doubtText(gap))
	}
	return warnings
}

func doubtText(gap stats.Gap) string {
	if gap.Kind == stats.AssumedWindow {
		return "the window is assumed for " + placeList(gap) + ", and so is the ratio; give the real one with --window"
	}
	n := len(gap.Places)
	return fmt.Sprintf("%s %s not in the baseline, so growth was not checked there: %s",
		phrase.Count(n, "session"), phrase.Agree(n, "is", "are"), placeList(gap))
}

// StatsProblems are the reasons for exit code 2. Unless all are wanted, a long list of damaged files is cut short.
func StatsProblems(r *stats.Report, all bool) []string {
	const mostFiles = 10
	problems, hasFiles := []string{}, false
	for _, gap := range r.Problems {
		if gap.Kind != stats.Unreadable && gap.Kind != stats.Damaged {
			problems = append(problems, problemText(gap))
			continue
		}
		errs, more := gap.Errors, 0
		if !all {
			errs, more = phrase.First(errs, mostFiles)
		}
		for _, text := range errs {
			if gap.Kind == stats.Damaged {
				text = "not measured whole: " + text
			}
			problems = append(problems, text)
		}
		if more > 0 {
			problems = append(problems, "and "+phrase.Int(more)+" more; --format json lists them all")
		}
		hasFiles = true
	}
	if hasFiles && len(r.Budgets) > 0 {
		problems = append(problems, "to leave a damaged session out, give its id or path to --exclude")
	}
	return problems
}

func problemText(gap stats.Gap) string {
	const orExclude = ", or leave them out with --exclude"
	n, places := len(gap.Places), placeList(gap)
	switch gap.Kind {
	case stats.Unfinished:
		return fmt.Sprintf("%s did not finish: %s; add --allow-unfinished to measure such runs as they are%s",
			phrase.Count(n, "run"), places, orExclude)
	case stats.TornEnd:
		return "the last line is torn, and long enough to break a budget, in " + places +
			"; wait until such runs have ended" + orExclude
	case stats.UnknownTokens:
		return "tokens cannot be checked where the largest request may be one with no usage on record: " + places +
			"; use --max-ratio for such sessions" + orExclude
	case stats.AbandonedOverflow:
		return "the peak cannot be measured where a request overflowed and was then rewound: " + places +
			"; use --max-result-chars for such sessions" + orExclude
	case stats.ImpossiblePrune:
		return "--measure after would count a prune that OpenClaw never makes for the provider of " + places +
			"; add --mode off, or measure before"
	case stats.AssumedWindow:
		return "the ratio is only a guess where the model's window is not known: " + places +
			"; give it with --window or as contextWindow in openclaw.json" + orExclude
	case stats.BaselineMatchesNone:
		return "the baseline matches none of these sessions by key or relative path; " +
			"give the same folder as when it was made, or make it again"
	case stats.MissingFromRun:
		return fmt.Sprintf("the baseline has %s that this run lacks: %s; if that is meant, make the baseline again%s",
			phrase.Count(n, "session"), places, orExclude)
	}
	return "no sessions were found, so nothing was checked; " +
		"give a .jsonl transcript or a folder that holds some, and check any filter or --exclude"
}

var endingNotes = map[stats.Ending]string{
	stats.NoReply: "no reply", stats.EmptyFile: "empty file", "overflow": "ends in an overflow",
	"limit": "stopped by a rate limit or quota", "auth": "could not sign in", "other": "its last request failed",
}

func placeList(gap stats.Gap) string {
	names := make([]string, len(gap.Places))
	for i, place := range gap.Places {
		names[i] = place.Name
		switch {
		case place.Line > 0:
			names[i] += fmt.Sprintf(" (line %d)", place.Line)
		case place.Ending != "":
			names[i] += " (" + endingNotes[place.Ending] + ")"
		case place.Model != "":
			names[i] += " (" + place.Model + ")"
		}
	}
	return phrase.Few(names, 3)
}
