package render

import (
	"strings"
	"testing"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest/check"
)

func TestAmountsAreDollarsOrSharesAndNeverUnits(t *testing.T) {
	for amount, want := range map[float64]string{
		1234.567: "$1,234.57", 0.0012: "$0.0012", 1e-7: "<$0.0001", 0: "$0.00", -2.5: "-$2.50",
	} {
		check.Same(t, "dollars", Dollars(amount), want)
	}
	for count, want := range map[float64]string{
		1: "1 token", 35_600: "35,600 tokens", 999_990: "1 million tokens", 6.94e9: "6.9 billion tokens",
	} {
		check.Same(t, "tokens", Tokens(count), want)
	}
	dollars, units := Money{billing.Dollars, 8, 2e6}, Money{billing.InputTokens, 8, 2e6}
	check.Same(t, "in dollars", [...]string{dollars.Bill(), dollars.Amount(2), dollars.Part(2)},
		[...]string{"$8.00", "$2.00", "$2.00 (25%)"})
	check.Same(t, "without", [...]string{units.Bill(), units.Amount(-2), units.Part(2)},
		[...]string{"2 million tokens", "-25%", "25% of the bill"})
}

func TestABillSaysWhatItRestsOn(t *testing.T) {
	totals := billing.Totals{Unit: billing.Dollars, Requests: 9, Cost: 10}
	check.Same(t, "a recorded bill", len(BasisSentences(&totals)), 0)

	totals.ListCost = 4
	totals.Corrections = billing.Correction{Charged: -1, LongWrites: 2}
	totals.Unpriced = []billing.Unpriced{{Model: "ollama/qwen3", Free: true}, {Model: "house/my own"}}
	check.Shows(t, strings.Join(BasisSentences(&totals), " "),
		"$4.00 (40%) is at list prices", "house/my own has no price", "ollama/qwen3 is free",
		"--price 'house/my own=INPUT,OUTPUT'", "$1.00 less", "$2.00 for writes to the one-hour cache")

	totals = billing.Totals{Unit: billing.InputTokens, Requests: 9, KnownDollars: 0.25, Unpriced: totals.Unpriced}
	check.Shows(t, strings.Join(BasisSentences(&totals), " "), "No dollars", "came to $0.25")

	totals.Unpriced = []billing.Unpriced{{Model: "house/own", Caches: true}}
	check.Shows(t, strings.Join(BasisSentences(&totals), " "), "--price house/own=INPUT,OUTPUT,READ,WRITE")
	totals.Unpriced[0].RecordedOnly = true
	check.Shows(t, strings.Join(BasisSentences(&totals), " "), "no price on record", "drop --recorded-only")
}
