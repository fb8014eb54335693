package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/settings"
)

const keyBudgets = "budgets"

// Budgets are the limits that stats holds sessions to, and cost days.
type Budgets struct {
	MaxRatio        Sourced[float64]
	MaxResultChars  Sourced[int]
	MaxPromptTokens Sourced[int]
	Baseline        Sourced[string]
	MaxGrowth       Sourced[float64]
	MeasureAfter    Sourced[bool]
	// AllowUnfinished measures a run that did not finish as it is.
	AllowUnfinished Sourced[bool]
	// MaxDaily is in dollars.
	MaxDaily Sourced[float64]
}

// IsSet reports whether there is any limit to hold a session to.
func (b Budgets) IsSet() bool {
	return b.MaxRatio.IsSet() || b.MaxResultChars.IsSet() || b.MaxPromptTokens.IsSet() || b.MaxGrowth.IsSet()
}

func (b *Budgets) overrideWith(later Budgets) {
	b.MaxRatio.overrideWith(later.MaxRatio)
	b.MaxResultChars.overrideWith(later.MaxResultChars)
	b.MaxPromptTokens.overrideWith(later.MaxPromptTokens)
	b.Baseline.overrideWith(later.Baseline)
	b.MaxGrowth.overrideWith(later.MaxGrowth)
	b.MeasureAfter.overrideWith(later.MeasureAfter)
	b.AllowUnfinished.overrideWith(later.AllowUnfinished)
	b.MaxDaily.overrideWith(later.MaxDaily)
}

// MaxDailyOption sets the one budget that cost has.
var MaxDailyOption = Option{
	Key: "budgets.maxDaily", Flag: "max-daily", Type: "dollars", Help: "fail when any day cost more",
	Set: func(l *Layer, text, source string) error {
		number := strings.TrimPrefix(strings.TrimSpace(text), "$")
		dollars, err := strconv.ParseFloat(number, 64)
		if err != nil || strings.Trim(number, "0123456789.") != "" {
			// A shell takes the $2 of a bare $20 for a variable, so the example has no sign.
			return errors.New("must be an amount in dollars, such as 20 or 7.50")
		}
		l.Budgets.MaxDaily = Sourced[float64]{dollars, source}
		return nil
	},
}

// BudgetOptions set the budgets of stats.
var BudgetOptions = []Option{
	{
		Key: "budgets.maxRatio", Flag: "max-ratio", Type: "ratio",
		Help: "fail when a session fills more of its window",
		Set: func(l *Layer, text, source string) error {
			ratio, err := l.readBudgetRatio("budgets.maxRatio", text, source)
			l.Budgets.MaxRatio = Sourced[float64]{ratio, source}
			return err
		},
	},
	{
		Key: "budgets.maxResultChars", Flag: "max-result-chars", Type: "int",
		Help: "fail when one tool result is larger",
		Set: func(l *Layer, text, source string) error {
			var chars settings.Count
			err := chars.Set(text)
			l.Budgets.MaxResultChars = Sourced[int]{int(chars), source}
			return err
		},
	},
	{
		Key: "budgets.maxPromptTokens", Flag: "max-prompt-tokens", Type: "tokens",
		Help: "fail when a recorded prompt is larger",
		Set: func(l *Layer, text, source string) error {
			var tokens settings.Count
			err := tokens.Set(text)
			l.Budgets.MaxPromptTokens = Sourced[int]{int(tokens), source}
			return err
		},
	},
	{
		Key: "budgets.baseline", Flag: "baseline", Type: "file",
		Help: "an earlier --format json report to compare with",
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
		Key: "budgets.maxGrowth", Flag: "max-growth", Type: "ratio",
		Help: "fail when a session grew by more since the baseline",
		Set: func(l *Layer, text, source string) error {
			growth, err := l.readBudgetRatio("budgets.maxGrowth", text, source)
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
	{
		Key: "budgets.allowUnfinished", Flag: "allow-unfinished", Type: SwitchType,
		Help: "measure runs that failed or got no reply as they are",
		Set: func(l *Layer, text, source string) error {
			var isAllowed settings.Switch
			err := isAllowed.Set(cmp.Or(yamlSwitches[strings.ToLower(text)], text))
			l.Budgets.AllowUnfinished = Sourced[bool]{bool(isAllowed), source}
			return err
		},
	},
}

// readBudgetRatio refuses a bare number above 1, which is likely a percentage and would be a gate that never closes.
// Files with one below 10 are in use, so there it keeps its meaning and gets a warning.
func (l *Layer) readBudgetRatio(key, text, source string) (float64, error) {
	const surelyPercent = 10
	ratio, err := settings.ParseRatio(text)
	if err != nil || ratio <= 1 || strings.Contains(text, "%") {
		return ratio, err
	}
	if source == SourceFlag || ratio >= surelyPercent {
		return 0, errors.New("looks like a percentage without its sign; write it as 0.5 or as 50%")
	}
	l.warn("%s: %s is above 1 and has no %% sign, so it means %s; write that, or %s if you meant it",
		source, key, phrase.Threshold(ratio), phrase.Threshold(ratio/100))
	return ratio, nil
}
