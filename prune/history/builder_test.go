package history_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/entrytest"
)

func lastRequest(t *testing.T, to prune.Route, given ...entrytest.Entry) string {
	c := converse(t, july, given...)
	return sketch(c, c.NewBuilder(0).Past(len(c.Requests)-1, to).Messages)
}

func TestTheCurrentTurnIsNotCleanedUp(t *testing.T) {
	turn := entries{user("1", " "), reply("NO_REPLY"), mirror, reply("half").Stopped("aborted"), result("stray", "r"), reply("2")}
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
	c := converse(t, july, user("1"), reply("a"), reply("a"), other, other, compaction(2), other, user("2"), other)
	var cleaned []bool
	for _, context := range c.NewBuilder(0).All([]prune.Route{wide, wide}) {
		cleaned = append(cleaned, context.Cleaned)
	}
	equal(t, "cleaned", fmt.Sprint(cleaned), "[true false true false true true]")
}

// oddSession draws entries in any order, with few ids so that they repeat and are answered late.
func oddSession(t *rapid.T) (given entries) {
	thought := thinking("hm", "signed")
	models := rapid.SampledFrom([]prune.Model{claude, oldClaude, openRouter, responses, completions, google, ollama})
	model := models.Draw(t, "model")
	for line := range rapid.IntRange(1, 40).Draw(t, "length") {
		text, id := fmt.Sprint(line), rapid.SampledFrom([]string{"a", "b_1"}).Draw(t, "id")
		if rapid.IntRange(0, 20).Draw(t, "switch") == 10 {
			model = models.Draw(t, "model")
		}
		say := func(content ...any) entrytest.Entry { return reply(content...).From(model) }
		choices := entries{
			user(text), say(text), user(text), say(thought, text), say(call(id)), result(id, text), user(text), say(thought, call(id)),
			user(" "), poll, say("HEARTBEAT_OK"), say("NO_REPLY"), say(thought, "NO_REPLY"), say().Stopped("error"),
			say(call(id)).Stopped("aborted"), say("same"), unbilled(say("same")), mirror, note, compaction(line - 2), reset(line - 2),
		}
		given = append(given, choices[rapid.IntRange(0, len(choices)-1).Draw(t, "kind")])
	}
	return given
}

// describe has all that later stages can tell of a context.
func describe(c *history.Conversation, context *history.Context) string {
	var ids []string
	for _, m := range context.Messages {
		ids = append(ids, fmt.Sprint(m.Line, m.CallID))
	}
	return fmt.Sprint(sketch(c, context.Messages), ids, context.History, context.Unloaded, context.Limited, context.FirstLine)
}

func TestContextsBuiltInOrderEqualFreshOnes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := converse(t, rapid.SampledFrom(prune.Releases).Draw(r, "release"), oddSession(r)...)
		limit := rapid.SampledFrom([]int{0, 0, 2}).Draw(r, "limit")
		to := rapid.SampledFrom([]prune.Route{wide, wide, {WindowTokens: 400}}).Draw(r, "route")
		routes := slices.Repeat([]prune.Route{to}, len(c.Models))
		var previous []*prune.Message
		var all []string
		for i, context := range c.NewBuilder(limit).All(routes) {
			all = append(all, describe(c, context))
			if want := describe(c, c.NewBuilder(limit).Past(i, to)); all[i] != want {
				r.Fatalf("request %d:\ngot  %s\nwant %s", i, all[i], want)
			}
			if !slices.Equal(context.Messages[:context.Shared], previous[:context.Shared]) {
				r.Fatalf("request %d does not share %d messages with the last", i, context.Shared)
			}
			previous = slices.Clone(context.Messages)
		}
		for i, context := range history.Keep(c.NewBuilder(limit).All(routes)) {
			if got := describe(c, context); got != all[i] {
				r.Fatalf("request %d as kept:\ngot  %s\nwant %s", i, got, all[i])
			}
		}
	})
}

func TestSettlingTurnsEqualsCleaningUpTheWhole(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := converse(t, rapid.SampledFrom(prune.Releases).Draw(r, "release"), oddSession(r)...)
		got, want := &history.Context{}, &history.Context{}
		got.Messages, want.Messages = c.NewBuilder(0).Next(c.Model, wide).Messages, c.CleanedUpAtOnce()
		if got, want := describe(c, got), describe(c, want); got != want {
			r.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}
