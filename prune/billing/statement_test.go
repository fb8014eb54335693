package billing_test

import (
	"fmt"
	"strings"
	"testing"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func TestTriggers(t *testing.T) {
	const now = "\nCurrent time: Tuesday, 9:00"
	pad := func(chars int, text string) string { return strings.Repeat(".", chars-len(text)) + text }
	for want, texts := range map[billing.Trigger][]string{
		billing.Heartbeat: {
			" \n[OpenClaw heartbeat poll]", "Run the following periodic tasks:", "Note\nRead HEARTBEAT.md if it exists.",
			"Look around" + now, "Look around" + now + "\nReference UTC: 07:00",
		},
		billing.Cron:     {"[cron:1 backup] Go" + now, "[OpenClaw cron wake]", "So. A scheduled reminder has been triggered."},
		billing.Subagent: {pad(200, "[Subagent Context]")},
		billing.System: {
			"Pre-compaction memory flush." + now, "Continue the OpenClaw runtime event", "[OpenClaw exec completion]", "[OpenClaw session event]",
			"[Queued announce messages]", pad(120, "A subagent task"), "A background task ended", "[System Message] Hi",
		},
		billing.User: {
			"Hello", "Please Read HEARTBEAT.md if it exists", "What is [cron: for?", pad(201, "[Subagent Context]"), pad(121, "A subagent task"),
			"A new session was started" + now, "Hello" + now + "\nand more",
		},
	} {
		for _, text := range texts {
			check.Same(t, text, accountOf(t, opened().User(text).Say("Yes")).Bills[1].Turn.Trigger, want)
		}
	}
}

func TestTriggersByProvenance(t *testing.T) {
	for want, provenance := range map[billing.Trigger]sessiontest.Fields{
		billing.System:    {"kind": "inter_session"},
		billing.Heartbeat: {"kind": "internal_system", "sourceTool": "heartbeat"},
		billing.User:      {"kind": "external_user"},
	} {
		b := opened().User("Hello").Set("message.provenance", provenance).Say("Yes")
		check.Same(t, fmt.Sprint(provenance), accountOf(t, b).Bills[1].Turn.Trigger, want)
	}
}

func TestASessionLendsItsTriggerToUserTurns(t *testing.T) {
	for _, c := range []struct {
		key, first string
		want       billing.Trigger
	}{
		{"agent:main:cron:1", "Hello", billing.Cron},
		{"agent:main:subagent:1", "Hello", billing.Subagent},
		{"agent:main:main:heartbeat", "Hello", billing.Heartbeat},
		{"agent:main:main", "[cron:1] Go", billing.Cron},
		{"agent:main:main", "[Subagent Context] Go", billing.Subagent},
		{"agent:main:main", sessiontest.HeartbeatPoll, billing.User},
	} {
		s := fixture.Load(t, fixture.Chat(sessiontest.New("s").User(c.first).Say("Hi"), 1, 0))
		s.Found.Key = c.key
		check.Same(t, c.key+" "+c.first, s.Book().Accounts[0].Bills[1].Turn.Trigger, c.want)
	}
}

func repeats(s *billing.Account) (marks []bool) {
	for r := range s.All {
		marks = append(marks, r.IsRepeat)
	}
	return marks
}

func TestAForkIsBilledOnceAndToTheOldestSession(t *testing.T) {
	original := fixture.Chat(sessiontest.New("original"), 3, 0)
	later := sessiontest.New("fork").Set("timestamp", "2026-08-01T00:00:00Z")
	// Its second reply has the time of the original's, but other usage.
	fork := fixture.Chat(later, 2, 0).Bill(0, 0, 7000, 1)
	book := bookOf(t, fork, original)
	check.Same(t, "original", repeats(book.Accounts[1]), []bool{false, false, false})
	check.Same(t, "fork", repeats(book.Accounts[0]), []bool{true, false})
}

func TestAnAbandonedReplyWasPaidFor(t *testing.T) {
	b := turn(opened(), 10_000).User("Again").From(3).Say("Yes").Bill(0, 10_000, 500, 0)
	s := accountOf(t, b)
	check.Same(t, "requests", [2]int{len(s.Requests), len(s.Abandoned)}, [2]int{2, 1})
	check.Near(t, "cost", s.AbandonedBills[0].Cost(), 10_000*0.1+1000*1.25)
}

func TestAnAbandonedReplyHasTheCacheLifeOfItsModel(t *testing.T) {
	b := sessiontest.New("s").User("Hello").Say("Hi").Bill(0, 0, 1000, 0).Set("message.usage.cacheWrite1h", 1000)
	b.User("One").Say("Lost").Bill(0, 0, 5000, 0).User("Two").From(3).Say("Kept").Bill(0, 1000, 1, 0)
	check.Near(t, "written for an hour", accountOf(t, b).AbandonedBills[0].Cost(), 5000*2)
}

func TestOnlyAReplyFromWellBeforeItsSessionIsInherited(t *testing.T) {
	s := billing.Statement{Began: 10_000}
	for end, want := range map[int64]bool{0: false, 8999: true, 9000: false} {
		check.Same(t, fmt.Sprint(end), s.Inherited(&billing.Request{End: end}), want)
	}
}
