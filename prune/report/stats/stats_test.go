package stats

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func runOn(t *testing.T, many session.Many) *Report {
	t.Helper()
	gate, err := NewGate(many.Configs.Budgets())
	check.Must(t, err)
	r, err := Run(t.Context(), Options{Many: many, Gate: gate, Top: 10})
	check.Must(t, err)
	return r
}

func run(t *testing.T, files fixture.Files, flags ...string) *Report {
	t.Helper()
	return runOn(t, files.Open(t, flags...))
}

// exitCode is the one that the command gives for a report.
func exitCode(r *Report) int {
	switch {
	case len(r.Problems) > 0:
		return 2
	case r.Failed():
		return 1
	}
	return 0
}

func kinds(gaps []Gap) []GapKind {
	all := []GapKind{}
	for _, gap := range gaps {
		all = append(all, gap.Kind)
	}
	return all
}

// sized has a context of that many chars, which is also its peak, and one prompt of that many tokens.
func sized(id string, chars int, tokens float64) *sessiontest.Builder {
	return sessiontest.New(id).User(sessiontest.Filler(chars-4)).Say("Done").Bill(0, 0, tokens, 1)
}

// bloated reaches 40,000 chars, of which 30,000 are one result, in the request on line 5. Then it is compacted, and
// ends small.
func bloated() *sessiontest.Builder {
	b := sessiontest.New("bloated").User(sessiontest.Filler(10_000 - len(`{"path":"a"}`)))
	b.Read("a", sessiontest.Filler(30_000)).Say("Done").Bill(0, 0, 16_000, 1)
	return fixture.Chat(b.Compact(), 1, 0)
}

func TestThePeakIsOverTheWholeBranch(t *testing.T) {
	s := run(t, fixture.Transcripts(bloated()), "window=20000").Sessions[0]
	check.Same(t, "chars", s.Peak.Chars, 40_000)
	check.Near(t, "ratio", s.Peak.Ratio, 40_000.0/(4*20_000))
	check.Same(t, "tokens", *s.Peak.PromptTokens, 16_000)
	check.Same(t, "ends small", s.Before.Chars < 1000, true)
	check.Same(t, "compactions", s.Compactions, 1)
}

func TestAContextThatNoRequestHeldIsAPeakToo(t *testing.T) {
	grown := func() *sessiontest.Builder {
		return sized("s", 100, 7000).User(sessiontest.Filler(39_896)).User("More").Compact()
	}
	for name, b := range map[string]*sessiontest.Builder{
		"at the end": grown(), "before a request": grown().Say("Done"),
	} {
		r := run(t, fixture.Transcripts(b), "window=20000", "max-ratio=49%")
		check.Same(t, name, r.Sessions[0].Peak.Chars, 40_000)
		check.Shows(t, r.Budgets[0].Sessions[0].Command, "--line=4")
		check.Same(t, "cut", r.Budgets[0].Sessions[0].CutAt, 6)
	}
	littleMore := sized("s", 39_996, 7000).User("More").Compact().Say("Done")
	check.Shows(
		t,
		fmt.Sprint(run(t, fixture.Transcripts(littleMore), "window=20000", "max-ratio=49%").Budgets[0].Sessions),
		"--at=3",
	)
}

func TestEachBudgetHoldsAtItsLimitAndFailsAboveIt(t *testing.T) {
	for _, c := range []struct{ holds, fails, flag string }{
		{"max-ratio=50%", "max-ratio=49.9%", "--at=5"},
		{"max-result-chars=30000", "max-result-chars=29999", "--line=4"},
		{"max-prompt-tokens=16000", "max-prompt-tokens=15999", "--at=5"},
	} {
		files := fixture.Transcripts(bloated())
		check.Same(t, c.holds, exitCode(run(t, files, "window=20000", c.holds)), 0)
		r := run(t, files, "window=20000", c.fails)
		check.Same(t, c.fails, exitCode(r), 1)
		check.Shows(t, fmt.Sprint(r.Budgets[0].Sessions), c.flag)
	}
}

func TestAResultOnAnAbandonedBranchCounts(t *testing.T) {
	files := fixture.Transcripts(fixture.Reads(sized("s", 100, 7000), 1, 30_000).User("Again").From(3).Say("Yes"))
	check.Same(t, "exit", exitCode(run(t, files, "max-result-chars=29999")), 1)
}

func TestMeasuringAfterTakesTheNextRequestAsSent(t *testing.T) {
	files := fixture.Installed(fixture.OAuth, fixture.Prunable(sessiontest.New("s").Wait(time.Hour)).Clock())
	// Three trimmed results and a little talk are under 8% of 120,000 chars; before, they are 37.5%.
	for flag, want := range map[string]int{
		"max-ratio=10%": 0, "max-ratio=7%": 1,
		fmt.Sprint("max-result-chars=", fixture.TrimmedChars):   0,
		fmt.Sprint("max-result-chars=", fixture.TrimmedChars-1): 1,
	} {
		check.Same(t, flag, exitCode(run(t, files, "window=30000", "measure=after", flag)), want)
	}
}

func TestOrdersAndFaults(t *testing.T) {
	latest := fixture.Chat(sized("latest", 100, 7000), 1, time.Hour)
	r := run(t, fixture.Transcripts(latest, sized("fullest", 20_000, 11_000), bloated()), "max-prompt-tokens=10000")
	for order, want := range map[Order]string{
		ByRatio: "fullest", ByPeak: "bloated", ByUpdated: "latest", ByBytes: "bloated",
	} {
		check.Same(t, string(order), sorted(r.Sessions, order)[0].ID, want)
	}
	faults := r.Budgets[0].Sessions
	check.Same(t, "worst first", faults[0].ID+" "+faults[1].ID, "bloated fullest")
	check.Same(t, "over, and checked", [2]int{r.Totals.Over, r.Budgets[0].Checked}, [2]int{2, 3})
}

func TestABudgetTakesNoWindowFromTheBills(t *testing.T) {
	// 500,000 chars are 62.5% of the usual window, and 31.25% of the 400,000 tokens that the bill suggests.
	files := fixture.Transcripts(sized("s", 500_000, 300_000).Set("message.model", "unknown"))
	check.Near(t, "without a budget", run(t, files).Sessions[0].Peak.Ratio, 0.3125)
	r := run(t, files, "max-ratio=50%")
	check.Same(t, "exit", exitCode(r), 1)
	check.Same(t, "doubts", kinds(r.Doubts), []GapKind{AssumedWindow})
	check.Shows(t, r.Budgets[0].Sessions[0].Command, "--window=200000")
}

const peer = "agent:main:whatsapp:direct:+15551234567"

func keyed(b *sessiontest.Builder, file string) fixture.Files {
	return fixture.Files{
		"openclaw.json": "{}", fixture.Sessions + file + ".jsonl": fixture.Text(b),
		fixture.Sessions + "sessions.json": fmt.Sprintf(`{%q: {"sessionId": %q, "totalTokens": 1}}`, peer, file),
	}
}

func TestAPeerIsHashed(t *testing.T) {
	r := run(t, keyed(sized("s", 20_000, 11_000), "s"), "max-ratio=1%")
	text, err := json.Marshal(r)
	check.Must(t, err)
	check.Shows(t, r.Sessions[0].Key, "agent:main:whatsapp:direct:#")
	check.Hides(t, string(text)+r.Sessions[0].Title(), "5551234")
}

func TestOnlyACronRunIsCalledByItsLabel(t *testing.T) {
	files := fixture.Transcripts(sized("a", 100, 7000), sized("b", 100, 7000), sized("c", 100, 7000))
	files["sessions.json"] = `{"agent:main:cron:j": {"sessionId": "a", "label": "Cron: digest"},
		"agent:main:cron:j:run:1": {"sessionId": "b"}, "` + peer + `": {"sessionId": "c", "label": "Ann"}}`
	sessions := run(t, files).Sessions
	check.Same(t, "runs", sessions[0].Title()+", "+sessions[1].Title(), "Cron: digest, Cron: digest")
	check.Shows(t, sessions[2].Title(), "whatsapp:direct:#")
}

func TestTotals(t *testing.T) {
	r := run(
		t,
		fixture.Transcripts(fixture.Prunable(sessiontest.New("pruned")), sized("s", 1000, 7000)),
		"window=30000",
	)
	const pruned = 3 * (15_000 - fixture.TrimmedChars)
	check.Same(t, "not sent", r.Totals.BeforeChars-r.Totals.AfterChars, pruned)
	check.Same(t, "tools", r.Tools, []Tool{{"read", 3, 45_000, pruned}})
	check.Same(t, "fullest", r.Fullest.ID, "pruned")
}

func TestOfEqualMessagesThoseOfTheLatestSessionComeFirst(t *testing.T) {
	files := fixture.Transcripts(sized("a", 5000, 7000), sized("b", 5000, 7000))
	files["sessions.json"] = `{"agent:main:a": {"sessionId": "a", "updatedAt": 1790000000000},
		"agent:main:b": {"sessionId": "b", "updatedAt": 1790000000001}}`
	check.Same(t, "first", run(t, files).Largest[0].ID, "b")
}

func TestAnArchiveIsCalledByItsID(t *testing.T) {
	text := fixture.Transcripts(sized("a", 100, 7000))["a.jsonl"]
	files := fixture.Transcripts()
	files["agents/main/sessions/a.jsonl.deleted.2026-07-01T09-00-00.000Z"] = text
	files["agents/ops/session-sqlite-import-archive/archive-tier.a.jsonl.imported-1"] = text
	sessions := run(t, files).Sessions
	check.Same(t, "titles", sessions[0].Title()+", "+sessions[1].Title(), "a (archived), ops/a (archived)")
}
