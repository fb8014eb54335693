package stats

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"prunectl/prune/config"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

// against returns the flags for a growth of at most 10% over a baseline.
func against(t *testing.T, baseline string) []string {
	t.Helper()
	return []string{
		"baseline=" + filepath.Join(fixture.Files{"old.json": baseline}.Write(t), "old.json"),
		"max-growth=10%",
	}
}

func baselineOf(t *testing.T, files fixture.Files) []string {
	t.Helper()
	text, err := json.Marshal(run(t, files))
	check.Must(t, err)
	return against(t, `{"schemaVersion":1,`+string(text[1:]))
}

const tooLong, statedOverflow = "prompt is too long", "prompt is too long: 90000 tokens > 80000 maximum"

func overflowed(b *sessiontest.Builder) *sessiontest.Builder {
	return b.User("More").Fail(tooLong).Compact().Say("Done")
}

func TestAGapInTheBillsThatTheBaselineHadIsNoGrowth(t *testing.T) {
	once := func() *sessiontest.Builder { return overflowed(sized("s", 10_000, 20_000)) }
	stopped := fixture.Chat(sized("s", 10_000, 20_000), 1, 0).Set("message.usage", nil)
	for name, files := range map[string]fixture.Files{
		"an overflow": fixture.Transcripts(once()), "no usage": fixture.Transcripts(stopped),
	} {
		check.Same(t, name, exitCode(run(t, files, baselineOf(t, files)...)), 0)
	}
	flags := baselineOf(t, fixture.Transcripts(once()))
	check.Same(t, "one more", exitCode(run(t, fixture.Transcripts(overflowed(once())), flags...)), 2)
	check.Same(
		t,
		"one of another kind",
		exitCode(run(t, fixture.Transcripts(once().Set("message.usage", nil)), flags...)),
		2,
	)
	check.Same(
		t,
		"only the next request",
		exitCode(run(t, fixture.Transcripts(overflowed(once())), append(flags, "measure=after")...)),
		0,
	)
}

func TestAnAbandonedOverflowHidesGrowthInCharsToo(t *testing.T) {
	unbilled := func() *sessiontest.Builder {
		b := sessiontest.New("s")
		b.Unbilled = true
		return b.User(sessiontest.Filler(1000)).Say("Done")
	}
	rewritten := unbilled().User(sessiontest.Filler(900_000)).Fail(tooLong).User("Less").From(3)
	check.Same(
		t,
		"exit",
		exitCode(run(t, fixture.Transcripts(rewritten), baselineOf(t, fixture.Transcripts(unbilled()))...)),
		2,
	)
}

func TestABaselineWhosePeakIsOfRequestsAloneStillHolds(t *testing.T) {
	const size = `{"chars":1000,"promptTokens":7000}`
	flags := against(
		t,
		`{"schemaVersion":1,"sessions":[{"relativePath":"a.jsonl","overflows":0,`+
			`"before":`+size+`,"after":`+size+`,"peak":`+size+`}]}`,
	)
	lean := func() *sessiontest.Builder { return sized("s", 1000, 7000) }
	cutUnsent := lean().User(sessiontest.Filler(50_000)).User("More").Compact().Say("Done").Set("message.usage", nil)
	check.Same(t, "what it could not see", exitCode(run(t, fixture.Transcripts(cutUnsent), flags...)), 0)
	check.Same(t, "a new overflow", exitCode(run(t, fixture.Transcripts(overflowed(lean())), flags...)), 2)
}

func TestAnOverflowThatTheBaselineHadIsNoGrowth(t *testing.T) {
	files := fixture.Transcripts(
		sized("s", 1000, 7000).User("More").Fail(statedOverflow).Say("Done").Bill(0, 0, 7000, 1),
	)
	check.Same(t, "with its size", exitCode(run(t, files, baselineOf(t, files)...)), 0)
	const size = `{"chars":1100,"promptTokens":7000,"unbilled":1}`
	flags := against(t, `{"schemaVersion":1,"sessions":[{"relativePath":"a.jsonl","overflows":1,
		"before":`+size+`,"after":`+size+`,"peak":`+size+`}]}`)
	check.Same(t, "in a baseline that has no such sizes", exitCode(run(t, files, flags...)), 0)
}

func TestGrowth(t *testing.T) {
	flags := baselineOf(t, fixture.Transcripts(sized("s", 10_000, 20_000)))
	unbilled := sessiontest.New("s")
	unbilled.Unbilled = true
	for name, c := range map[string]struct {
		b    *sessiontest.Builder
		want int
	}{
		"both by 10%":        {sized("s", 11_000, 22_000), 0},
		"chars by more":      {sized("s", 11_001, 20_000), 1},
		"tokens by more":     {sized("s", 10_000, 22_001), 1},
		"and then compacted": {bloated(), 1},
		"usage is gone":      {fixture.Chat(unbilled, 1, 0), 2},
		"no request yet":     {sessiontest.New("s").User("Hello"), 2},
		"usage stops":        {fixture.Chat(sized("s", 10_000, 20_000), 1, 0).Set("message.usage", nil), 2},
		"all requests fail":  {sessiontest.New("s").User("Hello").Fail(tooLong), 2},
		"a larger one":       {sized("s", 10_000, 20_000).User("").Fail(statedOverflow).Say("Done"), 1},
		"a new overflow":     {overflowed(sized("s", 10_000, 20_000)), 2},
	} {
		check.Same(t, name, exitCode(run(t, fixture.Transcripts(c.b), flags...)), c.want)
	}
}

func TestABaselineWithoutPeaksComparesTheNextRequest(t *testing.T) {
	flags := against(
		t,
		`{"schemaVersion":1,"sessions":[{"relativePath":"a.jsonl","before":{"chars":10000},"after":{"chars":5000}}]}`,
	)
	check.Same(t, "10%", exitCode(run(t, fixture.Transcripts(sized("s", 11_000, 90_000)), flags...)), 0)
	check.Same(t, "more", exitCode(run(t, fixture.Transcripts(sized("s", 11_001, 9000)), flags...)), 1)
	check.Same(t, "a peak", exitCode(run(t, fixture.Transcripts(bloated()), flags...)), 0)
	check.Same(
		t,
		"after",
		exitCode(run(t, fixture.Transcripts(sized("s", 5501, 9000)), append(flags, "measure=after")...)),
		1,
	)
}

func TestAKeyMatchesInEitherSpelling(t *testing.T) {
	for _, key := range []string{peer, store.PrivateKey(peer)} {
		flags := against(
			t,
			fmt.Sprintf(
				`{"schemaVersion":1,"sessions":[{"key":%q,"id":"old","before":{"chars":100},"after":{"chars":100}}]}`,
				key,
			),
		)
		check.Same(t, key, exitCode(run(t, keyed(sized("new", 200, 7000), "new"), flags...)), 1)
	}
}

func TestSessionsThatComeAndGo(t *testing.T) {
	small := fixture.Text(sized("s", 100, 7000))
	one := fixture.Files{"openclaw.json": "{}", fixture.Sessions + "a.jsonl": small}
	two := fixture.Files{
		"openclaw.json":                 "{}",
		fixture.Sessions + "a.jsonl":    small,
		"agents/other/sessions/b.jsonl": small,
	}
	lacking := run(t, one, baselineOf(t, two)...)
	check.Same(t, "one went", exitCode(lacking), 2)
	check.Same(
		t,
		"which",
		lacking.Problems,
		[]Gap{{Kind: MissingFromRun, Places: []Place{{Name: "agents/other/sessions/b.jsonl"}}}},
	)

	filtered := fixture.OpenFolder(t, one.Write(t), store.Filter{Agents: []string{"main"}}, baselineOf(t, two)...)
	check.Same(t, "its agent is filtered out", exitCode(runOn(t, filtered)), 0)

	added := run(t, two, baselineOf(t, one)...)
	check.Same(t, "one came", exitCode(added), 0)
	check.Same(t, "doubts", kinds(added.Doubts), []GapKind{NewToBaseline})

	other := run(t, fixture.Files{"c.jsonl": small}, baselineOf(t, one)...)
	check.Same(t, "none match", kinds(other.Problems), []GapKind{BaselineMatchesNone})
}

func TestASessionOutsideTheTimesIsNotMissing(t *testing.T) {
	files := fixture.Transcripts(sized("early", 100, 7000), fixture.Chat(sessiontest.New("late"), 1, 72*time.Hour))
	filter := store.Filter{Until: time.Date(2026, time.July, 15, 0, 0, 0, 0, time.UTC)}
	r := runOn(t, fixture.OpenFolder(t, files.Write(t), filter, baselineOf(t, files)...))
	check.Same(t, "sessions and exit", [2]int{len(r.Sessions), exitCode(r)}, [2]int{1, 0})

	// No filter left this one out: it may be a run that crashed.
	flags := baselineOf(t, files)
	delete(files, "b.jsonl")
	check.Same(t, "one that is gone is", exitCode(runOn(t, fixture.OpenFolder(t, files.Write(t), filter, flags...))), 2)
}

func TestAGateThatCannotWorkIsRefused(t *testing.T) {
	session := func(members string) string { return `{"schemaVersion":1,"sessions":[{` + members + `}]}` }
	for _, c := range []struct {
		flags   []string
		problem string
	}{
		{[]string{"max-growth=10%"}, "nothing to compare with"},
		{against(t, "{}")[:1], "checks nothing by itself"},
		{[]string{"max-growth=10%", "baseline=" + filepath.Join(t.TempDir(), "absent.json")}, "absent.json"},
		{against(t, ""), "it is empty"},
		{against(t, "{,"), "breaks at byte"},
		{against(t, `{"schemaVersion":2,"sessions":[]}`), "newer prunectl"},
		{against(t, `{"sessions":[]}`), "not a stats report"},
		{against(t, `{"schemaVersion":1,"sessions":3}`), "not a stats report"},
		{against(t, session(`"before":{"chars":1}`)), "not a stats report"},
		{against(t, session(`"before":{"chars":1},"after":{"chars":1},"peak":{}`)), "not a stats report"},
	} {
		_, err := NewGate(fixture.Transcripts(bloated()).Open(t, c.flags...).Configs.Budgets())
		check.Shows(t, fmt.Sprint(err), c.problem)
	}
}

func TestOneChosenSessionMissesNoOthers(t *testing.T) {
	small := sized("s", 100, 7000)
	many := fixture.Transcripts(small).Open(t, baselineOf(t, fixture.Transcripts(small, small))...)
	gate, err := NewGate(many.Configs.Budgets())
	check.Must(t, err)
	r, err := Run(t.Context(), Options{Many: many, Gate: gate, OnlyOne: true})
	check.Must(t, err)
	check.Same(t, "exit", exitCode(r), 0)
}

func TestABaselineThatAFileNamesMustBeARegularFile(t *testing.T) {
	_, err := readBaseline(config.Sourced[string]{Value: t.TempDir(), Source: config.ProjectFile})
	check.Shows(t, fmt.Sprint(err), "not a regular file")
}
