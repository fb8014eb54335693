package prune

import "slices"

// What image cleanup leaves behind.
const (
	ImageRemoved = "[image data removed - already processed by model]"
	MediaRemoved = "[media reference removed - already processed by model]"
)

// RecentTurns is how many completed turns keep their images.
const RecentTurns = 3

// A turn starts at a user message, or at a tool result that precedes them all.
type turn struct {
	root *node
	// before is the node ahead of the turn's first message; nil until a turn has started.
	before *node
	// earlier is the latest completed turn before this one.
	earlier *turn
}

func (n *node) startTurn() {
	earlier := n.turn.earlier
	if n.turnAnswered {
		earlier = n.turn
	}
	n.turn, n.turnAnswered = &turn{root: n.turn.root, before: n.previous, earlier: earlier}, false
}

// imageCleanupEnd returns the last node that precedes the recent turns.
func imageCleanupEnd(end *node, lastTurnCanComplete bool) *node {
	oldest := end.turn
	if !end.turnAnswered || !lastTurnCanComplete {
		oldest = oldest.earlier
	}
	for kept := 1; kept < RecentTurns && oldest != nil; kept++ {
		oldest = oldest.earlier
	}
	if oldest == nil || oldest.earlier == nil {
		return end.turn.root
	}
	return oldest.before
}

func mayBeCleaned(b *Block) bool { return b.Kind == Image || b.Kind == Text && b.has(mayHoldMedia) }

// cleanImages returns m as image cleanup leaves it, and what that took.
func cleanImages(m *Message, texts Texts) (*Message, Actions) {
	if m.Role != RoleUser && m.Role != RoleToolResult || !m.holds(mayBeCleaned) {
		return m, 0
	}
	var actions Actions
	blocks := slices.Clone(m.Blocks)
	for i := range blocks {
		switch b := &blocks[i]; {
		case b.Kind == Image:
			*b, actions = writtenBlock(ImageRemoved), actions|ReplaceImage
		case mayBeCleaned(b):
			if text, references := ReplaceMediaReferences(texts.Of(b)); len(references) > 0 {
				*b, actions = writtenBlock(text), actions|ReplaceMedia
			}
		}
	}
	if actions == 0 {
		return m, 0
	}
	return m.withBlocks(blocks), actions
}
