package prune

import (
	"slices"
	"strings"
	"sync"
)

// bundledProviders are the providers of text models that OpenClaw knows the way to.
const bundledProviders = `
	amazon-bedrock amazon-bedrock-mantle anthropic anthropic-vertex arcee azure-openai-responses byteplus cerebras
	chutes claude-cli cloudflare-ai-gateway codex dashscope deepinfra deepseek fireworks github-copilot google
	google-gemini-cli google-vertex groq huggingface kilocode kimi kimi-coding litellm lmstudio microsoft-foundry
	minimax minimax-portal mistral modelstudio moonshot novita nvidia ollama ollama-cloud openai opencode
	opencode-go openrouter qianfan qwen sglang stepfun synthetic together venice vercel-ai-gateway vllm volcengine
	xai xiaomi zai`

var bundledNames = sync.OnceValue(func() []string { return strings.Fields(bundledProviders) })

// IsBundledProvider reports whether a config may list a provider's models without giving its base URL.
func IsBundledProvider(name string) bool {
	return slices.Contains(bundledNames(), strings.ToLower(name))
}
