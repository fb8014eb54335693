package history_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/entrytest"
)

// weighing returns a conversation whose header and entries weigh 400 bytes each, or what sizes gives for a line.
func weighing(
	t *testing.T, release *prune.Release, sizes map[int32]int32, given ...entrytest.Entry,
) *history.Conversation {
	read := entrytest.Read(t, given...)
	for _, e := range read.Entries {
		if e.Bytes = sizes[e.Line]; e.Bytes == 0 {
			e.Bytes = 400
		}
	}
	source := history.Source{Texts: read.Text, HeaderBytes: 400}
	return history.NewConversation(history.ActiveBranch(read.Entries), release, source)
}

// roomForThree loads 1,600 bytes: the header and three entries.
var roomForThree = prune.Route{WindowTokens: 200}

func TestLoadLimitBytes(t *testing.T) {
	for window, want := range map[int]int{1: 1024, 129: 1032, 200_000: 1_600_000, 10_000_000: 64 << 20} {
		equal(t, fmt.Sprint("window ", window), history.LoadLimitBytes(window), want)
	}
}

func TestTheLoadLimitDropsTheOldest(t *testing.T) {
	four := entries{user("1"), reply("2"), user("3"), reply("4")}
	compacted := entries{user("0"), compaction(2), user("1"), reply("2"), user("3")}
	for _, c := range []struct {
		name     string
		given    entries
		sizes    map[int32]int32
		want     string
		unloaded int
	}{
		{"an exact fit", four, nil, "A:2 U:3 A:4", 1},
		{"a byte too many", four, map[int32]int32{5: 401}, "U:3 A:4", 2},
		{"every kind of entry weighs", append(four[:4:4], entrytest.Custom("x", nil)), nil, "U:3 A:4", 2},
		{"but not an excluded message", append(four[:4:4], user("x").With("excludeFromContext", true)), nil,
			"A:2 U:3 A:4", 1},
		{"a loaded compaction keeps what is loaded", append(four[:4:4], compaction(2)), nil,
			"compactionSummary U:3 A:4", 2},
		{"one not reached goes in front if it fits", compacted, map[int32]int32{4: 401},
			"compactionSummary A:2 U:3", 2},
		{"or else is lost", compacted, map[int32]int32{3: 401, 4: 401}, "A:2 U:3", 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			conversation := weighing(t, september, c.sizes, c.given...)
			context := conversation.NewBuilder(0).Next(claude, roomForThree)
			equal(t, "history", sketch(conversation, context.Messages), c.want)
			equal(t, "unloaded", context.Unloaded, c.unloaded)
			equal(t, "left out", len(conversation.LeftOut(&conversation.Pending, context)), c.unloaded)
			equal(t, "unloaded in 2026.7",
				weighing(t, july, c.sizes, c.given...).NewBuilder(0).Next(claude, roomForThree).Unloaded, 0)
		})
	}
}

func TestTheLoadLimitSparesTheCurrentTurn(t *testing.T) {
	c := weighing(t, september, map[int32]int32{8: 9000},
		user("1"), reply("2"), user("3"), reply("4"), user("5"), reply(call("a")), result("a", "huge"), reply("6"))
	equal(t, "context", sketch(c, c.NewBuilder(0).Past(3, roomForThree).Messages), "A:2 U:3 A:4 U:5 A:call R:huge")
}

func TestAtMostTenThousandEntriesAreLoaded(t *testing.T) {
	c := newConversation(t, september, slices.Repeat(entries{note}, 10_002)...)
	equal(t, "unloaded", c.NewBuilder(0).Next(claude, prune.Route{WindowTokens: 1_000_000}).Unloaded, 2)
}

func TestAChannelLimitsUserMessages(t *testing.T) {
	// With a limit of 3, later releases let history grow to 5 and then cut it back.
	kept := map[*prune.Release][]int{july: {1, 2, 3, 3, 3, 3, 3, 3, 3}, september: {1, 2, 3, 4, 5, 3, 4, 5, 3}}
	for release, counts := range kept {
		for i, want := range counts {
			c := newConversation(t, release, slices.Repeat(entries{user("q"), reply("a")}, i+1)...)
			context := c.NewBuilder(3).Next(claude, wide)
			what := fmt.Sprintf("%s with %d turns", release.Name, i+1)
			equal(t, what, sketch(c, context.Messages), strings.TrimSpace(strings.Repeat("U:q A:a ", want)))
			equal(t, what+", limited", context.Limited, 2*(i+1-want))
		}
	}
}

func TestAChannelsLimitKeepsTheSummaryAndSkipsIdleHeartbeats(t *testing.T) {
	c := newConversation(t, july,
		compaction(99), user("1"), reply("2"), user("3"), reply("4"), poll, reply("HEARTBEAT_OK"))
	context := c.NewBuilder(1).Next(claude, wide)
	equal(t, "history", sketch(c, context.Messages), "compactionSummary U:3 A:4")
	equal(t, "left out", sketch(c, c.LeftOut(&c.Pending, context)), "U:1 A:2")
}
