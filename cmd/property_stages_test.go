package cmd_test

import (
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"prunectl/prune"
)

func isSameCost(a, b float64) bool { return math.Abs(a-b) <= 1e-9 }

func TestNoResultIsSentAboveTheCap(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, release *prune.Release, ask func(string, ...string) string) {
		window := decode[struct{ Window struct{ Tokens int } }](t, ask("simulate", "--format=json")).Window.Tokens
		limit := min(16_000, 4*(window*3/10))
		for _, mode := range []string{"--mode=off", "--mode=cache-ttl"} {
			for line := range strings.Lines(ask("simulate", "--format=context", mode)) {
				m := decode[sentMessage](t, line)
				for _, block := range m.Content {
					// 2026.7 caps a text's length, and later releases its weight.
					size := len(utf16.Encode([]rune(block.Text)))
					if release.LimitsLoad {
						size = release.TextChars(block.Text)
					}
					if m.Role == "toolResult" && size > limit {
						t.Fatalf("%s: a text of %d is sent, above the cap of %d", mode, size, limit)
					}
				}
			}
		}
	})
}

func TestTheLoadLimitTakesOnlyTheOldest(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, release *prune.Release, ask func(string, ...string) string) {
		report := decode[simulated](t, ask("simulate", "--find=text ", "--format=json"))
		if !release.LimitsLoad && report.Unloaded != 0 {
			t.Fatalf("%d messages are unloaded in a release without a limit", report.Unloaded)
		}
		unloaded, isPastTheLimit := 0, false
		for _, match := range report.Matches {
			if match.Fate != "unloaded" {
				isPastTheLimit = true
			} else if unloaded++; isPastTheLimit || unloaded > report.Unloaded {
				t.Fatalf("line %d is unloaded, of %d, in %+v", match.Line, report.Unloaded, report.Matches)
			}
		}
	})
}

func TestFindAgreesWithSimulate(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, _ *prune.Release, ask func(string, ...string) string) {
		text := rapid.SampledFrom([]string{"text ", "文字", "😀", `"\`, "a.png"}).Draw(t, "text")
		want := decode[simulated](t, ask("simulate", "--find="+text, "--format=json")).Matches
		got := decode[simulated](t, ask("find", text, "--format=json")).Matches
		if slices.Reverse(got); !slices.Equal(got, want) {
			t.Fatalf("find gives %+v, and simulate %+v", got, want)
		}
	})
}

func TestEveryViewOfCostSumsToTheBill(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, _ *prune.Release, ask func(string, ...string) string) {
		r := decode[costed](t, ask("cost", "--format=json"))
		bill := *decode[replayed](t, ask("replay", "--format=json")).Totals.RecordedCost
		if !isSameCost(r.Totals.Cost, bill) {
			t.Fatalf("cost gives %v, and replay %v", r.Totals.Cost, bill)
		}
		for i, view := range [][]costRow{
			r.ByKind, r.ByTrigger, r.ByContent, r.ByCache, r.ByModel, r.ByAgent, r.ByDay, r.BySession,
		} {
			cost, share := 0.0, 0.0
			for _, row := range view {
				cost, share = cost+math.Abs(row.Cost), share+row.Share
			}
			if !isSameCost(cost, r.Totals.Cost) || !isSameCost(share, 1) {
				t.Fatalf("view %d does not sum to %v: %+v", i, r.Totals.Cost, view)
			}
		}

		rows, err := csv.NewReader(strings.NewReader(ask("cost", "--format=csv"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		sum := 0.0
		for _, row := range rows[1:] {
			cost, _ := strconv.ParseFloat(row[slices.Index(rows[0], "cost")], 64)
			sum += cost
		}
		if len(rows)-1 != r.Totals.Requests || !isSameCost(sum, r.Totals.Cost) {
			t.Fatalf("%d rows sum to %v, against %+v", len(rows)-1, sum, r.Totals)
		}
	})
}

func TestOptionsStartFromTheBill(t *testing.T) {
	forAnyRequest(t, func(t *rapid.T, _ *prune.Release, ask func(string, ...string) string) {
		bill := decode[costed](t, ask("cost", "--format=json")).Totals.Cost
		// With the mode held off, no pruning settings are searched.
		r := decode[struct {
			BaseCost float64
			Options  []struct{ Cost, Saving float64 }
		}](t, ask("tune", "--format=json", "--mode=off"))
		if !isSameCost(r.BaseCost, bill) {
			t.Fatalf("tune starts from %v, and cost gives %v", r.BaseCost, bill)
		}
		for i, o := range r.Options {
			if !isSameCost(o.Cost+o.Saving, bill) || o.Cost < 0 || i > 0 && o.Saving > r.Options[i-1].Saving {
				t.Fatalf("option %d is out of order, or does not add up to %v: %+v", i, bill, r.Options)
			}
		}
	})
}
