// Package incident finds where an agent went round in circles: loops of tool calls, and turns that repeat.
//
// Find takes one pass over a conversation. It fetches text only for ten or more messages of one size.
package incident

import (
	"slices"

	"prunectl/prune/history"
	"prunectl/prune/marker"
)

// Kind is a kind of incident.
type Kind string

// The kinds of incident.
const (
	// Loop is one, two or three calls in turn, five times or more, within a turn.
	Loop Kind = "loop"
	// Repeat is ten or more turns with the same message, other than those that come by a schedule or a routine.
	// An owner who keeps saying "go on" to an agent that gets on with its work is none.
	Repeat Kind = "repeat"
)

// Incident is a loop or a repeat. It holds no text of a message.
type Incident struct {
	Kind Kind
	// Count is of a loop's calls, or of a repeat's turns.
	Count int
	// FirstLine and LastLine are those of the first and last call, or message.
	FirstLine, LastLine int
	// Time is that of the first, in Unix milliseconds, or 0.
	Time int64
	// Tools has the tool of each call in one round of a loop.
	Tools []string
	// Trigger is what started the turns of a repeat.
	Trigger marker.Trigger
	// Excess holds, in order, the replies that came beyond the first round.
	Excess []Lines
}

// Lines is a range of a transcript's lines, with both ends included.
type Lines struct{ First, Last int }

// Find returns a conversation's incidents, by their first line. A loop may lie within a turn of a repeat.
// kind is the start that passes to the owner's turns in this session.
func Find(c *history.Conversation, kind marker.Start) []Incident {
	found := append(loops(c.Messages), repeats(c, kind)...)
	slices.SortFunc(found, func(a, b Incident) int { return a.FirstLine - b.FirstLine })
	return found
}
