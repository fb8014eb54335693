package history

import (
	"iter"
	"slices"

	"prunectl/prune"
	"prunectl/prune/internal/sliding"
)

// Builder gives the contexts of a conversation. Asked in order, each costs about what it adds and drops.
type Builder struct {
	*Conversation
	historyLimit int
	// settlers lets a session go back and forth between models without cleaning up all of its history each time.
	settlers map[settlerKey]*settler
	recorded recordFollower

	context  Context
	messages sliding.List[*prune.Message]
	// shown is where the context's history came from.
	shown excerpt
	// uncleaned is where the context begins if it is for another runtime, which cleans nothing up; otherwise nil.
	uncleaned *start
	// cleanedAt is the request whose history the context has, and seen how many messages it has taken in.
	cleanedAt, seen int32
	model           prune.Model
	rules           cleanupRules
}

// A settlerKey is all that a history depends on, besides the conversation.
type settlerKey struct {
	rules        cleanupRules
	windowTokens int
}

// NewBuilder returns a builder. historyLimit is that of the session's channel, or 0.
func (c *Conversation) NewBuilder(historyLimit int) *Builder {
	return &Builder{
		Conversation: c,
		historyLimit: historyLimit,
		settlers:     map[settlerKey]*settler{},
		cleanedAt:    -1,
		rules:        cleanupRulesFor(prune.Model{}, c.Release),
	}
}

// Past returns the context of one of the Requests: cleaned-up history, then the turn as it is.
func (b *Builder) Past(request int, to prune.Route) *Context {
	r := &b.Requests[request]
	b.context.Overlap = Overlap{Kept: b.messages.Len()}
	b.context.Cleaned = false
	b.context.Unrecorded = nil
	if r.cleanedAt != b.cleanedAt || r.seen < b.seen {
		first := &b.Requests[r.cleanedAt]
		b.cleanUp(first, *first.Model(), to)
		b.cleanedAt = r.cleanedAt
	}
	b.addToTurn(b.Messages[b.seen:r.seen], to)
	b.seen = r.seen
	return &b.context
}

// Next returns the context of the request to a model that would follow a new user message.
func (b *Builder) Next(model prune.Model, to prune.Route) *Context {
	return b.pending(&b.Pending, model, to)
}

// BeforeBoundary is Next as it stood just before the compaction or reset that ends an epoch.
// It also returns the line of that boundary.
func (b *Builder) BeforeBoundary(epoch int, model prune.Model, to prune.Route) (c *Context, line int) {
	boundary := &b.boundaries[epoch]
	return b.pending(&boundary.ahead, model, to), int(b.Branch.Entries[boundary.entry].Line)
}

func (b *Builder) pending(r *Request, model prune.Model, to prune.Route) *Context {
	b.cleanUp(r, model, to)
	b.cleanedAt = -1
	b.context.IsNext = true
	return &b.context
}

// All yields the context of every request. routes has one for each of the Models.
func (b *Builder) All(routes []prune.Route) iter.Seq2[int, *Context] {
	return func(yield func(int, *Context) bool) {
		for i := range b.Requests {
			r := &b.Requests[i]
			c := b.Past(i, routes[r.ModelIndex])
			if c.Cleaned && b.followsRecord(r) {
				c.Unrecorded = b.recorded.unlisted(b.Conversation, c.Messages[:c.History], int(r.loadsBefore))
			}
			if !yield(i, c) {
				return
			}
		}
	}
}

// cleanUp makes the context a request's history, and what its turn then held.
func (b *Builder) cleanUp(r *Request, model prune.Model, to prune.Route) {
	if model != b.model {
		b.model = model
		b.rules = cleanupRulesFor(model, b.Release)
	}
	whole := b.lastBoundary(r)
	turnStart := int(r.turnStart)
	if to.OtherRuntime || turnStart < whole.first {
		// With no user message since the last boundary, all of it is the current turn.
		b.takeAsItIs(whole, r, to)
		return
	}

	loaded := whole
	if b.Release.LimitsLoad {
		loaded = b.loadLimit(whole, r, to.WindowTokens)
	}
	if loaded.first > turnStart {
		// The limit was reached within the current turn, which is always whole.
		loaded.summary = nil
		loaded.first = turnStart
	}
	history := b.settlerFor(to)
	history.cleanUp(loaded, turnStart)
	limited := history.channelLimit(b.historyLimit)
	b.show(limited)

	b.context.Unloaded = b.leftOut(whole, loaded)
	b.context.Limited = limited.leftOut()
	switch {
	case b.context.Limited > 0:
		b.context.FirstLine = limited.at(limited.from).Line
	case b.context.Unloaded > 0:
		b.context.FirstLine = b.lineOf(loaded.first)
	}
	b.addToTurn(b.appendVisible(nil, start{boundaryEffects: whole.boundaryEffects}, turnStart, int(r.seen)), to)
	b.seen = r.seen
}

func (b *Builder) settlerFor(to prune.Route) *settler {
	key := settlerKey{b.rules, to.WindowTokens}
	s := b.settlers[key]
	if s == nil {
		s = newSettler(b.Conversation, b.rules)
		b.settlers[key] = s
	}
	return s
}

func (b *Builder) lineOf(index int) int {
	if index < len(b.Messages) {
		return b.Messages[index].Line
	}
	return int(b.Branch.Entries[len(b.Branch.Entries)-1].Line) + 1
}

// takeAsItIs makes the context all the messages from a start to a request, with no history to clean up.
func (b *Builder) takeAsItIs(whole start, r *Request, to prune.Route) {
	from := int(b.seen)
	goesOn := to.OtherRuntime && b.uncleaned != nil && *b.uncleaned == whole && r.seen >= b.seen
	if !goesOn || from == whole.first {
		from = whole.first
		b.messages.Reset(0)
	}
	b.context = Context{Overlap: Overlap{Kept: b.messages.Len()}, Cleaned: true}
	b.addToTurn(b.appendVisible(nil, whole, from, int(r.seen)), to)
	b.seen = r.seen
	b.shown = excerpt{}
	b.uncleaned = nil
	if to.OtherRuntime {
		b.uncleaned = &whole
	}
}

// show replaces the context's messages with a history, and works out what the two have in common.
func (b *Builder) show(history excerpt) {
	previous := b.messages.All()
	overlap := history.overlapWith(b.shown)
	head := history.messages(history.first(), history.first()+overlap.Head)
	if slices.Equal(head, previous[:overlap.OldHead]) {
		overlap = Overlap{Kept: overlap.Head + overlap.Kept}
		head = nil
	}
	// Cleanup leaves most messages as they are, so the turn that has just become history is often the same too.
	place := history.first() + overlap.Head + overlap.Kept
	for _, m := range previous[overlap.OldHead+overlap.Kept:] {
		if place == history.to || m != history.at(place) {
			break
		}
		place++
		overlap.Kept++
	}

	overlap.slide(&b.messages, head)
	b.messages.Push(history.messages(place, history.to)...)
	b.context = Context{Overlap: overlap, History: b.messages.Len(), Cleaned: true}
	b.shown = history
	b.uncleaned = nil
}

// addToTurn appends messages as they are, less mirrors and failed replies.
func (b *Builder) addToTurn(messages []*prune.Message, to prune.Route) {
	for _, m := range messages {
		if m.Role == prune.RoleAssistant && !to.OtherRuntime {
			if isMirror(m) || m.Reply.Stop.Failed() {
				continue
			}
			b.dropLastThinking()
		}
		b.messages.Push(m)
	}
	b.context.Messages = b.messages.All()
}

// dropLastThinking takes the thinking from the last reply as another arrives, for a model that keeps only the last.
func (b *Builder) dropLastThinking() {
	if b.rules.thinking != keepLastThinking {
		return
	}
	messages := b.messages.All()
	i := lastReply(messages)
	if i < 0 || !messages[i].Holds(isThinking) {
		return
	}
	messages[i] = withoutThinking(messages[i], isThinking)
	// Settled replies have no thinking on such a route, so this one lies past the head.
	overlap := &b.context.Overlap
	overlap.Kept = min(overlap.Kept, i-overlap.Head)
}
