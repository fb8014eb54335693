package incident_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/incident"
	"prunectl/prune/internal/entrytest"
	"prunectl/prune/marker"
)

func converse(t *testing.T, entries []entrytest.Entry) *history.Conversation {
	t.Helper()
	return entrytest.NewConversation(t, prune.ReleaseOf(prune.July), entries...)
}

var chat = marker.StartOf("", "", "")

func find(c *history.Conversation) []incident.Incident { return incident.Find(c, chat) }

// calling makes a call and its result for each letter, and starts a turn at each space.
func calling(letters string) []entrytest.Entry {
	entries := []entrytest.Entry{entrytest.User("go")}
	for i, letter := range letters {
		if letter == ' ' {
			entries = append(entries, entrytest.User("go on"))
			continue
		}
		id := fmt.Sprint("c", i)
		call := entrytest.Call(id)
		call["arguments"] = entrytest.Object{"path": string(letter)}
		entries = append(entries, entrytest.Reply(call), entrytest.Result(id, "nothing"))
	}
	return entries
}

// saying makes a turn of each message.
func saying(messages ...string) (entries []entrytest.Entry) {
	for _, message := range messages {
		entries = append(entries, entrytest.User(message), entrytest.Reply("noted"))
	}
	return entries
}

func counts(found []incident.Incident) (counts []int) {
	for _, in := range found {
		counts = append(counts, in.Count)
	}
	return counts
}

func TestLoops(t *testing.T) {
	for letters, want := range map[string][]int{
		"aaaa": nil, "aaaaa": {5}, "aaa aaa": nil, "xaaaaaaaaaay": {10}, "aaaaabbbbbb": {5, 6},
		"ababababa": nil, "ababababab": {10}, "xabababababa": {11},
		strings.Repeat("aab", 5): {15}, strings.Repeat("abc", 4): nil, strings.Repeat("abcd", 9): nil,
	} {
		if got := counts(find(converse(t, calling(letters)))); !reflect.DeepEqual(got, want) {
			t.Errorf("%q has loops of %v calls, want %v", letters, got, want)
		}
	}
}

func TestRepeats(t *testing.T) {
	// tenTimes makes ten rounds of some messages, in which # stands for as many marks as there have been rounds.
	tenTimes := func(round ...string) (messages []string) {
		for i := range 10 {
			for _, message := range round {
				message = strings.ReplaceAll(message, "#", strings.Repeat("!", 10*i))
				messages = append(messages, strings.ReplaceAll(message, "N", fmt.Sprint(i)))
			}
		}
		return messages
	}
	for name, test := range map[string]struct {
		messages []string
		want     []int
	}{
		"ten":                 {tenTimes("done"), []int{10}},
		"nine":                {tenTimes("done")[1:], nil},
		"only of one size":    {tenTimes("step N"), nil},
		"heartbeats":          {tenTimes(marker.HeartbeatPoll), nil},
		"cron runs":           {tenTimes("[cron:1 poll] look"), nil},
		"between other turns": {tenTimes("done", marker.HeartbeatPoll, "hello#"), []int{10}},
		"now and then":        {tenTimes("ok", "one#", "four#", "three#", "eleven#"), nil},
	} {
		if got := counts(find(converse(t, saying(test.messages...)))); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: repeats of %v turns, want %v", name, got, test.want)
		}
	}
}

func TestANudgeIsARepeatOnlyWithoutProgress(t *testing.T) {
	for letters, want := range map[string][]int{" a b c d e f g h i j": nil, " a a a a a a a a b c": {10}} {
		if got := counts(find(converse(t, calling(letters)))); !reflect.DeepEqual(got, want) {
			t.Errorf("%q has repeats of %v turns, want %v", letters, got, want)
		}
	}
}

func TestALongMessageIsNoNudge(t *testing.T) {
	entries := calling(" a b c d e f g h i j")
	for i := 1; i < len(entries); i += 3 {
		entries[i] = entrytest.User(strings.Repeat("a", 41))
	}
	if got := counts(find(converse(t, entries))); !reflect.DeepEqual(got, []int{10}) {
		t.Errorf("repeats of %v turns, want one of 10", got)
	}
}

func TestExcessIsWhatCameBeyondTheFirstRound(t *testing.T) {
	repeat := strings.Fields("done done hello done done done done done done done done")
	for want, entries := range map[string][]entrytest.Entry{
		"...xxxxxxxx.": calling("zabababababz"),
		".x.xxxxxxxx":  saying(repeat...),
	} {
		c, got := converse(t, entries), ""
		found := find(c)
		for _, request := range c.Requests {
			line := request.Reply.Line
			holdsReply := func(l incident.Lines) bool { return l.First <= line && line <= l.Last }
			got += map[bool]string{false: ".", true: "x"}[slices.ContainsFunc(found[0].Excess, holdsReply)]
		}
		if got != want {
			t.Errorf("the excess is %s, want %s", got, want)
		}
	}
}

func TestAHealthySessionCostsNoAllocation(t *testing.T) {
	c := converse(t, calling("abcdefgh abc abcdef"))
	if allocations := testing.AllocsPerRun(5, func() { find(c) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestEventsThatLeadToNewWorkAreNoRepeat(t *testing.T) {
	entries := calling(" a b c d e f g h i j")
	for i := 1; i < len(entries); i += 3 {
		entries[i] = entrytest.User(marker.ExecDone)
	}
	if got := counts(find(converse(t, entries))); got != nil {
		t.Errorf("repeats of %v turns, want none", got)
	}
}
