package catalog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
)

const (
	bedrock       = "bedrock"
	bedrockEurope = "bedrock-europe"
)

// otherNames has what OpenClaw and its users call the catalogue's providers, where that differs.
var otherNames = []struct {
	seller string
	names  []string
}{
	{"alibaba-singapore", []string{"alibaba", "bailian", "dashscope", "modelstudio", "qwen"}},
	{"anthropic", []string{"claude-cli"}},
	{"azure", []string{"azure-openai", "azure-openai-responses", "microsoft-foundry"}},
	{bedrock, []string{"amazon-bedrock"}},
	{"copilot", []string{"github-copilot"}},
	{"gemini", []string{"google", "google-gemini-cli"}},
	{"kimi-coding", []string{"kimi"}},
	{"minimax", []string{"minimax-portal"}},
	{"minimax-china", []string{"minimax-cn"}},
	{"moonshot", []string{"moonshotai"}},
	{"openai", []string{"codex", "openai-codex"}},
	{"opencode-zen", []string{"opencode"}},
	{"vercel", []string{"vercel-ai-gateway"}},
	{"vertexai", []string{"google-vertex"}},
	{"zai", []string{"z-ai", "z.ai"}},
}

// makers has the providers that sell their own models, by how the names of those start.
var makers = []struct {
	prefix  string
	sellers []string
}{
	{"claude", []string{"anthropic"}},
	{"deepseek", []string{"deepseek"}},
	{"gemini", []string{"gemini", "vertexai"}},
	{"glm", []string{"zai", "zhipu"}},
	{"gpt", []string{"openai"}},
	{"grok", []string{"xai"}},
	{"kimi", []string{"moonshot"}},
	{"minimax", []string{"minimax"}},
	{"moonshot", []string{"moonshot"}},
	{"o3", []string{"openai"}},
	{"o4", []string{"openai"}},
	{"qwen", []string{"alibaba-singapore"}},
}

// largestResellers come before the others, as they mostly pass on the maker's price.
var largestResellers = []string{"openrouter", "vercel"}

// sellerOf returns the catalogue's name for a model's provider.
func sellerOf(model prune.Model) string {
	seller := strings.ToLower(model.Provider)
	for _, other := range otherNames {
		if slices.Contains(other.names, seller) {
			seller = other.seller
		}
	}
	if region, _ := splitBedrockID(model.ID); seller == bedrock && region == "eu." {
		return bedrockEurope
	}
	return seller
}

func makersOf(name string) []string {
	for _, maker := range makers {
		if strings.HasPrefix(name, maker.prefix) {
			return maker.sellers
		}
	}
	return nil
}

// plainName reduces an id to what names the model on any route, in lower case and with dashes for dots.
func plainName(id string) string {
	name := strings.ToLower(strings.TrimSpace(id[strings.LastIndex(id, "/")+1:]))
	_, name = splitBedrockID(name)
	if onBedrock, found := strings.CutPrefix(name, "anthropic."); found {
		name, _, _ = strings.Cut(onBedrock, "-v") // What follows is Bedrock's own version, as in -v1:0.
	}
	// These choose a route to the model. Ollama writes a size before its one, as in gpt-oss:120b-cloud.
	if model, tag, found := strings.Cut(name, ":"); found {
		if size, isSized := strings.CutSuffix(tag, "-cloud"); isSized {
			name = model + "-" + size
		} else if tag == "cloud" || tag == "nitro" || tag == "floor" {
			name = model
		}
	}
	return strings.ReplaceAll(strings.ReplaceAll(name, ".", "-"), "@", "-")
}

// splitBedrockID cuts the region, with its dot, off an id such as us.anthropic.claude-opus-5.
func splitBedrockID(id string) (region, rest string) {
	id = id[strings.LastIndex(id, "/")+1:]
	start := max(0, strings.Index(id, "anthropic."))
	return id[:start], id[start:]
}

// inRegionOf returns a Bedrock id in the region of another, since an account may be held to one.
func inRegionOf(other, id string) string {
	wanted, _ := splitBedrockID(other)
	region, rest := splitBedrockID(id)
	return cmp.Or(wanted, region) + rest
}

func withoutDate(name string) string { return withoutSuffix(name, "-20060102", "-2006-01-02") }

func withoutMonthAndDay(name string) string { return withoutSuffix(name, "-0102", "-01-02") }

// withoutSuffix cuts a time in one of some layouts off the end of a name.
func withoutSuffix(name string, layouts ...string) string {
	for _, layout := range layouts {
		start := len(name) - len(layout)
		if start <= 0 || name[start] != '-' {
			continue
		}
		if _, err := time.Parse(layout, name[start:]); err == nil {
			return name[:start]
		}
	}
	return name
}
