package prune

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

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

const spaceClass = `\t-\r\p{Zs}\x{2028}\x{2029}\x{FEFF}`

var mediaPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`\[(?i:media attached)(?:[` + spaceClass + `]+\d+/\d+)?:[^\]]+\]`),
		regexp.MustCompile(`\[(?i:image):[` + spaceClass + `]*[sS](?i:ource):[^\]]+\]`),
		regexp.MustCompile(`\bmedia://inbound/[^\]/\\` + spaceClass + `]+`),
	}
})

// mayHoldMediaReference is a quick test that no text with a match can fail.
func mayHoldMediaReference(text string) bool {
	for rest := text; ; {
		i := strings.IndexByte(rest, '[')
		if i < 0 || i+1 == len(rest) {
			return strings.Contains(text, "://inbound/")
		}
		rest = rest[i+1:]
		if lower := rest[0] | 0x20; lower == 'm' && hasPrefixFold(rest, "media attached") ||
			lower == 'i' && hasPrefixFold(rest, "image:") {
			return true
		}
	}
}

// ReplaceMediaReferences returns text as image cleanup leaves it, and the references that it lost.
func ReplaceMediaReferences(text string) (replaced string, references []string) {
	for _, pattern := range mediaPatterns() {
		text = pattern.ReplaceAllStringFunc(text, func(reference string) string {
			references = append(references, reference)
			return MediaRemoved
		})
	}
	return text, references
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
