package history_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/entrytest"
)

// oddSession draws whole turns and single entries in any order. Some ids repeat, and some results come late.
func oddSession(t *rapid.T) (given entries) {
	thought := thinking("hm", "signed")
	models := rapid.SampledFrom([]prune.Model{claude, oldClaude, openRouter, responses, completions, google, ollama})
	model := models.Draw(t, "model")
	// A session keeps to a few kinds of step, or else the rarer patterns would never form.
	kinds := rapid.SliceOfN(rapid.IntRange(0, 1000), 2, 12).Draw(t, "kinds")
	for step := range rapid.IntRange(1, 50).Draw(t, "length") {
		text, fresh := fmt.Sprint(step), fmt.Sprint("c", step)
		id := rapid.SampledFrom([]string{"a", "b_1", fresh, fmt.Sprint("c", step-2)}).Draw(t, "id")
		if rapid.IntRange(0, 30).Draw(t, "switch") == 10 {
			model = models.Draw(t, "model")
		}
		say := func(content ...any) entrytest.Entry { return reply(content...).From(model) }
		choices := []entries{
			{user(text), say(thought, text)},
			{user(text), say(call(fresh)), result(fresh, text), say(text)},
			{user(text), say(call(id)), result(id, text), say(text)},
			{user(text), say().Stopped("error")},
			{user(entrytest.Image), say("NO_REPLY")},
			{user(text), say(call(fresh)).Stopped("aborted")},
			{poll, say("NO_REPLY")},
			{poll, say("HEARTBEAT_OK")},
			{poll, say(call(fresh)), result(fresh, text), say("NO_REPLY")},
			{user(text)}, {user(" ")}, {user(" ", text).With("provenance", object{"kind": "inter_session"})}, {poll},
			{say(text)}, {say(" ")}, {say(thought, text)}, {say("HEARTBEAT_OK")}, {say("NO_REPLY")},
			{say(thought, "NO_REPLY")}, {say().Stopped("error")}, {say("same")}, {unbilled(say("same"))},
			{say(call(id))}, {say(thought, call(id))}, {say(call(id)).Stopped("aborted")}, {result(id, text)},
			{mirror}, {note}, {promptUpdate}, {promptRestart},
			{compaction(len(given) - 6)}, {reset(len(given) - 6)},
		}
		kind := rapid.SampledFrom(kinds).Draw(t, "kind")
		given = append(given, choices[kind%len(choices)]...)
		if step == 3 && rapid.Bool().Draw(t, "compacted") {
			// Its clock is ahead, so that later replies are dated before it.
			ahead := rapid.IntRange(0, 60).Draw(t, "ahead")
			given = append(given, compaction(4).Set("timestamp", entrytest.Timestamp(len(given)+ahead)))
		}
	}
	return given
}

var (
	promptUpdate  = note.Set("customType", "openclaw.system-update").Set("details", object{"kind": "prompt-update"})
	promptRestart = entrytest.Custom("openclaw.system-prompt", object{"restart": true})
)

// describeMessages has all that later stages can tell of some messages.
func describeMessages(c *history.Conversation, messages []*prune.Message) string {
	var ids []string
	for _, m := range messages {
		ids = append(ids, fmt.Sprint(m.Line, m.CallID, c.Release.Size(m), m.MayHoldMedia()))
	}
	return sketch(c, messages) + " " + strings.Join(ids, ",")
}

func describe(c *history.Conversation, context *history.Context) string {
	counts := []int{context.History, context.Unloaded, context.Limited, context.FirstLine}
	return fmt.Sprint(describeMessages(c, context.Messages), counts)
}

// anyRoute has windows that load about 5, 15 and 40 entries, and all.
var anyRoute = rapid.SampledFrom([]prune.Route{
	{WindowTokens: 200}, {WindowTokens: 500}, {WindowTokens: 1200}, wide,
})

func TestContextsBuiltInOrderEqualFreshOnes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := newConversation(t, rapid.SampledFrom(prune.Releases).Draw(r, "release"), oddSession(r)...)
		limit := rapid.SampledFrom([]int{0, 0, 2, 4}).Draw(r, "limit")
		routes := rapid.SliceOfN(anyRoute, len(c.Models), len(c.Models)).Draw(r, "routes")
		if len(routes) > 0 && rapid.IntRange(0, 9).Draw(r, "runtime") == 5 {
			routes[0].OtherRuntime = true
		}
		var previous []*prune.Message
		var all []string
		for i, context := range c.NewBuilder(limit).All(routes) {
			all = append(all, describe(c, context))
			if want := describe(c, c.NewBuilder(limit).Past(i, routes[c.Requests[i].ModelIndex])); all[i] != want {
				r.Fatalf("request %d:\ngot  %s\nwant %s", i, all[i], want)
			}
			o := context.Overlap
			kept := context.Messages[o.Head:][:o.Kept]
			if !slices.Equal(kept, previous[o.OldHead:][:o.Kept]) {
				r.Fatalf("request %d does not overlap the last by %+v", i, o)
			}
			if o.Head+o.OldHead > 0 && (o.Kept == 0 || kept[0].Role != prune.RoleUser) {
				r.Fatalf("request %d has a head that no turn follows: %+v", i, o)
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
		c := newConversation(t, rapid.SampledFrom(prune.Releases).Draw(r, "release"), oddSession(r)...)
		to := anyRoute.Draw(r, "route")
		builder := c.NewBuilder(0)
		compare := func(context *history.Context, request *history.Request) {
			got := describeMessages(c, context.Messages[:context.History])
			if want := describeMessages(c, c.CleanedUpAtOnce(request, c.Model, to)); got != want {
				r.Fatalf("before message %d:\ngot  %s\nwant %s", request.Place(), got, want)
			}
		}
		// A walk may skip requests. One that opens no turn may have taken the thinking from its history.
		for i := 0; i < len(c.Requests); i += rapid.SampledFrom([]int{1, 1, 1, 4}).Draw(r, "step") {
			if context := builder.Past(i, to); c.Requests[i].OpensTurn && len(context.Messages) == context.History+1 {
				compare(context, &c.Requests[i])
			}
		}
		compare(builder.Next(c.Model, to), &c.Pending)
	})
}

// The shapes of session that go on for months. Each gives the entries of one turn.
var longSessions = map[string]func(id string) entries{
	"heartbeats that use a tool": func(id string) entries {
		return entries{poll, reply(call(id)), result(id, "checked"), reply("NO_REPLY")}
	},
	"silent heartbeats": func(string) entries { return entries{poll, reply("NO_REPLY")} },
	"failures":          func(string) entries { return entries{user("hello?"), reply().Stopped("error")} },
	"chat": func(id string) entries {
		return entries{user("q"), reply(thinking("hm", "signed"), call(id)), result(id, "r"), reply("a")}
	},
	"chat with an older Claude": func(string) entries {
		return entries{user("q"), reply(thinking("hm", "signed"), "a").From(oldClaude)}
	},
}

// It counts the messages that are cleaned up and those that a follower must take in, and so needs no clock.
func TestATurnCostsWhatItAddsAndDrops(t *testing.T) {
	const turns, mostPerEntry = 600, 6
	for name, turn := range longSessions {
		given := entries{user("q"), compaction(2)}
		for i := range turns {
			given = append(given, turn(fmt.Sprint("toolu_", i))...)
		}
		c := newConversation(t, september, given...)
		for _, limit := range []int{0, 30} {
			builder := c.NewBuilder(limit)
			followed := 0
			var last history.Context
			// The window loads about 300 entries.
			for _, context := range builder.All([]prune.Route{{WindowTokens: 10_000}}) {
				followed += len(context.Head()) + len(context.Tail())
				last = *context
			}
			if cleaned := builder.MessagesCleaned(); max(cleaned, followed) > mostPerEntry*len(given) {
				t.Errorf("%s, limit %d: %d cleaned and %d followed, of %d", name, limit, cleaned, followed, len(given))
			}
			equal(t, name+" outgrow the load limit", last.Unloaded > len(given)/2, true)
		}
	}
}

// inOrder sketches the context of the last request, after building all before it.
func inOrder(c *history.Conversation, to prune.Route) (last string) {
	for _, context := range c.NewBuilder(0).All([]prune.Route{to}) {
		last = sketch(c, context.Messages)
	}
	return last
}

func TestEarlyThinkingComesBackOnceTheSummaryIsLost(t *testing.T) {
	turn := entries{user("q"), reply(thinking("hm", "signed"), "a")}
	given := slices.Concat(entries{compaction(99).Set("timestamp", entrytest.Timestamp(99))}, slices.Repeat(turn, 5))
	roomForSeven := prune.Route{WindowTokens: 400}
	equal(t, "with the summary", inOrder(weighing(t, september, nil, given[:9]...), roomForSeven),
		"compactionSummary U:q A:a U:q A:a U:q A:a U:q")
	equal(t, "a turn later", inOrder(weighing(t, september, nil, given...), roomForSeven),
		"A:think+a U:q A:think+a U:q A:think+a U:q A:think+a U:q")
}

func TestALateResultFindsItsCallWhereOnlyTheLastReplyThinks(t *testing.T) {
	got := next(t, september, oldClaude, user("1"), reply(call("a")), user("2"), result("a", "late"), reply("3"))
	equal(t, "history", got, "U:1 A:call R:late U:2 A:3")
}

func TestAVoidPromptUpdateIsNotCountedAsUnloaded(t *testing.T) {
	c := weighing(t, september, nil, promptUpdate, user("1"), reply("2"), promptRestart, user("3"), reply("4"))
	equal(t, "unloaded", c.NewBuilder(0).Next(claude, roomForThree).Unloaded, 2)
}
