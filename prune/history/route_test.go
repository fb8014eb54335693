package history_test

import (
	"testing"
	"time"

	"prunectl/prune"
)

func TestThinkingIsKeptByRoute(t *testing.T) {
	given := entries{
		user("1"), reply(thinking("a", "signed"), thinking("b", " "), "2"), user("3"), reply(thinking("c", "signed")),
	}
	const all = "U:1 A:think+think+2 U:3 A:think"
	for model, want := range map[prune.Model]string{
		openRouter: all, responses: all, openAI: all, completions: all, google: all,
		claude:    "U:1 A:think+2 U:3 A:think",
		oldClaude: "U:1 A:2 U:3 A:think",
		ollama:    "U:1 A:2 U:3 A:[assistant reasoning omitted]",
	} {
		for _, release := range prune.Releases {
			equal(t, model.String()+" in "+release.Name, next(t, release, model, given...), want)
		}
	}
}

func TestThinkingFromBeforeACompactionIsNoLongerSigned(t *testing.T) {
	thought := thinking("hm", "signed")
	given := entries{user("1"), reply(thought, "2"), compaction(2), user("3"), reply(thought, "4")}
	equal(t, "Claude", next(t, july, claude, given...), "compactionSummary U:1 A:2 U:3 A:think+4")
	equal(t, "at its very time", next(t, july, claude, compaction(99), reply(thought).After(-time.Second)),
		"compactionSummary A:think")
	equal(t, "Gemini", next(t, july, google, given...), "compactionSummary U:1 A:think+2 U:3 A:think+4")
}

func TestNeighboursAreMergedByRoute(t *testing.T) {
	given := entries{reply("1"), reply("2"), user("3"), user("4")}
	const none, opener = "A:1 A:2 U:3 U:4", "U:(session bootstrap) "
	for model, want := range map[prune.Model]string{
		openRouter: none, responses: none, openAI: none,
		completions: opener + "A:1+2 U:3+4", ollama: opener + "A:1+2 U:3+4",
		google: opener + "A:1+2 U:3 U:4",
		claude: "A:1+2 U:3+4",
	} {
		for _, release := range prune.Releases {
			equal(t, model.String()+" in "+release.Name, next(t, release, model, given...), want)
		}
	}
}
