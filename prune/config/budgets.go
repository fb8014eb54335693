package config

import (
	"errors"
	"path/filepath"
	"strings"

	"prunectl/prune"
)

// Budgets are the limits that stats holds sessions to.
type Budgets struct {
	MaxRatio       Sourced[float64]
	MaxResultChars Sourced[int]
	Baseline       Sourced[string]
	MaxGrowth      Sourced[float64]
	MeasureAfter   Sourced[bool]
}

func (b *Budgets) overrideWith(later Budgets) {
	b.MaxRatio.overrideWith(later.MaxRatio)
	b.MaxResultChars.overrideWith(later.MaxResultChars)
	b.Baseline.overrideWith(later.Baseline)
	b.MaxGrowth.overrideWith(later.MaxGrowth)
	b.MeasureAfter.overrideWith(later.MeasureAfter)
}

// BudgetOptions set the Budgets.
var BudgetOptions = []Option{
	{
		Key: "budgets.maxRatio", Flag: "max-ratio", Type: "ratio", Help: "fail when a session fills more of its window",
		Set: func(l *Layer, text, source string) error {
			ratio, err := parseBudgetRatio(text)
			l.Budgets.MaxRatio = Sourced[float64]{ratio, source}
			return err
		},
	},
	{
		Key: "budgets.maxResultChars", Flag: "max-result-chars", Type: "int", Help: "fail when one tool result is larger",
		Set: func(l *Layer, text, source string) error {
			var chars prune.Count
			err := chars.Set(text)
			l.Budgets.MaxResultChars = Sourced[int]{int(chars), source}
			return err
		},
	},
	{
		Key: "budgets.baseline", Flag: "baseline", Type: "file", Help: "an earlier --format json report to compare with",
		Set: func(l *Layer, path, source string) error {
			if path == "" {
				return errors.New("must name a file")
			}
			if source != SourceFlag && !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(source), path)
			}
			l.Budgets.Baseline = Sourced[string]{path, source}
			return nil
		},
	},
	{
		Key: "budgets.maxGrowth", Flag: "max-growth", Type: "ratio", Help: "fail when a session grew by more since the baseline",
		Set: func(l *Layer, text, source string) error {
			growth, err := parseBudgetRatio(text)
			l.Budgets.MaxGrowth = Sourced[float64]{growth, source}
			return err
		},
	},
	{
		Key: "budgets.measure", Flag: "measure", Type: "when", Choices: []string{"before", "after"},
		Help: "hold sizes to the budgets before or after pruning (default before)",
		Set: func(l *Layer, text, source string) error {
			if text != "before" && text != "after" {
				return errors.New("must be before or after")
			}
			l.Budgets.MeasureAfter = Sourced[bool]{text == "after", source}
			return nil
		},
	},
}

// parseBudgetRatio refuses a bare 50, which would be a gate that never closes.
func parseBudgetRatio(text string) (float64, error) {
	const likelyPercent = 10
	ratio, err := prune.ParseRatio(text)
	if err == nil && ratio >= likelyPercent && !strings.Contains(text, "%") {
		return 0, errors.New("looks like a percentage without its sign; write it as 0.5 or as 50%")
	}
	return ratio, err
}
