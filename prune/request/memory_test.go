package request_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/internal/entrytest"
	"prunectl/prune/request"
)

const warm, expired = request.ClockRunning, request.ClockExpired

func TestAPruneLastsOneRequestUntilThereAreMarks(t *testing.T) {
	for version, lasts := range map[prune.Version]bool{
		prune.July: false, {2026, 8, 2}: false, {2026, 9, 2}: true, prune.September: true,
	} {
		t.Run(version.String(), func(t *testing.T) {
			r := eager(t, prune.ReleaseOf(version), reading(x(5000)), turns(2))
			round := r.past(4, expired)
			round.has(t, trimmedXs(5000))
			equal(t, "already pruned in the round", round.items[2].AlreadyPruned, false)
			after := r.past(5, warm)
			equal(t, "still trimmed", after.results[0] == trimmedXs(5000), lasts)
			equal(t, "already pruned after it", after.items[2].AlreadyPruned, lasts)
			equal(t, "marked", len(r.engine.Marks()) == 1, lasts)
		})
	}
}

// key is that of the nth result of reading.
func key(n int) string { return fmt.Sprintf("tool:r%d:%d", n, entrytest.Time(4+2*n)) }

func soft(n int) object { return object{"key": key(n), "mode": "soft"} }
func hard(n int) object { return object{"key": key(n), "mode": "hard", "placeholder": "gone"} }

func marks(items ...any) entries {
	return entries{entrytest.Custom("openclaw.cache-ttl", object{"prunedToolResults": items})}
}

// frozen records that the first result was sent when it read source, and any texts that it was cut to.
func frozen(source string, texts ...string) entries {
	sum := sha256.Sum256([]byte(`["` + source + `"]`))
	item := object{"key": key(0), "sourceHash": base64.RawURLEncoding.EncodeToString(sum[:])}
	if texts != nil {
		item["texts"] = texts
	}
	data := object{"prunedToolResults": []any{}, "frozenToolResults": []any{item}}
	return entries{entrytest.Custom("openclaw.cache-ttl", data)}
}

func TestMarksOnRecordApplyEvenWithPruningOff(t *testing.T) {
	long := x(5000)
	inBoth(t, func(t *testing.T, release *prune.Release) {
		s := newRig(t, release, 200_000, reading(long, long, long), marks(soft(0), hard(1))).off().next()
		s.has(t, pick(release, long, trimmedXs(5000)), pick(release, long, "gone"), long)
	})
}

func TestWithoutPruningAMarkAppliesOnlyAfterTheGuard(t *testing.T) {
	r := newRig(t, september, 10_000, reading(x(9000)), marks(soft(0)))
	r.next().has(t, trimmedXs(9000))
	afterGuard := x(1500) + "\n...\n" + x(1428) + notice(4072) + trimNote(1500, 1500, 5000)
	r.Eligible = false
	r.next().has(t, afterGuard)
	r.Eligible = true
	r.off().next().has(t, afterGuard)
}

func TestTheGatesSeeMarks(t *testing.T) {
	given := reading(x(9000), x(9000), x(9000))
	equal(t, "without", newRig(t, september, 20_000, given).next().Verdict, prune.SoftTrimmed)
	equal(t, "with", newRig(t, september, 20_000, given, marks(soft(0))).next().Verdict, prune.BelowThreshold)
}

func TestALaterRoundOnlyClearsWhatIsMarkedSoft(t *testing.T) {
	r := eager(t, september, reading(x(5000), x(5000)), marks(hard(0), soft(1)))
	s := r.next()
	equal(t, "verdict", s.Verdict, prune.NothingToPrune)
	equal(t, "prunable", s.PrunableChars, len(trimmedXs(5000)))
	r.HardClearRatio, r.MinPrunableToolChars = 0, 0
	r.next().has(t, "gone", cleared)
}

func TestAMarkIsForgottenWhenItsResultIsRenamed(t *testing.T) {
	// The round falls in the turn that made the result, whose id loses its dash at the next.
	for id, want := range map[string]string{"call1": trimmedXs(5000), "call-1": x(5000)} {
		r := eager(t, september, entries{user("q")}, read(id, x(5000)), entries{reply("a")}, turns(1))
		r.KeepLastAssistants = 0
		r.past(1, expired).has(t, trimmedXs(5000))
		r.past(2, warm).has(t, want)
	}
}

func TestAMarkIsForgottenWhenCleanupChangesItsResult(t *testing.T) {
	r := eager(t, september, asked(x(4999), ""), turns(1))
	r.KeepLastAssistants = 0
	equal(t, "verdict", r.past(1, expired).Verdict, prune.SoftTrimmed)
	r.past(2, warm).has(t, x(4999))
	equal(t, "marks", len(r.engine.Marks()), 0)
}

func TestAMarkIsForgottenWithItsResult(t *testing.T) {
	r := eager(t, september, reading(x(5000)), turns(1), entries{entrytest.Compaction(99)}, turns(1))
	equal(t, "verdict", r.past(4, expired).Verdict, prune.SoftTrimmed)
	r.past(5, warm).has(t)
	equal(t, "marks", len(r.engine.Marks()), 0)
}

func TestAMarkStopsApplyingOnceImageCleanupChangesItsResult(t *testing.T) {
	r := eager(t, september, asked(x(5000), image), turns(4))
	r.KeepLastAssistants = 0
	equal(t, "verdict", r.past(1, expired).Verdict, prune.SoftTrimmed)
	s := r.past(5, expired)
	s.has(t, x(5000)+"+"+imageGone)
	equal(t, "verdict of a later round", s.Verdict, prune.NothingToPrune)
}

func TestAMadeUpResultIsNewAtEachTurn(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		r := eager(t, release, entries{user("q"), reply(call("lost"))}, turns(3))
		r.KeepLastAssistants, r.HardClearRatio, r.MinPrunableToolChars, r.ResultMaxChars = 0, 0, 0, 100
		r.past(1, expired).has(t, cleared)
		isWhole := strings.HasPrefix(r.past(2, warm).results[0], "[openclaw] missing")
		equal(t, "it is whole again, but for the cap", isWhole, true)
		r.past(3, expired).has(t, cleared)
	})
}

func TestACutOutlastsALargerWindow(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		r := capped(t, release, asked(x(20_000)), turns(1))
		r.past(1, warm).has(t, x(15_928)+notice(4072))
		r.WindowTokens = 200_000
		r.past(2, warm).has(t, x(15_928)+notice(4072))
		r.engine.Restart(r.Pruning)
		r.past(2, warm).has(t, x(20_000))
	})
}

func TestJulyStillKnowsAResultThatLostABlankLastText(t *testing.T) {
	r := capped(t, july, asked(x(20_000), ""), turns(2))
	r.past(1, warm)
	r.past(2, warm).has(t, x(15_928)+notice(4072))
	r.WindowTokens = 200_000
	r.past(3, warm).has(t, x(15_928)+notice(4072))
}

func TestACutOnRecordAppliesOnlyToItsSource(t *testing.T) {
	newRig(t, september, 200_000, reading("long"), frozen("long", "cut")).next().has(t, "cut")
	newRig(t, september, 200_000, reading("long"), frozen("other", "cut")).next().has(t, "long")
	newRig(t, september, 200_000, reading("long"), frozen("long", "two", "texts")).next().has(t, "long")
}

func TestTheGatesSeeACutAndATrimStartsFromTheUncutText(t *testing.T) {
	r := eager(t, september, reading(x(5000)), frozen(x(5000), "cut"))
	s := r.next()
	equal(t, "chars at the gate", s.GateChars, 8+len("cut"))
	s.has(t, trimmedXs(5000))
}

func TestAMarkReplacesACut(t *testing.T) {
	r := newRig(t, september, 98_000, reading(x(20_000)), turns(2))
	r.SoftTrimRatio = 0
	r.past(1, warm).has(t, x(15_928)+notice(4072))
	r.past(4, expired).has(t, trimmedXs(20_000))
	r.past(5, warm).has(t, trimmedXs(20_000))
}

func TestTheTotalSparesWhatTheRecordSaysWasSent(t *testing.T) {
	whole := x(16_000)
	first, second := notice(16_000)[:69], x(15_860)+notice(140)
	newRig(t, september, 32_000, overTotal(), frozen(whole)).off().next().has(t, whole, first, second, whole, whole)
	newRig(t, september, 32_000, overTotal(), frozen("other")).off().next().has(t, first, second, whole, whole, whole)
}

func TestAReplayForgetsWhatTheRecordDoesNotList(t *testing.T) {
	whole := x(16_000)
	given := overTotal()
	firstTurn := len(given) - len(turns(2))
	r := newRig(t, september, 32_000, given[:firstTurn], frozen(whole), given[firstTurn:]).off()
	r.start()
	var last sent
	for _, context := range r.builder.All([]prune.Route{r.Route}) {
		last = r.send(context)
	}
	last.has(t, whole, notice(16_000)[:69], x(15_860)+notice(140), whole, whole)
}

func TestAMarkOnWhatImageCleanupHadChangedLastsForItsTurn(t *testing.T) {
	long := entries{user("q"), reply("a"), reply("b"), reply("c")}
	r := eager(t, september, asked("media://inbound/a "+x(5000)), turns(4), long, turns(1))
	// Memory first sees the result in request 6, after image cleanup has reached it.
	equal(t, "the round", r.past(6, expired).Verdict, prune.SoftTrimmed)
	for _, index := range []int{7, 8} {
		equal(t, "later in its turn", r.past(index, warm).Withheld.Chars > 0, true)
	}
	equal(t, "in the next", r.past(9, warm).Withheld.Chars, 0)
}
