package request_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/entrytest"
	"prunectl/prune/request"
)

func busySession(t *rapid.T) (given entries) {
	blocks := rapid.SampledFrom([]any{
		x(10), x(700), x(5000), x(9000) + " done", strings.Repeat("文😀\n", 900), "see media://inbound/a " + x(4500),
		image, "",
	})
	for turn := range rapid.IntRange(1, 16).Draw(t, "turns") {
		if rapid.Bool().Draw(t, "heartbeat") {
			beat := read(fmt.Sprint("beat", turn), blocks.Draw(t, "checklist"))
			given = slices.Concat(given, entries{user("[OpenClaw heartbeat poll]")}, beat, entries{reply("NO_REPLY")})
		}
		given = append(given, user("q", blocks.Draw(t, "attachment")))
		for n := range rapid.IntRange(0, 3).Draw(t, "calls") {
			id := fmt.Sprint(rapid.SampledFrom([]string{"kept", "re-named"}).Draw(t, "id"), turn, "n", n)
			given = append(given, read(id, rapid.SliceOfN(blocks, 1, 3).Draw(t, "result")...)...)
			switch rapid.IntRange(0, 15).Draw(t, "mishap") {
			case 7:
				given = given[:len(given)-1]
			case 8:
				given = append(given, entrytest.Compaction(len(given)-3))
			}
		}
		given = append(given, reply("a"))
	}
	return given
}

// A context that shares nothing with the last makes the engine work on every item, which is the obvious way.
func TestWorkingOnStaleItemsEqualsWorkingOnAll(t *testing.T) {
	rapid.Check(t, func(d *rapid.T) {
		release := rapid.SampledFrom(prune.Releases).Draw(d, "release")
		window := rapid.SampledFrom([]int{4000, 9000, 20_000, 40_000}).Draw(d, "window")
		quick := newRig(t, release, window, busySession(d))
		quick.historyLimit = rapid.SampledFrom([]int{0, 0, 5}).Draw(d, "limit")
		quick.MinPrunableToolChars = 1000
		if release.CapsWindow {
			quick.ResultMaxChars = rapid.SampledFrom([]int{0, 1000}).Draw(d, "cap")
		}
		thorough := *quick
		quick.start()
		thorough.start()
		for i := range quick.conversation.Requests {
			quick.clock = rapid.SampledFrom([]request.ClockState{warm, warm, expired}).Draw(d, "clock")
			thorough.clock = quick.clock
			context := *quick.builder.Past(i, quick.Route)
			for j, m := range context.Messages[:context.History] {
				if context.Cleaned && m.Role == prune.RoleToolResult && (i+m.Line)%7 == 0 {
					context.Unrecorded = append(context.Unrecorded, j)
				}
			}
			anew := context
			anew.Overlap = history.Overlap{}
			got, want := quick.send(&context), thorough.send(&anew)
			got.IntactTokens = want.IntactTokens // It goes by the request before, which thorough has dropped.
			if got.Outcome != want.Outcome || !slices.Equal(got.results, want.results) ||
				!slices.Equal(got.users, want.users) {
				d.Fatalf("request %d:\ngot  %+v %s\nwant %+v %s",
					i, got.Outcome, brief(got.results), want.Outcome, brief(want.results))
			}
			for j, item := range got.items {
				other := want.items[j]
				if item.Protection != other.Protection || item.BeforeChars != other.BeforeChars {
					d.Fatalf("request %d, message %d:\ngot  %+v\nwant %+v", i, j, item, other)
				}
			}
			if chars := measureAnew(quick, got.items); got.AfterChars != chars {
				d.Fatalf("request %d is said to have %d chars, and its text has %d", i, got.AfterChars, chars)
			}
		}
	})
}

// measureAnew goes by the text that is sent, where the engine goes by sizes.
func measureAnew(r *rig, items []request.Item) (chars int) {
	for _, item := range items {
		m := item.Sent()
		blocks := slices.Clone(m.Blocks)
		for i := range blocks {
			if blocks[i].Kind == prune.Text {
				blocks[i] = prune.MeasureText(r.conversation.Texts.Of(&blocks[i]))
			}
		}
		chars += r.conversation.Release.Size(m.WithBlocks(blocks)).Chars
	}
	return chars
}

func TestARoundTellsWhereThePromptFirstChanged(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		r := eager(t, release, reading(x(100), x(5000), x(5000)), turns(2))
		equal(t, "before the round", r.past(5, warm).IntactTokens, -1)
		// A prompt, two calls and the first result come first, at a token a char.
		equal(t, "in it", r.past(6, expired).IntactTokens, 105)
		equal(t, "lines", fmt.Sprint(slices.Collect(r.engine.Pruned)), "[6 8]")
		equal(t, "withheld before line 7", r.engine.WithheldBefore(7), 5000-len(trimmedXs(5000)))
		equal(t, "after it", r.past(7, warm).IntactTokens, pick(release, 105.0, -1))
	})
}
