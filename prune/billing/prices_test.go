package billing_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

// oneBill costs 1,000 + 10,000 × 0.1 + 2,000 × 1.25 + 100 × 5 = 5,000 input tokens.
func oneBill(model string) *sessiontest.Builder {
	b := sessiontest.New("s")
	b.Model = model
	return b.User("Hello").Say("Hi").Bill(1000, 10_000, 2000, 100)
}

// priced gives it an input price of $3 a million: 0.003 + 0.003 + 0.0075 + 0.0015 = $0.015.
func priced(b *sessiontest.Builder) *sessiontest.Builder {
	return b.Price(0.003, 0.003, 0.0075, 0.0015)
}

const claude = "claude-opus-4-5"

func TestOneBill(t *testing.T) {
	long := func(b *sessiontest.Builder) *sessiontest.Builder { return b.Set("message.usage.cacheWrite1h", 2000) }
	mixed := func(b *sessiontest.Builder) *sessiontest.Builder {
		return b.Set("message.usage.cacheWrite5m", 1000).Set("message.usage.cacheWrite1h", 1000)
	}
	charged := func(b *sessiontest.Builder) *sessiontest.Builder {
		return b.Set("message.usage.cost.total", 0.075).Set("message.usage.cost.totalOrigin", "provider-billed")
	}
	for name, c := range map[string]struct {
		b                                   *sessiontest.Builder
		config                              string
		units, dollars, charged, longWrites float64
	}{
		"without prices": {b: oneBill(claude), units: 5000},
		"with prices":    {b: priced(oneBill(claude)), units: 5000, dollars: 0.015},
		// The write costs 2,000 × 2 = 4,000 for 2,500, and 2,000 × $6 a million = 0.012 for 0.0075.
		"a one-hour write is corrected":      {b: long(priced(oneBill(claude))), units: 6500, dollars: 0.0195, longWrites: 0.0045},
		"unless it was recorded rightly":     {b: long(oneBill(claude).Price(0.003, 0.003, 0.012, 0.0015)), units: 6500, dollars: 0.0195},
		"or is not Claude's":                 {b: long(priced(oneBill("other"))), units: 6500, dollars: 0.015},
		"or only the config says it is long": {b: priced(oneBill(claude)), config: longRetention, units: 6500, dollars: 0.015},
		// Half of the write costs $6 a million for $3.75: 1,000 × 2.25 more.
		"only its share of a mixed write is": {b: mixed(priced(oneBill(claude))), units: 6500, dollars: 0.01725, longWrites: 0.00225},
		"unless that was recorded rightly":   {b: mixed(oneBill(claude).Price(0.003, 0.003, 0.00975, 0.0015)), units: 6500, dollars: 0.01725},
		// 0.075 − 0.015 = 0.06.
		"the provider's own charge counts": {b: charged(priced(oneBill(claude))), units: 5000, dollars: 0.075, charged: 0.06},
		"even without parts":               {b: charged(oneBill(claude)), units: 5000, dollars: 0.075, charged: 0.075},
		"or with parts next to nothing":    {b: charged(oneBill(claude).Price(1e-320, 0, 0, 0)), units: 5000, dollars: 0.075, charged: 0.075},
		"and is never corrected":           {b: long(charged(priced(oneBill(claude)))), units: 6500, dollars: 0.075, charged: 0.06},
		"another total does not":           {b: priced(oneBill(claude)).Set("message.usage.cost.total", 0.075), units: 5000, dollars: 0.015},
	} {
		book := fixture.Installed(c.config, c.b).Load(t).Book()
		check.Near(t, name, book.Cost, cmp.Or(c.dollars, c.units))
		check.Near(t, name+", charged", book.Corrections.Charged, c.charged)
		check.Near(t, name+", long writes", book.Corrections.LongWrites, c.longWrites)
	}
}

const longRetention = `agents: {defaults: {params: {cacheRetention: "long"}}},`

func TestDollarsThatAreTooSmallAreNoPrices(t *testing.T) {
	for perMillion, want := range map[float64]billing.Unit{0.0011: billing.Dollars, 0.0009: billing.InputTokens} {
		b := sessiontest.New("s").User("Hello").Say("Hi").Bill(100_000, 0, 0, 0).Price(perMillion/10, 0, 0, 0)
		check.Same(t, fmt.Sprint(perMillion), fixture.Load(t, b).Book().Unit, want)
	}
}

func TestAFreeReplyHidesNoDollars(t *testing.T) {
	// The priced prompt has 13,000 tokens.
	for free, want := range map[float64]billing.Unit{13_000: billing.Dollars, 13_001: billing.InputTokens} {
		b := priced(oneBill(claude))
		b.Provider, b.Model = "ollama", "qwen3"
		l := fixture.Load(t, b.Heartbeat().Bill(free, 0, 0, 0)).Book()
		check.Same(t, fmt.Sprint(free), l.Unit, want)
		check.Near(t, "dollars", cmp.Or(l.KnownDollars, l.Cost), 0.015)
	}
}

func TestSummedUsageShrinksThePromptButNotTheCost(t *testing.T) {
	// The sum is 100,000, and totalTokens less output must be under half of it.
	for total, prompt := range map[int]int{20_500: 20_000, 50_499: 49_999, 50_500: 100_000} {
		b := sessiontest.New("s").User("Hello").Say("Hi").Bill(0, 90_000, 10_000, 500).Set("message.usage.totalTokens", total)
		s := fixture.Load(t, b)
		check.Same(t, "prompt", s.Ledger.RecordOf(0).PromptTokens, prompt)
		check.Near(t, "cost", s.Book().Cost, 90_000*0.1+10_000*1.25+500*5)
	}
}

func TestAbsurdCountsAreNoBill(t *testing.T) {
	b := priced(oneBill(claude))
	b.User("More").Say("No").Bill(1e308, 1e308, -5, 1e308).Price(1e308, 1e308, 0, 0)
	b.User("More").Say("No").Bill(0, 0, 0, 100)
	book := bookOf(t, b)
	check.Same(t, "billed", book.Requests, 1)
	check.Near(t, "dollars", book.Cost, 0.015)
}

func TestCacheLife(t *testing.T) {
	// after has a request for each share, which reads that much of the prompt before.
	after := func(gap time.Duration, shares ...float64) *sessiontest.Builder {
		b := sessiontest.New("s").User("Hello").Say("Hi").Bill(0, 0, 10_000, 0)
		for _, share := range shares {
			fixture.Chat(b, 1, gap).Bill(0, 10_000*share, 10_000*(1-share), 0)
		}
		return b
	}
	const bills, gap, short, long = "read from the bills", 10 * time.Minute, 5 * time.Minute, time.Hour
	for name, c := range map[string]struct {
		b      *sessiontest.Builder
		config string
		flags  []string
		life   time.Duration
		source string
	}{
		"three reads after a gap":     {b: after(gap, 0.81, 0.81, 0.81), life: long, source: bills},
		"two are too few":             {b: after(gap, 1, 1), life: short, source: "assumed"},
		"80% is too little":           {b: after(gap, 0.8, 0.8, 0.8), life: short, source: bills},
		"gaps near five minutes":      {b: after(5*time.Minute+20*time.Second, 1, 1, 1), life: short, source: "assumed"},
		"gaps over an hour":           {b: after(61*time.Minute, 0), config: longRetention, life: long, source: "cacheRetention in the config"},
		"gaps outrank the config":     {b: after(gap, 0), config: longRetention, life: short, source: bills},
		"the usage outranks the gaps": {b: after(gap, 1, 1, 1).Set("message.usage.cacheWrite5m", 1), life: short, source: bills},
		"the flag outranks all":       {b: after(gap, 0).Set("message.usage.cacheWrite5m", 1), flags: []string{"cache-life=1h"}, life: long, source: "flag"},
	} {
		model := fixture.Installed(c.config, c.b).Load(t, c.flags...).Book().Accounts[0].Models[0]
		check.Same(t, name, model.Life, c.life)
		check.Same(t, name, model.LifeSource, c.source)
	}
}

func TestUnitsAreWrittenApart(t *testing.T) {
	for amount, want := range map[float64]string{1234.567: "$1,234.57", 0.0012: "$0.0012", 0: "$0.00", -2.5: "-$2.50"} {
		check.Same(t, "dollars", billing.Dollars.Format(amount), want)
	}
	check.Same(t, "units", billing.InputTokens.Format(35_600), "35.6k units")
}
