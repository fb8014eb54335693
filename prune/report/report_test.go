package report

import (
	"testing"

	"prunectl/prune"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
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
	const key, cron, chat = "agent:main:main", "[cron:1a2b Digest] Go", "[Telegram Ann] Hi"
	for _, c := range []struct {
		found   *store.Session
		opening string
		want    Name
	}{
		{&store.Session{Label: "Family", Key: key, Current: true}, cron, Name{Text: "Family"}},
		{&store.Session{Key: "agent:main:cron:1a2b"}, cron, Name{Job: "cron:Digest"}},
		{&store.Session{Key: key, Current: true}, cron, Name{Text: key}},
		{&store.Session{Key: key}, "Hi", Name{Text: "earlier " + key}},
		{&store.Session{}, chat, Name{Job: "chat:telegram"}},
		{&store.Session{RelativePath: "a.jsonl", Named: true}, cron, Name{Text: "a.jsonl"}},
		{&store.Session{RelativePath: "a.jsonl"}, "Hi", Name{Text: "a.jsonl"}},
	} {
		s := fixture.Load(t, sessiontest.New("s").User(c.opening).Say("Yes"))
		s.Found = c.found
		check.Same(t, "name", NameOf(s), c.want)
	}
}
