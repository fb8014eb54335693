package prune

import "slices"

// Actions is a set of things done to a message.
type Actions uint8

// The actions.
const (
	SoftTrim Actions = 1 << iota
	HardClear
	ReplaceImage
	ReplaceMedia
)

// Prunes tells a round's work from image cleanup alone.
func (a Actions) Prunes() bool { return a&(SoftTrim|HardClear) != 0 }

// MarshalJSON lists the actions by name.
func (a Actions) MarshalJSON() ([]byte, error) {
	list := append(make([]byte, 0, 16), '[')
	for i, name := range [...]string{`"soft-trim"`, `"hard-clear"`, `"image"`, `"media-reference"`} {
		if a&(1<<i) == 0 {
			continue
		}
		if len(list) > 1 {
			list = append(list, ',')
		}
		list = append(list, name...)
	}
	return append(list, ']'), nil
}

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
	// Message is the message before pruning and image cleanup.
	Message                 *Message
	BeforeChars, AfterChars int
	// Actions is empty when the message is sent as it is.
	Actions Actions
	// AlreadyPruned: a mark from an earlier round made the change.
	AlreadyPruned bool
	// Trimmable: this is a result that soft-trim would change if it reached it.
	Trimmable  bool
	Protection Protection

	pruned      Actions
	cleaned     bool
	placeholder *Block
}

// Items lists the messages of the latest request, in order.
func (p *Pruner) Items() []Item {
	p.follow()
	c := p.context
	count := 0
	for n := c.end; n.message != nil; n = n.previous {
		count++
	}
	items := make([]Item, count)
	prunable := c.prunableResults(p.settings.KeepLastAssistants)
	cleaned := false
	n := c.end
	for i := range slices.Backward(items) {
		cleaned = cleaned || n == c.cleanedEnd && p.release.cleansImages
		item := &items[i]
		*item = Item{Message: n.message, BeforeChars: n.size().Chars, cleaned: cleaned}
		if n == c.end.lastAssistant {
			item.BeforeChars += int(n.thinkingChars)
		} else if n.dropsThinking && n.message.Role == RoleAssistant {
			item.Message = withoutThinking(n.message)
		}
		item.AfterChars = item.BeforeChars
		if n.message.Role == RoleToolResult {
			p.describeResult(item, int(n.results)-1, prunable)
		}
		if cleaned && n.cleaning != 0 {
			item.AfterChars += n.cleanedSize().Chars - n.size().Chars
		}
		switch {
		case item.pruned == 0:
			if cleaned {
				item.Actions = n.cleaning
			}
		case item.AfterChars == item.BeforeChars, item.pruned == SoftTrim && cleaned && n.message.holds(mayBeCleaned),
			item.pruned == HardClear && item.placeholder.has(mayHoldMedia):
			p.settleByText(item)
		}
		n = n.previous
	}
	return items
}

func (p *Pruner) describeResult(item *Item, i, prunable int) {
	s := &p.slots[i]
	item.Trimmable = p.trimmer.changes(join(item.Message))
	switch {
	case !s.node.afterUser:
		item.Protection = BeforeFirstUser
	case !p.prunable(s.node):
		item.Protection = ToolNotAllowed
	case i >= prunable:
		item.Protection = Recent
	}

	item.pruned, item.placeholder = p.roundAction(i, p.reach), p.placeholder
	if item.AlreadyPruned = item.pruned == p.roundAction(i, p.earlier); item.AlreadyPruned && p.cleanedFirst(i) {
		item.pruned = 0
	}
	if item.pruned == 0 {
		item.pruned, item.placeholder = p.markInForce(i), s.mark.placeholder
	}
	item.AlreadyPruned = item.AlreadyPruned && item.pruned != 0
	item.Actions = item.pruned
	item.AfterChars -= p.WithheldFrom(i+1) - p.WithheldFrom(i)
}

// settleByText finds the actions where sizes do not tell them.
func (p *Pruner) settleByText(item *Item) {
	sent, actions := p.apply(item)
	item.Actions, item.AfterChars = actions, p.release.Size(sent).Chars
	if actions == 0 || sameContent(sent, item.Message, p.timeline.Texts) {
		item.Actions, item.AlreadyPruned = 0, false
	}
}

// Trimmed returns a result as soft-trim alone would leave it.
func (p *Pruner) Trimmed(m *Message) *Message { return p.trimmer.apply(m) }

// Allows reports whether the settings let a tool's results be pruned.
func (p *Pruner) Allows(tool string) bool { return p.filter.allows(tool) }

// Sent returns an item's message as the model gets it.
func (p *Pruner) Sent(item *Item) *Message {
	sent, _ := p.apply(item)
	return sent
}

func (p *Pruner) apply(item *Item) (sent *Message, actions Actions) {
	sent = item.Message
	if item.cleaned && p.release.cleansImagesFirst {
		sent, actions = cleanImages(sent, p.timeline.Texts)
	}
	switch item.pruned {
	case SoftTrim:
		if trimmed := p.trimmer.apply(sent); trimmed != sent {
			sent, actions = trimmed, actions|SoftTrim
		}
	case HardClear:
		sent, actions = sent.withBlocks([]Block{*item.placeholder}), HardClear
	}
	if item.cleaned {
		var more Actions
		sent, more = cleanImages(sent, p.timeline.Texts)
		actions |= more
	}
	return sent, actions
}
