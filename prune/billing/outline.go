package billing

import (
	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/sliding"
)

// Outline is what the context of each billed request held, as sizes. Like a statement, it has no text.
type Outline struct {
	// Tools names the parts from FirstToolPart on.
	Tools []string
	// Edits has one for each of the statement's Requests, and Pieces all that they add, in order.
	Edits  []Edit
	Pieces []Piece
}

// Piece is one message, as history cleanup left it.
type Piece struct {
	// Line is that of its last block, as cleanup may have merged several messages into it.
	// A message that OpenClaw makes up has the line of the one before.
	Line, Chars int32
	Tokens      float32
	Part        Part
	Images      int32
}

// Part says whose a piece is.
type Part uint32

// The parts. Each tool has one of its own, from FirstToolPart on.
const (
	UserPart Part = iota
	AssistantPart
	SummaryPart
	OtherPart
	FirstToolPart
)

// Edit makes a request's context out of the one before. Its Head and its Tail count the pieces that it adds.
//
//	previous context:  | OldHead | Kept | ...
//	this context:        | Head  | Kept | Tail |
type Edit struct {
	OldHead, Head, Kept, Tail int32
	// CleanupChars is what image cleanup takes from the context.
	CleanupChars int32
}

// Cursor goes through the contexts of an outline.
type Cursor struct {
	outline *Outline
	// edits and taken count what has been followed so far.
	edits, taken int
	pieces       sliding.List[Piece]
}

// Change is an edit with its pieces.
type Change struct {
	Edit
	// These are valid until the cursor moves again.
	DroppedHead, DroppedTail, AddedHead, AddedTail []Piece
}

// NewCursor returns a cursor that stands before the first request.
func (o *Outline) NewCursor() *Cursor { return &Cursor{outline: o} }

// Pieces returns the context that the cursor stands on.
func (c *Cursor) Pieces() []Piece { return c.pieces.All() }

// Peek returns the change that leads to the next context.
func (c *Cursor) Peek() Change {
	edit, pieces := c.outline.Edits[c.edits], c.pieces.All()
	added := c.outline.Pieces[c.taken : c.taken+int(edit.Head+edit.Tail)]
	return Change{edit, pieces[:edit.OldHead], pieces[edit.OldHead+edit.Kept:], added[:edit.Head], added[edit.Head:]}
}

// Apply makes the change that Peek returned.
func (c *Cursor) Apply(change *Change) {
	keptFrom := c.pieces.First() + int(change.OldHead)
	c.pieces.Truncate(keptFrom + int(change.Kept))
	c.pieces.ReplaceHead(keptFrom, change.AddedHead)
	c.pieces.Push(change.AddedTail...)
	c.edits++
	c.taken += int(change.Head + change.Tail)
}

// Outliner follows the contexts of a conversation's billed requests.
type Outliner struct {
	*Outline
	rates  *Rates
	partOf map[string]Part
	// summaries has the tokens of each compaction's summary, by line.
	summaries map[int]float64
	lastLine  int32
}

// NewOutliner returns an outliner that has seen no context.
func NewOutliner(l *Ledger) *Outliner {
	outline := &Outline{Edits: make([]Edit, 0, l.Billed), Pieces: make([]Piece, 0, len(l.conversation.Messages))}
	o := &Outliner{Outline: outline, rates: l.rates, partOf: map[string]Part{}, summaries: map[int]float64{}}
	for _, compaction := range l.conversation.Compactions() {
		o.summaries[int(compaction.Entry.Line)] = l.rates.summaryTokens(compaction.Entry)
	}
	return o
}

// Follow takes in the next context.
func (o *Outliner) Follow(context *history.Context, cleanupChars int) {
	head, tail := context.Head(), context.Tail()
	for _, messages := range [...][]*prune.Message{head, tail} {
		for _, m := range messages {
			p := o.pieceOf(m)
			if p.Line == 0 {
				p.Line = o.lastLine
			}
			o.Pieces = append(o.Pieces, p)
			o.lastLine = p.Line
		}
	}
	o.Edits = append(o.Edits, Edit{
		OldHead: int32(context.Overlap.OldHead), Head: int32(len(head)), Kept: int32(context.Overlap.Kept),
		Tail: int32(len(tail)), CleanupChars: int32(cleanupChars),
	})
}

func (o *Outliner) pieceOf(m *prune.Message) Piece {
	size := o.rates.release.Size(m)
	p := Piece{
		Line: int32(m.Line), Chars: int32(size.Chars), Images: int32(size.Images),
		Tokens: float32(o.rates.Of(m.Line).Amount(size).Tokens), Part: o.part(m),
	}
	if last := len(m.Blocks) - 1; last > 0 {
		p.Line = max(p.Line, m.Blocks[last].Line)
	}
	if p.Part == SummaryPart {
		p.Tokens = float32(o.summaries[m.Line])
	}
	return p
}

func (o *Outliner) part(m *prune.Message) Part {
	switch m.Role {
	case prune.RoleUser:
		return UserPart
	case prune.RoleAssistant:
		return AssistantPart
	case prune.RoleCompaction:
		return SummaryPart
	case prune.RoleToolResult:
		part, known := o.partOf[m.Tool]
		if !known {
			part = FirstToolPart + Part(len(o.Tools))
			o.partOf[m.Tool] = part
			o.Tools = append(o.Tools, m.Tool)
		}
		return part
	}
	return OtherPart
}
