package simulate

import (
	"fmt"
	"slices"

	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/report/find"
	"prunectl/prune/request"
)

// answerQuestions does what Find and Line ask.
func (sim *simulation) answerQuestions() error {
	places := find.NewPlaces(sim.session, sim.made, sim.items)
	if sim.options.Find != "" {
		sim.Matches = places.Search(find.NewNeedle(sim.options.Find))
		sim.pickBestMatch(places)
	}
	if sim.options.Line != 0 {
		return sim.showLine(sim.options.Line, places)
	}
	return nil
}

func (sim *simulation) pickBestMatch(places *find.Places) {
	if len(sim.Matches) == 0 {
		return
	}
	var newestFirst []*find.Match
	for i := range slices.Backward(sim.Matches) {
		newestFirst = append(newestFirst, &sim.Matches[i])
	}
	isBeyondPruning := func(m *find.Match) bool {
		item, _ := places.Of(m.Line)
		return m.Fate == report.Kept && (m.Role != prune.RoleToolResult || item.Protection != request.Unprotected)
	}
	sim.BestMatch = find.BestMatch(newestFirst)
	sim.MayBeUnseen = sim.BestMatch.Fate == report.Kept && sim.Contradiction.MissesPrune() &&
		!slices.ContainsFunc(newestFirst, isBeyondPruning)
}

// showLine sets Message to the message on a line, whether or not it is in the context.
func (sim *simulation) showLine(line int, places *find.Places) error {
	entries := sim.session.Transcript.Entries
	i := slices.IndexFunc(entries, func(e *prune.Entry) bool { return int(e.Line) == line && e.Message != nil })
	if i < 0 {
		return fmt.Errorf("--line %d: there is no message on that line; "+
			"the report, and --find TEXT, give the lines of messages", line)
	}
	item, fate := places.Of(line)
	isAbsent := item == nil
	if isAbsent {
		item = sim.absentItem(entries[i].Message)
	}
	sim.Message = sim.showAll([]*request.Item{item}, true)[0]
	sim.Message.Fate = fate
	if isAbsent {
		sim.Message.After = ""
	}
	if sim.options.Texts == EveryChange && item.Actions != 0 {
		sim.Edits = []*Shown{sim.Message}
	}
	return nil
}
