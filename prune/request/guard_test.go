package request_test

import (
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/request"
)

// guarded sends a result in the turn that made it, where the load limit does not reach.
func guarded(t *testing.T, release *prune.Release, window int, content ...any) sent {
	return newRig(t, release, window, asked(content...)).off().past(1, request.ClockRunning)
}

func TestTheGuardLetsThroughALoadOfTheWindow(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		guarded(t, release, 10_000, x(5000)).has(t, x(5000))
		guarded(t, release, 20_000, image, x(2000)).has(t, "image+"+x(2000))
		guarded(t, release, 10_000, x(9000)).has(t, x(4928)+notice(4072))
	})
}

func TestJulysGuardMakesOneText(t *testing.T) {
	guarded(t, july, 10_000, "a", image, "b").has(t, "a\nb")
	guarded(t, july, 10_000, image).has(t, notice(3000))
	guarded(t, july, 10_000, x(8999)+"}").has(t, x(4928)+notice(4072))
	// It cuts through a pair, and stops at a line break after 70% of the 4,928 units that fit.
	guarded(t, july, 10_000, x(4927)+"😀"+x(4071)).has(t, x(4927)+"\xed\xa0\xbd"+notice(4072))
	guarded(t, july, 10_000, x(3450)+"\n"+x(5549)).has(t, x(3450)+notice(5550))
	guarded(t, july, 10_000, x(3449)+"\n"+x(5550)).has(t, x(3449)+"\n"+x(1478)+notice(4072))
}

func TestSeptembersGuardKeepsTheImagesThatFit(t *testing.T) {
	got := guarded(t, september, 40_000, image, "a", image, image)
	got.has(t, "image+a+image+[1 image omitted from context; rerun with fewer images]")
	const noneFit = "[2 images omitted from context; no images fit the context limit; rerun with fewer images]"
	guarded(t, september, 10_000, "a", image, image).has(t, "a+"+noneFit)
	// One image would fit, but leave no room for the text and the note.
	guarded(t, september, 16_000, "a", image, image).has(t, "a+"+noneFit)
	guarded(t, september, 26_000, image, x(9000)).has(t, "image+"+x(4928)+notice(4072))
}

func TestOnlySeptembersGuardWeighsText(t *testing.T) {
	text := strings.Repeat("文", 4000)
	guarded(t, july, 10_000, text).has(t, text)
	guarded(t, september, 10_000, text).has(t, strings.Repeat("文", (10_000-2*72)/4)+notice(1536))
}

func TestTheGuardCountsOtherBlocksByTheirJSON(t *testing.T) {
	other := object{"type": "file", "body": x(6000 - len(`{"body":"","type":"file"}`))}
	guarded(t, july, 10_000, "a", other).has(t, "a")
	guarded(t, september, 10_000, "a", other).has(t, "a+"+notice(6000))
}

func TestJulysGuardComesBeforeImageCleanup(t *testing.T) {
	newRig(t, july, 10_000, asked("a", image), turns(3)).off().next().has(t, "a")
	newRig(t, september, 10_000, asked("a", image), turns(3)).off().next().has(t, "a+"+imageGone)
}
