package config

import (
	"slices"

	"prunectl/prune"
)

// usualWindows are the sizes to choose from when the bills show that a model's window is larger than was thought.
var usualWindows = []int{262_144, 400_000, 1_048_576, 2_097_152}

// Window returns a model's window in tokens.
func (r *Resolved) Window(model prune.Model) Sourced[int] {
	largestPrompt := 0
	for _, use := range r.uses {
		if use.Model.Is(model) {
			largestPrompt = max(largestPrompt, use.LargestPromptTokens)
		}
	}
	return r.window(model, largestPrompt)
}

// StatedWindow is like Window, but never goes by the bills: a run must not pass a budget by growing.
func (r *Resolved) StatedWindow(model prune.Model) Sourced[int] { return r.window(model, 0) }

func (r *Resolved) window(model prune.Model, largestPrompt int) Sourced[int] {
	if r.config.window.IsSet() {
		return r.config.window
	}
	window := Sourced[int]{prune.DefaultWindowTokens, SourceAssumed}
	if tokens, known := r.Release.Value.WindowTokens(model.ID); known {
		window = Sourced[int]{tokens, SourceModel}
	}
	if largestPrompt > window.Value {
		least, _ := slices.BinarySearch(usualWindows, largestPrompt)
		window = Sourced[int]{usualWindows[min(least, len(usualWindows)-1)], SourceBills}
	}
	if r.recordedWindow > 0 && model.Is(r.recordedModel) {
		window = Sourced[int]{r.recordedWindow, SourceRecord}
	}
	for _, stated := range r.overflowWindows {
		if stated.Model.Is(model) {
			window = Sourced[int]{stated.Tokens, SourceOverflow}
		}
	}
	_, row := r.config.gateway.route(model)
	window.overrideWith(row.window)
	limit := r.config.gateway.contextTokens
	if r.Release.Value.CapsWindow && limit.IsSet() && limit.Value < window.Value {
		return limit
	}
	return window
}
