package history

import "prunectl/prune"

// A seam is an index at which history can be cleaned in two parts, with the same result as in one. It lies just
// before a user message that cleanup keeps, unless a step reaches across:
//
//   - Step 2 treats a failure differently where it ends the history.
//   - Step 5 may keep the thinking of the last reply, so on such a route a reply must follow the seam.
//   - Step 7 moves a late result back to its call, which undoes the seams between them.
//   - Step 9 merges the user message into one just before it.
//
// Step 8 reaches across every seam, by way of the counts that the cleaner keeps.

// A seamFinder is how far a settler has got in looking for seams. Its fields are indexes.
type seamFinder struct {
	scanned int
	// awaitingReply is a seam that holds once a reply follows it, or 0.
	awaitingReply int
	// nextTry is the first seam that is worth trying. Each failure doubles its distance from the
	// last good one, so that a long stretch with no good seam is not cleaned again at every bad one.
	nextTry int
	// afterEarlyReply is just past the last reply that is dated before the last compaction, or 0.
	afterEarlyReply int
}

// settleNewTurns looks once at each message that is new to the history, and settles at every seam.
func (s *settler) settleNewTurns() {
	for i := max(s.seams.scanned, s.start.first); i < s.end; i++ {
		switch s.Messages[i].Role {
		case prune.RoleUser:
			s.scanUser(i)
		case prune.RoleAssistant:
			s.scanReply(i)
		case prune.RoleToolResult:
			s.scanResult(i)
		}
	}
	s.seams.scanned = s.end
	if s.endsAtSeam() {
		s.trySeam(s.end)
	}
}

func (s *settler) scanUser(index int) {
	if index == s.lastSeam() {
		return
	}
	user := s.spoken(index)
	if user == nil {
		return
	}
	switch previous, previousIndex := s.spokenBefore(index); {
	case s.cleaner.mergesInto(previous):
		s.runs.endingIn(previous, previousIndex, s.Release).add(user, index, s.Release)
	case s.cleaner.rules.thinking == keepLastThinking:
		s.seams.awaitingReply = index
	default:
		s.trySeam(index)
	}
}

func (s *settler) scanReply(index int) {
	m := s.Messages[index]
	if isDatedBefore(m, s.start.compactedAt) {
		s.seams.afterEarlyReply = index + 1
	}
	// The first reply of a turn repeats no other, so step 3 leaves it too.
	if s.seams.awaitingReply > 0 && s.spoken(index) != nil && !s.cleaner.isEmptyFailure(m) {
		s.trySeam(s.seams.awaitingReply)
		s.seams.awaitingReply = 0
	}
}

func (s *settler) scanResult(index int) {
	s.seams.awaitingReply = 0 // The result may answer a call that lies before that seam.
	if id := s.Messages[index].CallID; s.unanswered[id] > 0 {
		s.unsettleCalls(id)
		s.backOff(index)
	}
}

// endsAtSeam looks ahead at the message that follows history, so that the last turn need not be cleaned twice.
func (s *settler) endsAtSeam() bool {
	if s.end == len(s.Messages) || s.cleaner.rules.thinking == keepLastThinking {
		return false
	}
	if s.Messages[s.end].Role != prune.RoleUser || s.spoken(s.end) == nil {
		return false
	}
	last, index := s.spokenBefore(s.end)
	return last != nil && !s.cleaner.mergesInto(last) && !s.cleaner.isEmptyFailure(s.Messages[index])
}

func (s *settler) trySeam(index int) {
	if index <= s.lastSeam() || index < s.seams.nextTry {
		return
	}
	settled := s.settle(index)
	if !settled {
		s.backOff(index)
	}
}

func (s *settler) backOff(index int) { s.seams.nextTry = index + (index - s.lastSeam()) }

// spoken returns a message as steps 1, 2 and 4 leave it, or nil if it says nothing or is not in the context.
func (s *settler) spoken(index int) *prune.Message {
	if !s.isVisible(s.start, index) {
		return nil
	}
	s.input = append(s.input[:0], s.Messages[index])
	c := s.cleaner
	if left := c.removeEmptyContent(c.handleEmptyFailures(c.dropMirrorsAndAddHeadings(s.input), false)); len(left) > 0 {
		return left[0]
	}
	return nil
}

// spokenBefore returns the last message of the history before an index that says something, and its index.
func (s *settler) spokenBefore(index int) (*prune.Message, int) {
	for i := index - 1; i >= s.start.first; i-- {
		if m := s.spoken(i); m != nil {
			return m, i
		}
	}
	return nil, 0
}
