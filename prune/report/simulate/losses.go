package simulate

import (
	"cmp"
	"slices"

	"prunectl/prune"
	"prunectl/prune/request"
)

// Losses count the messages that each stage changes, and the chars that it takes.
type Losses struct {
	// Trimmed and Cleared are by this request's prune, and Earlier by prunes whose marks still hold.
	Trimmed, Cleared, Earlier, Capped      int
	PrunedChars, EarlierChars, CappedChars int
	// Images counts images, and References the messages that have media references.
	Images, References, ReplacedChars int
}

// Chars is what all the stages take.
func (l *Losses) Chars() int { return l.PrunedChars + l.EarlierChars + l.CappedChars + l.ReplacedChars }

// SourceLosses are the losses of one tool's results, or of another role's messages.
type SourceLosses struct {
	Role prune.Role
	Tool string
	Losses
}

// LeftOut is the oldest messages that a limit keeps out of the context.
type LeftOut struct{ Messages, Chars int }

func (l *Losses) add(item *request.Item, steps []request.Step) {
	switch {
	case item.AlreadyPruned:
		l.Earlier++
	case item.Actions&prune.HardClear != 0:
		l.Cleared++
	case item.Actions&prune.SoftTrim != 0:
		l.Trimmed++
	}
	if item.Actions&prune.Cap != 0 {
		l.Capped++
	}
	for _, step := range steps {
		taken := step.BeforeChars - step.AfterChars
		switch {
		case step.Actions.Prunes() && item.AlreadyPruned:
			l.EarlierChars += taken
		case step.Actions.Prunes():
			l.PrunedChars += taken
		case step.Actions == prune.Cap:
			l.CappedChars += taken
		default:
			l.ReplacedChars += taken
			l.countReplaced(step)
		}
	}
}

func (l *Losses) countReplaced(step request.Step) {
	for i := range step.Before {
		if step.Before[i].Kind == prune.Image {
			l.Images++
		}
	}
	if step.Actions&prune.ReplaceMedia != 0 {
		l.References++
	}
}

// losses sums up the changes, in all and by their source, the largest first.
func (sim *simulation) losses() (all Losses, bySource []SourceLosses) {
	places := map[SourceLosses]int{}
	for _, item := range sim.changed {
		source := SourceLosses{Role: item.Message.Role, Tool: item.Message.Tool}
		place, isKnown := places[source]
		if !isKnown {
			place = len(bySource)
			places[source] = place
			bySource = append(bySource, source)
		}
		steps := item.Steps()
		all.add(item, steps)
		bySource[place].add(item, steps)
	}
	slices.SortStableFunc(bySource, func(a, b SourceLosses) int { return cmp.Compare(b.Chars(), a.Chars()) })
	return all, bySource
}

func (sim *simulation) leftOut() (l LeftOut) {
	c := sim.session.Conversation
	for _, m := range c.LeftOut(sim.made.Asked, sim.made.Context) {
		l.Messages++
		l.Chars += c.Release.Size(m).Chars
	}
	return l
}

// protected counts the results that are large enough to trim and were not, by what protects them.
func (sim *simulation) protected() map[request.Protection]int {
	counts := map[request.Protection]int{}
	for i := range sim.items {
		if item := &sim.items[i]; item.Trimmable && !item.Actions.Prunes() && item.Protection != request.Unprotected {
			counts[item.Protection]++
		}
	}
	return counts
}
