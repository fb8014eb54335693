package cost

import (
	"math"
	"testing"
	"time"

	"prunectl/prune/config"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

// compared holds a day against one before it, on which two turns of 10,000 tokens cost $0.02.
func compared(t *testing.T, secondDay func(*sessiontest.Builder)) *Comparison {
	t.Helper()
	b := chat(house("s"), cheap, 2).Wait(24 * time.Hour)
	secondDay(b)
	many := fixture.Transcripts(b).Open(t)
	r, err := Run(t.Context(), Options{Many: many, Compare: run(t, many).Requests[2].Time})
	check.Must(t, err)
	return r.Comparison
}

func TestAChangeIsLaidToItsCause(t *testing.T) {
	twice := func(turn func(*sessiontest.Builder)) func(*sessiontest.Builder) {
		return func(b *sessiontest.Builder) {
			turn(ask(b))
			turn(ask(b))
		}
	}
	larger := func(b *sessiontest.Builder) { answer(b, cheap).Bill(20_000, 0, 0, 0).Price(0.02, 0, 0, 0) }
	for name, test := range map[string]struct {
		day  func(*sessiontest.Builder)
		want Causes
	}{
		"nothing": {func(b *sessiontest.Builder) { chat(b, cheap, 2) }, Causes{}},
		"turns":   {func(b *sessiontest.Builder) { chat(b, cheap, 5) }, Causes{Turns: 0.03}},
		"price":   {func(b *sessiontest.Builder) { chat(b, dear, 2) }, Causes{Price: 0.08}},
		"size":    {twice(larger), Causes{Size: 0.02}},
		"cache":   {func(b *sessiontest.Builder) { cached(b, 0, "hh") }, Causes{Cache: -0.018}},
		"twice the turns at twice the size": {
			func(b *sessiontest.Builder) { twice(larger)(b); twice(larger)(b) }, Causes{Turns: 0.03, Size: 0.03},
		},
		"half the turns at twice the size": {
			func(b *sessiontest.Builder) { larger(ask(b)) }, Causes{Turns: -0.02 * math.Ln2, Size: 0.02 * math.Ln2},
		},
		"a new job on a dear model": {
			func(b *sessiontest.Builder) { answer(beat(chat(b, cheap, 2)), dear) }, Causes{Turns: 0.05},
		},
	} {
		c := compared(t, test.day)
		check.Near(t, name+", turns", c.Causes.Turns, test.want.Turns)
		check.Near(t, name+", size", c.Causes.Size, test.want.Size)
		check.Near(t, name+", cache", c.Causes.Cache, test.want.Cache)
		check.Near(t, name+", price", c.Causes.Price, test.want.Price)
	}
}

func TestOnlyWholeDaysWithABillAreCompared(t *testing.T) {
	c := compared(t, func(b *sessiontest.Builder) {
		chat(b, cheap, 3).Wait(5 * 24 * time.Hour)
		answer(beat(chat(b, cheap, 1)), dear).Wait(24 * time.Hour)
		chat(b, dear, 9)
	})
	check.Same(t, "days", [2]int{c.Before.Days, c.After.Days}, [2]int{1, 2})
	check.Near(t, "a day", c.After.PerDay, (4*cheapBill+dearBill)/2)
	check.Near(t, "a turn", c.After.PerTurn, (4*cheapBill+dearBill)/5)
	check.Same(t, "the largest change", c.ByJob[0], JobChange{"heartbeat", 0, c.ByJob[0].After})
}

func TestAMoveToAModelWithNoPriceIsNoSaving(t *testing.T) {
	c := compared(t, func(b *sessiontest.Builder) { answer(ask(chat(b, cheap, 1)), "unlisted") })
	check.Near(t, "before", c.Before.UnpricedShare, 0)
	check.Near(t, "after", c.After.UnpricedShare, 0.5)
}

func TestADailyBudgetPassesOnlyWhatItCanSee(t *testing.T) {
	passes := func(limit float64, files fixture.Files) [2]bool {
		budget := config.Sourced[float64]{Value: limit, Source: config.SourceFlag}
		r, err := Run(t.Context(), Options{Many: files.Open(t), MaxDaily: budget})
		check.Must(t, err)
		return [2]bool{r.Budget.Passed, r.Budget.IsMeasured()}
	}
	whole := chat(house("s"), cheap, 3)
	check.Same(t, "at the limit", passes(0.03, fixture.Transcripts(whole)), [2]bool{true, true})
	check.Same(t, "over it", passes(0.029, fixture.Transcripts(whole)), [2]bool{false, true})
	damaged := fixture.Files{"a.jsonl": fixture.Text(whole) + "{torn\n{}\n"}
	check.Same(t, "a damaged line", passes(1, damaged), [2]bool{false, false})

	undated := fixture.Transcripts(chat(house("s"), cheap, 3).Set("timestamp", nil).Set("message.timestamp", nil))
	check.Same(t, "undated and within", passes(0.03, undated), [2]bool{true, true})
	check.Same(t, "undated and perhaps over", passes(0.025, undated), [2]bool{false, false})

	silent := chat(house("s"), cheap, 3)
	silent.Model, silent.Unbilled = "silent", true
	ask(silent).Say("Yes")
	check.Same(t, "a model with no usage", passes(1, fixture.Transcripts(silent)), [2]bool{false, false})
	once := ask(chat(house("s"), cheap, 3)).Say("Yes").Bill(0, 0, 0, 0)
	check.Same(t, "the odd reply with none", passes(1, fixture.Transcripts(once)), [2]bool{true, true})

	local := house("s")
	local.Provider, local.Model = "ollama", "qwen3"
	ask(local).Say("Yes").Bill(9000, 0, 0, 1)
	check.Same(t, "free", passes(0, fixture.Transcripts(local)), [2]bool{true, true})
}
