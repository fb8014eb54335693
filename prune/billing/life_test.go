package billing_test

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

const day = 24 * time.Hour

func TestEachRouteHasItsOwnCache(t *testing.T) {
	for id, minutes := range map[string]time.Duration{
		"claude-opus-4-5": 5, "gpt-4o": 10, "openai/gpt-5.4-mini": 10, "gpt-5.6": 30, "gpt-6": 30, "gpt-oss-120b": 5,
		"deepseek-v4-pro": 360, "GLM-4.7": 10, "kimi-k2": 10, "MiniMax-M2.5": 5,
	} {
		check.Same(t, id, billing.CacheOf(prune.Model{ID: id}).UsualLife, minutes*time.Minute)
	}
	for model, want := range map[prune.Model]bool{
		{Provider: "anthropic", ID: "claude-opus-4-5"}:                               true,
		{Provider: "proxy", ID: "claude-opus-4-5", API: "anthropic-messages"}:        true,
		{Provider: "proxy", ID: "claude-opus-4-5", API: "openai-completions"}:        false,
		{Provider: "amazon-bedrock", ID: "us.anthropic.claude-opus-4-5-20251101-v1"}: true,
		{Provider: "amazon-bedrock", ID: "us.anthropic.claude-sonnet-4-20250514-v1"}: false,
		{Provider: "minimax", ID: "MiniMax-M2.5", API: "anthropic-messages"}:         false,
	} {
		check.Same(t, fmt.Sprint(model), billing.CacheOf(model).TakesRetention, want)
	}
}

// probed starts after a wait, and has a turn for each share, which reads that much of the prompt before.
// Its bills have the prices of the five-minute cache.
func probed(model string, wait, gap time.Duration, shares ...float64) *sessiontest.Builder {
	b := sessiontest.New("s").Wait(wait)
	b.Model = model
	b.User(fixture.Tokens(5000))
	for i, share := range append([]float64{0}, shares...) {
		read, written := 10_000*share, 10_000*(1-share)
		fixture.Chat(b, 1, gap*time.Duration(min(i, 1))).Bill(0, read, written, 0).
			Price(0, read*1e-7, written*1.25e-6, 0)
	}
	return b
}

func TestCacheLife(t *testing.T) {
	const gap, short, long = 10 * time.Minute, billing.ShortLife, billing.LongLife
	onClaude := func(gap time.Duration, shares ...float64) *sessiontest.Builder {
		return probed(claude, 0, gap, shares...)
	}
	stated := func(b *sessiontest.Builder) *sessiontest.Builder { return b.Set("message.usage.cacheWrite1h", 0) }
	for name, c := range map[string]struct {
		b      *sessiontest.Builder
		config string
		flags  []string
		life   time.Duration
		source billing.LifeSource
	}{
		"three hits after a gap": {b: onClaude(gap, 0.9, 1, 1), life: long, source: billing.LifeFromBills},
		"two are too few":        {b: onClaude(gap, 1, 1), life: short},
		"as many misses":         {b: onClaude(gap, 1, 1, 1, 0, 0, 0), life: short},
		"under 90% is no hit":    {b: onClaude(gap, 0.89, 0.89, 0.89), life: short, source: billing.LifeFromBills},
		"gaps near five minutes": {b: onClaude(5*time.Minute+20*time.Second, 1, 1, 1), life: short},
		"gaps over an hour": {
			b: onClaude(61*time.Minute, 0), config: longRetention, life: long, source: billing.LifeFromConfig,
		},
		"gaps outrank the config": {
			b: onClaude(gap, 0), config: longRetention, life: short, source: billing.LifeFromBills,
		},
		"the usage outranks the gaps": {
			b: stated(onClaude(gap, 1, 1, 1, 0.9)), life: short, source: billing.LifeFromBills,
		},
		"the flag outranks all": {
			b: stated(onClaude(gap, 0)), flags: []string{"cache-life=1h"}, life: long, source: billing.LifeFromFlag,
		},

		"misses never shorten another cache": {b: probed("deepseek", 0, gap, 1, 0, 0, 0, 0), life: 6 * time.Hour},
		"hits lengthen it": {
			b: probed("glm", 0, 2*time.Hour, 1, 1, 1), life: 6 * time.Hour, source: billing.LifeFromBills,
		},
		"but not to beyond their gaps": {
			b: probed("glm", 0, 20*time.Minute, 1, 1, 1), life: 30 * time.Minute, source: billing.LifeFromBills,
		},
		"and the config does not": {b: probed("glm", 0, gap), config: longRetention, life: 10 * time.Minute},
	} {
		account := fixture.Installed(c.config, c.b).Load(t, c.flags...).Book().Accounts[0]
		life, source := account.LatestLife(&account.Models[0])
		check.Same(t, name, life, c.life)
		check.Same(t, name+", source", source, c.source)
	}
}

func TestACacheIsJudgedOverAllSessions(t *testing.T) {
	const gap = 2 * time.Hour
	book := bookOf(t, probed("glm", 0, gap, 1), probed("glm", day, gap, 1, 1), probed("glm", 2*day, 0))
	check.Same(t, "life", book.Accounts[2].Bills[0].Life, 6*time.Hour)
}

func TestOnlyTheDaysOnTheOneHourCacheAreCorrected(t *testing.T) {
	const gap = 20 * time.Minute
	book := bookOf(t,
		probed(claude, 0, gap), probed(claude, day, gap, 0, 0),
		probed(claude, 2*day, gap, 1, 1), probed(claude, 3*day, gap), probed(claude, 4*day, gap, 0),
		probed(claude, 5*day, gap, 1),
		probed(claude, 6*day, gap, 0, 0, 0), probed(claude, 7*day, gap, 1),
	)
	var isLong []bool
	for _, account := range book.Accounts {
		isLong = append(isLong, account.Bills[0].Life == billing.LongLife)
	}
	check.Same(t, "days", isLong, []bool{false, false, true, true, true, true, false, false})
	// Five prompts of 10,000 tokens are written on those four days, at $2 a million for $1.25.
	check.Near(t, "correction", book.Corrections.LongWrites, 5*10_000*0.75e-6)
}

func TestHeartbeatsThatMissDoNotShortenClaudesCache(t *testing.T) {
	b := probed(claude, 0, 20*time.Minute, 1, 1, 1)
	for range 5 {
		b.Wait(30*time.Minute).Heartbeat().Bill(0, 0, 10_000, 0)
	}
	check.Same(t, "life", accountOf(t, b).Bills[0].Life, billing.LongLife)
}

func TestAPruneThatMissesDoesNotShortenTheCache(t *testing.T) {
	statement := fixture.Load(t, probed(claude, 0, 20*time.Minute, 1, 1, 1, 0, 0, 0, 0)).Statement()
	for i := 4; i < len(statement.Requests); i++ {
		statement.Requests[i].WasPruned = true
	}
	book := billing.NewBook([]*billing.Statement{statement}, func(int64) bool { return true })
	check.Same(t, "life", book.Accounts[0].Bills[0].Life, billing.LongLife)
}
