package request_test

import (
	"fmt"
	"testing"

	"prunectl/prune"
	"prunectl/prune/request"
)

const (
	imageGone = "[image data removed - already processed by model]"
	mediaGone = "[media reference removed - already processed by model]"
)

func TestImagesGoBeforeTheLastThreeCompletedTurns(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		first := entries{
			user("see [media attached: a.png]", image), reply(call("r")), result("r", image),
			reply("media://inbound/a"),
		}
		second := entries{user(image), reply("a")}
		s := newRig(t, release, 200_000, first, second, turns(2)).off().next()
		s.has(t, imageGone)
		equal(t, "users", fmt.Sprint(s.users), "[see "+mediaGone+"+"+imageGone+" image q q]")
		equal(t, "actions", s.items[0].Actions, prune.ReplaceImage|prune.ReplaceMedia)
		equal(t, "actions on a reply", s.items[3].Actions, 0)
		equal(t, "cleanup", s.ImageCleanup.Chars, s.Before.Chars-s.AfterChars)

		newRig(t, release, 200_000, first, turns(2), entries{user("unanswered")}).off().next().has(t, "image")
	})
}

func TestOnlyJulyCountsTheCurrentTurnAsCompleted(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		r := newRig(t, release, 200_000, asked(image), turns(3), entries{reply("more")}).off()
		r.past(4, request.ClockRunning).has(t, "image")
		r.past(5, request.ClockRunning).has(t, pick(release, imageGone, "image"))
	})
}

func TestAResultBeforeAllUserMessagesStartsATurn(t *testing.T) {
	newRig(t, july, 200_000, read("r", image), entries{reply("a")}, turns(3)).off().next().has(t, imageGone)
}

func TestOnlySeptemberCleansImagesBeforePruning(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		want := pick(release, "[image removed during context pruning]", imageGone)
		eager(t, release, asked(image), turns(3)).next().has(t, want)
	})
}

func TestNovemberKeepsImages(t *testing.T) {
	newRig(t, prune.ReleaseOf(prune.Version{2026, 11, 10}), 200_000, asked(image), turns(5)).next().has(t, "image")
}
