package request_test

import (
	"fmt"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/request"
)

// A notice is 68 chars and the digits of its number, and this gap 63.
const cutGap = "\n\n⚠️ [... middle content omitted — showing head and tail ...]\n\n"

func TestCapsFollowTheWindow(t *testing.T) {
	for route, want := range map[prune.Route]request.Caps{
		{WindowTokens: 500}:                             {Each: 600, Guard: 1024, Total: 2400},
		{WindowTokens: 10_003}:                          {Each: 12_000, Guard: 10_003, Total: 48_000},
		{WindowTokens: 99_999}:                          {Each: 16_000, Guard: 99_999, Total: 199_998},
		{WindowTokens: 100_000}:                         {Each: 32_000, Guard: 100_000, Total: 200_000},
		{WindowTokens: 199_999}:                         {Each: 32_000, Guard: 199_999, Total: 399_998},
		{WindowTokens: 200_000}:                         {Each: 64_000, Guard: 200_000, Total: 400_000},
		{WindowTokens: 200_000, ResultMaxChars: 10}:     {Each: 10, Guard: 200_000, Total: 400_000},
		{WindowTokens: 10_000, ResultMaxChars: 999_999}: {Each: 12_000, Guard: 10_000, Total: 48_000},
	} {
		equal(t, fmt.Sprint(route), request.CapsFor(route), want)
	}
}

// capped has a cap of 16,000, and a guard that lets 49,000 units through.
func capped(t *testing.T, release *prune.Release, given ...entries) *rig {
	return newRig(t, release, 98_000, given...).off()
}

func TestTheCapCutsAText(t *testing.T) {
	// Of 20,000 units, 15,928 fit beside a notice. With a telling end, 4,000 of them are the tail and 11,865 the head.
	ending := func(end string) string { return x(20_000-len(end)) + end }
	headAndTail := func(end string) string { return x(11_865) + cutGap + x(4000-len(end)) + end + notice(4072) }
	breakAt := func(index int) string { return x(index) + "\n" + x(19_999-index) }
	head := x(15_928) + notice(4072)
	for name, c := range map[string]struct{ text, want string }{
		"at the cap":                 {x(16_000), x(16_000)},
		"a plain text":               {x(20_000), head},
		"a telling word":             {ending(" Exit Code 1"), headAndTail(" Exit Code 1")},
		"a closing brace":            {ending("}\n"), headAndTail("}\n")},
		"part of a word":             {ending(" errors"), head},
		"a word just within the end": {ending(" done " + x(1995)), headAndTail(" done " + x(1995))},
		"a word just before it":      {ending(" done " + x(1996)), head},
		"a late line break":          {breakAt(12_743), x(12_743) + notice(7257)},
		"an earlier one":             {breakAt(12_742), breakAt(12_742)[:15_928] + notice(4072)},
		"a break early in the tail": {ending("\n" + x(3199) + "}"),
			x(11_865) + cutGap + x(3199) + "}" + notice(4872)},
		"a later one":                 {ending("\n" + x(3198) + "}"), headAndTail("\n" + x(3198) + "}")},
		"a pair on the cut":           {x(15_927) + "😀" + x(4071), x(15_927) + notice(4073)},
		"a notice that gains a digit": {x(16_990), x(15_928) + notice(1062)},
	} {
		t.Run(name, func(t *testing.T) {
			inBoth(t, func(t *testing.T, release *prune.Release) {
				capped(t, release, asked(c.text)).next().has(t, c.want)
			})
		})
	}
}

func TestOnlyJulySeesALineBreakRightAfterTheHead(t *testing.T) {
	text := x(15_000) + "\n" + x(927) + "\n" + x(4071)
	capped(t, july, asked(text)).next().has(t, text[:15_928]+notice(4072))
	capped(t, september, asked(text)).next().has(t, x(15_000)+notice(5000))
}

func TestOnlySeptemberCutsByWeight(t *testing.T) {
	text := strings.Repeat("文", 6000)
	capped(t, july, asked(text)).next().has(t, text)
	capped(t, september, asked(text)).next().has(t, strings.Repeat("文", 15_928/4)+notice(2018))
}

func TestACapSmallerThanANoticeCutsTheNotice(t *testing.T) {
	r := capped(t, july, asked(x(100)))
	r.ResultMaxChars = 12
	r.next().has(t, "[... 100 mor")
}

func TestBlocksShareTheCap(t *testing.T) {
	given := asked(x(24_000), image, x(8000))
	// In proportion: 12,000 and 4,000.
	capped(t, july, given).next().has(t, x(11_927)+notice(12_073)+"+image+"+x(3928)+notice(4072))
	// A notice each, 73 and 72, and the other 15,855 in proportion: 11,964 and 4,035.
	capped(t, september, given).next().has(t, x(11_891)+notice(12_109)+"+image+"+x(3963)+notice(4037))
}

func TestATrailingResultHasAFloor(t *testing.T) {
	given := asked(x(1000), x(31_000))
	// 2026.7 cuts the long block to its share of 15,500 all the same, while 2026.9 leaves it the 15,000 that remain.
	capped(t, july, given).past(1, request.ClockRunning).has(t, x(1000)+"+"+x(15_427)+notice(15_573))
	capped(t, september, given).past(1, request.ClockRunning).has(t, x(1000)+"+"+x(14_927)+notice(16_073))
	capped(t, july, given).next().has(t, x(429)+notice(571)+"+"+x(15_427)+notice(15_573))
}

func TestTheFloorIsTwoThousand(t *testing.T) {
	for short, whole := range map[int]bool{2000: true, 2001: false} {
		s := capped(t, september, asked(x(short), x(31_000))).past(1, request.ClockRunning)
		equal(t, fmt.Sprint("a block of ", short, " is whole"), strings.HasPrefix(s.results[0], x(short)+"+"), whole)
	}
}

func TestATailIsKeptOnlyWithRoomForTwiceTheFloor(t *testing.T) {
	r := capped(t, july, asked(x(8999)+"}"))
	r.ResultMaxChars = 4072
	r.past(1, request.ClockRunning).has(t, x(4000)+notice(5000))
	r = capped(t, july, asked(x(8999)+"}"))
	r.ResultMaxChars = 4073
	r.past(1, request.ClockRunning).has(t, x(2738)+cutGap+x(1199)+"}"+notice(4999))
}

func TestWhichResultsAreTrailing(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		// The next user message follows this result, but no reply does.
		s := capped(t, release, entries{user("q")}, read("r", x(1000), x(31_000))).next()
		equal(t, "the short block is whole", strings.HasPrefix(s.results[0], x(1000)+"+"), release == september)
	})
}

func TestAResultThatItsFloorSparedIsCutInTheNextRequest(t *testing.T) {
	r := capped(t, july, asked(x(800), x(800)), entries{reply("more")})
	r.ResultMaxChars = 1000
	r.past(1, request.ClockRunning).has(t, x(800)+"+"+x(800))
	r.past(2, request.ClockRunning).has(t, x(429)+notice(371)+"+"+x(429)+notice(371))
}

// overTotal has five results that are 16,000 above the total of a window of 32,000.
func overTotal() entries { return reading(x(16_000), x(16_000), x(16_000), x(16_000), x(16_000)) }

func TestTheTotalCutsTheOldestThatWereNeverSent(t *testing.T) {
	whole := x(16_000)
	// The first goes down to the 69 chars of the shortest notice, so the second must give 69 more.
	got := newRig(t, september, 32_000, overTotal()).off().next()
	got.has(t, notice(16_000)[:69], x(15_860)+notice(140), whole, whole, whole)
	newRig(t, july, 32_000, overTotal()).off().next().has(t, whole, whole, whole, whole, whole)
	newRig(t, september, 40_000, overTotal()).off().next().has(t, whole, whole, whole, whole, whole)
}

func TestTheTotalCutsNothingInAnUndisturbedSession(t *testing.T) {
	r := newRig(t, september, 32_000, overTotal()).off()
	for i := range r.conversation.Requests {
		s := r.past(i, request.ClockRunning)
		equal(t, fmt.Sprint("chars of request ", i), s.AfterChars, s.Before.Chars)
	}
}

func TestTheTotalSparesTrailingResults(t *testing.T) {
	given := entries{user("q"), reply(call("a"), call("b"), call("c"), call("d"), call("e"))}
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		given = append(given, result(id, x(16_000)))
	}
	s := newRig(t, september, 32_000, given).off().next()
	equal(t, "chars", s.AfterChars, s.Before.Chars)
}

func TestTheTotalUsesAShortNoticeWhereLongOnesWouldNotFit(t *testing.T) {
	// The total is 2,400 here, which is less than 69 for each of 35 results.
	// The load limit would take them from history.
	for count, want := range map[int]string{34: notice(100)[:69], 35: "[... 100 chars truncated; narrow args]"[:36]} {
		given := entries{user("q")}
		for i := range count {
			given = append(given, read(fmt.Sprint("r", i), x(100))...)
		}
		s := newRig(t, september, 500, given, entries{reply("a")}).off().past(count, request.ClockRunning)
		equal(t, fmt.Sprint("first of ", count), s.results[0], want)
	}
}

func TestJulyCompactsRatherThanSendTooMuch(t *testing.T) {
	compacts := func(release *prune.Release, opensTurn bool, systemTokens float64, each int) bool {
		r := newRig(t, release, 200_000, reading(x(each), x(each), x(each), x(each), x(each), x(each))).off()
		r.next()
		return r.engine.CompactsFirst(opensTurn, systemTokens)
	}
	equal(t, "under 300,000 at a turn's start", compacts(july, true, 0, 49_990), false)
	equal(t, "over it", compacts(july, true, 0, 50_010), true)
	equal(t, "under it, with a system prompt", compacts(july, true, 1000, 49_990), true)
	equal(t, "under 360,000 within a turn", compacts(july, false, 0, 59_990), false)
	equal(t, "over it", compacts(july, false, 0, 60_010), true)
	equal(t, "2026.9", compacts(september, true, 0, 60_010), false)
}

func TestTheCheckAtATurnsStartSeesResultsAsCapped(t *testing.T) {
	r := newRig(t, july, 200_000, reading(x(200_000), x(200_000))).off()
	r.next()
	equal(t, "compacts", r.engine.CompactsFirst(true, 0), false)
}

func TestPruningAvertsOnlyTheOverflowWithinATurn(t *testing.T) {
	long := x(61_000)
	r := newRig(t, july, 200_000, reading(long, long, long, long, long, long))
	equal(t, "verdict", r.next().Verdict, prune.SoftTrimmed)
	equal(t, "at a turn's start", r.engine.CompactsFirst(true, 0), true)
	equal(t, "within it", r.engine.CompactsFirst(false, 0), false)
}
