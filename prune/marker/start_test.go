package marker

import (
	"strings"
	"testing"
)

func TestStartOf(t *testing.T) {
	pad := func(units int) string { return strings.Repeat("x", units) }
	for _, c := range []struct{ text, kind, tool, want string }{
		{" \n[OpenClaw heartbeat poll]", "", "", "heartbeat heartbeat"},
		{"Review your automation scratch checklist now", "", "", "heartbeat heartbeat"},
		{"System: mail\nRead HEARTBEAT.md if it exists.", "", "", "heartbeat heartbeat"},
		{"Please Read HEARTBEAT.md if it exists.", "", "", "user chat"},
		{"[cron:j1 poll] go", "", "heartbeat", "heartbeat heartbeat"},
		{"[cron:j1 inbox poll] go [now]", "", "", "cron cron:inbox poll j1"},
		{"[cron:j1] go", "", "", "cron cron j1"},
		{"[cron:j1 private\nwords]", "", "", "cron cron"},
		{"Hi. A scheduled reminder has been triggered.", "", "", "cron cron"},
		{"go", "", "cron", "cron cron"},
		{"Task: Mail | Job ID: 1 | Received: now\nCurrent time: Monday", "", "", "hook hook"},
		{"Task\nJob ID: 1 | Received: now", "", "", "user chat"},
		{"[Subagent Context] go", InterSession, "subagent_announce", "system subagent"},
		{pad(105) + "A subagent task", "", "", "system subagent"},
		{pad(106) + "A subagent task", "", "", "user chat"},
		{pad(182) + "[Subagent Context]", "", "", "subagent subagent"},
		{pad(183) + "[Subagent Context]", "", "", "user chat"},
		{"Pre-compaction memory flush.\nCurrent time: Monday", "", "", "system flush"},
		{"[Mon] [System Message] up", "", "", "system system"},
		{"go", InternalSystem, "", "system system"},
		{"Check.\nCurrent time: Monday\nReference UTC: 9:00\n", "", "", "heartbeat heartbeat"},
		{"A new session was started.\nCurrent time: Monday", "", "", "user chat"},
		{"[Telegram Ann id:42] hello", "", "", "user chat:telegram"},
		{"[Ann +15551234567] hello", "", "", "user chat"},
	} {
		if got := describe(StartOf(c.text, c.kind, c.tool)); got != c.want {
			t.Errorf("%q, %q, %q: got %q, want %q", c.text, c.kind, c.tool, got, c.want)
		}
	}
}

func TestSessionKind(t *testing.T) {
	for _, c := range []struct{ key, label, channel, firstTurn, want string }{
		{"", "", "", "[cron:j1 poll] go", "cron cron:poll j1"},
		{"", "", "", "[Subagent Context]", "subagent subagent"},
		{"", "", "", "[Slack #ops] go", "user chat:slack"},
		{"", "", "", HeartbeatPoll, "user chat"},
		{"agent:main:cron:j1:run:7", "Cron: poll", "", "go", "cron cron:poll j1"},
		{"agent:main:cron:j1", "Automation: poll", "", CronWake, "cron cron:poll j1"},
		{"agent:main:cron:j1", "Ann's notes", "", "go", "cron cron j1"},
		{"agent:cron:main", "", "", "go", "user chat"},
		{"agent:main:hook:mail:1", "", "", "go", "hook hook"},
		{"agent:main:acp:1", "", "", "go", "subagent subagent"},
		{"agent:main:main:heartbeat", "", "", "go", "heartbeat heartbeat"},
		{"agent:main:dreaming-light-1", "", "", "go", "dreaming dreaming"},
		{"agent:main:boot-2", "", "", "go", "system system"},
		{"agent:main:telegram:direct:42", "", "slack", "go", "user chat:telegram"},
		{"agent:main:pigeon:work:group:42", "", "", "go", "user chat:pigeon"},
		{"agent:main:main:thread:42", "", "WhatsApp", "go", "user chat:whatsapp"},
		{"agent:main:direct:ann", "", "+15551234567", "go", "user chat"},
		{"agent:main:ann", "", "ann@example.org", "go", "user chat"},
	} {
		if got := describe(SessionKind(c.key, c.label, c.channel, StartOf(c.firstTurn, "", ""))); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAKindPassesToTheOwnersTurns(t *testing.T) {
	for _, c := range []struct{ turn, kind, want Start }{
		{chat(""), plain(Hook), plain(Hook)},
		{chat("slack"), plain(Hook), plain(Hook)},
		{chat(""), chat("signal"), chat("signal")},
		{chat("slack"), chat("signal"), chat("slack")},
		{plain(Heartbeat), plain(Hook), plain(Heartbeat)},
	} {
		if got := c.turn.In(c.kind); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func describe(s Start) string {
	return strings.TrimSpace(string(s.Trigger) + " " + s.Job + " " + s.CronID)
}
