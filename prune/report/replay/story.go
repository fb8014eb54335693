package replay

import (
	"fmt"
	"slices"
	"strings"

	"prunectl/prune/phrase"
)

// Story is the events as a person wants them: the gist, then those that matter most, in order.
type Story struct {
	Gist   string
	Events []Event
	// Left counts the events that are not listed.
	Left int
}

const eventsTold = 10

// weights ranks the kinds, for when not all can be told.
var weights = []Kind{ModelChange, RecordedPrune, StoredCut, Loop, Unloading, Reset, Compaction, Overflow}

func tell(events []Event) Story {
	if len(events) == 0 {
		return Story{Gist: "A quiet session: no overflow, compaction, reset, recorded prune, stored cut or loop."}
	}
	told := joinRuns(events)
	slices.Reverse(told) // Of equals, the latest matter most.
	slices.SortStableFunc(told, func(a, b Event) int { return slices.Index(weights, b.Kind) - slices.Index(weights, a.Kind) })
	left := max(0, len(told)-eventsTold)
	told = told[:len(told)-left]
	slices.SortStableFunc(told, func(a, b Event) int { return a.Line - b.Line })
	return Story{gist(events), told, left}
}

// joinRuns makes one event of neighbours that differ only in detail.
func joinRuns(events []Event) (joined []Event) {
	for len(events) > 0 {
		e, length := events[0], 1
		for slices.Index(weights, e.Kind) <= slices.Index(weights, StoredCut) && length < len(events) && events[length].Kind == e.Kind {
			length++
		}
		if length > 1 {
			e.Detail += fmt.Sprintf("; %s more like it, up to line %d", phrase.Int(length-1), events[length-1].Line)
		}
		joined, events = append(joined, e), events[length:]
	}
	return joined
}

func gist(events []Event) string {
	counts, failedSummaries := map[Kind]int{}, 0
	for _, e := range events {
		counts[e.Kind]++
		if e.summaryFailed {
			failedSummaries++
		}
	}
	var happened []string
	add := func(kind Kind, words string) {
		if counts[kind] > 0 {
			happened = append(happened, strings.ReplaceAll(words, "#", phrase.Times(counts[kind])))
		}
	}
	add(Overflow, "overflowed #")
	add(Compaction, "was compacted #")
	add(Reset, "was reset #")
	add(Unloading, "outgrew a limit on its history")
	add(Loop, "was stuck in a loop #")
	add(RecordedPrune, "was pruned #")
	if len(happened) < 2 {
		add(StoredCut, "stored a cut result #")
	}
	if len(happened) < 2 {
		add(ModelChange, "changed its model #")
	}
	sentence := "This session " + phrase.List(happened) + "."
	if failedSummaries > 0 {
		sentence += " The summary failed " + phrase.Times(failedSummaries) + ", so the agent lost what came before with nothing in its place."
	}
	return sentence
}
