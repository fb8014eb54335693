package request

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"prunectl/prune"
	"prunectl/prune/marker"
)

// Protection is why pruning may not touch a tool result.
type Protection uint8

// The protections.
const (
	Unprotected Protection = iota
	BeforeFirstUser
	Recent
	ToolNotAllowed
)

// Item is one message of a request.
type Item struct {
	// Message is the message as history cleanup left it.
	Message                 *prune.Message
	BeforeChars, AfterChars int
	// Actions is empty when the message is sent as it is.
	Actions prune.Actions
	// AlreadyPruned says that a mark from an earlier round made the change.
	AlreadyPruned bool
	// Trimmable says that this is a result that soft-trim would change if it reached it.
	Trimmable  bool
	Protection Protection

	sent *version
}

// Items lists the messages of the latest request, in order.
func (e *Engine) Items() []Item {
	items := make([]Item, len(e.context.Messages))
	for i, m := range e.context.Messages {
		place := e.firstPlace() + i
		chars := e.runningBefore(place+1).Chars - e.runningBefore(place).Chars
		items[i] = Item{Message: m, BeforeChars: chars, AfterChars: chars}
	}
	for index := e.items.First(); index < e.items.End(); index++ {
		it := e.items.At(index)
		e.describe(it, &items[int(it.place)-e.firstPlace()])
	}
	return items
}

func (e *Engine) describe(it *item, described *Item) {
	sent := e.final(it)
	if sent.Chars != it.whole.Chars || !e.sameBlocks(sent.blocks, it.whole.blocks) {
		described.sent = sent
		described.Actions = sent.actions
		described.AfterChars = sent.Chars
		isNew := e.latest.hadRound && sent.pruning() != it.beforeRound.pruning()
		described.AlreadyPruned = sent.actions.Prunes() && !isNew
	}
	described.Trimmable = it.isResult && e.isTrimmable(it.whole)
	switch {
	case !it.isResult:
	case int(it.place) < e.firstUser():
		described.Protection = BeforeFirstUser
	case !it.isAllowed:
		described.Protection = ToolNotAllowed
	case int(it.place) >= e.protectedFrom():
		described.Protection = Recent
	}
}

// Sent returns the message as the model gets it.
func (it *Item) Sent() *prune.Message {
	if it.sent == nil {
		return it.Message
	}
	return it.Message.WithBlocks(it.sent.blocks)
}

// Step is one edit on a message's way to the model.
type Step struct {
	Actions                 prune.Actions
	Before, After           []prune.Block
	BeforeChars, AfterChars int
}

// Steps lists the edits that show in what is sent, in order.
func (it *Item) Steps() (steps []Step) {
	for v := it.sent; v != nil && v.last != 0; v = v.parent {
		step := Step{v.last, it.Message.Blocks, v.blocks, it.BeforeChars, v.Chars}
		if v.parent != nil {
			step.Before, step.BeforeChars = v.parent.blocks, v.parent.Chars
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return steps
}

var markers = sync.OnceValue(func() *regexp.Regexp {
	patterns := []string{
		regexp.QuoteMeta(TrimNoteStart) + `[^\]]*\]$`,
		regexp.QuoteMeta(CutNoticeStart) + `\d+ [^\]]*\]$`,
		`\[\d+ images? omitted from context[^\]]*\]$`,
	}
	for _, text := range []string{ImageRemoved, marker.MediaRemoved, imagePruned, TrimGap, CutGap} {
		patterns = append(patterns, regexp.QuoteMeta(text))
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
})

// WithoutMarkers blanks what the stages wrote into a text, and so leaves what they kept of it.
func WithoutMarkers(text string) string { return markers().ReplaceAllLiteralString(text, "\x00") }

// ActionsOn returns what the latest request did to the message on a line.
func (e *Engine) ActionsOn(line int) prune.Actions {
	if line >= len(e.itemOn) {
		return 0
	}
	index := int(e.itemOn[line])
	if index < e.items.First() || index >= e.items.End() || int(e.items.At(index).line) != line {
		return 0
	}
	return e.final(e.items.At(index)).actions
}
