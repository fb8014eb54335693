package whatif

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/history"
	"prunectl/prune/internal/slab"
	"prunectl/prune/marker"
)

// A context is a session's context under some changes. It follows the recorded one, and consists of:
//
//	| a summary of its own | what a compaction on record dropped, and it did not | the recorded pieces that it shows |
//
// The first two parts are called extra.
type context struct {
	subject *subject
	fates   []fate
	cursor  *billing.Cursor

	pieces []billing.Piece
	// messages has a stand-in for each piece, for the engine.
	messages []*prune.Message
	extra    int
	// firstLine is where a reset or a compaction of its own has cut history off.
	firstLine int32
	// hidesSummary: the recorded summary is of a compaction that did not happen, or that a later cut has taken.
	hidesSummary bool

	// overlap is what it still has in common with the context that was last sent.
	overlap history.Overlap
	// lostTokens is what has gone from the end of that one.
	lostTokens float64

	rates        []prune.Rate
	messageStore slab.Of[prune.Message]
}

func (s *subject) newContext(fates []fate) *context {
	// The last line is for a summary of its own.
	return &context{subject: s, fates: fates, cursor: s.Outline.NewCursor(), rates: make([]prune.Rate, len(s.turnAt)+1)}
}

func (c *context) isOfRemovedTurn(p billing.Piece) bool {
	return p.Part != billing.SummaryPart && c.fates[c.subject.turnAt[p.Line]] != stays
}

func (c *context) shows(p billing.Piece) bool {
	if p.Part == billing.SummaryPart {
		return !c.hidesSummary
	}
	return p.Line >= c.firstLine && !c.isOfRemovedTurn(p)
}

// shown returns the pieces that it shows. They are a copy only if it hides some.
func (c *context) shown(pieces []billing.Piece) []billing.Piece {
	hides := func(p billing.Piece) bool { return !c.shows(p) }
	if !slices.ContainsFunc(pieces, hides) {
		return pieces
	}
	return slices.DeleteFunc(slices.Clone(pieces), hides)
}

// follow moves on to the next request within an epoch.
func (c *context) follow() {
	change := c.cursor.Peek()
	if was, is := c.shown(change.DroppedHead), c.shown(change.AddedHead); !slices.Equal(was, is) {
		c.replaceHead(len(was), is)
	}
	was, is := c.shown(change.DroppedTail), c.shown(change.AddedTail)
	// Cleanup merges a heartbeat's poll into the owner's next message. With no heartbeat there, nothing changes.
	isOnlyAMerge := len(was) > 0 && slices.ContainsFunc(change.DroppedTail, c.isOfRemovedTurn) &&
		!c.followsHeartbeat(was[0])
	same := 0
	for same < min(len(was), len(is)) && (was[same] == is[same] || isOnlyAMerge && was[same].Line == is[same].Line) {
		same++
	}
	c.truncate(len(c.pieces) - len(was) + same)
	c.push(is[same:])
	c.cursor.Apply(&change)
}

// followsHeartbeat reports whether any of the heartbeats that come just before a piece's turn stays.
func (c *context) followsHeartbeat(p billing.Piece) bool {
	turns := c.subject.Turns
	for turn := c.subject.turnAt[p.Line] - 1; turn >= 0 && turns[turn].Trigger == marker.Heartbeat; turn-- {
		if c.fates[turn] == stays {
			return true
		}
	}
	return false
}

// replaceHead puts others in place of the first recorded pieces, as the start of history moves.
func (c *context) replaceHead(count int, head []billing.Piece) {
	end := c.extra + count
	c.pieces = slices.Replace(c.pieces, c.extra, end, head...)
	messages := make([]*prune.Message, len(head))
	for i, p := range head {
		messages[i] = c.standIn(p)
	}
	c.messages = slices.Replace(c.messages, c.extra, end, messages...)

	o := &c.overlap
	lost := min(max(0, end-o.Head), o.Kept)
	*o = history.Overlap{OldHead: o.OldHead + lost, Head: max(o.Head, end) - count + len(head), Kept: o.Kept - lost}
}

func (c *context) truncate(count int) {
	keptEnd := c.overlap.Head + c.overlap.Kept
	for i := count; i < min(keptEnd, len(c.pieces)); i++ {
		c.lostTokens += float64(c.pieces[i].Tokens)
	}
	c.pieces, c.messages = c.pieces[:count], c.messages[:count]
	c.overlap.Kept = max(0, min(keptEnd, count)-c.overlap.Head)
}

func (c *context) push(pieces []billing.Piece) {
	c.pieces = append(c.pieces, pieces...)
	for _, p := range pieces {
		c.messages = append(c.messages, c.standIn(p))
	}
}

// rebuild makes it some extra pieces and all that it shows of the recorded context.
func (c *context) rebuild(extra []billing.Piece) {
	extra = slices.Clone(extra)
	c.truncate(0)
	c.overlap, c.extra = history.Overlap{}, len(extra)
	c.push(extra)
	c.push(c.shown(c.cursor.Pieces()))
}

// cross moves on to a request that follows a compaction or reset on record, which may not happen under the changes.
func (c *context) cross(happens bool) {
	change := c.cursor.Peek()
	c.cursor.Apply(&change)
	c.hidesSummary = !happens
	if happens {
		c.rebuild(nil)
		return
	}
	recorded := c.cursor.Pieces()
	first := slices.IndexFunc(recorded, func(p billing.Piece) bool { return p.Part != billing.SummaryPart })
	c.rebuild(slices.DeleteFunc(c.pieces, func(p billing.Piece) bool {
		return p.Part != billing.SummaryPart && first >= 0 && p.Line >= recorded[first].Line
	}))
}

// cut drops the history before a line, and puts a summary of some tokens in its place, unless that is 0.
func (c *context) cut(line int32, summaryTokens float64) {
	c.firstLine, c.hidesSummary = line, true
	var extra []billing.Piece
	if summaryTokens > 0 {
		ownLine := int32(len(c.rates) - 1)
		extra = []billing.Piece{{Line: ownLine, Part: billing.SummaryPart, Tokens: float32(summaryTokens)}}
	}
	c.rebuild(append(extra, c.shown(c.pieces[:c.extra])...))
}

// take returns it as the engine wants it, and starts a new overlap.
func (c *context) take(isCleaned bool) history.Context {
	o := c.overlap
	// The engine can move the start only up to a user message.
	if o.Kept == 0 || o.OldHead+o.Head > 0 && c.pieces[o.Head].Part != billing.UserPart {
		o = history.Overlap{}
	}
	c.overlap, c.lostTokens = history.Overlap{Kept: len(c.pieces)}, 0
	return history.Context{Messages: c.messages, Overlap: o, Cleaned: isCleaned}
}

// unchanged counts the first pieces that the context which was last sent began with too.
func (c *context) unchanged() int {
	if c.overlap.OldHead+c.overlap.Head > 0 {
		return 0
	}
	return c.overlap.Kept
}

var roles = [...]prune.Role{
	billing.UserPart: prune.RoleUser, billing.AssistantPart: prune.RoleAssistant,
	billing.SummaryPart: prune.RoleCompaction, billing.OtherPart: prune.RoleCustom,
}

// standIn returns a message that the engine measures as it does the real one.
func (c *context) standIn(p billing.Piece) *prune.Message {
	m := c.messageStore.Keep(prune.Message{Role: prune.RoleToolResult, Line: int(p.Line), Time: int64(p.Line)})
	if p.Part < billing.FirstToolPart {
		m.Role = roles[p.Part]
	} else {
		m.Tool = c.subject.Outline.Tools[p.Part-billing.FirstToolPart]
	}
	m.Blocks = make([]prune.Block, 1+p.Images)
	for i := range m.Blocks {
		m.Blocks[i] = prune.Block{Kind: prune.Image, Line: p.Line, Index: int32(i)}
	}
	m.Blocks[0].Kind = prune.Text
	m.Blocks[0].Length = p.Chars - p.Images*prune.ImageChars

	size := c.subject.release.Size(m)
	images, text := prune.Rate(0).Amount(size).Tokens, size.Chars-size.Images*prune.ImageChars
	c.rates[p.Line] = prune.Rate((float64(p.Tokens) - images) / float64(max(1, text)))
	return m
}

func (c *context) rateOf(line int) prune.Rate { return c.rates[line] }
