package billing

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/history"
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

// Edit makes a request's context out of the one before.
type Edit struct {
	// DropsFirst counts the pieces that a limit on history takes from the start, after any summary.
	DropsFirst int32
	// DropsLast counts the pieces that go from the end, and Adds those that then follow.
	DropsLast, Adds int32
	// CleanupChars is what image cleanup takes from the context.
	CleanupChars int32
}

// AfterSummary is where the pieces that a limit can drop begin.
func AfterSummary(pieces []Piece) int {
	if len(pieces) > 0 && pieces[0].Part == SummaryPart {
		return 1
	}
	return 0
}

// Outliner follows the contexts of a conversation's billed requests.
type Outliner struct {
	*Outline
	rates  *Rates
	partOf map[string]Part
	// pieces are those of the latest context, and firstLine is where its history began.
	pieces    []Piece
	firstLine int
}

// NewOutliner returns an outliner that has seen no context.
func NewOutliner(l *Ledger) *Outliner {
	outline := &Outline{Edits: make([]Edit, 0, l.Billed), Pieces: make([]Piece, 0, len(l.conversation.Messages))}
	return &Outliner{Outline: outline, rates: l.rates, partOf: map[string]Part{}}
}

// Follow takes in the next context.
func (o *Outliner) Follow(context *history.Context, cleanupChars int) {
	kept, start := min(context.Shared, len(o.pieces)), len(o.Pieces)
	for _, m := range context.Messages[kept:] {
		o.Pieces = append(o.Pieces, o.pieceOf(m))
	}
	edit := Edit{CleanupChars: int32(cleanupChars)}
	if context.FirstLine > o.firstLine && kept <= AfterSummary(o.pieces) && start < len(o.Pieces) {
		// Only what is new is stored again, or a start that moves on every turn would repeat the whole context.
		added := o.Pieces[start:]
		dropped := max(0, slices.Index(o.pieces[kept:], added[0]))
		o.pieces = slices.Delete(o.pieces, kept, kept+dropped)
		same := 0
		for same < len(added) && kept+same < len(o.pieces) && added[same] == o.pieces[kept+same] {
			same++
		}
		edit.DropsFirst = int32(dropped)
		o.Pieces = slices.Delete(o.Pieces, start, start+same)
		kept += same
	}
	edit.DropsLast, edit.Adds = int32(len(o.pieces)-kept), int32(len(o.Pieces)-start)
	o.Edits = append(o.Edits, edit)
	o.pieces = append(o.pieces[:kept], o.Pieces[start:]...)
	o.firstLine = context.FirstLine
}

func (o *Outliner) pieceOf(m *prune.Message) Piece {
	size := o.rates.release.Size(m)
	return Piece{
		Line: int32(m.Line), Chars: int32(size.Chars), Images: int32(size.Images),
		Tokens: float32(o.rates.Of(m.Line).Amount(size).Tokens), Part: o.part(m),
	}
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
