package incident

import (
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/marker"
)

const (
	fewestTurns = 10
	// recentSizes is how many sizes of message are followed at once. A repeat thus outlasts the heartbeats and the odd
	// question that come between its turns, while an "ok" now and then in a long conversation is none.
	recentSizes = 4
	// longestNudge is the length up to which an owner's message may only be a "go on".
	longestNudge = 40
	// routineGap is the mean time between turns from which they are a routine, such as a question each morning.
	routineGap = 12 * time.Hour
)

// A streak is the user messages of one size, from messages[first] to messages[last].
type streak struct{ size, count, first, last int }

func repeats(c *history.Conversation, kind marker.Start) (found []Incident) {
	var recent [recentSizes]streak
	for i, m := range c.Messages {
		size := promptSize(m)
		if size == 0 {
			continue
		}
		at := slices.IndexFunc(recent[:], func(s streak) bool { return s.size == size })
		if at < 0 {
			at = len(recent) - 1
			found = append(found, recent[at].repeats(c, kind)...)
			recent[at] = streak{size: size, first: i}
		}
		latest := recent[at]
		latest.count++
		latest.last = i
		copy(recent[1:at+1], recent[:at])
		recent[0] = latest
	}
	for _, s := range recent {
		found = append(found, s.repeats(c, kind)...)
	}
	return found
}

// promptSize is the length of a user message that is all text, and 0 for any other message.
func promptSize(m *prune.Message) (size int) {
	if m.Role != prune.RoleUser {
		return 0
	}
	for i := range m.Blocks {
		if m.Blocks[i].Kind != prune.Text {
			return 0
		}
		size += int(m.Blocks[i].Length)
	}
	return size
}

// repeats reads the messages of a streak that is long enough, and groups those that are the same.
func (s streak) repeats(c *history.Conversation, kind marker.Start) (found []Incident) {
	if s.count < fewestTurns {
		return nil
	}
	startAt := func(i int) marker.Start { return c.Texts.StartOf(c.Messages[i]).In(kind) }
	// Most long streaks are heartbeats, and the two ends show that.
	if isScheduled(startAt(s.first).Trigger) && isScheduled(startAt(s.last).Trigger) {
		return nil
	}
	turnsByText := map[string][]int{}
	for i := s.first; i <= s.last; i++ {
		if promptSize(c.Messages[i]) == s.size {
			text := tellingText(c, i)
			turnsByText[text] = append(turnsByText[text], i)
		}
	}
	for _, turns := range turnsByText {
		if start := startAt(turns[0]); len(turns) >= fewestTurns && !isUsual(c, turns, start) {
			found = append(found, newRepeat(c.Messages, turns, start.Trigger))
		}
	}
	return found
}

// tellingText is what two turns share if they have the same message. For an event, OpenClaw stores the same few words
// whatever it was, so only the answer tells one from another.
func tellingText(c *history.Conversation, start int) string {
	text := c.Texts.OfMessage(c.Messages[start])
	if turn := turnAt(c.Messages, start); marker.StandsForEvent(text) {
		text += c.Texts.OfMessage(turn[len(turn)-1])
	}
	return text
}

// isUsual reports whether a healthy session has such turns with one message.
func isUsual(c *history.Conversation, turns []int, start marker.Start) bool {
	first, last := c.Messages[turns[0]], c.Messages[turns[len(turns)-1]]
	meanGap := time.Duration(last.Time-first.Time) * time.Millisecond / time.Duration(len(turns)-1)
	switch {
	case isScheduled(start.Trigger), first.Time != 0 && meanGap >= routineGap:
		return true
	case start.Job == marker.FlushJob:
		// Each compaction has one.
		return len(turns) <= 2*len(c.Compactions())
	}
	isNudge := start.Trigger == marker.User && promptSize(first) <= longestNudge
	return (isNudge || marker.StandsForEvent(c.Texts.OfMessage(first))) && makesProgress(c.Messages, turns)
}

func newRepeat(messages []*prune.Message, turns []int, trigger marker.Trigger) Incident {
	first, last := messages[turns[0]], messages[turns[len(turns)-1]]
	repeat := Incident{
		Kind: Repeat, Count: len(turns), FirstLine: first.Line, LastLine: last.Line, Time: first.Time, Trigger: trigger,
	}
	for _, start := range turns[1:] {
		turn := turnAt(messages, start)
		repeat.Excess = append(repeat.Excess, Lines{turn[0].Line, turn[len(turn)-1].Line})
	}
	return repeat
}

// turnAt returns a user message and all that follows it, up to the next one.
func turnAt(messages []*prune.Message, start int) []*prune.Message {
	end := start + 1
	for end < len(messages) && messages[end].Role != prune.RoleUser {
		end++
	}
	return messages[start:end]
}

// makesProgress reports whether at least half of some turns make a call that none of the earlier ones made.
func makesProgress(messages []*prune.Message, turns []int) bool {
	made, progressed := map[prune.Call]bool{}, 0
	for _, start := range turns {
		known := len(made)
		for _, m := range turnAt(messages, start) {
			for i := range m.Blocks {
				if c := m.Blocks[i].Call; c != nil {
					made[prune.Call{Tool: c.Tool, Arguments: c.Arguments}] = true
				}
			}
		}
		if len(made) > known {
			progressed++
		}
	}
	return 2*progressed >= len(turns)
}

func isScheduled(trigger marker.Trigger) bool {
	return trigger == marker.Heartbeat || trigger == marker.Cron || trigger == marker.Dreaming
}
