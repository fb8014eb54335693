package whatif

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func prunerOf(s *session.Session) *Pruner { return Unprune(s, s.Book().Accounts[0]).NewPruner() }

func billsOf(s *session.Session) (bills []billing.Bill) {
	prunerOf(s).Play(s.Contexts(), s.Config.Settings, func(_ *session.Step, bill *billing.Bill) {
		bills = append(bills, *bill)
	})
	return bills
}

func TestARecordedPruneIsUndone(t *testing.T) {
	added := func(flags ...string) float64 {
		s := fixture.Load(t, fixture.Falling(true, 6*time.Minute, 20_000), flags...)
		check.Near(t, "withheld", s.Ledger.ReceiptOf(2).Withheld, 30_200-20_000)
		return prunerOf(s).OffCost - s.Book().Cost
	}
	check.Near(t, "on a dead cache", added("cache-life=5m"), (30_200-20_000)*1.25)
	check.Near(t, "on a live cache", added("cache-life=1h"), 30_000*0.1+200*2-20_000*2)
}

// replayed returns the bills under a ttl of one minute.
func replayed(t *testing.T, b *sessiontest.Builder) (s *session.Session, bills []billing.Bill) {
	t.Helper()
	s = fixture.Load(t, b, "window=30000", "mode=cache-ttl", "ttl=1m")
	return s, billsOf(s)
}

func TestAReplayedRoundShrinksThePromptAndKeepsOnlyTheSystemPrompt(t *testing.T) {
	b := fixture.Prunable(sessiontest.New("s"))
	s, bills := replayed(t, fixture.Chat(b, 1, 10*time.Minute).Bill(10, 17_000, 990, 0))
	got := bills[len(bills)-1].Usage
	prompt := 18_000 - 3*float64(15_000-fixture.TrimmedChars)/4
	check.Near(t, "system", s.Ledger.SystemTokens, sessiontest.SystemTokens)
	check.Near(t, "input", got.Input, 10)
	check.Near(t, "read", got.CacheRead, sessiontest.SystemTokens)
	check.Near(t, "written", got.CacheWrite, prompt-10-sessiontest.SystemTokens)
}

func TestAReplayNeverReadsMoreThanTheRecord(t *testing.T) {
	_, bills := replayed(t, fixture.Chat(fixture.Prunable(sessiontest.New("s")), 1, 2*time.Minute).
		Bill(0, 500, 17_500, 0))
	check.Near(t, "read", bills[len(bills)-1].Usage.CacheRead, 500)
}

func TestABreakpointLooksBackTwentyPositions(t *testing.T) {
	// Between the newest user message and the one that ends the old entry lie the blocks of one reply.
	for blocks, isFound := range map[int]bool{18: true, 19: false} {
		b := fixture.Prunable(sessiontest.New("s")).
			Set("message.content", slices.Repeat([]sessiontest.Block{sessiontest.Text("a")}, blocks))
		_, bills := replayed(t, b.Wait(2*time.Minute).User("More").Read("a", "b").Say("Done"))
		whole, restored, want := bills[len(bills)-3].Usage, bills[len(bills)-1].Usage, float64(sessiontest.SystemTokens)
		if isFound {
			want = whole.Prompt()
		}
		check.Near(t, fmt.Sprint(blocks, " blocks"), restored.CacheRead, want)
	}
}

func TestAReplayIsRoughWhereOverOneBillInTwentyCannotHaveHeldItsResults(t *testing.T) {
	for requests, want := range map[int]bool{20: false, 19: true} {
		// The first seven requests read 11,250 tokens of results.
		s := fixture.Load(t, fixture.Chat(fixture.Prunable(sessiontest.New("s")), requests-7, 0).Bill(0, 0, 11_000, 1))
		player := prunerOf(s)
		player.Play(s.Contexts(), s.Config.Settings, nil)
		check.Same(t, fmt.Sprint(requests), player.IsRough(), want)
	}
}

func TestAProviderWithoutWritesMatchesUpToTheFirstDifference(t *testing.T) {
	b := fixture.Prunable(sessiontest.New("s").User(fixture.Tokens(2000)).Say("Yes"))
	fixture.Chat(b, 1, 10*time.Minute).Bill(0, 19_000, 1000, 0)
	asInput := strings.NewReplacer(`"input":`, `"cacheWrite":`, `"cacheWrite":`, `"input":`)
	s := fixture.Files{"a.jsonl": asInput.Replace(fixture.Text(b))}.Load(t, "window=30000", "mode=cache-ttl", "ttl=1m")
	got := billsOf(s)[len(s.Conversation.Requests)-1].Usage
	// The margin is for the few words between the long message and the first result.
	check.Within(t, "read", got.CacheRead, sessiontest.SystemTokens+2000, 10)
	check.Near(t, "written", got.CacheWrite, 0)
}
