package render

import (
	"testing"

	"prunectl/prune/phrase"
	"prunectl/prune/sessiontest/check"
)

func TestTheSuggestedTargetIsReachedAndAgreesWithTheSaving(t *testing.T) {
	for share, want := range map[float64]string{0.7: "70%", 0.704: "70%", 0.6964: "69.6%", 0.6999: "69.9%"} {
		check.Same(t, "saving", phrase.Share(share), "70%")
		check.Same(t, "target", phrase.Threshold(targetFor(share)), want)
	}
}

func TestAForecastIsInWholeDollars(t *testing.T) {
	for amount, want := range map[float64]string{0.42: "$0.42", 1.2: "$1", 75.82: "$76", 1199.6: "$1,200"} {
		check.Same(t, "forecast", roughDollars(amount), want)
	}
}
