package history_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/entrytest"
)

func record(data object) entrytest.Entry { return entrytest.Custom("openclaw.cache-ttl", data) }

func soft(id string) object { return object{"key": "tool:" + id + ":1", "mode": "soft"} }

func marks(items ...any) entrytest.Entry {
	return record(object{"prunedToolResults": append([]any{}, items...)})
}

func delta(remove string, set ...any) entrytest.Entry {
	none := object{"set": []any{}, "remove": []any{}}
	return record(object{"cacheTtlDelta": object{
		"prunedToolResults": object{"set": append([]any{}, set...), "remove": []any{"tool:" + remove + ":1"}},
		"frozenToolResults": none, "ambiguousToolResultBaseKeys": none,
	}})
}

func hash(array string) string {
	sum := sha256.Sum256([]byte(array))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func TestTheRecordFollowsTheBranch(t *testing.T) {
	a, b := marks(soft("a")), delta("x", soft("b"))
	hardWithoutPlaceholder := object{"key": "tool:z:1", "mode": "hard"}
	for _, c := range []struct {
		name  string
		given entries
		want  string
		line  int
	}{
		{"a full entry replaces it", entries{a, b, marks(soft("c"))}, "c", 4},
		{"a delta adds", entries{a, b}, "a b", 3},
		{"and removes", entries{a, b, delta("a")}, "b", 4},
		{"removing first", entries{a, delta("a", soft("a"))}, "a", 3},
		{"a delta needs a full entry", entries{b}, "", 0},
		{"a clock or a compaction changes nothing", entries{a, record(object{"timestamp": 1}), compaction(2), b},
			"a b", 5},
		{"a reset empties it and closes the chain", entries{a, reset(2), b}, "", 0},
		{"a damaged full entry closes the chain", entries{a, marks(soft("c"), hardWithoutPlaceholder), b}, "a", 2},
		{"so does a damaged delta", entries{a, delta("a", hardWithoutPlaceholder), b}, "a", 2},
		{"and an entry of no kind", entries{a, record(object{}), b}, "a", 2},
		{"a full entry opens it again", entries{a, record(object{}), marks(), b}, "b", 5},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, line := newConversation(t, september, c.given...).Record()
			var ids []string
			for key := range got.Marks {
				ids = append(ids, key.CallID)
			}
			slices.Sort(ids)
			equal(t, "marks", strings.Join(ids, " "), c.want)
			equal(t, "line", line, c.line)
		})
	}
}

func TestOnlyAClockShowsThatPruningWasOn(t *testing.T) {
	equal(t, "an empty record", newConversation(t, september, marks()).PruningWasOn, false)
	equal(t, "a clock", newConversation(t, september, record(object{"timestamp": 1})).PruningWasOn, true)
}

func TestARequestIsMarkedWhenTheRecordGainsAMark(t *testing.T) {
	hard := object{"key": "tool:a:1", "mode": "hard", "placeholder": "gone"}
	c := newConversation(t, september,
		user("1"), marks(soft("a")), reply("2"), marks(soft("a")), reply("3"), marks(hard), reply("4"),
		delta("x", soft("b")), reply("5"))
	for i, want := range []bool{true, false, true, true} {
		equal(t, fmt.Sprint("request ", i), c.Requests[i].Marked, want)
	}
}

func TestSourceHashIsOfTheTextsAsAnArray(t *testing.T) {
	blocks := []prune.Block{prune.Written("a\n\"文\""), {Kind: prune.Image}, prune.Written("<b>")}
	equal(t, "texts", history.SourceHash(nil, blocks), hash(`["a\n\"文\"","<b>"]`))
	equal(t, "none", history.SourceHash(nil, nil), hash(`[]`))
}

func TestResultsThatTheRecordDoesNotListWereNeverSent(t *testing.T) {
	sent := func(id string, line int, text string) object {
		return object{
			"key": fmt.Sprintf("tool:%s:%d", id, entrytest.Time(line)), "sourceHash": hash(`["` + text + `"]`),
		}
	}
	c := newConversation(t, september,
		user("1"), reply(call("a"), call("b"), call("c"), call("d")),
		result("a", "listed"), result("b", "changed"), result("c", "unlisted"), result("d", "marked"),
		record(object{
			"prunedToolResults": []any{object{"key": fmt.Sprint("tool:d:", entrytest.Time(7)), "mode": "soft"}},
			"frozenToolResults": []any{sent("a", 4, "listed"), sent("b", 5, "other")},
		}),
		reply("2"), user("3"), reply("4"))
	var places [][]int
	for _, context := range c.NewBuilder(0).All([]prune.Route{wide}) {
		places = append(places, context.Unrecorded)
	}
	equal(t, "places by request", fmt.Sprint(places), "[[] [] [3 4]]")
}

func TestADeltaSetsAndRemovesSentResults(t *testing.T) {
	none := object{"set": []any{}, "remove": []any{}}
	got, _ := newConversation(t, september,
		record(object{
			"prunedToolResults": []any{},
			"frozenToolResults": []any{object{"key": "tool:a:1", "sourceHash": "first"}},
		}),
		record(object{"cacheTtlDelta": object{
			"frozenToolResults": object{
				"set":    []any{object{"key": "tool:b:1", "sourceHash": "second", "texts": []any{"cut"}}},
				"remove": []any{"tool:a:1"},
			},
			"prunedToolResults": none, "ambiguousToolResultBaseKeys": none,
		}})).Record()
	equal(t, "sent", fmt.Sprint(got.Frozen), "map[{b 1}:{second [cut]}]")
}

func TestADeltaCanTakeBackAResultThatWasListed(t *testing.T) {
	key := fmt.Sprint("tool:a:", entrytest.Time(4))
	sent := func(text string) []any { return []any{object{"key": key, "sourceHash": hash(`["` + text + `"]`)}} }
	none := object{"set": []any{}, "remove": []any{}}
	for name, change := range map[string]object{
		"removed":         {"set": []any{}, "remove": []any{key}},
		"of another text": {"set": sent("other"), "remove": []any{}},
	} {
		lists := object{"frozenToolResults": change, "prunedToolResults": none, "ambiguousToolResultBaseKeys": none}
		c := newConversation(t, september,
			user("1"), reply(call("a")), result("a", "r"),
			record(object{"prunedToolResults": []any{}, "frozenToolResults": sent("r")}), reply("2"),
			user("3"), record(object{"cacheTtlDelta": lists}), reply("4"), user("5"), reply("6"))
		var unrecorded [][]int
		for _, context := range c.NewBuilder(0).All([]prune.Route{wide}) {
			unrecorded = append(unrecorded, context.Unrecorded)
		}
		equal(t, name, fmt.Sprint(unrecorded), "[[] [] [] [2]]")
	}
}
