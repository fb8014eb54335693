package prune

import "testing"

func TestWindows(t *testing.T) {
	for model, want := range map[string][2]int{
		"claude-opus-4-6": {1_048_576, 1_000_000}, "anthropic/claude-sonnet-4.6": {1_048_576, 1_000_000},
		"claude-opus-5-1": {1_000_000, 1_000_000}, "claude-opus-4-5-20251101": {200_000, 200_000},
		"gemini-2.5-flash": {1_048_576, 1_048_576}, "gpt-5.4": {272_000, 1_050_000}, "gpt-5.4-mini": {400_000, 400_000},
		"gpt-5.6": {1_050_000, 272_000}, "gpt-6": {272_000, 272_000}, "qwen3": {200_000, 200_000},
	} {
		for i, release := range Releases {
			if got, _ := release.WindowTokens(model); got != want[i] {
				t.Errorf("%s in %s: got %d, want %d", model, release.Name, got, want[i])
			}
		}
	}
}

func TestEligibleProviders(t *testing.T) {
	for model, want := range map[Model][2]bool{
		{"anthropic-vertex", "claude-opus-4-5", ""}:            {true, true},
		{"amazon-bedrock", "us.anthropic.claude-opus-4-6", ""}: {true, true},
		{"amazon-bedrock", "amazon.nova-pro", ""}:              {false, false},
		{"minimax", "MiniMax-M2.1", "anthropic-messages"}:      {true, true},
		{"google", "gemini-3-pro", "google-generative-ai"}:     {true, true},
		{"google", "gemini-1.5-flash", "google-generative-ai"}: {false, false},
		{"openrouter", "deepseek/deepseek-v3", ""}:             {true, true},
		{"openrouter", "z-ai/glm-5", ""}:                       {false, true},
		{"openai", "gpt-5.4", "openai-responses"}:              {false, true},
		{"ollama", "qwen3", "ollama"}:                          {false, false},
	} {
		for i, release := range Releases {
			if got := release.Prunes(model, Endpoint{}); got != want[i] {
				t.Errorf("%s in %s: got %t", model, release.Name, got)
			}
		}
	}
}

func TestEligibilityThatDependsOnTheEndpoint(t *testing.T) {
	openAI, other := Model{"openai", "gpt-5.4", "openai-responses"}, Model{"local", "qwen3", "openai-completions"}
	optedIn, november := Endpoint{TakesCacheKey: new(true)}, Version{2026, 11, 10}
	for _, c := range []struct {
		version  Version
		model    Model
		endpoint Endpoint
		want     bool
	}{
		{Version{2026, 9, 5}, openAI, Endpoint{}, false},
		{September, openAI, Endpoint{Host: "api.openai.com"}, true},
		{September, openAI, Endpoint{Host: "proxy.example"}, false},
		{September, other, optedIn, false},
		{november, other, optedIn, true},
		{november, other, Endpoint{}, false},
		{november, Model{"ollama", "qwen3", "ollama"}, optedIn, false},
	} {
		if got := ReleaseOf(c.version).Prunes(c.model, c.endpoint); got != c.want {
			t.Errorf("%s at %+v in %s: got %t", c.model, c.endpoint, c.version, got)
		}
	}
}

// The lists are what the releases answered.
func TestModelsThatDropThinking(t *testing.T) {
	for model, want := range map[string][2]bool{
		"claude-3-5-sonnet": {true, true}, "claude-opus-4-1": {false, true}, "claude-opus-4-5-20251101": {false, false},
		"claude-sonnet-4-5": {false, true}, "claude-sonnet-4.6": {false, false}, "claude-opus-5": {true, false},
		"claude-opus-4-9": {false, true}, "claude-5-sonnet": {false, true}, "claude-mythos-preview": {true, false},
		"gpt-5.4": {false, false},
	} {
		for i, release := range Releases {
			if got := release.DropsThinking(model); got != want[i] {
				t.Errorf("%s in %s: got %t", model, release.Name, got)
			}
		}
	}
}
