package history

import (
	"iter"
	"slices"

	"prunectl/prune"
)

// Context is what a request holds before pruning, image cleanup and the caps.
type Context struct {
	// Messages are valid until the builder is asked for another context.
	Messages []*prune.Message
	// Shared counts the messages that are those of the builder's previous context.
	Shared int
	// History counts the messages before the current turn.
	History int
	// Cleaned: history was cleaned up anew for this request.
	Cleaned bool
	// IsNext: this is the next request, and a new user message will end it.
	IsNext bool
	// Unloaded counts the messages that the load limit left out, and Limited those that a channel's limit did.
	Unloaded, Limited int
	// FirstLine is the line from which messages were let in, or 0 when those limits left none out.
	FirstLine int
	// Unrecorded are the places of the results that the record, where there is one, takes for never sent.
	Unrecorded []int
}

// Builder gives the contexts of a conversation. Asked in order, each costs about what it adds.
type Builder struct {
	*Conversation
	historyLimit int
	settler      settler
	recorded     recordFollower

	context Context
	// cleanedAt is the request whose history the context has, and seen how many messages it has taken in.
	cleanedAt, seen int32
	model           prune.Model
	rules           cleanupRules
}

// NewBuilder returns a builder. historyLimit is that of the session's channel, or 0.
func (c *Conversation) NewBuilder(historyLimit int) *Builder {
	return &Builder{
		Conversation: c, historyLimit: historyLimit, cleanedAt: -1, rules: cleanupRulesFor(prune.Model{}, c.Release),
		settler: settler{Conversation: c, cleaner: newCleaner(c.Release, c.Texts), unanswered: map[string]bool{}},
	}
}

// Past returns the context of one of the Requests: cleaned-up history, then the turn as it is.
func (b *Builder) Past(request int, to prune.Route) *Context {
	r := &b.Requests[request]
	b.context.Shared, b.context.Cleaned, b.context.Unrecorded = len(b.context.Messages), false, nil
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

// BeforeBoundary is Next as it stood just before the compaction or reset that ends an epoch, whose line it also returns.
func (b *Builder) BeforeBoundary(epoch int, model prune.Model, to prune.Route) (c *Context, line int) {
	boundary := &b.boundaries[epoch]
	return b.pending(&boundary.ahead, model, to), int(b.Branch.Entries[boundary.entry].Line)
}

func (b *Builder) pending(r *Request, model prune.Model, to prune.Route) *Context {
	b.cleanUp(r, model, to)
	b.cleanedAt, b.context.IsNext = -1, true
	return &b.context
}

// All yields the context of every request. routes has one for each of the Models.
func (b *Builder) All(routes []prune.Route) iter.Seq2[int, *Context] {
	return func(yield func(int, *Context) bool) {
		for i := range b.Requests {
			c := b.Past(i, routes[b.Requests[i].ModelIndex])
			if c.Cleaned && b.followsRecord(&b.Requests[i]) {
				c.Unrecorded = b.recorded.unlisted(b.Conversation, c.Messages[:c.History], int(b.Requests[i].loadsBefore))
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
		b.model, b.rules = model, cleanupRulesFor(model, b.Release)
	}
	whole, turnStart := b.lastBoundary(r), int(r.turnStart)
	previous := b.context
	b.context, b.seen = Context{Messages: previous.Messages, Cleaned: true}, r.seen
	if to.OtherRuntime || turnStart < whole.first {
		// With no user message since the last boundary, all of it is the current turn.
		b.setHistory(0, nil)
		b.addToTurn(b.appendGiven(nil, whole, whole.first, int(r.seen)), to)
		return
	}

	loaded := whole
	if b.Release.LimitsLoad {
		loaded = b.loadLimit(whole, r, to.WindowTokens)
	}
	if loaded.first > turnStart {
		loaded.summary, loaded.first = nil, turnStart
	}
	history, unchanged := b.settler.clean(loaded, turnStart, b.rules)
	leading, from := channelLimit(history, b.historyLimit, b.Release)

	b.context.Unloaded, b.context.Limited = b.leftOut(whole, loaded), from-leading
	switch {
	case b.context.Limited > 0:
		b.context.FirstLine, history, unchanged = history[from].Line, slices.Concat(history[:leading], history[from:]), 0
	case b.context.Unloaded > 0:
		b.context.FirstLine = b.lineOf(loaded.first)
	}
	if previous.Limited > 0 {
		unchanged = 0
	}
	b.setHistory(min(unchanged, previous.History), history)
	b.addToTurn(b.appendGiven(nil, start{resetAt: whole.resetAt, voidsBefore: whole.voidsBefore}, turnStart, int(r.seen)), to)
}

func (b *Builder) lineOf(message int) int {
	if message < len(b.Messages) {
		return b.Messages[message].Line
	}
	return int(b.Branch.Entries[len(b.Branch.Entries)-1].Line) + 1
}

// setHistory replaces the messages with a history, whose first few are known to be the same.
func (b *Builder) setHistory(same int, history []*prune.Message) {
	c := &b.context
	for same < min(len(history), len(c.Messages)) && history[same] == c.Messages[same] {
		same++
	}
	c.Messages, c.Shared, c.History = append(c.Messages[:same], history[same:]...), same, len(history)
}

// addToTurn appends messages as they are, less mirrors and failed replies.
func (b *Builder) addToTurn(messages []*prune.Message, to prune.Route) {
	c := &b.context
	for _, m := range messages {
		if m.Role == prune.RoleAssistant && !to.OtherRuntime {
			if isMirror(m) || m.Reply.Stop.Failed() {
				continue
			}
			b.dropLastThinking()
		}
		c.Messages = append(c.Messages, m)
	}
}

// dropLastThinking takes the thinking from the last reply as another arrives, for a model that keeps only the last.
func (b *Builder) dropLastThinking() {
	c := &b.context
	if b.rules.thinking != keepLastThinking {
		return
	}
	if i := lastReply(c.Messages); i >= 0 && c.Messages[i].Holds(isThinking) {
		c.Messages[i], c.Shared = withoutThinking(c.Messages[i], isThinking), min(c.Shared, i)
	}
}

// Keep stores contexts by what each adds, so that they can be gone through again, and by several goroutines.
func Keep(contexts iter.Seq2[int, *Context]) iter.Seq2[int, *Context] {
	var kept []Context
	longest := 0
	for _, c := range contexts {
		added := *c
		added.Messages = slices.Clone(c.Messages[c.Shared:])
		kept, longest = append(kept, added), max(longest, len(c.Messages))
	}
	return func(yield func(int, *Context) bool) {
		var c Context
		messages := make([]*prune.Message, 0, longest)
		for i := range kept {
			c = kept[i]
			messages = append(messages[:c.Shared], c.Messages...)
			c.Messages = messages
			if !yield(i, &c) {
				return
			}
		}
	}
}
