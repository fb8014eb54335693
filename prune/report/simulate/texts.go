package simulate

import (
	"fmt"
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
	// LargestTexts fetches the changes that take the most, and AllTexts every one. Headings lists them all without their text.
	LargestTexts
	AllTexts
	Headings
	// EveryChange fetches all changes into one list, substitutions too.
	EveryChange
	// SentContext fetches every message as the JSON that is sent.
	SentContext
)

// Details are the texts of a report. Each is empty unless it was asked for.
type Details struct {
	// Edits are what this request's round and the caps change, and Earlier what marks do.
	Edits, Earlier Section
	Substitutions  []Substitution
	// MoreSubstitutions counts the messages whose substitutions are not listed.
	MoreSubstitutions int
	// OpenToServer are the results that the server may clear, and Largest the largest messages.
	OpenToServer, Largest Section
	// Sent has each message as one JSON object.
	Sent [][]byte
}

// Section is some messages, and the count of those left out of it with the chars that they lose.
type Section struct {
	Shown           []*Shown
	More, MoreChars int
}

// Shown is a message with its text, as a person would read it.
type Shown struct {
	Change
	// Argument is the telling argument of a result's call.
	Argument string      `json:"argument,omitempty"`
	Fate     report.Fate `json:"fate"`
	// Protection says why pruning may not touch it, if so.
	Protection string `json:"protection,omitempty"`
	Before     string `json:"before"`
	After      string `json:"after"`
	// HasText is false where only the heading was asked for.
	HasText bool `json:"-"`
}

// Substitution is an image or media reference that image cleanup replaces.
type Substitution struct {
	Message Change
	Action  prune.Actions
	// What is an image's type and size, or the reference itself. With is what stands in its place.
	What, With string
	// BeforeChars and AfterChars are its own, not its message's.
	BeforeChars, AfterChars int
}

// How many are shown, short of all.
const (
	diffsShown   = 8
	rowsShown    = 10
	largestShown = 5
)

func (sim *simulation) fetchTexts() error {
	if sim.options.Find != "" || sim.options.Line != 0 {
		return sim.answerQuestions()
	}
	switch sim.options.Texts {
	case NoTexts:
	case SentContext:
		sim.Sent = make([][]byte, len(sim.items))
		parallel.Each(len(sim.items), func(i int) { sim.Sent[i] = sim.session.Transcript.AppendJSON(nil, sim.items[i].Sent()) })
	case EveryChange:
		sim.Edits.Shown = sim.showAll(sim.changed, true)
	default:
		sim.fetchSections()
	}
	return nil
}

func (sim *simulation) fetchSections() {
	texts := sim.options.Texts
	taken := func(item *request.Item) int { return item.BeforeChars - item.AfterChars }
	size := func(item *request.Item) int { return item.BeforeChars }
	section := func(items []*request.Item, most int, by func(*request.Item) int, withText bool) Section {
		shown, moreChars := sim.pick(items, most, by)
		return Section{sim.showAll(shown, withText), len(items) - len(shown), moreChars}
	}
	sim.Edits = section(sim.changedBy(prune.SoftTrim|prune.HardClear|prune.Cap, false), diffsShown, taken, texts != Headings)
	sim.Earlier = section(sim.changedBy(prune.SoftTrim|prune.HardClear, true), rowsShown, taken, texts == AllTexts)
	if sim.ServerSide != nil {
		sim.OpenToServer = section(sim.ServerSide.Open, rowsShown, size, false)
	}
	if !sim.Verdict.Pruned() {
		sim.Largest.Shown = sim.showAll(report.Largest(sim.items, largestShown, size), false)
	}

	cleaned := slices.DeleteFunc(slices.Clone(sim.changed), func(item *request.Item) bool { return item.Actions&(prune.ReplaceImage|prune.ReplaceMedia) == 0 })
	shown, _ := sim.pick(cleaned, rowsShown, taken)
	for _, item := range shown {
		sim.Substitutions = append(sim.Substitutions, sim.substitutions(item)...)
	}
	sim.MoreSubstitutions = len(cleaned) - len(shown)
}

func (sim *simulation) changedBy(actions prune.Actions, alreadyPruned bool) []*request.Item {
	return slices.DeleteFunc(slices.Clone(sim.changed), func(item *request.Item) bool {
		return item.Actions&actions == 0 || item.AlreadyPruned != alreadyPruned
	})
}

// pick keeps the largest few in their order, unless all are wanted, and sums up the rest.
func (sim *simulation) pick(items []*request.Item, most int, size func(*request.Item) int) (picked []*request.Item, rest int) {
	if sim.options.Texts != LargestTexts {
		return items, 0
	}
	largest := report.Largest(items, most, func(item **request.Item) int { return size(*item) })
	for i, item := range items {
		if slices.Contains(largest, &items[i]) {
			picked = append(picked, item)
		} else {
			rest += size(item)
		}
	}
	return picked, rest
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
	// A line that is off the branch may lie beyond all that are on it.
	if line := item.Message.Line; line < len(sim.calls) && sim.calls[line] != nil {
		shown.Argument = sim.session.Transcript.TellingArgument(sim.calls[line])
	}
	if item.Protection != request.Unprotected {
		shown.Protection = sim.protectedBy(item.Protection)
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
			pieces[i] = "[image: " + describeImage(part) + "]"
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
	return strings.TrimPrefix(part.MimeType+", "+phrase.Bytes(part.Bytes), ", ")
}

func (sim *simulation) substitutions(item *request.Item) (all []Substitution) {
	add := func(action prune.Actions, what, with string, chars int) {
		all = append(all, Substitution{changeOf(item), action, what, with, chars, len(with)})
	}
	for _, step := range item.Steps() {
		if step.Actions&(prune.ReplaceImage|prune.ReplaceMedia) == 0 {
			continue
		}
		for _, part := range sim.session.Transcript.Parts(&prune.Message{Blocks: step.Before}) {
			switch part.Kind {
			case prune.Image:
				add(prune.ReplaceImage, describeImage(part), request.ImageRemoved, prune.ImageChars)
			case prune.Text:
				_, references := marker.ReplaceMediaReferences(part.Text)
				for _, reference := range references {
					add(prune.ReplaceMedia, reference, marker.MediaRemoved, sim.session.Conversation.Release.TextChars(reference))
				}
			}
		}
	}
	return all
}

// answerQuestions does what Find and Line ask.
func (sim *simulation) answerQuestions() error {
	places := find.NewPlaces(sim.session, sim.made, sim.items)
	if sim.options.Find != "" {
		sim.Matches = places.Search(find.NewNeedle(sim.options.Find))
		sim.MatchSummary = sim.matchSummary(places)
	}
	if sim.options.Line != 0 {
		return sim.showLine(sim.options.Line, places)
	}
	return nil
}

func (sim *simulation) matchSummary(places *find.Places) string {
	if len(sim.Matches) == 0 {
		return "No message of the transcript holds that text."
	}
	var newestFirst []*find.Match
	for i := range slices.Backward(sim.Matches) {
		newestFirst = append(newestFirst, &sim.Matches[i])
	}
	isBeyondPruning := func(m *find.Match) bool {
		item, _ := places.Of(m.Line)
		return m.Fate == report.Kept && (m.Role != prune.RoleToolResult || item.Protection != request.Unprotected)
	}
	telling := find.Telling(newestFirst)
	if telling.Fate == report.Kept && sim.missesRecordedPrune() && !slices.ContainsFunc(newestFirst, isBeyondPruning) {
		return "The model may not have seen that text: it is only in tool results that were open to that prune."
	}
	return find.Answer(telling)
}

// showLine sets Message to the message on a line, whether or not it is in the context.
func (sim *simulation) showLine(line int, places *find.Places) error {
	entries := sim.session.Transcript.Entries
	i := slices.IndexFunc(entries, func(e *prune.Entry) bool { return int(e.Line) == line && e.Message != nil })
	if i < 0 {
		return fmt.Errorf("--line %d: there is no message on that line; the report, and --find TEXT, give the lines of messages", line)
	}
	item, fate := places.Of(line)
	isAbsent := item == nil
	if isAbsent {
		item = &request.Item{Message: entries[i].Message, BeforeChars: sim.session.Conversation.Release.Size(entries[i].Message).Chars}
	}
	sim.Message = sim.showAll([]*request.Item{item}, true)[0]
	sim.Message.Fate = fate
	if isAbsent {
		sim.Message.After = ""
	}
	if sim.options.Texts == EveryChange && item.Actions != 0 {
		sim.Edits.Shown = []*Shown{sim.Message}
	}
	return nil
}
