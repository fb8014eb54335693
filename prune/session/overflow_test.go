package session_test

import (
	"testing"

	"prunectl/prune/config"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func TestAnOverflowStatesTheWindow(t *testing.T) {
	failed := func(why string) *sessiontest.Builder {
		b := sessiontest.New("s")
		b.Model = "claude-haiku-4-5"
		return b.User("Go").Fail(why)
	}
	stated := func() *sessiontest.Builder { return failed("prompt is too long: 90000 tokens > 80000 maximum") }
	const row = `models: {providers: {anthropic: {models: [{id: "claude-haiku-4-5", contextWindow: 60000}]}}}`
	for name, c := range map[string]struct {
		b      *sessiontest.Builder
		config string
		want   int
	}{
		"above the record":        {stated(), "", 80_000},
		"below the config":        {stated(), row, 60_000},
		"the latest":              {stated().Fail("maximum context length is 85000 tokens"), "", 85_000},
		"the latest to state one": {stated().Fail("Context overflow"), "", 80_000},
		"a later prompt as large": {stated().Say("Done").Bill(80_000, 0, 0, 1), "", 80_000},
		"a later prompt larger":   {stated().Say("Done").Bill(80_001, 0, 0, 1), "", 70_000},
		"larger on another model": {
			stated().Say("Done").Bill(80_001, 0, 0, 1).Set("message.model", "other"), "", 80_000,
		},
		"of another model":       {stated().Set("message.model", "other"), "", 70_000},
		"on an abandoned branch": {stated().Say("Done").From(2), "", 80_000},
		"an absurd one":          {failed("context window: 7"), "", 70_000},
	} {
		files := fixture.Installed(c.config, c.b)
		files[fixture.Sessions+"sessions.json"] = `{"k": {"sessionId": "a", "contextTokens": 70000,
			"modelProvider": "anthropic", "model": "claude-haiku-4-5"}}`
		s := files.Load(t)
		window := s.Window(s.Config.Model)
		check.Same(t, name, window.Value, c.want)
		check.Same(t, name+", source", window.Source == config.SourceOverflow, c.want >= 80_000)
	}
}
