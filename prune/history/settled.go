package history

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/internal/sliding"
)

// A settler gives the history of one turn after another, under one set of rules.
//
// OpenClaw cleans up the whole history at every turn, and nearly all of it comes out as it did the turn before.
// So history is cut into parts, at the seams that no step of cleanup reaches across (seams.go). A part is cleaned
// once and is then settled. A turn cleans again only what follows the last seam, and the part into which the load
// limit has moved the start.
//
// An index is among the conversation's messages, and a place among those of the history.
type settler struct {
	*Conversation
	cleaner *cleaner
	seams   seamFinder
	runs    userRuns

	// history was made from the messages between start and end. users has the places of its user messages.
	start   start
	end     int
	history sliding.List[*prune.Message]
	users   sliding.List[int]
	// unchanged are the places whose messages the history before this one had there too.
	unchanged places

	parts []part
	// unanswered counts, by id, the settled calls that a late result could still answer.
	unanswered map[string]int
	// input is a buffer for the messages that are being cleaned.
	input []*prune.Message
	// messagesCleaned lets a test see that the work grows only with the session.
	messagesCleaned int
}

// places are those from one up to another. There are none unless from is the lower.
type places struct{ from, to int }

// A part is some settled turns. It begins where the part before it ends.
type part struct {
	endIndex, endPlace int
	callTies
}

func newSettler(c *Conversation, rules cleanupRules) *settler {
	return &settler{Conversation: c, cleaner: newCleaner(c.Release, c.Texts, rules), unanswered: map[string]int{}}
}

// cleanUp makes the history that of the messages from a start to an end.
func (s *settler) cleanUp(from start, end int) {
	s.dropUnsettled()
	s.unchanged = places{s.history.First(), s.history.End()}
	switch {
	case end < s.end || !s.canMoveStart(from):
		s.restart(from)
	case from != s.start:
		s.moveStart(from)
	}
	s.end = end
	s.settleNewTurns()
	if s.lastSeam() < end || len(s.parts) == 0 {
		rest := s.clean(s.lastSeam(), end, true)
		s.cleaner.uncount(rest.counted)
		s.extend(rest.messages)
	}
}

// lastSeam returns the index at which the settled parts end.
func (s *settler) lastSeam() int {
	if len(s.parts) == 0 {
		return s.start.first
	}
	return s.parts[len(s.parts)-1].endIndex
}

func (s *settler) restart(from start) {
	s.setStart(from)
	s.seams = seamFinder{scanned: from.first}
	s.runs = nil
	s.parts = s.parts[:0]
	s.dropUnsettled()
	clear(s.unanswered)
	clear(s.cleaner.uses)
}

func (s *settler) setStart(from start) {
	s.start = from
	s.cleaner.compactedAt = 0
	if from.summary != nil {
		s.cleaner.compactedAt = from.compactedAt
	}
}

// canMoveStart reports whether the parts past a new start would come out as they did.
func (s *settler) canMoveStart(to start) bool {
	// A reply that is dated before the compaction keeps its thinking only when the summary is not loaded.
	changesThinking := to.summary != s.start.summary && s.seams.afterEarlyReply > to.first
	return to.boundaryEffects == s.start.boundaryEffects && to.first >= s.start.first && !changesThinking
}

// moveStart drops the parts that lie before a new start, and cleans again the one that holds it.
func (s *settler) moveStart(to start) {
	s.setStart(to)
	s.runs.dropBefore(to.first)
	sharesIDs := false
	for len(s.parts) > 0 {
		isShared := s.release(&s.parts[0])
		sharesIDs = sharesIDs || isShared
		if s.parts[0].endIndex > to.first {
			break
		}
		s.parts = s.parts[1:]
	}
	if len(s.parts) == 0 {
		s.dropUnsettled()
		return
	}
	s.cleanFirstPart()
	if sharesIDs {
		s.renameAllCalls()
	}
}

func (s *settler) cleanFirstPart() {
	first := &s.parts[0]
	cleaned := s.clean(s.start.first, first.endIndex, false)
	first.callTies = s.hold(cleaned.callTies)
	s.history.ReplaceHead(first.endPlace, cleaned.messages)
	var users []int
	for i, m := range cleaned.messages {
		if m.Role == prune.RoleUser {
			users = append(users, s.history.First()+i)
		}
	}
	s.users.ReplaceHead(sliding.Search(&s.users, first.endPlace), users)
	s.unchanged.from = first.endPlace
}

// renameAllCalls is needed when a call has gone whose id comes again. Step 8 numbers such calls from
// the start of history, so all the later ones get a new id.
func (s *settler) renameAllCalls() {
	clear(s.cleaner.uses)
	place := s.history.First()
	for _, p := range s.parts {
		s.cleaner.renameAgain(s.history.Between(place, p.endPlace), p.counted)
		place = p.endPlace
	}
	s.unchanged = places{}
}

// settle cleans the messages up to a seam for good, and reports whether it could.
func (s *settler) settle(seam int) bool {
	cleaned := s.clean(s.lastSeam(), seam, false)
	if cleaned.mergesWithNext {
		s.cleaner.uncount(cleaned.counted)
		return false
	}
	s.extend(cleaned.messages)
	s.parts = append(s.parts, part{endIndex: seam, endPlace: s.history.End(), callTies: s.hold(cleaned.callTies)})
	return true
}

// unsettleCalls takes back the parts from the first that has an unanswered call with an id.
func (s *settler) unsettleCalls(id string) {
	for s.unanswered[id] > 0 {
		s.release(&s.parts[len(s.parts)-1])
		s.parts = s.parts[:len(s.parts)-1]
	}
	s.dropUnsettled()
}

// hold notes the calls of a part that is being settled, and returns a copy for it to keep.
func (s *settler) hold(ties callTies) callTies {
	for _, id := range ties.unanswered {
		s.unanswered[id]++
	}
	ties.counted = slices.Clone(ties.counted)
	return ties
}

// release undoes hold and the counting of step 8. It reports whether another part has a call with one of the same ids.
func (s *settler) release(p *part) (sharesIDs bool) {
	for _, id := range p.unanswered {
		s.unanswered[id]--
	}
	s.cleaner.uncount(p.counted)
	return slices.ContainsFunc(p.counted, func(result *prune.Message) bool { return s.cleaner.uses[result.CallID] > 0 })
}

// clean cleans up the messages between two indexes. What it returns is valid until it is called again.
func (s *settler) clean(from, to int, endsHistory bool) cleaned {
	s.input = s.input[:0]
	var merged []*prune.Message
	for run := range s.runs.between(from, to) {
		s.input = s.appendVisible(s.input, s.start, from, run.firstIndex+1)
		merged = append(merged, run.message)
		from = run.lastIndex + 1
	}
	s.input = s.appendVisible(s.input, s.start, from, to)
	s.messagesCleaned += len(s.input)
	return s.cleaner.clean(stretch{messages: s.input, runs: merged, endsHistory: endsHistory})
}

func (s *settler) extend(messages []*prune.Message) {
	for i, m := range messages {
		if m.Role == prune.RoleUser {
			s.users.Push(s.history.End() + i)
		}
	}
	s.history.Push(messages...)
}

// dropUnsettled cuts the history back to its settled parts.
func (s *settler) dropUnsettled() {
	end := s.history.First()
	if len(s.parts) > 0 {
		end = s.parts[len(s.parts)-1].endPlace
	}
	s.history.Truncate(end)
	s.users.Truncate(sliding.Search(&s.users, end))
	s.unchanged.to = min(s.unchanged.to, end)
}
