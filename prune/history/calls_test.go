package history_test

import (
	"strings"
	"testing"

	"prunectl/prune"
)

const madeUp = "R:[openclaw] missing tool result in session history; " +
	"inserted synthetic error result for transcript repair."

func callWith(id, key string, value any) object {
	block := call(id)
	block[key] = value
	if value == nil {
		delete(block, key)
	}
	return block
}

func TestBrokenCallsAreRemoved(t *testing.T) {
	answered := func(id, key string, value any) entries {
		return entries{user("1"), reply(callWith(id, key, value)).Stopped("toolUse"), result(id, "r")}
	}
	const kept, removed = "U:1 A:call R:r", "U:1"
	check(t, []rule{
		{"no id", answered("a", "id", nil), removed, ""},
		{"no arguments", answered("a", "arguments", nil), removed, ""},
		{"a name with a space", answered("a", "name", "read file"), removed, ""},
		{"a name that needs trimming", answered("a", "name", " mcp:read.v-2 "), kept, ""},
		{"partial arguments", answered("a", "partialJson", "{}"), removed, ""},
		{"finished partial arguments from the Responses API", answered("a|b", "partialJson", "{}"), removed, kept},
		{"but only if the reply stopped to use the tool",
			entries{user("1"), reply(callWith("a|b", "partialJson", "{}"))}, removed, ""},
		{"thinking is removed first", entries{user("1"), reply(thinking("hm", ""), callWith("a", "name", ""))},
			removed, ""},
		{"the rest of the reply stays", entries{user("1"), reply("2", callWith("a", "name", ""))}, "U:1 A:2", ""},
	})
}

func TestCallsAndResultsArePaired(t *testing.T) {
	check(t, []rule{
		{"in call order", entries{reply(call("a"), call("b")), result("b", "2"), result("a", "1")},
			"A:call+call R:1 R:2", ""},
		{"a late result moves up", entries{reply(call("a")), user("1"), result("a", "r")}, "A:call R:r U:1", ""},
		{"a stray one is dropped",
			entries{user("1"), result("a", "early"), reply(call("a")), result("a", "r"), result("a", "again")},
			"U:1 A:call R:r", ""},
		{"a missing one is made up", entries{reply(call("a")), user("1")}, "A:call " + madeUp + " U:1", ""},
		{"a repeated id", entries{reply(call("a")), reply(call("a")), result("a", "r")},
			"A:call R:r A:call " + madeUp, "A:call " + madeUp + " A:call R:r"},
		{"a second answer", entries{reply(call("a")), reply(call("a")), result("a", "1"), result("a", "2")},
			"A:call R:1 A:call R:2", "A:call " + madeUp + " A:call R:1"},
		{"an error goes with its results", entries{user("1"), reply("2", call("a")).Stopped("error"), result("a", "r")},
			"U:1", ""},
		{"so does an aborted reply", entries{user("1"), reply(call("a")).Stopped("aborted")}, "U:1", ""},
	})
	equal(t, "on the Responses API", next(t, july, responses, user("1"), reply(call("a"))), "U:1 A:call R:aborted")
}

func renamed(t *testing.T, model prune.Model, ids ...string) string {
	given := entries{user("1")}
	for _, id := range ids {
		given = append(given, reply(call(id)), result(id, "r"))
	}
	var got []string
	for _, m := range newConversation(t, september, given...).NewBuilder(0).Next(model, wide).Messages {
		if m.Role == prune.RoleToolResult {
			got = append(got, m.CallID)
		}
	}
	return strings.Join(got, " ")
}

func TestCallsAreRenamedByRoute(t *testing.T) {
	const kept, plain = "toolu_1 call_2", "toolu1 call2"
	for model, want := range map[prune.Model]string{
		openRouter: kept, responses: kept, ollama: kept, openAI: plain, completions: plain, google: plain,
		claude: "toolu_1 call2",
	} {
		equal(t, model.String(), renamed(t, model, "toolu_1", "call_2"), want)
	}
}

func TestHowCallsAreRenamed(t *testing.T) {
	equal(t, "a long id", renamed(t, claude, strings.Repeat("a-", 41)), strings.Repeat("a", 40))
	equal(t, "a function's", renamed(t, google, "functions.read:0", "functions.read:x"),
		"functions.read:0 functionsreadx")
	equal(t, "not quite Anthropic's", renamed(t, claude, "toolu_a-b"), "tooluab")
	equal(t, "repeats", renamed(t, claude, "toolu_a", "toolu_a", "toolu_a"), "toolu_a toolua2 toolua3")
}
