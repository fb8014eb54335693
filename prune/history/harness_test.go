package history_test

import (
	"flag"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/entrytest"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

type (
	object  = entrytest.Object
	entries = []entrytest.Entry
)

var (
	user, reply, result = entrytest.User, entrytest.Reply, entrytest.Result
	call, thinking      = entrytest.Call, entrytest.Thinking
	compaction, id      = entrytest.Compaction, entrytest.ID
	newConversation     = entrytest.NewConversation

	july, september = prune.ReleaseOf(prune.July), prune.ReleaseOf(prune.September)
	wide            = prune.Route{WindowTokens: 200_000}

	claude      = entrytest.Claude
	oldClaude   = prune.Model{Provider: "anthropic", ID: "claude-3-5-sonnet", API: "anthropic-messages"}
	openRouter  = prune.Model{Provider: "openrouter", ID: "deepseek/deepseek-v3", API: "openai-completions"}
	responses   = prune.Model{Provider: "openai", ID: "gpt-5.4", API: "openai-responses"}
	openAI      = prune.Model{Provider: "openai", ID: "gpt-4o", API: "openai-completions"}
	completions = prune.Model{Provider: "local", ID: "qwen3", API: "openai-completions"}
	google      = prune.Model{Provider: "google", ID: "gemini-3-pro", API: "google-generative-ai"}
	ollama      = prune.Model{Provider: "ollama", ID: "qwen3", API: "ollama"}

	mirror = reply("delivered").From(prune.Model{Provider: "openclaw", ID: "delivery-mirror"})
	note   = entrytest.Of("custom_message", object{"customType": "note", "content": "noted"})
)

func reset(keepsFrom int) entrytest.Entry {
	return entrytest.Of("reset", object{"firstKeptEntryId": id(keepsFrom)})
}

func unbilled(e entrytest.Entry) entrytest.Entry {
	return e.With("usage", object{"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 0})
}

// sketch writes messages as "U:hi A:think+call R:text", and any other role by its name.
func sketch(c *history.Conversation, messages []*prune.Message) string {
	initials := map[prune.Role]string{prune.RoleUser: "U:", prune.RoleAssistant: "A:", prune.RoleToolResult: "R:"}
	names := map[prune.BlockKind]string{prune.Thinking: "think", prune.ToolCall: "call", prune.Image: "image"}
	var all []string
	for _, m := range messages {
		if !m.Role.HasContent() {
			all = append(all, string(m.Role))
			continue
		}
		blocks := make([]string, len(m.Blocks))
		for i := range m.Blocks {
			blocks[i] = names[m.Blocks[i].Kind]
			if blocks[i] == "" {
				blocks[i] = c.Texts.Of(&m.Blocks[i])
			}
		}
		all = append(all, initials[m.Role]+strings.Join(blocks, "+"))
	}
	return strings.Join(all, " ")
}

// next sketches the history of the next request to a model.
func next(t *testing.T, release *prune.Release, model prune.Model, given ...entrytest.Entry) string {
	t.Helper()
	c := newConversation(t, release, given...)
	return sketch(c, c.NewBuilder(0).Next(model, wide).Messages)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\ngot  %v\nwant %v", what, got, want)
	}
}

// A rule is some entries, and the history that they give on the Anthropic route. september is set where it differs.
type rule struct {
	name            string
	given           entries
	want, september string
}

func check(t *testing.T, rules []rule) {
	t.Helper()
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			equal(t, "2026.7", next(t, july, claude, r.given...), r.want)
			if r.september == "" {
				r.september = r.want
			}
			equal(t, "2026.9", next(t, september, claude, r.given...), r.september)
		})
	}
}
