package incident

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/marker"
)

const (
	fewestTurns = 10
	// recentSizes is how many sizes of message are followed at once. A repeat thus outlasts the heartbeats and the odd
	// question that come between its turns, while an "ok" now and then in a long conversation is none.
	recentSizes = 4
	// longestNudge is the length up to which an owner's message may only be a "go on".
	longestNudge = 40
)

// A streak is the user messages of one size, from messages[first] to messages[last].
type streak struct{ size, count, first, last int }

func repeats(messages []*prune.Message, texts prune.Texts) (found []Incident) {
	var recent [recentSizes]streak
	for i, m := range messages {
		size := promptSize(m)
		if size == 0 {
			continue
		}
		at := slices.IndexFunc(recent[:], func(s streak) bool { return s.size == size })
		if at < 0 {
			at = len(recent) - 1
			found = append(found, recent[at].repeats(messages, texts)...)
			recent[at] = streak{size: size, first: i}
		}
		latest := recent[at]
		latest.count++
		latest.last = i
		copy(recent[1:at+1], recent[:at])
		recent[0] = latest
	}
	for _, s := range recent {
		found = append(found, s.repeats(messages, texts)...)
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
func (s streak) repeats(messages []*prune.Message, texts prune.Texts) (found []Incident) {
	if s.count < fewestTurns {
		return nil
	}
	// Most long streaks are heartbeats, and the two ends show that.
	if isScheduled(texts.StartOf(messages[s.first]).Trigger) && isScheduled(texts.StartOf(messages[s.last]).Trigger) {
		return nil
	}
	turnsByText := map[string][]int{}
	for i := s.first; i <= s.last; i++ {
		if promptSize(messages[i]) == s.size {
			text := texts.OfMessage(messages[i])
			turnsByText[text] = append(turnsByText[text], i)
		}
	}
	for _, turns := range turnsByText {
		if len(turns) < fewestTurns {
			continue
		}
		trigger := texts.StartOf(messages[turns[0]]).Trigger
		isNudge := trigger == marker.User && s.size <= longestNudge && makesProgress(messages, turns)
		if !isScheduled(trigger) && !isNudge {
			found = append(found, newRepeat(messages, turns, trigger))
		}
	}
	return found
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
	return trigger == marker.Heartbeat || trigger == marker.Cron
}
