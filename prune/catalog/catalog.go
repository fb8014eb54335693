// Package catalog knows the list prices and limits of public models.
//
// Its tables are generated from Charm's catwalk, under the MIT licence in LICENSE.catwalk. They are read on first
// use, so a command that shows no money pays nothing for them.
package catalog

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune"
)

//go:generate go run generate.go charm.land/catwalk@v0.52.1

// Entry is a model as one provider sells it.
type Entry struct {
	Provider, ID, Name            string
	Prices                        prune.Prices
	WindowTokens, MaxOutputTokens int
	Reasoning, TakesImages        bool
}

// Lookup returns the entry of the model's own provider, else that of its maker, else a reseller's.
// The entry names its provider and model as the catalogue does.
func Lookup(model prune.Model) (Entry, bool) {
	name := plainName(model.ID)
	key := withoutDate(name)
	rows := rowsByKey()[key]
	if rows == nil {
		// The catalogue prices some snapshots such as -0731 on their own, so that kind of date is the last to go.
		rows = rowsByKey()[withoutMonthAndDay(key)]
	}
	// A router's name stands for whichever model it picks, so another seller's price says nothing of it.
	if key == "auto" {
		rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.provider != sellerOf(model) })
	}
	if len(rows) == 0 {
		return Entry{}, false
	}
	sellers := append([]string{sellerOf(model)}, makersOf(key)...)
	// A seller may list several snapshots. The one that was asked for comes first, and then the one with no date.
	distance := func(r row) int {
		switch plainName(r.id) {
		case name:
			return 0
		case key:
			return 1
		}
		return 2
	}
	best := slices.MinFunc(rows, func(a, b row) int {
		return cmp.Or(a.rankIn(sellers)-b.rankIn(sellers), distance(a)-distance(b),
			a.rankIn(largestResellers)-b.rankIn(largestResellers))
	})
	return best.entry(), true
}

// rankIn returns the place of the row's provider among some. Any other comes after them all.
func (r row) rankIn(providers []string) int {
	if i := slices.Index(providers, r.provider); i >= 0 {
		return i
	}
	return len(providers)
}

// IsFree reports whether a model costs nothing, because it runs locally or is a :free one.
func IsFree(model prune.Model) bool {
	id := strings.ToLower(model.ID)
	switch strings.ToLower(model.Provider) {
	case "lmstudio", "lm-studio", "vllm", "sglang", "llama.cpp", "llama-cpp", "llamacpp":
		return true
	case "ollama", "ollama-local":
		return !strings.Contains(id, "cloud")
	}
	return strings.HasSuffix(id, ":free")
}

// Small returns the small model of a model's provider.
// The entry names its provider and model as OpenClaw does, so that a config can hold them.
func Small(model prune.Model) (Entry, bool) {
	seller := sellerOf(model)
	id := smallModels()[seller]
	switch seller {
	case "anthropic":
		id = withoutDate(id)
	case bedrock, bedrockEurope:
		id = inRegionOf(model.ID, id)
	}
	entry, found := Lookup(prune.Model{Provider: model.Provider, ID: id})
	if !found {
		return Entry{}, false
	}
	entry.Provider = model.Provider
	entry.ID = id
	return entry, true
}

// KnowsProvider reports whether a name is that of a public provider, in the catalogue's spelling or in OpenClaw's.
func KnowsProvider(name string) bool {
	_, isListed := smallModels()[sellerOf(prune.Model{Provider: name})]
	return isListed || IsFree(prune.Model{Provider: name})
}
