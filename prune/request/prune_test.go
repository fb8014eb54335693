package request_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

func TestGatesStopARoundInOrder(t *testing.T) {
	r := newRig(t, july, 10_000, reading(x(4900)))
	r.SoftTrimRatio = 0.1
	equal(t, "with all open", r.next().Verdict, prune.SoftTrimmed)
	// Each gate is closed in turn, last first, and must then speak before those that already are.
	for _, gate := range []struct {
		close func()
		want  prune.Verdict
	}{
		{func() { r.MaxChars = 5000 }, prune.NothingToPrune},
		{func() { r.MaxChars, r.SoftTrimRatio = 4000, 0.3 }, prune.BelowThreshold},
		{func() { r.KeepLastAssistants = 5 }, prune.TooFewAssistants},
		{func() { r.clock = request.ClockRunning }, prune.CacheWarm},
		{func() { r.clock = request.ClockUnset }, prune.NoClock},
		{func() { r.ServerSide = true }, prune.ServerSide},
		{func() { r.Eligible = false }, prune.ProviderIneligible},
		{func() { r.TTL = 0 }, prune.Off},
		{func() { r.TTL, r.Mode = 1, settings.ModeOff }, prune.Off},
	} {
		gate.close()
		s := r.next()
		equal(t, "verdict", s.Verdict, gate.want)
		s.has(t, x(4900))
	}
}

func TestARoundRunsFromExactlyTheThresholds(t *testing.T) {
	inBoth(t, func(t *testing.T, release *prune.Release) {
		// 30% of this window is 12,000 chars, and 12 are not in the results.
		at := newRig(t, release, 10_000, reading(x(4990), x(4000), x(2998)))
		equal(t, "at the ratio", at.next().Verdict, prune.SoftTrimmed)
		below := newRig(t, release, 10_000, reading(x(4990), x(4000), x(2997)))
		equal(t, "a char less", below.next().Verdict, prune.BelowThreshold)
	})
	r := newRig(t, july, 10_000, turns(3))
	r.SoftTrimRatio = 0
	equal(t, "just enough replies", r.next().Verdict, prune.NothingToPrune)
}

// eager trims whatever the ratio, in a window where no cap interferes.
func eager(t *testing.T, release *prune.Release, given ...entries) *rig {
	r := newRig(t, release, 200_000, given...)
	r.SoftTrimRatio = 0
	return r
}

func TestOnlyEligibleResultsArePruned(t *testing.T) {
	long, short := x(5000), trimmedXs(5000)
	r := eager(t, july, read("early", long), entries{user("q")}, read("old", long),
		entries{reply(call("denied")), result("denied", long).With("toolName", "exec")}, read("recent", long),
		read("last", long), entries{reply("a")})
	r.Deny = []string{"exec"}
	s := r.next()
	s.has(t, long, short, long, long, long)
	var protections []request.Protection
	for _, item := range s.items {
		if item.Message.Role == prune.RoleToolResult {
			protections = append(protections, item.Protection)
		}
	}
	want := []request.Protection{
		request.BeforeFirstUser, request.Unprotected, request.ToolNotAllowed, request.Recent, request.Recent,
	}
	if !slices.Equal(protections, want) {
		t.Errorf("protections: got %d, want %d", protections, want)
	}

	r.KeepLastAssistants = 2
	r.next().has(t, long, short, long, short, long)
	r.KeepLastAssistants = 0
	r.next().has(t, long, short, long, short, short)
}

func TestSoftTrim(t *testing.T) {
	const gap, noImage = "\n...\n", "[image removed during context pruning]"
	for _, c := range []struct {
		name            string
		maxChars        int
		content         []any
		want, september string
	}{
		{"at maxChars", 8, []any{"12345678"}, "12345678", ""},
		{"above it", 8, []any{"123456789"}, "123" + gap + "89" + trimNote(3, 2, 9), ""},
		{"within head and tail", 1, []any{"12345"}, "12345", ""},
		{"by length and not by weight", 8, []any{"文字文字文字文字"}, "文字文字文字文字", ""},
		{"blocks are joined first", 8, []any{"1234", "5678"}, "123" + gap + "78" + trimNote(3, 2, 9), ""},
		{"short blocks stay apart", 8, []any{"1234", "567"}, "1234+567", ""},
		{"an image always goes", 100, []any{"1", image}, "1\n" + noImage, ""},
		{"and its note counts", 8, []any{"1", image}, "1\n[" + gap + "g]" + trimNote(3, 2, 2+len(noImage)), ""},
		{"a pair on each cut", 8, []any{"12😀345😀6"},
			"12\xed\xa0\xbd" + gap + "\xed\xb8\x806" + trimNote(3, 2, 10), "12" + gap + "6" + trimNote(3, 2, 10)},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.september == "" {
				c.september = c.want
			}
			inBoth(t, func(t *testing.T, release *prune.Release) {
				r := eager(t, release, asked(c.content...))
				r.KeepLastAssistants, r.MaxChars, r.HeadChars, r.TailChars = 0, c.maxChars, 3, 2
				r.next().has(t, pick(release, c.want, c.september))
			})
		})
	}
}

func TestSoftTrimGoesOnOnceTheRatioHasFallen(t *testing.T) {
	s := newRig(t, july, 20_000, reading(x(9000), x(9000), x(9000))).next()
	s.has(t, trimmedXs(9000), trimmedXs(9000), trimmedXs(9000))
	equal(t, "withheld", s.Withheld.Chars, 3*(9000-len(trimmedXs(9000))))
	equal(t, "after", s.AfterChars, 12+3*len(trimmedXs(9000)))
}

func TestHardClear(t *testing.T) {
	// The context has 10,014 chars. Clearing the first result adds 32, and each other takes 3,300 away.
	tiny, long := "x", x(3333)
	untouched := []string{tiny, long, long, long}
	for _, c := range []struct {
		name       string
		downTo     int
		leastChars int
		enabled    bool
		want       []string
	}{
		{"below the ratio", 10_015, 0, true, untouched},
		{"oldest first, small ones too", 10_014, 0, true, []string{cleared, cleared, long, long}},
		{"stops as soon as it is below", 6747, 0, true, []string{cleared, cleared, long, long}},
		{"goes on when at the ratio", 6746, 0, true, []string{cleared, cleared, cleared, long}},
		{"just enough to prune", 10_014, 10_000, true, []string{cleared, cleared, long, long}},
		{"too little to prune", 10_014, 10_001, true, untouched},
		{"switched off", 0, 0, false, untouched},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := eager(t, july, reading(untouched...))
			r.HardClearRatio, r.MinPrunableToolChars, r.HardClear = float64(c.downTo)/800_000, c.leastChars, c.enabled
			s := r.next()
			s.has(t, c.want...)
			equal(t, "verdict is hard-clear", s.Verdict == prune.HardCleared, slices.Contains(c.want, cleared))
		})
	}
}

func TestHardClearSeesResultsAsTrimmed(t *testing.T) {
	r := eager(t, july, reading(x(60_000)))
	r.HardClearRatio = 0
	r.next().has(t, trimmedXs(60_000))
	r.HardClearRatio, r.MinPrunableToolChars = 0.01, 0
	r.next().has(t, trimmedXs(60_000))
	r.HardClearRatio, r.Placeholder = 0.001, "gone"
	r.next().has(t, "gone")
}

func TestAnotherRuntimeSendsAllAsItIs(t *testing.T) {
	r := newRig(t, september, 1000, asked(x(9000), image), turns(4))
	r.OtherRuntime = true
	s := r.next()
	s.has(t, x(9000)+"+image")
	equal(t, "verdict", s.Verdict, prune.ProviderIneligible)
}

func TestStepsListTheEditsInOrder(t *testing.T) {
	r := eager(t, july, reading(x(5000)))
	r.ResultMaxChars = 1000
	var steps []string
	for _, step := range r.next().items[2].Steps() {
		steps = append(steps, fmt.Sprint(step.Actions.Names(), step.BeforeChars, step.AfterChars))
	}
	equal(t, "steps", strings.Join(steps, ", "), "[soft-trim] 5000 3086, [cap] 3086 1000")
	equal(t, "actions on its line", r.engine.ActionsOn(4), prune.SoftTrim|prune.Cap)
	equal(t, "actions on another", r.engine.ActionsOn(3), 0)
}

func TestWithoutMarkersLeavesWhatWasKept(t *testing.T) {
	equal(t, "a trim", request.WithoutMarkers("a\n...\nb"+trimNote(1, 1, 9)), "a\x00b\x00")
	equal(t, "a cut", request.WithoutMarkers("a"+notice(9)), "a\x00")
	equal(t, "a quoted notice", request.WithoutMarkers(notice(9)+" it said"), notice(9)+" it said")
}

func TestServerClearingGrowsWithTheWindow(t *testing.T) {
	equal(t, "small", request.ServerClearingFor(100_000),
		request.ServerClearing{TriggerTokens: 50_000, KeepToolUses: 3, ClearAtLeastTokens: 12_500})
	equal(t, "large", request.ServerClearingFor(1_000_000),
		request.ServerClearing{TriggerTokens: 300_000, KeepToolUses: 3, ClearAtLeastTokens: 50_000})
}
