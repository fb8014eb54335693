package billing

import (
	"math"
	"slices"

	"prunectl/prune"
)

// usualTierSizes are the sizes of prompt above which providers charge more.
var usualTierSizes = []float64{32_000, 128_000, 200_000, 256_000, 272_000, 512_000}

// tierFor returns the prices of a request with a prompt of some size.
func tierFor(p prune.Prices, prompt float64) prune.Usage {
	for _, tier := range slices.Backward(p.Tiers) {
		if prompt > tier.AboveTokens {
			return tier.Prices
		}
	}
	return p.Base
}

// inTier turns the prices of one prompt into those of another size. The config's tiers outrank those of the bills.
func (m *Model) inTier(prices prune.Usage, from, to float64) prune.Usage {
	tiers := &m.terms.Prices
	if len(tiers.Tiers) == 0 {
		tiers = &m.tiers
	}
	if len(tiers.Tiers) == 0 || m.isInUnits {
		return prices
	}
	was, is := tierFor(*tiers, from), tierFor(*tiers, to)
	ratio := func(is, was float64) float64 {
		if was == 0 {
			return 1
		}
		return is / was
	}
	return prices.At(prune.Usage{
		Input: ratio(is.Input, was.Input), CacheRead: ratio(is.CacheRead, was.CacheRead),
		CacheWrite: ratio(is.CacheWrite, was.CacheWrite), Output: ratio(is.Output, was.Output),
	})
}

// tiersShownBy finds a size above which every one of some bills, oldest first, was dearer than any below it.
func tiersShownBy(bills []*Bill) prune.Prices {
	const clearlyDearer = 1.2
	lowest := math.Inf(1)
	for _, b := range bills {
		lowest = min(lowest, b.Prices.Input)
	}
	var largestCheap, smallestDear *Bill
	cheapAgain := false
	for _, b := range bills {
		prompt, isDear := b.Usage.Prompt(), b.Prices.Input > clearlyDearer*lowest
		switch {
		case isDear && (smallestDear == nil || prompt < smallestDear.Usage.Prompt()):
			smallestDear = b
		case !isDear && (largestCheap == nil || prompt > largestCheap.Usage.Prompt()):
			largestCheap = b
		}
		cheapAgain = cheapAgain || !isDear && smallestDear != nil
	}
	if smallestDear == nil || largestCheap.Usage.Prompt() >= smallestDear.Usage.Prompt() {
		return prune.Prices{}
	}
	size, isUsual := largestCheap.Usage.Prompt(), false
	for _, usual := range usualTierSizes {
		if largestCheap.Usage.Prompt() <= usual && usual < smallestDear.Usage.Prompt() {
			size, isUsual = usual, true
		}
	}
	// Prompts grow, so a price that rose for good on some day also splits them by size.
	if !isUsual && !cheapAgain {
		return prune.Prices{}
	}
	above := prune.Tier{AboveTokens: size, Prices: smallestDear.Prices}
	return prune.Prices{Base: largestCheap.Prices, Tiers: []prune.Tier{above}}
}
