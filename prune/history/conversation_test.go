package history_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/internal/entrytest"
)

func TestEntriesBecomeMessages(t *testing.T) {
	branchSummary := func(text string) entrytest.Entry {
		return entrytest.Of("branch_summary", object{"summary": text})
	}
	check(t, []rule{
		{"custom messages and branch summaries",
			entries{user("1"), note, branchSummary("tried"), branchSummary(""), entrytest.Custom("x", nil)},
			"U:1 custom branchSummary", ""},
		{"excluded messages",
			entries{user("1"), reply("2").With("excludeFromContext", true), note.Set("excludeFromContext", true)},
			"U:1 A:2", "U:1"},
	})
}

func TestCompactionsAndResetsCutTheBranch(t *testing.T) {
	check(t, []rule{
		{"the summary, what is kept, what follows",
			entries{user("1"), reply("2"), user("3"), compaction(4), reply("4")},
			"compactionSummary U:3 A:4", ""},
		{"an unknown first entry keeps nothing", entries{user("1"), compaction(99), user("2")},
			"compactionSummary U:2", ""},
		{"nor does a later one skip anything", entries{user("1"), compaction(5), user("2"), reply("3")},
			"compactionSummary U:2 A:3", ""},
		{"only the last counts", entries{user("1"), reply("2"), compaction(99), user("3"), compaction(3)},
			"compactionSummary A:2 U:3", ""},
		{"a reset has no summary", entries{user("1"), reply("2"), reset(99), user("3")}, "U:1 A:2 U:3", "U:3"},
		{"and keeps no custom message", entries{user("1"), note, reply("2"), reset(2), note},
			"U:1 custom A:2 custom", "U:1 A:2 custom"},
	})
}

func TestPromptUpdatesAreVoidAfterACutOrRestart(t *testing.T) {
	update := note.Set("customType", "openclaw.system-update").Set("details", object{"kind": "prompt-update"})
	restart := func(on bool) entrytest.Entry {
		return entrytest.Custom("openclaw.system-prompt", object{"restart": on})
	}
	check(t, []rule{
		{"no restart", entries{user("1"), update, restart(false)}, "U:1 custom", ""},
		{"restart", entries{update, user("1"), restart(true), update}, "U:1 custom", ""},
		{"compaction", entries{user("1"), update, compaction(2)}, "compactionSummary U:1", ""},
	})
}

func TestBackgroundResultsStandWhereTheyArePlacedOnce(t *testing.T) {
	job := func(text string) entrytest.Entry {
		automation := prune.Model{Provider: "openclaw", ID: "automation-result"}
		return reply(text).From(automation).With("excludeFromContext", true)
	}
	place := entrytest.Custom("openclaw.background-result-placement", object{"resultEntryIds": []string{id(3), id(2)}})
	c := newConversation(t, september, job("a"), job("b"), job("never"), user("1"), place, place)
	equal(t, "messages", sketch(c, c.Messages), "U:1 A:b A:a")
	equal(t, "requests", len(c.Requests), 0)
}

func TestRequestsAreTheRepliesOfModels(t *testing.T) {
	c := newConversation(t, july,
		user("1"), reply(call("a")), result("a", "r"), reply(call("b")), result("b", "r"), reply("2").From(google),
		mirror,
		user("3"), compaction(9), reply("4"))
	type facts struct {
		line                 int
		opensTurn, setsClock bool
		lastUse              int64
		model, epoch         int
	}
	want := []facts{
		{line: 3, opensTurn: true, setsClock: true},
		{line: 5, lastUse: entrytest.Time(3)},
		{line: 7, setsClock: true, model: 1},
		{line: 11, opensTurn: true, setsClock: true, lastUse: entrytest.Time(5), epoch: 1},
	}
	equal(t, "requests", len(c.Requests), len(want))
	for i, r := range c.Requests {
		equal(t, fmt.Sprint("request ", i),
			facts{r.Reply.Line, r.OpensTurn, r.SetsClock, r.LastUse, r.ModelIndex, r.Epoch}, want[i])
	}
}

func TestARequestRunsFromItsMessagesTimeToItsEntrys(t *testing.T) {
	end := entrytest.Time(9)
	r := newConversation(t, july, user("1"), reply("2").Set("timestamp", time.UnixMilli(end).UTC())).Requests[0]
	equal(t, "start", r.Start, entrytest.Time(3))
	equal(t, "end", r.End, end)
}

func TestAModelChangeTakesTheAPIOfItsProvider(t *testing.T) {
	change := entrytest.Of("model_change", object{"provider": "google", "modelId": "gemini-9"})
	c := newConversation(t, july, user("1"), reply("2").From(google), user("3"), reply("4"), change, mirror)
	equal(t, "model", c.Model, prune.Model{Provider: "google", ID: "gemini-9", API: google.API})
}

func TestAResultAnswersTheNearestEarlierCall(t *testing.T) {
	c := newConversation(t, july, user("1"), reply(call("a")), reply(call("a")), result("a", "r"), result("x", "r"))
	calls := c.Calls()
	answered := slices.DeleteFunc(slices.Clone(calls), func(call *prune.Block) bool { return call == nil })
	equal(t, "answered", len(answered), 1)
	equal(t, "line of the call", calls[5].Line, 4)
}

func TestCutAwayNamesTheCutThatTookEachMessage(t *testing.T) {
	c := newConversation(t, july, user("1"), reply("2"), user("3"), compaction(3), reply("4"), compaction(4))
	takenBy := map[int]int32{}
	for line, cut := range c.LostAtBoundaries(&c.Pending) {
		takenBy[line] = cut.Line
	}
	equal(t, "line: cut", fmt.Sprint(takenBy), "map[2:5 3:7 5:7]")
}
