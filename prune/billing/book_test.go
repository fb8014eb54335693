package billing_test

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func jobsOf(book *billing.Book) (jobs []string) {
	for bill := range book.Counted {
		jobs = append(jobs, string(bill.Turn.Trigger)+" "+book.JobOf(bill.Turn))
	}
	return jobs
}

func TestEachBillHasTheJobOfItsTurn(t *testing.T) {
	b := opened().Heartbeat().User("Done").
		Set("message.provenance", sessiontest.Fields{"sourceTool": "subagent_announce"})
	s := fixture.Load(t, b.Say("Yes"))
	s.Found.Key = "agent:main:telegram:direct:42"
	check.Same(t, "jobs", jobsOf(s.Book()), []string{"user chat:telegram", "heartbeat heartbeat", "system subagent"})
}

func TestTheRunsOfACronJobGoByItsLatestName(t *testing.T) {
	later := fixture.Chat(sessiontest.New("later").Wait(time.Hour).User("[cron:7 inbox] Go").Say("Done"), 1, 0)
	book := bookOf(t, later, sessiontest.New("earlier").User("[cron:7 mail] Go").Say("Done"))
	check.Same(t, "jobs", jobsOf(book), []string{"cron cron:inbox", "cron cron:inbox", "cron cron:inbox"})
}

func TestAReplyStraightAfterAFinishedOneHearsFromAChild(t *testing.T) {
	for version, want := range map[int]string{3: "user chat", 4: "system subagent"} {
		b := sessiontest.NewOfVersion("s", version).User("Go").Say("Started").Say("It is done")
		check.Same(t, fmt.Sprint(version), jobsOf(bookOf(t, b))[1], want)
	}
}

func TestTwoRowsOfOneReplyAreOneBill(t *testing.T) {
	b := opened().User("More").Say("One").Bill(0, 10_000, 100, 5).Set("message.timestamp", 1_800_000_000_000)
	b.Say("Two").Bill(0, 10_000, 100, 5).Set("message.timestamp", 1_800_000_000_000)
	check.Same(t, "billed", fixture.Load(t, b).Ledger.Billed, 2)
}

func TestWhatACompactionCostIsEstimatedBesideTheTotal(t *testing.T) {
	// The summariser reads the message, 2,000 chars of the result, and the call's 3 tokens. It writes 1,000 tokens.
	const summariser = (1000+500+3)*1.25 + 1000*5
	for name, c := range map[string]struct {
		version int
		prompt  string
		want    float64
	}{
		"2026.7": {3, "", summariser},
		// The flush writes the last prompt and its reply afresh, and the summariser writes half as much again.
		"2026.9":                   {4, "", summariser + 500*5 + 21_100*1.25},
		"with its flush on record": {4, "Pre-compaction memory flush", summariser + 500*5},
	} {
		b := fixture.Unlisted(sessiontest.NewOfVersion("s", c.version)).
			User(c.prompt + sessiontest.Filler(4000-len(c.prompt)))
		b.Ask("read", "a").Bill(0, 0, 11_000, 0).Result("read", fixture.Tokens(10_000))
		book := bookOf(t, b.Say("Done").Bill(0, 11_000, 10_000, 100).CompactTo(fixture.Tokens(1000)))
		check.Near(t, name, book.UnrecordedCost, c.want)
		check.Near(t, name+", total", book.Cost, 21_000*1.25+11_000*0.1+100*5)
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
	b := fixture.Unlisted(sessiontest.New("s")).User("Hello").Say("Hi").Bill(0, 0, 1000, 0).
		Set("message.usage.cacheWrite1h", 1000)
	b.User("One").Say("Lost").Bill(0, 0, 5000, 0).User("Two").From(3).Say("Kept").Bill(0, 1000, 1, 0)
	check.Near(t, "written for an hour", accountOf(t, b).AbandonedBills[0].Cost(), 5000*2)
}

func TestOnlyAReplyFromWellBeforeItsSessionIsInherited(t *testing.T) {
	s := billing.Statement{Began: 10_000}
	for end, want := range map[int64]bool{0: false, 8999: true, 9000: false} {
		check.Same(t, fmt.Sprint(end), s.Inherited(&billing.Request{End: end}), want)
	}
}

func accountOf(t *testing.T, b *sessiontest.Builder) *billing.Account {
	t.Helper()
	return bookOf(t, b).Accounts[0]
}

func bookOf(t *testing.T, transcripts ...*sessiontest.Builder) *billing.Book {
	t.Helper()
	var statements []*billing.Statement
	for _, b := range transcripts {
		statements = append(statements, fixture.Load(t, b).Statement())
	}
	return billing.NewBook(statements, func(int64) bool { return true })
}
