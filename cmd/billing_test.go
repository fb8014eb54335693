package cmd_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
)

// In these sessions a token is 4 bytes. The system prompt and a read of 400,000
// bytes make a prompt of about 106,000 tokens. A trim leaves 3,088 of those bytes.
const (
	wholeTokens   = sessiontest.SystemTokens + 100_000
	trimmedTokens = sessiontest.SystemTokens + 3088/4
	savedTokens   = wholeTokens - trimmedTokens
)

func withLargeRead(prepare ...func(*sessiontest.Builder)) *sessiontest.Builder {
	b := sessiontest.New("s")
	for _, change := range prepare {
		change(b)
	}
	return b.User("go").Read("big", strings.Repeat("x", 400_000)).Read("a", "a").Read("b", "b").Say("done")
}

// paying has only single replies after its gaps, so the full text never comes back.
func paying() []byte {
	b := withLargeRead()
	for range 3 {
		b.Wait(2 * time.Hour).User("hi").Say("yo")
	}
	return b.Bytes()
}

const talkTokens = 80_000

// costing has much that cannot be pruned, and follows each pruned request with another, which writes it all again.
func costing() *sessiontest.Builder {
	b := withLargeRead(func(b *sessiontest.Builder) { b.User(strings.Repeat("talk", talkTokens)) })
	for i := range 3 {
		b.Wait(2*time.Hour).User("hi").Read(fmt.Sprint(i), "c").Say("yo")
	}
	return b
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.002*math.Abs(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func labels(r replayed) string {
	var all []string
	for _, request := range r.Requests {
		all = append(all, request.Cache)
	}
	return strings.Join(all, " ")
}

func wantLabels(t *testing.T, r replayed, want string) {
	t.Helper()
	if got := labels(r); got != want {
		t.Errorf("cache: got %q, want %q", got, want)
	}
}

func diagnoses(r replayed) (problems string) {
	for _, finding := range r.Diagnosis {
		problems += finding.Setting + ": " + finding.Problem + "\n"
	}
	return problems
}

func TestPruneThatPays(t *testing.T) {
	path := save(t, paying())
	r := runJSON[replayed](t, "replay", path)
	wantLabels(t, r, "first hit hit hit pruned pruned pruned")
	if *r.Totals.OffCost != *r.Totals.RecordedCost || r.Totals.CostUnit != "usd" {
		t.Errorf("totals: %+v", r.Totals)
	}
	near(t, "saving", *r.Totals.OffCost-*r.Totals.Cost, 3*savedTokens*sessiontest.WritePrice)
	near(t, "pruned prompt", float64(*r.Requests[4].PromptTokens), trimmedTokens+5)
	near(t, "peak loss", r.Totals.PeakLoss, 1-3088.0/400_000)
	near(t, "loss", r.Totals.Loss, (1-3088.0/400_000)*3/6)
	near(t, "next prompt", float64(*runJSON[simulated](t, "simulate", path).After.PromptTokens), trimmedTokens+5)
	mustContain(t, run(t, "replay", path), "and take about $1.12")
}

func TestPruneThatRaisesTheBill(t *testing.T) {
	path := save(t, costing().Bytes())
	r := runJSON[replayed](t, "replay", path)
	wantLabels(t, r, "first hit hit hit pruned restored pruned restored pruned restored")
	// With pruning off the whole is written, then read. With it, the trimmed prompt
	// is written, then all but the system prompt is written again.
	off := (wholeTokens + talkTokens) * (sessiontest.WritePrice + sessiontest.ReadPrice)
	pruned := (trimmedTokens+talkTokens)*sessiontest.WritePrice + sessiontest.SystemTokens*sessiontest.ReadPrice +
		(100_000+talkTokens)*sessiontest.WritePrice
	near(t, "added cost", *r.Totals.Cost-*r.Totals.OffCost, 3*(pruned-off))
	mustContain(t, run(t, "replay", path), "and add about $0.75",
		"the full text comes back and is paid for again: 3 times")
}

func TestPruneOfALiveCache(t *testing.T) {
	b := withLargeRead(func(b *sessiontest.Builder) { b.CacheLife = time.Hour })
	for range 3 {
		b.Wait(10*time.Minute).User("hi").Read("big", "c").Say("yo")
	}
	path := save(t, b.Bytes())
	r := runJSON[replayed](t, "replay", path, "--ttl=5m")
	if r.CacheLife != "1h" || r.Totals.Refetches != 1 {
		t.Errorf("cache life %s, %d refetches", r.CacheLife, r.Totals.Refetches)
	}
	// Both prompts stay alive. Each round spares one read of the whole result; the trimmed one is written once and read
	// twice.
	// A write to the one-hour cache costs twice the input price, where the bills have 1.25 times.
	const longWritePrice = sessiontest.WritePrice / 1.25 * 2
	near(t, "cost", *r.Totals.Cost,
		*r.Totals.OffCost+3088/4*(longWritePrice+2*sessiontest.ReadPrice)-3*100_000*sessiontest.ReadPrice)
	mustContain(t, diagnoses(r), "ttl: The ttl of 5m is shorter than the cache's life of 1h",
		"tools.deny: Pruning would take 1 result that the agent fetched again")
	if got := runJSON[replayed](t, "replay", path, "--cache-life=5m").CacheLife; got != "5m" {
		t.Errorf("--cache-life gave %s", got)
	}
}

func TestRememberedPruneIsWrittenOnce(t *testing.T) {
	r := runJSON[replayed](t, "replay", save(t, costing().Bytes()), "--engine=2026.9")
	wantLabels(t, r, "first hit hit hit pruned hit expired hit expired hit")
	near(t, "saving", *r.Totals.OffCost-*r.Totals.Cost, 3*savedTokens*(sessiontest.WritePrice+sessiontest.ReadPrice))
}

// rebill gives the reply on a line another bill.
func rebill(transcript string, line, read, written int) string {
	lines := strings.SplitAfter(transcript, "\n")
	start, rest, _ := strings.Cut(lines[line-1], `"usage"`)
	_, end, _ := strings.Cut(rest, `"stopReason"`)
	lines[line-1] = fmt.Sprintf(
		`%s"usage":{"cacheRead":%d,"cacheWrite":%d,"cost":{"cacheRead":%g,"cacheWrite":%g}},"stopReason"%s`,
		start, read, written, float64(read)*sessiontest.ReadPrice, float64(written)*sessiontest.WritePrice, end)
	return strings.Join(lines, "")
}

const clockEntry = `{"type":"custom","id":"c","customType":"openclaw.cache-ttl","data":{"timestamp":1}}`

func TestLongCacheIsSeenThroughRecordedPrunes(t *testing.T) {
	b := withLargeRead()
	first := b.Wait(20 * time.Minute).User("hi").Say("yo").Line()
	// It takes three reads after such a gap to show the longer life.
	var later []int
	for range 3 {
		later = append(later, b.Wait(20*time.Minute).User("hi").Say("yo").Line())
	}
	recorded := rebill(string(b.Bytes()), first, 0, trimmedTokens)
	for _, line := range later {
		recorded = rebill(recorded, line, trimmedTokens, 1)
	}
	r := runJSON[replayed](t, "replay", save(t, []byte(recorded+clockEntry)), "--ttl=5m")
	if near(t, "the settings that were in force", *r.Totals.Cost, *r.Totals.RecordedCost); r.CacheLife != "1h" {
		t.Errorf("cache life %s", r.CacheLife)
	}
}

func TestRecordedPruneIsUndone(t *testing.T) {
	b := withLargeRead()
	pruned := b.Wait(2*time.Hour).User("hi").Read("c", "c").Line() - 1
	restored := b.Say("yo").Line()
	whole := b.Bytes()
	untracked := rebill(rebill(string(whole), pruned, 0, trimmedTokens), restored, sessiontest.SystemTokens, 100_005)

	r := runJSON[replayed](t, "replay", save(t, []byte(untracked+clockEntry)))
	wantLabels(t, r, "first hit hit hit pruned restored")
	near(t, "off", *r.Totals.OffCost, *runJSON[replayed](t, "replay", save(t, whole)).Totals.RecordedCost)
	near(t, "the settings that were in force", *r.Totals.Cost, *r.Totals.RecordedCost)

	// Without cache-ttl entries pruning was off, and something else shrank the prompt.
	if r := runJSON[replayed](t, "replay", save(t, []byte(untracked))); *r.Totals.OffCost != *r.Totals.RecordedCost {
		t.Errorf("a prune was undone where none can have happened: %+v", r.Totals)
	}
}

func TestMissesByCause(t *testing.T) {
	b := sessiontest.New("s").User("go").Say("a").User("u").Say("b").Wait(time.Hour).User("u").Say("c").
		User("u").Compact().Say("d")
	b.Model = "claude-haiku-4-5"
	b.Wait(time.Hour).User("u").Say("e")
	b.CacheLife = 0
	b.User("u").Say("f")
	wantLabels(t, runJSON[replayed](t, "replay", save(t, b.Bytes())),
		"first hit expired compaction model-switch unexplained")
}

func TestCostsAreNeverInvented(t *testing.T) {
	unbilled := save(t, withLargeRead(func(b *sessiontest.Builder) { b.Unbilled = true }).
		Wait(2*time.Hour).User("hi").Say("yo").Bytes())
	r := runJSON[replayed](t, "replay", unbilled)
	if r.Totals.Cost != nil || r.Requests[4].PromptTokens != nil || !r.Requests[4].Pruned {
		t.Errorf("got %+v", r)
	}
	if text := run(t, "replay", unbilled) + run(t, "simulate", unbilled); strings.Contains(text, "$") ||
		strings.Contains(text, "Prompt:") {
		t.Errorf("money or tokens in:\n%s", text)
	}

	unpriced := strings.ReplaceAll(string(paying()), `"cost"`, `"other"`)
	r = runJSON[replayed](t, "replay", save(t, []byte(unpriced)), "--recorded-only")
	if near(t, "saving", *r.Totals.OffCost-*r.Totals.Cost, 3*savedTokens*1.25); r.Totals.CostUnit != "input-tokens" {
		t.Errorf("unit %s", r.Totals.CostUnit)
	}
}

func TestWhyPruningNeverFired(t *testing.T) {
	busy, beating := withLargeRead(), withLargeRead()
	for range 5 {
		busy.Wait(4*time.Minute - 2*time.Second).User("hi").Say("yo")
		beating.Wait(30 * time.Minute).User("[OpenClaw heartbeat poll]").Say("HEARTBEAT_OK")
	}
	mustContain(t, diagnoses(runJSON[replayed](t, "replay", save(t, busy.Bytes()))),
		"ttl: The longest idle gap was 4m, so a ttl of 1h never expires.")
	mustContain(t, diagnoses(runJSON[replayed](t, "replay", save(t, beating.Bytes()))), "heartbeat.every: Heartbeats",
		"ttl of 1h", "heartbeat.isolatedSession: Heartbeats are")
	idle := save(t, paying())
	mustContain(t, diagnoses(runJSON[replayed](t, "replay", idle, "--deny=read")), "tools.deny: Every large result")
	mustContain(t, diagnoses(runJSON[replayed](t, "replay", idle, "--keep-last-assistants=50")),
		"keepLastAssistants: Whenever")
}
