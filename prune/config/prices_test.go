package config

import (
	"testing"

	"prunectl/prune"
)

const modelsJSON = "home/agents/main/agent/models.json"

// priced is a setup for a command that shows money, on a session that used opus.
func priced(s setup) setup {
	s.options.ReadsPrices = true
	s.session.Uses = []Use{{Model: opus}}
	return s
}

func providersWith(cost string) string {
	return `providers: {anthropic: {apiKey: "` + secret + `", models: [{id: "claude-opus-4-5", cost: ` + cost + `}]}}`
}

func perMillion(input, output, read, write float64) prune.Usage {
	return prune.Usage{Input: input / 1e6, Output: output / 1e6, CacheRead: read / 1e6, CacheWrite: write / 1e6}
}

func TestSourcesOfAPriceInOrder(t *testing.T) {
	s := priced(setup{config: oauth, files: texts{}})
	want := func(input float64, source string) {
		t.Helper()
		prices, isPriced := s.resolve(t).Price(opus)
		same(t, "is priced", isPriced, source != "")
		same(t, "source", prices.Source, source)
		same(t, "input", prices.Value.Base.Input, input/1e6)
	}
	want(0, "")
	s.files[modelsJSON] = "{" + providersWith("{input: 1, output: 9}") + "}"
	want(1, modelsJSON)
	s.config = "models: {" + providersWith("{input: 0, output: 0, cacheRead: 0, cacheWrite: 0}") + "}"
	want(1, modelsJSON)
	s.config = "models: {" + providersWith("{input: 2, output: 9}") + "}"
	want(2, "home/openclaw.json")
	s.files[ProjectFile] = "prices:\n  anthropic/claude-opus-4-5: 3,9"
	want(3, ProjectFile)
	s.flags = texts{"price": "Anthropic/Claude-Opus-4-5=0,0"}
	want(0, SourceFlag)
}

func TestWaysToWriteAPrice(t *testing.T) {
	for _, written := range []string{
		"\n  anthropic/claude-opus-4-5: 5, 25, 0.5, 6.25",
		"\n  anthropic/claude-opus-4-5: [5, 25, 0.5, 6.25]",
		"\n  anthropic/claude-opus-4-5: {input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25}",
		"\n  - anthropic/claude-opus-4-5=$5,$25,$0.50,$6.25",
	} {
		prices, _ := priced(setup{files: texts{ProjectFile: "prices:" + written}}).resolve(t).Price(opus)
		same(t, written, prices.Value.Base, perMillion(5, 25, 0.5, 6.25))
	}
}

func TestAUsersPriceOfNothingIsMeant(t *testing.T) {
	for _, written := range []string{"5,25,0", "{input: 5, output: 25, cacheRead: 0}"} {
		s := priced(setup{files: texts{ProjectFile: "prices:\n  anthropic/claude-opus-4-5: " + written}})
		prices, _ := s.resolve(t).Price(opus)
		same(t, written, prices.Value.Base, perMillion(5, 25, 0, 5))
	}
}

func TestTiers(t *testing.T) {
	prices, _ := priced(setup{config: "models: {" + providersWith(`{tieredPricing: [
		{range: [500001], input: 4, output: 8}, {range: [0, 272001], input: 1, output: 2},
		{range: [272001, 500001], input: 2, output: 3, cacheRead: 0.2}]}`) + "}"}).resolve(t).Price(opus)
	same(t, "prices", prices.Value, prune.Prices{Base: perMillion(1, 2, 1, 1), Tiers: []prune.Tier{
		{AboveTokens: 272_000, Prices: perMillion(2, 3, 0.2, 2)},
		{AboveTokens: 500_000, Prices: perMillion(4, 8, 4, 4)},
	}})
}

func TestAMalformedPriceNamesItsSource(t *testing.T) {
	for _, price := range []string{"a/b", "a/b=5", "b=5,25", "a/b=5,-25", "a/b=5,NaN", "a/b=5,Inf", "a/b=1,2,3,4,5",
		"a/b=5,,1"} {
		shows(t, setup{flags: texts{"price": price}}.failure(t), "PROVIDER/MODEL=INPUT,OUTPUT")
	}
	for _, price := range []string{"-5,25", "", "{input: 5}", "{input: 5, output: 25, read: 1}"} {
		shows(t, setup{files: texts{ProjectFile: "prices:\n  a/b: " + price}}.failure(t), ProjectFile, "a/b")
	}
	for _, cost := range []string{
		"{input: -5}", `{input: "` + secret + `"}`, "{input: {}}", "5", "{tieredPricing: [{input: 1}]}",
		"{tieredPricing: [{range: [0], output: -1}]}",
	} {
		inConfig := setup{config: "models: {" + providersWith(cost) + "}"}
		shows(t, priced(inConfig).failure(t), "openclaw.json: models.providers.anthropic.models[0].cost")
		inAgent := setup{files: texts{modelsJSON: "{" + providersWith(cost) + "}"}}
		shows(t, priced(inAgent).failure(t), "models.json: providers.anthropic.models[0].cost")

		// It stops no command that has no use for it.
		for _, s := range []setup{inConfig, inAgent} {
			s.resolve(t)
			s.flags = texts{"recorded-only": "true"}
			same(t, "recorded only", priced(s).resolve(t).RecordedOnly, true)
		}
		inAgent.options.ReadsPrices = true
		inAgent.resolve(t)
	}
	torn := setup{files: texts{modelsJSON: `{providers: {a: {apiKey: "` + secret}}
	shows(t, priced(torn).failure(t), "models.json", "--recorded-only")
}
