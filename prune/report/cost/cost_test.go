package cost

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

func run(t *testing.T, many session.Many) *Report {
	t.Helper()
	r, err := Run(t.Context(), Options{Many: many, EachRequest: true})
	check.Must(t, err)
	return r
}

func hasTotals(t *testing.T, r *Report, requests int, units float64) {
	t.Helper()
	check.Same(t, "sessions and requests", [2]int{r.Totals.Sessions, r.Totals.Requests}, [2]int{1, requests})
	check.Same(t, "unit", r.Totals.CostUnit, billing.InputTokens)
	check.Near(t, "cost", r.Totals.Cost, units)
}

func hasRows(t *testing.T, rows []Row, want map[string]float64) {
	t.Helper()
	check.Same(t, "rows", len(rows), len(want))
	for _, row := range rows {
		check.Near(t, row.Name, row.Cost, want[row.Name])
	}
}

func TestThreeRequestsAreSplit(t *testing.T) {
	r := run(t, fixture.Transcripts(fixture.ThreeRequests()).Open(t))
	hasTotals(t, r, 3, 35_600)
	hasRows(t, r.ByKind, map[string]float64{"cacheRead": 11_000 * 0.1, "cacheWrite": 26_400 * 1.25, "output": 1500})
	hasRows(t, r.ByContent, map[string]float64{
		"system":       10_000 * (1.25 + 0.1 + 1.25),
		"tool:read":    2000 * (1.25 + 1.25),
		"conversation": 1000*1.25 + (1000*0.1 + 100*1.25) + 1300*1.25,
		"output":       1500,
	})
	hasRows(t, r.ByCache, map[string]float64{
		"first":        11_000 * 1.25,
		"miss:expired": 13_100 * (1.25 - 0.1),
		"unavoidable":  (11_000*0.1 + 2100*1.25) + (13_100*0.1 + 200*1.25),
		"output":       1500,
	})
}

func TestHeartbeatsHaveTheirOwnRow(t *testing.T) {
	r := run(t, fixture.Transcripts(fixture.OneHeartbeat()).Open(t))
	hasRows(t, r.ByTrigger, map[string]float64{"user": (30_000+30_400)*1.25 + 1000, "heartbeat": 30_200*1.25 + 500})
}

// varied has every kind of row: a fork, an abandoned branch, a compaction, images, a free model, tools and days.
func varied() fixture.Files {
	start := func(id string) *sessiontest.Builder {
		image := sessiontest.Image(sessiontest.Chart(1))
		return fixture.Prunable(sessiontest.New(id).User("PRIVATE", image).Say("PRIVATE"))
	}
	b := start("original")
	for day := range 10 {
		result := []sessiontest.Block{sessiontest.Text(fixture.Tokens(500))}
		b.Wait(24*time.Hour).Heartbeat().User("Go").Call(fmt.Sprint("tool", day), "n", "1", result).Say("Done")
	}
	fixture.Chat(b.Compact(), 2, 0).User("Again").From(b.Line() - 3).Say("Yes")
	b.Provider, b.Model = "ollama", "qwen3"
	files := fixture.Installed("", b.Heartbeat().Bill(7000, 0, 0, 3))
	files["agents/other/sessions/fork.jsonl"] = fixture.Text(fixture.Chat(start("fork"), 2, time.Minute))
	return files
}

func TestEveryViewSumsToTheTotal(t *testing.T) {
	folder := varied().Write(t)
	midway := time.Date(2026, time.July, 18, 0, 0, 0, 0, time.UTC)
	for name, filter := range map[string]store.Filter{"all": {}, "some days": {Until: midway}} {
		r := run(t, fixture.OpenFolder(t, folder, filter))
		views := map[string][]Row{
			"kind": r.ByKind, "trigger": r.ByTrigger, "content": r.ByContent, "cache": r.ByCache,
			"model": r.ByModel, "agent": r.ByAgent,
		}
		for _, job := range r.ByJob {
			views["job"] = append(views["job"], job.Row)
		}
		for _, day := range r.ByDay {
			views["day"] = append(views["day"], day.Row)
			views["day and job"] = append(views["day and job"], day.Jobs...)
		}
		for _, session := range r.BySession {
			views["session"] = append(views["session"], session.Row)
		}
		var byRequest float64
		for _, request := range r.Requests {
			byRequest += *cmp.Or(request.Cost, new(0.0))
		}
		check.Same(t, name+", sessions", r.Totals.Sessions, 2)
		check.Near(t, name+", requests", byRequest, r.Totals.Cost)
		for view, rows := range views {
			var cost, share, tokens float64
			for _, row := range rows {
				cost += row.Cost
				share += row.Share
				tokens += row.Tokens
			}
			if view != "content" && view != "cache" {
				check.Near(t, name+", tokens of "+view, tokens, r.Totals.Tokens.Sum())
			}
			check.Near(t, name+", "+view, cost, r.Totals.Cost)
			check.Near(t, name+", shares of "+view, share, 1)
		}
	}
}

func TestAFreeModelIsNamedAndNoContentIs(t *testing.T) {
	r := run(t, varied().Open(t))
	check.Same(t, "unit", r.Totals.CostUnit, billing.Dollars)
	check.Same(t, "unpriced", r.Unpriced,
		[]billing.Unpriced{{Model: "ollama/qwen3", Requests: 1, Tokens: 7003, Free: true}})
	check.Same(t, "has abandoned",
		slices.ContainsFunc(r.ByTrigger, func(row Row) bool { return row.Name == Abandoned }), true)
	check.Hides(t, fmt.Sprintf("%+v", *r), "PRIVATE")
}

func TestACopyAddsNothing(t *testing.T) {
	r := run(t, fixture.Transcripts(fixture.ThreeRequests(), fixture.ThreeRequests()).Open(t))
	hasTotals(t, r, 3, 35_600)
}

func TestAFilterSelectsRequests(t *testing.T) {
	filter := store.Filter{Since: time.Date(2026, time.July, 14, 9, 10, 0, 0, time.UTC)}
	folder := fixture.Transcripts(fixture.ThreeRequests()).Write(t)
	check.Must(t, os.Chtimes(filepath.Join(folder, "a.jsonl"), filter.Since, filter.Since))
	r := run(t, fixture.OpenFolder(t, folder, filter))
	hasTotals(t, r, 1, 17_125)
}

func TestAForkAloneSaysWhatItCopied(t *testing.T) {
	original := fixture.Text(fixture.ThreeRequests())
	_, copied, _ := strings.Cut(original, "\n")
	fork := `{"type":"session","version":3,"id":"fork","timestamp":"2027-01-01T00:00:00Z"}` + "\n" + copied
	check.Near(t, "alone", run(t, fixture.Files{"b.jsonl": fork}.Open(t)).Inherited, 35_600)
	check.Near(t, "with the original", run(t, fixture.Files{"a.jsonl": original, "b.jsonl": fork}.Open(t)).Inherited, 0)
}

func TestDollarsAreNamedEvenWhereMostTokensHaveNone(t *testing.T) {
	priced := sessiontest.New("priced").User("Hello").Say("Hi").Bill(1000, 0, 0, 0).Price(0.25, 0, 0, 0)
	free := fixture.Unlisted(sessiontest.New("free")).Wait(time.Hour).User("Hello").Say("Hi").Bill(9000, 0, 0, 0)
	r := run(t, fixture.Transcripts(priced, free).Open(t))
	check.Same(t, "unit", r.Totals.CostUnit, billing.InputTokens)
	check.Near(t, "dollars", r.Basis.KnownDollars, 0.25)
}

func TestARowHasAllTheTokensThatItsCostPaidFor(t *testing.T) {
	turn := sessiontest.New("s").User("Go").Say("Done").Bill(100, 90_000, 9900, 50)
	row := run(t, fixture.Transcripts(turn.Set("message.usage.totalTokens", 10_050)).Open(t)).Requests[0]
	check.Same(t, "tokens", [...]float64{row.Input, row.CacheRead, row.CacheWrite}, [...]float64{100, 90_000, 9900})
}
