package history_test

import (
	"testing"

	"prunectl/prune/internal/entrytest"
)

const pollText = "[OpenClaw heartbeat poll]"

var poll = user(pollText)

func TestIdleHeartbeatsAreDropped(t *testing.T) {
	const prompt = "Read HEARTBEAT.md if it exists (workspace context). Follow it strictly. " +
		"Do not infer or repeat old tasks from prior chats. If nothing needs attention, reply HEARTBEAT_OK."
	const polled = "U:" + pollText
	ok, answer := reply("HEARTBEAT_OK"), result("a", "r")
	respond := func(notify bool) entrytest.Entry {
		arguments := object{"notify": notify}
		return reply(object{"type": "toolCall", "id": "a", "name": "heartbeat_respond", "arguments": arguments})
	}
	check(t, []rule{
		{"acknowledged", entries{poll, ok, user("1")}, "U:1", ""},
		{"with all that follows", entries{poll, ok, note, user("1")}, "U:1", ""},
		{"only tool calls", entries{poll, reply(call("a")), answer, user("1")}, "U:1", ""},
		{"with news", entries{poll, reply("news"), user("1")}, polled + " A:news U:1", ""},
		{"another role comes first", entries{poll, note, ok}, polled + " custom A:HEARTBEAT_OK", ""},
		{"a quiet response", entries{poll, respond(false), answer, reply("more"), user("1")}, "U:1", ""},
		{"a notification", entries{poll, respond(true), answer}, polled + " A:call R:r", ""},
		{"a notification that failed", entries{poll, respond(true), answer.With("isError", true), user("1")},
			"U:1", ""},
		{"with thinking", entries{poll, reply(thinking("hm", "signed"), "HEARTBEAT_OK"), user("1")},
			polled + " A:think+HEARTBEAT_OK U:1", "U:1"},
		{"the old prompt", entries{user(prompt + "\nnow"), ok, user("1")}, "U:1",
			"U:" + prompt + "\nnow A:HEARTBEAT_OK U:1"},
		{"the old prompt in a longer line", entries{user(prompt + " now"), ok},
			"U:" + prompt + " now A:HEARTBEAT_OK", ""},
		{"a cron wake", entries{user("[OpenClaw cron wake]"), ok, user("1")},
			"U:[OpenClaw cron wake] A:HEARTBEAT_OK U:1", "U:1"},
		{"merged with a user's message first", entries{user("1"), poll, ok}, "U:1+" + pollText + " A:HEARTBEAT_OK", ""},
	})
}
