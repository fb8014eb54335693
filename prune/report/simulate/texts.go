package simulate

import (
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/marker"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/report/find"
	"prunectl/prune/request"
	"prunectl/prune/transcript"
)

// Texts is how much text a report fetches.
type Texts uint8

// What can be fetched.
const (
	NoTexts Texts = iota
	// LargestTexts fetches the changes that take the most, and AllTexts every one.
	LargestTexts
	AllTexts
	// Headings lists them all without their text.
	Headings
	// WholeContext is AllTexts, with every message's size and the tool results that history cleanup drops.
	WholeContext
	// EveryChange fetches all changes into one list, substitutions too.
	EveryChange
	// SentContext fetches every message as the JSON that is sent.
	SentContext
)

// Details are the texts of a report. Each is empty unless it was asked for.
type Details struct {
	// Edits are what this request's prune and the caps change, and Earlier what marks do.
	Edits, Earlier []*Shown
	// Replaced are the messages that image cleanup changes. LargestTexts leaves them out.
	Replaced []Replaced
	// OpenToServer are the results that the server may clear, and Largest the largest messages.
	OpenToServer, Largest []*Shown
	// Messages is the whole context, in order, and Dropped the tool results that never reach it.
	Messages []Change
	Dropped  []*Shown
	// BestMatch answers for all the matches. MayBeUnseen: it is kept only by a replay that misses a recorded prune.
	BestMatch   *find.Match
	MayBeUnseen bool
	// Sent has each message as one JSON object.
	Sent [][]byte
}

// Shown is a message with its text, as a person would read it.
type Shown struct {
	Change
	// Argument is the telling argument of a result's call.
	Argument string      `json:"argument,omitempty"`
	Fate     report.Fate `json:"fate"`
	// Protection says why pruning may not touch it, if so.
	Protection request.Protection `json:"-"`
	Before     string             `json:"before"`
	After      string             `json:"after"`
	// HasText is false where only the heading was asked for.
	HasText bool `json:"-"`
}

// Replaced is a message whose images or media references image cleanup replaces.
type Replaced struct {
	Change
	// Removed has each image's type and size, and each reference. Added has what stands in their place, once each.
	Removed, Added []string
}

// largestFew is how many messages a list has, short of all.
const largestFew = 5

func (sim *simulation) fetchTexts() error {
	if sim.options.Find != "" || sim.options.Line != 0 {
		return sim.answerQuestions()
	}
	switch sim.options.Texts {
	case NoTexts:
	case SentContext:
		sim.Sent = make([][]byte, len(sim.items))
		parallel.Each(len(sim.items), func(i int) {
			sim.Sent[i] = sim.session.Transcript.AppendJSON(nil, sim.items[i].Sent())
		})
	case EveryChange:
		sim.Edits = sim.showAll(sim.changed, true)
	default:
		sim.fetchSections()
	}
	return nil
}

func (sim *simulation) fetchSections() {
	texts := sim.options.Texts
	taken := func(item *request.Item) int { return item.BeforeChars - item.AfterChars }
	size := func(item *request.Item) int { return item.BeforeChars }
	section := func(items []*request.Item, by func(*request.Item) int, withText bool) []*Shown {
		return sim.showAll(sim.pick(items, by), withText)
	}
	edits := sim.changedBy(prune.SoftTrim|prune.HardClear|prune.Cap, false)
	sim.Edits = section(edits, taken, texts != Headings)
	earlier := sim.changedBy(prune.SoftTrim|prune.HardClear, true)
	sim.Earlier = section(earlier, taken, texts != Headings && (texts != LargestTexts || len(edits) == 0))
	if sim.ServerSide != nil {
		sim.OpenToServer = section(sim.ServerSide.Open, size, false)
	}
	if !sim.Verdict.Pruned() || texts != LargestTexts {
		sim.Largest = sim.showAll(report.Largest(sim.items, largestFew, size), false)
	}
	if texts == LargestTexts {
		return
	}
	for _, item := range sim.changed {
		if item.Actions&replacements != 0 {
			sim.Replaced = append(sim.Replaced, sim.replaced(item))
		}
	}
	if texts == WholeContext {
		sim.fetchWholeContext()
	}
}

func (sim *simulation) fetchWholeContext() {
	for i := range sim.items {
		sim.Messages = append(sim.Messages, changeOf(&sim.items[i]))
	}
	places := find.NewPlaces(sim.session, sim.made, sim.items)
	var dropped []*request.Item
	for _, e := range sim.session.Conversation.Branch.Entries {
		if e.Message == nil || e.Message.Role != prune.RoleToolResult {
			continue
		}
		if item, fate := places.Of(e.Message.Line); item == nil && fate == report.CleanedUp {
			dropped = append(dropped, sim.absentItem(e.Message))
		}
	}
	sim.Dropped = sim.showAll(dropped, true)
}

// absentItem stands for a message that is not in the context.
func (sim *simulation) absentItem(m *prune.Message) *request.Item {
	return &request.Item{Message: m, BeforeChars: sim.session.Conversation.Release.Size(m).Chars}
}

const replacements = prune.ReplaceImage | prune.ReplaceMedia

func (sim *simulation) changedBy(actions prune.Actions, alreadyPruned bool) []*request.Item {
	return slices.DeleteFunc(slices.Clone(sim.changed), func(item *request.Item) bool {
		return item.Actions&actions == 0 || item.AlreadyPruned != alreadyPruned
	})
}

// pick keeps the largest few, largest first, unless all are wanted in their order.
func (sim *simulation) pick(items []*request.Item, size func(*request.Item) int) (picked []*request.Item) {
	if sim.options.Texts != LargestTexts {
		return items
	}
	for _, item := range report.Largest(items, largestFew, func(item **request.Item) int { return size(*item) }) {
		picked = append(picked, *item)
	}
	return picked
}

func (sim *simulation) showAll(items []*request.Item, withText bool) []*Shown {
	if sim.calls == nil && len(items) > 0 {
		sim.calls = sim.session.Conversation.Calls()
	}
	shown := make([]*Shown, len(items))
	parallel.Each(len(items), func(i int) { shown[i] = sim.show(items[i], withText) })
	return shown
}

func (sim *simulation) show(item *request.Item, withText bool) *Shown {
	shown := &Shown{Change: changeOf(item), Fate: report.FateOf(item.Actions), HasText: withText}
	shown.Protection = item.Protection
	// A line that is off the branch may lie beyond all that are on it.
	if line := item.Message.Line; line < len(sim.calls) && sim.calls[line] != nil {
		shown.Argument = sim.session.Transcript.TellingArgument(sim.calls[line])
	}
	if withText {
		shown.Before = sim.text(item.Message)
		shown.After = shown.Before
	}
	if withText && item.Actions != 0 {
		shown.After = sim.text(item.Sent())
	}
	return shown
}

func (sim *simulation) text(m *prune.Message) string {
	parts := sim.session.Transcript.Parts(m)
	pieces := make([]string, len(parts))
	for i, part := range parts {
		switch part.Kind {
		case prune.Image:
			pieces[i] = describeImage(part)
		case prune.Thinking:
			pieces[i] = "[thinking] " + part.Text
		case prune.ToolCall:
			pieces[i] = "[tool call] " + part.Text
		default:
			pieces[i] = part.Text
		}
	}
	return strings.Join(pieces, "\n")
}

func describeImage(part transcript.Part) string {
	return "[image: " + strings.TrimPrefix(part.MimeType+", "+phrase.Bytes(part.Bytes), ", ") + "]"
}

func (sim *simulation) replaced(item *request.Item) Replaced {
	r := Replaced{Change: changeOf(item)}
	add := func(removed, added string) {
		r.Removed = append(r.Removed, removed)
		if !slices.Contains(r.Added, added) {
			r.Added = append(r.Added, added)
		}
	}
	for _, step := range item.Steps() {
		if step.Actions&replacements == 0 {
			continue
		}
		for _, part := range sim.session.Transcript.Parts(&prune.Message{Blocks: step.Before}) {
			switch part.Kind {
			case prune.Image:
				add(describeImage(part), request.ImageRemoved)
			case prune.Text:
				_, references := marker.ReplaceMediaReferences(part.Text)
				for _, reference := range references {
					add(reference, marker.MediaRemoved)
				}
			}
		}
	}
	return r
}
