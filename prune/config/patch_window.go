package config

import (
	"cmp"
	"math"
	"slices"

	"prunectl/prune"
	"prunectl/prune/catalog"
	"prunectl/prune/phrase"
)

func (p *patcher) editWindow() {
	tokens := p.edits.WindowTokens
	if tokens == 0 {
		return
	}
	// A window that is only assumed may well be larger, and so may one that is taken from the bills.
	models := slices.DeleteFunc(distinct(p.orMainModel(p.edits.WindowFor)), func(model prune.Model) bool {
		window := p.Window(model)
		return window.Value < tokens && window.Source != SourceAssumed && window.Source != SourceBills
	})
	if len(models) == 0 {
		p.leaveLooserOut("The window is smaller than " + phrase.Int(tokens) + " tokens")
		return
	}
	if p.Release.Value.CapsWindow {
		p.write(keys("agents", "defaults", "contextTokens"), tokens)
		p.refusedLater = append(p.refusedLater, keyContextTokens)
		return
	}
	var lacking []prune.Model
	for _, model := range models {
		if _, row := p.installed.route(model); row.place != nil {
			p.write(row.place.then("contextTokens"), tokens)
		} else {
			lacking = append(lacking, model)
		}
	}
	p.addRows(lacking)
}

// addRows gives each model a row of its own, which is the only place for a window.
func (p *patcher) addRows(models []prune.Model) {
	added := map[string][]wholeRow{}
	for _, model := range models {
		provider, _ := p.installed.route(model)
		entry, isListed := catalog.Lookup(model)
		if !isListed || provider.name == "" && !prune.IsBundledProvider(model.Provider) {
			p.leaveOut("A window is set in the model's row of models.providers.%s.models, and %s has none. "+
				"A row replaces what OpenClaw knows of the model, so beside contextTokens: %d it must hold "+
				"id, name, reasoning, input, contextWindow, maxTokens and cost.",
				cmp.Or(model.Provider, "PROVIDER"), cmp.Or(model.String(), "the model"), p.edits.WindowTokens)
			continue
		}
		name := cmp.Or(provider.name, normalName(model.Provider))
		place, row := keys("models", "providers", name, "models"), newRowOf(model, entry, p.edits.WindowTokens)
		if provider.listsModels {
			p.setJSON(place, []wholeRow{row}, "--merge")
		} else {
			added[name] = append(added[name], row)
			p.write(place, added[name])
		}
		if p.config.File == "" {
			p.note("No openclaw.json was read. If yours has a list at %s, add the row to it, "+
				"as a merge would replace it.", place)
		}
	}
}

// A wholeRow has all that a model would lose by getting a row: its reasoning, images, limits and prices.
type wholeRow struct {
	ID            string   `json:"id"`
	Name          string   `json:"name"`
	Reasoning     bool     `json:"reasoning"`
	Input         []string `json:"input"`
	ContextWindow int      `json:"contextWindow"`
	ContextTokens int      `json:"contextTokens"`
	MaxTokens     int      `json:"maxTokens,omitzero"`
	Cost          rowCost  `json:"cost"`
}

// A rowCost is in dollars a million tokens.
type rowCost struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
}

func newRowOf(model prune.Model, entry catalog.Entry, windowTokens int) wholeRow {
	prices := entry.Prices.Base
	row := wholeRow{
		ID: model.ID, Name: entry.Name, Reasoning: entry.Reasoning, Input: []string{"text"},
		ContextWindow: max(entry.WindowTokens, windowTokens), ContextTokens: windowTokens,
		MaxTokens: entry.MaxOutputTokens,
		Cost: rowCost{
			Input:      perMillionTokens(prices.Input),
			Output:     perMillionTokens(prices.Output),
			CacheRead:  perMillionTokens(cmp.Or(prices.CacheRead, prices.Input)),
			CacheWrite: perMillionTokens(prices.CacheWrite),
		},
	}
	if entry.TakesImages {
		row.Input = append(row.Input, "image")
	}
	return row
}

// perMillionTokens rounds to a billionth of a dollar, so that 0.3 is not written as 0.30000000000000004.
func perMillionTokens(price float64) float64 { return math.Round(price*1e15) / 1e9 }
