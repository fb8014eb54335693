package prune

import "slices"

// Timeline holds the context of every request in a conversation. Contexts share
// their common beginning, so it grows with the messages and not with their square.
type Timeline struct {
	*Conversation
	// Past has one context for each of the conversation's Requests. It is nil where it was not wanted.
	Past []*Context
	// Next is the context of the request that would follow a new user message.
	Next Context
	// Cuts may be set, to save a round some time.
	Cuts Cuts

	meter Meter
}

// Contexts builds the context of the next request and of the wanted past ones, before any pruning.
func (c *Conversation) Contexts(meter Meter, wanted func(request int) bool) *Timeline {
	t := &Timeline{Conversation: c, Past: make([]*Context, len(c.Requests)), meter: meter}
	nodes := &nodeMaker{release: c.Release, texts: c.Texts, meter: meter}
	current := c.newEpoch(0, nodes)
	var contexts Slab[Context]
	var model Model
	dropsThinking, turn := false, 0
	for i := range c.Requests {
		r := &c.Requests[i]
		if !wanted(i) {
			continue
		}
		if r.NewTurn || r.Epoch != current.number {
			turn++
		}
		if r.Epoch != current.number {
			current = c.newEpoch(r.Epoch, nodes)
		}
		if *r.Model() != model {
			model = *r.Model()
			dropsThinking = c.Release.dropsThinking(model.ID)
		}
		t.Past[i] = contexts.Keep(current.lane(dropsThinking).during(current.upTo(r.seen)))
		t.Past[i].turn = turn
	}
	if current.number != c.Pending.Epoch {
		current = c.newEpoch(c.Pending.Epoch, nodes)
	}
	t.Next = current.lane(c.Release.dropsThinking(c.Model.ID)).after(current.upTo(len(c.messages)))
	t.Next.turn = turn + 1
	return t
}

// An epoch is the stretch between two compactions.
type epoch struct {
	number  int
	summary *Message
	// messages are those of the epoch, and skipped is how many of the conversation's it lacks.
	messages []*Message
	skipped  int
	nodes    *nodeMaker
	// History differs for models that drop thinking. A lane for each kind of
	// model spares a session that alternates from starting over at each switch.
	keeping, dropping *lane
}

func (c *Conversation) newEpoch(number int, nodes *nodeMaker) *epoch {
	e := &epoch{number: number, nodes: nodes, messages: c.messages}
	if len(c.cuts) > 0 {
		e.messages = c.messages[:c.cuts[0].firstNew]
	}
	if number == 0 {
		return e
	}
	cut, end := c.cuts[number-1], len(c.messages)
	if number < len(c.cuts) {
		end = c.cuts[number].firstNew
	}
	e.summary, e.messages = cut.summary, c.messages[cut.firstKept:end]
	if isReset := cut.summary == nil; isReset {
		kept := slices.DeleteFunc(slices.Clone(c.messages[cut.firstKept:cut.firstNew]), func(m *Message) bool { return !m.Role.HasContent() })
		e.messages = slices.Concat(kept, c.messages[cut.firstNew:end])
	}
	e.skipped = end - len(e.messages)
	return e
}

// upTo returns the epoch's messages among the first n of the conversation.
func (e *epoch) upTo(n int) []*Message { return e.messages[:n-e.skipped] }

func (e *epoch) lane(dropsThinking bool) *lane {
	l := &e.keeping
	if dropsThinking {
		l = &e.dropping
	}
	if *l == nil {
		*l = &lane{history: newHistory(e.nodes, e.summary, dropsThinking, len(e.messages))}
	}
	return *l
}

// A lane builds contexts from ever longer lists of the same messages.
type lane struct {
	history *history
	// messages[:cleaned] are history, and messages[cleaned:seen] the current turn.
	cleaned, seen   int
	historyEnd, end *node
}

// during returns the context of a request within a turn: cleaned-up history, then the turn as it is.
func (l *lane) during(messages []*Message) Context {
	turnStart := l.cleaned
	for i := l.seen; i < len(messages); i++ {
		if messages[i].Role == RoleUser {
			turnStart = i
		}
	}
	if l.end == nil || turnStart > l.cleaned {
		l.cleanUp(messages[:turnStart])
	}
	for _, m := range messages[l.seen:] {
		if m.Role != RoleAssistant || !isMirror(m) && !m.Reply.Stop.Failed() {
			l.end = l.history.nodes.push(l.end, m)
		}
	}
	l.seen = len(messages)
	return newContext(l.end, l.historyEnd, l.history.nodes.release.lastTurnCanComplete)
}

// after returns the context once all messages have become history.
func (l *lane) after(messages []*Message) Context {
	l.cleanUp(messages)
	return newContext(l.end, l.historyEnd, true)
}

func (l *lane) cleanUp(messages []*Message) {
	for _, m := range messages[l.cleaned:] {
		l.history.add(m)
	}
	l.cleaned, l.seen = len(messages), len(messages)
	l.historyEnd = l.history.end()
	l.end = l.historyEnd
}
