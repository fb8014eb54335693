package catalog

import (
	"math"
	"strings"
	"testing"

	"prunectl/prune"
)

// haiku is as Bedrock spells it.
const haiku = "claude-haiku-4-5-20251001-v1:0"

func model(name string) prune.Model {
	provider, id, _ := strings.Cut(name, "/")
	return prune.Model{Provider: provider, ID: id}
}

func nameOf(entry Entry, found bool) string {
	if !found {
		return ""
	}
	return entry.Provider + "/" + entry.ID
}

func TestLookup(t *testing.T) {
	const opus = "anthropic/claude-opus-4-5-20251101"
	for asked, want := range map[string]string{
		// The provider's own entry comes first.
		"anthropic/claude-opus-4-5":                          opus,
		"openrouter/anthropic/claude-opus-4.5":               "openrouter/anthropic/claude-opus-4.5",
		"openrouter/openai/gpt-4o":                           "openrouter/openai/gpt-4o",
		"openrouter/openai/gpt-4o-2024-05-13":                "openrouter/openai/gpt-4o-2024-05-13",
		"openrouter/openai/gpt-4o:nitro":                     "openrouter/openai/gpt-4o",
		"google-gemini-cli/gemini-2.5-flash":                 "gemini/gemini-2.5-flash",
		"bailian/deepseek-v4-flash":                          "alibaba-singapore/deepseek-v4-flash",
		"bailian/deepseek-v4-flash-0731":                     "alibaba-singapore/deepseek-v4-flash-0731",
		"amazon-bedrock/global.anthropic.claude-opus-4-6-v1": "bedrock/us.anthropic.claude-opus-4-6-v1",
		"amazon-bedrock/anthropic." + haiku:                  "bedrock/us.anthropic." + haiku,
		"amazon-bedrock/eu.anthropic.claude-sonnet-5":        "bedrock-europe/eu.anthropic.claude-sonnet-5",
		// Then the maker's, also where the provider lists the model at 0.
		"my-proxy/Anthropic/Claude-Opus-4.5":        opus,
		"github-copilot/claude-opus-4.5":            opus,
		"anthropic-vertex/claude-opus-4-5@20251101": opus,
		"ollama/kimi-k2.5:cloud":                    "moonshot/kimi-k2.5",
		"house/gpt-5.2-2025-12-11":                  "openai/gpt-5.2",
		"house/grok-4.3-0709":                       "xai/grok-4.3",
		// Then a reseller's.
		"deepseek/deepseek-chat":    "openrouter/deepseek/deepseek-chat",
		"ollama/gpt-oss:120b-cloud": "openrouter/openai/gpt-oss-120b",
		// A neighbour is no match.
		"anthropic/claude-opus-5.5":    "",
		"anthropic/claude-opus":        "",
		"deepseek/deepseek-v4.1-flash": "",
		"openai/gpt-5.2-mini":          "",
		"openrouter/z-ai/glm-5.2:free": "",
		"house/":                       "",
	} {
		if got := nameOf(Lookup(model(asked))); got != want {
			t.Errorf("%s: got %q, want %q", asked, got, want)
		}
	}
}

// The prices are from the providers' own pages, in dollars a million.
func TestReadsAndWritesAreToldApart(t *testing.T) {
	for name, want := range map[string][4]float64{
		"anthropic/claude-opus-4-5": {5, 25, 0.5, 6.25},
		"google/gemini-2.5-flash":   {0.3, 2.5, 0.03, 0},
		"zai/glm-4.7":               {0.6, 2.2, 0.11, 0},
		"minimax/MiniMax-M2.1":      {0.3, 1.2, 0.03, 0.375},
		"openai/gpt-5.5-pro":        {30, 180, 0, 0},
	} {
		entry, _ := Lookup(model(name))
		base := entry.Prices.Base
		for i, got := range []float64{base.Input, base.Output, base.CacheRead, base.CacheWrite} {
			if math.Abs(got*1e6-want[i]) > 1e-9 {
				t.Errorf("%s: got %v a token, want %v a million", name, base, want)
			}
		}
	}
}

func TestEveryRowIsWhole(t *testing.T) {
	for _, rows := range rowsByKey() {
		for _, r := range rows {
			entry := r.entry()
			if base := entry.Prices.Base; base.Input <= 0 || base.CacheRead >= base.Input || entry.WindowTokens <= 0 {
				t.Errorf("%+v", entry)
			}
		}
	}
}

func TestARouterHasNoOtherSellersPrice(t *testing.T) {
	if entry, found := Lookup(model("openrouter/openrouter/auto")); found {
		t.Errorf("got %+v", entry)
	}
}

func TestIsFree(t *testing.T) {
	for name, want := range map[string]bool{
		"ollama/gpt-oss:20b": true, "LMStudio/x": true, "vllm/x": true, "openrouter/z-ai/glm-5.2:free": true,
		"llama.cpp/gpt-oss-120b": true, "ollama-local/qwen3-32b": true, "ollama-cloud/glm-5": false,
		"ollama/qwen3.5:cloud": false, "ollama/gpt-oss:120b-cloud": false, "openrouter/z-ai/glm-5.2": false,
	} {
		if IsFree(model(name)) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func TestSmall(t *testing.T) {
	for asked, want := range map[string]string{
		"anthropic/claude-opus-4-5":                     "anthropic/claude-haiku-4-5",
		"openrouter/anthropic/claude-opus-4.5":          "openrouter/anthropic/claude-haiku-4.5",
		"github-copilot/claude-opus-4.5":                "github-copilot/claude-haiku-4.5",
		"google/gemini-3-pro-preview":                   "google/gemini-3-flash-preview",
		"amazon-bedrock/global.anthropic.claude-opus-5": "amazon-bedrock/global.anthropic." + haiku,
		"my-proxy/claude-opus-4-5":                      "",
	} {
		if got := nameOf(Small(model(asked))); got != want {
			t.Errorf("%s: got %q, want %q", asked, got, want)
		}
	}
}

func TestKnowsProvider(t *testing.T) {
	for name, want := range map[string]bool{"Anthropic": true, "google": true, "ollama": true, "acme": false,
		"": false} {
		if KnowsProvider(name) != want {
			t.Errorf("%q: want %t", name, want)
		}
	}
	for _, other := range otherNames {
		if !KnowsProvider(other.seller) {
			t.Errorf("the catalogue has no provider %s", other.seller)
		}
	}
}
