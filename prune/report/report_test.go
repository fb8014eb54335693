package report

import (
	"testing"

	"prunectl/prune"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/store"
)

func TestLargestPutsTheEarlierOfEqualsFirst(t *testing.T) {
	words := []string{"bb", "a", "cccc", "dd", "eee"}
	var got []string
	for _, word := range Largest(words, 3, func(word *string) int { return len(*word) }) {
		got = append(got, *word)
	}
	check.Same(t, "largest", got, []string{"cccc", "eee", "bb"})
}

func TestAFateIsThatOfTheStrongestAction(t *testing.T) {
	for actions, want := range map[prune.Actions]Fate{
		0: Kept, prune.ReplaceMedia: Replaced, prune.ReplaceImage | prune.Cap: Capped,
		prune.Cap | prune.SoftTrim: Trimmed, prune.SoftTrim | prune.HardClear: Cleared,
	} {
		check.Same(t, "fate", FateOf(actions), want)
	}
}

func TestASuggestedCommandQuotesValuesAndKeepsFlagsReadable(t *testing.T) {
	commands := NewCommands([]string{"--deny=web_*"}, []string{"my logs"}, nil)
	check.Same(t, "command", commands.OnAll("cost", "--by=day"), "prunectl cost 'my logs' --deny='web_*' --by=day")
}

func TestOnlyACommandThatPricesRepeatsTheCacheLife(t *testing.T) {
	commands := NewCommands([]string{"--cache-life=1h", "--ttl=5m"}, nil, nil)
	check.Same(t, "tune", commands.OnAll("tune"), "prunectl tune --cache-life=1h --ttl=5m")
	check.Same(t, "stats", commands.OnAll("stats"), "prunectl stats --ttl=5m")
}

func TestASessionIsCalledByItsFileOnlyAsALastResort(t *testing.T) {
	for want, s := range map[string]*store.Session{
		"Family":                  {Label: "Family", Key: "agent:main:main", Current: true},
		"agent:main:main":         {Key: "agent:main:main", Current: true, RelativePath: "a.jsonl"},
		"earlier agent:main:main": {Key: "agent:main:main", RelativePath: "a.jsonl"},
		"a.jsonl":                 {RelativePath: "a.jsonl"},
	} {
		if got := NameOf(s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
