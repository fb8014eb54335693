package history_test

import (
	"fmt"
	"testing"

	"prunectl/prune"
	"prunectl/prune/internal/entrytest"
)

func lastRequest(t *testing.T, to prune.Route, given ...entrytest.Entry) string {
	c := newConversation(t, july, given...)
	return sketch(c, c.NewBuilder(0).Past(len(c.Requests)-1, to).Messages)
}

func TestTheCurrentTurnIsNotCleanedUp(t *testing.T) {
	turn := entries{
		user("1", " "), reply("NO_REPLY"), mirror, reply("half").Stopped("aborted"), result("stray", "r"), reply("2"),
	}
	equal(t, "in the turn", lastRequest(t, wide, turn...), "U:1+  A:NO_REPLY R:r")
	equal(t, "a turn later", lastRequest(t, wide, append(turn, user("3"), reply("4"))...), "U:1 A:half+2 U:3")
}

func TestOnlyTheLastReplyOfTheWholeKeepsItsThinking(t *testing.T) {
	thought := func(more any) entrytest.Entry { return reply(thinking("hm", "signed"), more).From(oldClaude) }
	got := lastRequest(t, wide, user("1"), thought("2"), user("3"), thought(call("a")), result("a", "r"), thought("4"))
	equal(t, "context", got, "U:1 A:2 U:3 A:think+call R:r")
}

func TestAnotherRuntimeCleansNothingUp(t *testing.T) {
	got := lastRequest(t, prune.Route{OtherRuntime: true}, user("1"), reply("NO_REPLY"), mirror, user("2"), reply("3"))
	equal(t, "context", got, "U:1 A:NO_REPLY A:delivered U:2")
}

func TestHistoryIsCleanedUpAtATurnAModelSwitchAndACompaction(t *testing.T) {
	other := reply("b").From(google)
	c := newConversation(t, july,
		user("1"), reply("a"), reply("a"), other, other, compaction(2), other, user("2"), other)
	var cleaned []bool
	for _, context := range c.NewBuilder(0).All([]prune.Route{wide, wide}) {
		cleaned = append(cleaned, context.Cleaned)
	}
	equal(t, "cleaned", fmt.Sprint(cleaned), "[true false true false true true]")
}
