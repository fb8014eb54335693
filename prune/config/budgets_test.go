package config

import (
	"testing"
)

func TestEachBudgetFlagOverridesTheFile(t *testing.T) {
	loader, err := setup{
		files: texts{ProjectFile: "budgets: {maxRatio: 1%, maxResultChars: 1, maxPromptTokens: 1, baseline: a, " +
			"maxGrowth: 1%, measure: before, allowUnfinished: yes}"},
		flags: texts{"max-ratio": "50%", "max-result-chars": "2", "max-prompt-tokens": "3", "baseline": "b",
			"max-growth": "25%", "measure": "after", "allow-unfinished": "false"},
	}.loader(t)
	must(t, err)
	same(t, "budgets", loader.Budgets(), Budgets{
		Sourced[float64]{0.5, SourceFlag}, Sourced[int]{2, SourceFlag}, Sourced[int]{3, SourceFlag},
		Sourced[string]{"b", SourceFlag}, Sourced[float64]{0.25, SourceFlag}, Sourced[bool]{true, SourceFlag},
		Sourced[bool]{false, SourceFlag}, Sourced[float64]{},
	})
}
