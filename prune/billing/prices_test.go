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

const claude = "claude-unlisted"

func TestOneBill(t *testing.T) {
	long := func(b *sessiontest.Builder, tokens int) *sessiontest.Builder {
		return b.Set("message.usage.cacheWrite1h", tokens)
	}
	total := func(b *sessiontest.Builder, dollars float64) *sessiontest.Builder {
		return b.Set("message.usage.cost.total", dollars)
	}
	charged := func(b *sessiontest.Builder, dollars float64) *sessiontest.Builder {
		return total(b, dollars).Set("message.usage.cost.totalOrigin", "provider-billed")
	}
	const listed = "claude-sonnet-4-5"
	for name, c := range map[string]struct {
		b                             *sessiontest.Builder
		config                        string
		units, dollars, list, charged float64
	}{
		"without prices":                  {b: oneBill(claude), units: 5000},
		"without prices, for an hour":     {b: long(oneBill(claude), 2000), units: 6500},
		"with prices":                     {b: priced(oneBill(claude)), dollars: 0.015},
		"a stated one-hour write stays":   {b: long(priced(oneBill(claude)), 2000), dollars: 0.015},
		"only the config says it is long": {b: priced(oneBill(claude)), config: longRetention, dollars: 0.015},
		"from the catalogue":              {b: oneBill(listed), dollars: 0.015, list: 0.015},
		// Half of the write costs $6 a million for $3.75: 1,000 × 2.25 more.
		"with half of it for an hour": {b: long(oneBill(listed), 1000), dollars: 0.01725, list: 0.01725},
		"the record outranks it":      {b: oneBill(listed).Price(0.006, 0.006, 0.015, 0.003), dollars: 0.03},
		"unless it is far too small": {
			b: oneBill(listed).Price(3e-9, 3e-9, 7.5e-9, 1.5e-9), dollars: 0.015, list: 0.015,
		},
		"the config outranks it too": {
			b: oneBill(listed), config: pricedAt(listed, "input: 6, output: 30, cacheRead: 0.6, cacheWrite: 7.5"),
			dollars: 0.03, list: 0.03,
		},
		"a read with no price is input": {
			b: oneBill(claude), config: pricedAt(claude, "input: 1, output: 10"), dollars: 0.014, list: 0.014,
		},
		"only a total":                     {b: total(oneBill(claude), 0.075), dollars: 0.075},
		"a total beside the parts":         {b: total(priced(oneBill(claude)), 0.075), dollars: 0.015},
		"the provider's own charge counts": {b: charged(priced(oneBill(claude)), 0.075), dollars: 0.075, charged: 0.06},
		"even without parts":               {b: charged(oneBill(claude), 0.075), dollars: 0.075, charged: 0.075},
		"or with parts next to nothing": {
			b: charged(oneBill(claude).Price(1e-320, 0, 0, 0), 0.075), dollars: 0.075, charged: 0.075,
		},
		"or of nothing": {b: charged(priced(oneBill(listed)), 0), charged: -0.015},
		// 5% of the parts is 0.00075.
		"a fee comes on top": {b: charged(priced(oneBill(claude)), 0.00082), dollars: 0.01582, charged: 0.00082},
		"a larger one is all": {
			b: charged(priced(oneBill(claude)), 0.00083), dollars: 0.00083, charged: 0.00083 - 0.015,
		},
	} {
		book := fixture.Installed(c.config, c.b).Load(t).Book()
		check.Same(t, name+", in units", book.Unit == billing.InputTokens, c.units > 0)
		check.Near(t, name, book.Cost, c.dollars+c.units)
		check.Near(t, name+", at list prices", book.ListCost, c.list)
		check.Near(t, name+", charged", book.Corrections.Charged, c.charged)
	}
}

func pricedAt(model, cost string) string {
	return fmt.Sprintf(`models: {providers: {anthropic: {models: [{id: %q, cost: {%s}}]}}}`, model, cost)
}

func TestABillWithNoPriceBorrowsTheNearestInTime(t *testing.T) {
	at := func(hours time.Duration, dollars float64) *sessiontest.Builder {
		b := fixture.Chat(fixture.Unlisted(sessiontest.New("s")), 1, hours*time.Hour)
		return b.Bill(1000, 0, 0, 0).Price(dollars, 0, 0, 0)
	}
	book := bookOf(t, at(10, 3), at(0, 1), at(4, 0), at(6, 0))
	check.Near(t, "nearer to the earlier", book.Accounts[2].Bills[0].Cost(), 1)
	check.Near(t, "nearer to the later", book.Accounts[3].Bills[0].Cost(), 3)
	check.Near(t, "at list prices", book.ListCost, 4)
}

func TestASubscriptionsDollarsAreToldApart(t *testing.T) {
	check.Near(t, "token", fixture.Installed(fixture.OAuth, priced(oneBill(claude))).Load(t).Book().FlatPlanCost, 0.015)
	check.Near(t, "no token", bookOf(t, priced(oneBill(claude))).FlatPlanCost, 0)
}

func TestTiers(t *testing.T) {
	// sized has a bill for each prompt, whose input costs $1 a million, or $2 above 272,000 tokens.
	sized := func(dearAbove float64, prompts ...float64) *sessiontest.Builder {
		b := fixture.Unlisted(sessiontest.New("s"))
		for _, prompt := range prompts {
			price := 1e-6
			if prompt > dearAbove {
				price = 2e-6
			}
			fixture.Chat(b, 1, 0).Bill(prompt, 0, 0, 0).Price(prompt*price, 0, 0, 0)
		}
		return b
	}
	tiered := pricedAt(claude, `input: 1, output: 5, tieredPricing: [
		{range: [0, 150000], input: 1, output: 5}, {range: [150000], input: 2, output: 5}]`)
	for name, c := range map[string]struct {
		b            *sessiontest.Builder
		config       string
		prompt, want float64
	}{
		"at a usual size":              {b: sized(272_000, 260_000, 300_000), prompt: 272_000, want: 0.272},
		"just above it":                {b: sized(272_000, 260_000, 300_000), prompt: 272_001, want: 0.544002},
		"a price that rose for good":   {b: sized(150_000, 140_000, 160_000), prompt: 100_000, want: 0.2},
		"one that fell with the size":  {b: sized(150_000, 160_000, 140_000, 160_000), prompt: 100_000, want: 0.1},
		"the config's, with no others": {b: sized(150_000, 160_000), config: tiered, prompt: 100_000, want: 0.1},
	} {
		bills := fixture.Installed(c.config, c.b).Load(t).Book().Accounts[0].Bills
		check.Near(t, name, new(bills[len(bills)-1].WithPrompt(c.prompt, 0)).Cost(), c.want)
	}
}

const longRetention = `agents: {defaults: {params: {cacheRetention: "long"}}},`

func TestDollarsThatAreTooSmallAreNoPrices(t *testing.T) {
	for perMillion, want := range map[float64]billing.Unit{0.0011: billing.Dollars, 0.0009: billing.InputTokens} {
		b := fixture.Unlisted(sessiontest.New("s")).User("Hello").Say("Hi").Bill(100_000, 0, 0, 0).
			Price(perMillion/10, 0, 0, 0)
		check.Same(t, fmt.Sprint(perMillion), fixture.Load(t, b).Book().Unit, want)
	}
}

func TestDollarsGiveWayOnlyToModelsWithNoKnownPrice(t *testing.T) {
	// The priced prompt has 13,000 tokens.
	for _, c := range []struct {
		provider string
		tokens   float64
		want     billing.Unit
	}{{"house", 13_000, billing.Dollars}, {"house", 13_001, billing.InputTokens}, {"ollama", 90_000, billing.Dollars}} {
		b := priced(oneBill(claude))
		b.Provider, b.Model = c.provider, "unlisted"
		book := bookOf(t, b.Heartbeat().Bill(c.tokens, 0, 0, 0))
		check.Same(t, fmt.Sprint(c), book.Unit, c.want)
		check.Near(t, "dollars", cmp.Or(book.KnownDollars, book.Cost), 0.015)
		check.Same(t, "named", book.Unpriced, []billing.Unpriced{{
			Model: c.provider + "/unlisted", Requests: 1, Tokens: int(c.tokens), Free: c.provider == "ollama",
		}})
	}
}

func TestTheServerSaysHowLargeItsPromptWas(t *testing.T) {
	for state, prompt := range map[string]int{"available": 9000, "unavailable": 13_000} {
		b := oneBill(claude).Set("message.usage.contextUsage", sessiontest.Fields{"state": state, "promptTokens": 9000})
		s := fixture.Load(t, b)
		check.Same(t, state, s.Ledger.ReceiptOf(0).PromptTokens, prompt)
		check.Near(t, "cost", s.Book().Cost, 5000)
	}
}

func TestSummedUsageShrinksThePromptButNotTheCost(t *testing.T) {
	// The sum is 100,000, and totalTokens less output must be under half of it.
	for total, prompt := range map[int]int{20_500: 20_000, 50_499: 49_999, 50_500: 100_000} {
		b := fixture.Unlisted(sessiontest.New("s")).User("Hello").Say("Hi").Bill(0, 90_000, 10_000, 500).
			Set("message.usage.totalTokens", total)
		s := fixture.Load(t, b)
		check.Same(t, "prompt", s.Ledger.ReceiptOf(0).PromptTokens, prompt)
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

func TestAShortWriteBorrowsNoPriceOfALongOne(t *testing.T) {
	// The lender's write costs $6 a million, twice its input.
	b := oneBill(claude).Price(0.003, 0.003, 0.012, 0.0015).Set("message.usage.cacheWrite1h", 2000)
	b.User("Again").Say("Hi").Bill(1000, 10_000, 2000, 100).Set("message.usage.cacheWrite1h", 0)
	check.Near(t, "borrowed", bookOf(t, b).ListCost, 0.015)
}
