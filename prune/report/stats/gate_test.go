package stats

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

const allow = "allow-unfinished=true"

func TestWhatIsNotMeasuredWholeFailsTheGate(t *testing.T) {
	sound := fixture.Text(fixture.Chat(sessiontest.New("s"), 3, 0))
	lines := strings.SplitAfter(sound, "\n")
	const path, index = fixture.Sessions + "a.jsonl", fixture.Sessions + "sessions.json"
	amended := func(field string, value any) fixture.Files {
		return fixture.Files{path: fixture.Text(sized("s", 100, 7000).Set(field, value))}
	}
	for name, c := range map[string]struct {
		files   fixture.Files
		problem string
	}{
		"a damaged line":      {fixture.Files{path: sound + "{\"type\":\n" + lines[6]}, "torn or damaged"},
		"a line that is gone": {fixture.Files{path: strings.Replace(sound, lines[3], "", 1)}, "branch breaks off"},
		"a torn archive": {fixture.Files{path + ".reset.2026-07-02T00-00-00.000Z": sound[:len(sound)-30]},
			"torn or damaged"},
		"an end of NUL bytes": {fixture.Files{path: sound[:len(sound)-30] + "\x00\x00"}, "torn or damaged"},
		"an entry of no type": {fixture.Files{path: sound + "{}\n"}, "line 8 has no usable"},
		"a garbled type":      {amended("type", "Message"), "line 3 has no usable"},
		"a message of no role": {fixture.Files{path: strings.Replace(sound, `"role"`, `"rolf"`, 1)},
			"line 2 has no usable"},
		"a number for a parent": {amended("parentId", 7), "line 3 has no usable"},
		"a text for a count":    {amended("message.usage.cacheRead", "9000"), "line 3 has no usable"},
		"an absurd count":       {amended("message.usage.cacheRead", 1e15), "line 3 has no usable"},
		"a bill of no model":    {amended("message.model", nil), "line 3 has no usable"},
		"only a header is left": {fixture.Files{index: `{"k": {"sessionId": "a", "totalTokens": 9}}`, path: lines[0]},
			"its transcript has none"},
		"a torn index alone": {fixture.Files{"agents/b/sessions/sessions.json": `{"agent:b:main": {"sess`},
			"no transcript beside it"},
		"a torn record alone": {fixture.Files{index: `{"k": {"sessionId": "a", "contextTokens": []}}`},
			"damaged, and its transcript"},
		"a file for an agent": {fixture.Files{"agents/b": "../../elsewhere/b"},
			"where an agent's folder may have been"},
		"a start that is gone": {fixture.Files{path: strings.Join(lines[3:], "")}, "the start is missing"},
		"two files joined":     {fixture.Files{path: sound + sound}, "starts another session"},
		"a file of no entries": {fixture.Files{path: "garbage"}, "no line of it"},
		"a damaged archive":    {fixture.Files{path + ".gz": "\x1f\x8bgarbage"}, "a.jsonl.gz"},
		"a damaged database": {fixture.Files{"agents/main/agent/openclaw-agent.sqlite": "S"},
			"openclaw-agent.sqlite"},
		"a torn index": {fixture.Files{index: `{"agent:main:main": {"sess`}, "sessions.json"},
		"a damaged record": {fixture.Files{index: `{"k": {"sessionId": "z", "contextTokens": []}}`},
			"record is damaged"},
		"a lost transcript": {fixture.Files{index: `{"k": {"sessionId": "a", "totalTokens": 9}}`},
			"missing or empty"},
		"an emptied transcript": {fixture.Files{index: `{"k": {"sessionId": "a", "totalTokens": 9}}`, path: ""},
			"missing or empty"},
		"a broken config": {fixture.Files{"openclaw.json": "{a:"}, "openclaw.json"},
		"an unreadable window": {fixture.Files{"openclaw.json": `{agents: {defaults: {contextTokens: "32k?"}}}`},
			"contextTokens"},
		"an unreadable .env": {fixture.Files{".env/folder": ""}, ".env"},
	} {
		files := fixture.Files{"openclaw.json": "{}", fixture.Sessions + "z.jsonl": sound}
		maps.Copy(files, c.files)
		r := run(t, files, "max-ratio=50%")
		check.Same(t, name, exitCode(r), 2)
		check.Shows(t, fmt.Sprint(r.Problems), c.problem)
	}
}

func TestWhatTakesNothingFromTheFiguresPasses(t *testing.T) {
	sound := fixture.Text(fixture.Chat(sessiontest.New("s"), 3, 0))
	_, headless, _ := strings.Cut(sound, "\n")
	for name, files := range map[string]fixture.Files{
		"a torn last line":        {"a.jsonl": sound[:len(sound)-30]},
		"only the header is gone": {"a.jsonl": headless},
		"files beside the agents": {"openclaw.json": "{}", fixture.Sessions + "a.jsonl": sound,
			"agents/README": "Hello", "agents/.DS_Store": "x"},
		"other files": {"a.jsonl": sound, "notes.txt": "Hello", "log.jsonl": `{"level":"info"}`},
	} {
		check.Same(t, name, exitCode(run(t, files, "max-ratio=50%")), 0)
	}
}

func TestAnUnreadableCapStopsOnlyABudgetOnWhatIsSent(t *testing.T) {
	const config = `{meta: {lastTouchedVersion: %q}, agents: {defaults: {contextLimits: {toolResultMaxChars: -1}}}}`
	for _, c := range []struct {
		release, measure string
		want             int
	}{{"2026.7.1", "before", 0}, {"2026.7.1", "after", 2}, {"2026.9.6", "after", 0}} {
		r := run(t, fixture.Files{
			"openclaw.json":              fmt.Sprintf(config, c.release),
			fixture.Sessions + "a.jsonl": fixture.Text(sized("s", 100, 7000)),
		}, "max-ratio=50%", "measure="+c.measure)
		check.Same(t, c.release+" "+c.measure, exitCode(r), c.want)
		check.Shows(t, fmt.Sprint(r.Warnings, r.Problems), "toolResultMaxChars")
	}
}

func TestAFlawIsOnlyAWarningWithoutABudget(t *testing.T) {
	sound := fixture.Text(sized("s", 100, 7000))
	r := run(t, fixture.Files{"a.jsonl": sound + sound})
	check.Same(t, "exit", exitCode(r), 0)
	check.Shows(t, fmt.Sprint(r.Warnings), "starts another session")
	stray := fixture.Files{"openclaw.json": "{}", fixture.Sessions + "a.jsonl": sound, "agents/notes": "x"}
	check.Same(t, "a stray file", exitCode(run(t, stray)), 0)
}

func TestOneBadMemberLeavesTheRestReported(t *testing.T) {
	r := run(t, fixture.Files{"a.jsonl": "garbage", "b.jsonl": fixture.Text(bloated())}, "max-result-chars=100")
	check.Same(t, "sessions, unreadable, exit",
		[3]int{r.Totals.Sessions, r.Totals.Unreadable, exitCode(r)}, [3]int{1, 1, 2})
	check.Same(t, "status", r.Budgets[0].Status, Fail)
}

func TestCheckingNothingIsNoPass(t *testing.T) {
	filter := store.Filter{Until: time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)}
	for name, many := range map[string]session.Many{
		"an empty folder": fixture.Files{}.Open(t, "max-ratio=50%"),
		"all filtered":    fixture.OpenFolder(t, fixture.Transcripts(bloated()).Write(t), filter, "max-ratio=50%"),
	} {
		r := runOn(t, many)
		check.Same(t, name, exitCode(r), 2)
		check.Same(t, name, r.Budgets[0].Status, Unchecked)
	}
}

func TestTokensMustBeOnRecordWhereTheyMayBeHighest(t *testing.T) {
	billed := func(tokens float64) *sessiontest.Builder { return sized("s", 100, tokens) }
	unbilled := func(b *sessiontest.Builder) *sessiontest.Builder {
		return fixture.Chat(b, 1, 0).Set("message.usage", nil)
	}
	for name, c := range map[string]struct {
		b    *sessiontest.Builder
		want int
	}{
		"no request yet":           {sessiontest.New("s").User("Hello"), 0},
		"no usage at all":          {unbilled(sessiontest.New("s")), 2},
		"none on the last request": {unbilled(billed(7000)), 2},
		"every request failed":     {sessiontest.New("s").User("Hello").Fail("invalid key"), 0},
		"a reply stored twice":     {billed(7000).Say("Done").Set("message.usage", nil), 0},
		"none on a retry": {
			billed(7000).User("More").Fail("overloaded").Say("Done").Set("message.usage", nil), 2,
		},
		"none before a compaction":    {fixture.Chat(unbilled(billed(7000)).Compact(), 1, 0), 2},
		"none before a later request": {fixture.Chat(unbilled(billed(7000)), 1, 0), 0},
		"a failure of another kind":   {billed(7000).User("More").Fail("overloaded"), 0},
		"an overflow":                 {fixture.Chat(billed(7000).User("More").Fail(tooLong), 1, 0), 2},
		"an overflow over the limit":  {billed(90_000).User("More").Fail(tooLong), 1},
	} {
		files := fixture.Transcripts(c.b)
		check.Same(t, name, exitCode(run(t, files, "max-prompt-tokens=80000", allow)), c.want)
		check.Same(t, name+", under another budget", exitCode(run(t, files, "max-result-chars=9", allow)), 0)
	}
}

func TestAPruneThatNeverHappensPassesNoBudget(t *testing.T) {
	b := sessiontest.New("s")
	b.Provider, b.Model, b.API = "ollama", "qwen3", "ollama"
	files, flags := fixture.Transcripts(fixture.Prunable(b)), []string{"window=30000", "max-ratio=20%", "measure=after"}
	check.Same(t, "previewed", exitCode(run(t, files, flags...)), 2)
	check.Same(t, "as advised", exitCode(run(t, files, append(flags, "mode=off")...)), 1)
	onBills := run(t, files, "window=30000", "max-prompt-tokens=80000", "measure=after")
	check.Same(t, "a budget on the bills alone", exitCode(onBills), 0)
}

func TestAnAbsurdCountPassesNoLimitOnTokens(t *testing.T) {
	b := fixture.Chat(sized("s", 100, 7000), 1, 0).Bill(1e15, 0, 0, 0)
	check.Same(t, "exit", exitCode(run(t, fixture.Transcripts(b), "max-prompt-tokens=80000")), 2)
}

func TestAnOverflowOnARewrittenBranchIsNoPass(t *testing.T) {
	b := sized("s", 100, 7000).User(sessiontest.Filler(900_000)).Fail(tooLong)
	files := fixture.Transcripts(b.User("Shorter").From(3).Say("Done").Bill(0, 0, 7000, 1))
	check.Same(t, "a ratio", run(t, files, "max-ratio=100%").Budgets[0].Sessions[0].Line, 5)
	for budget, kind := range map[string]GapKind{
		"max-ratio=150%": AbandonedOverflow, "max-prompt-tokens=80000": UnknownTokens,
	} {
		want := []Gap{{Kind: kind, Places: []Place{{Name: "a.jsonl", Line: 5}}}}
		check.Same(t, budget, run(t, files, budget).Problems, want)
	}
}

func TestAnOverflowThatWasCopiedCountsOnce(t *testing.T) {
	for copiedAt, want := range map[int64]int{1_784_000_000_000: 0, 1_784_000_001_000: 1} {
		b := sized("s", 100, 7000).User("More").Fail(tooLong).Set("message.timestamp", 1_784_000_000_000)
		b.Fail(tooLong).Set("message.timestamp", copiedAt).From(4)
		s := run(t, fixture.Transcripts(b)).Sessions[0]
		check.Same(t, "on the branch, and off it", [2]int{s.Overflows, s.AbandonedOverflows}, [2]int{1, want})
	}
}

func TestAnOverflowFailsWhateverTheWindowIs(t *testing.T) {
	b := sized("s", 100, 7000).Set("message.model", "unknown").User("More").Fail(tooLong).Say("Done")
	r := run(t, fixture.Transcripts(b), "max-ratio=50%")
	check.Same(t, "exit, and doubts", [2]int{exitCode(r), len(r.Doubts)}, [2]int{1, 0})
}

func TestAnEmptyFileFromBeforeSinceStopsNothing(t *testing.T) {
	folder := fixture.Files{"a.jsonl": fixture.Text(sized("s", 100, 7000)), "empty.jsonl": ""}.Write(t)
	since := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
	for days, want := range map[int]int{-1: 0, 1: 2} {
		written := since.AddDate(0, 0, days)
		check.Must(t, os.Chtimes(filepath.Join(folder, "empty.jsonl"), written, written))
		r := runOn(t, fixture.OpenFolder(t, folder, store.Filter{Since: since}, "max-ratio=50%"))
		check.Same(t, fmt.Sprint(days), exitCode(r), want)
	}
}

func TestAnOverflowIsAFullWindowAndAPromptOfTheStatedSize(t *testing.T) {
	const both, window = "prompt is too long: 90000 tokens > 80000 maximum", "maximum context length is 80000 tokens"
	for _, c := range []struct {
		why   string
		flags []string
		want  int
	}{
		{tooLong, []string{"max-ratio=100%"}, 1},
		{tooLong, []string{"max-ratio=101%"}, 0},
		{tooLong, []string{"max-ratio=50%", "window=1000000"}, 1},
		{tooLong, []string{"max-ratio=50%", "measure=after"}, 1},
		{both, []string{"max-prompt-tokens=89999"}, 1},
		{both, []string{"max-prompt-tokens=90000"}, 0},
		{window, []string{"max-prompt-tokens=80000"}, 1},
		{window, []string{"max-prompt-tokens=90000"}, 2},
	} {
		b := sized("s", 100, 7000).User("More").Fail(c.why).Fail("Context overflow").Compact().Say("Done")
		r := run(t, fixture.Transcripts(b), c.flags...)
		check.Same(t, fmt.Sprint(c.why, c.flags), exitCode(r), c.want)
		if c.want == 1 {
			check.Shows(t, r.Budgets[0].Sessions[0].Command, "prunectl replay")
		}
	}
}

func TestARunThatDidNotFinish(t *testing.T) {
	started := func() *sessiontest.Builder { return sized("s", 100, 7000).User("More") }
	for name, c := range map[string]struct {
		text string
		want Ending
	}{
		"an expired key":     {fixture.Text(sessiontest.New("s").User("Hello").Fail("401")), "auth"},
		"a limit at the end": {fixture.Text(started().Fail("429")), "limit"},
		"a failure of no model": {fixture.Text(sessiontest.New("s").User("Hello").Fail("?").Set("message.model", "")),
			"other"},
		"no reply":             {fixture.Text(sessiontest.New("s").User("Hello")), NoReply},
		"an empty file":        {"", EmptyFile},
		"a blank file":         {"\n", EmptyFile},
		"a retry that worked":  {fixture.Text(started().Fail("429").Say("Done")), ""},
		"an aborted request":   {fixture.Text(started().Fail("").Set("message.stopReason", "aborted")), ""},
		"a message that waits": {fixture.Text(started()), ""},
		"only a header":        {fixture.Text(sessiontest.New("s")), ""},
		"a reply of OpenClaw's": {
			fixture.Text(sessiontest.New("s").User("/status").Say("Up").Set("message.model", "gateway-injected")), "",
		},
	} {
		files := fixture.Files{"a.jsonl": c.text, "z.jsonl": fixture.Text(sized("z", 100, 7000))}
		var got Ending
		if problems := run(t, files, "max-ratio=50%").Problems; len(problems) > 0 {
			check.Same(t, name, kinds(problems), []GapKind{Unfinished})
			got = problems[0].Places[0].Ending
		}
		check.Same(t, name, got, c.want)
		check.Same(t, name+", allowed", exitCode(run(t, files, "max-ratio=50%", "max-prompt-tokens=80000", allow)), 0)
		check.Same(t, name+", without a budget", exitCode(run(t, files)), 0)
	}
}

func TestAnAssumedWindowPassesNothing(t *testing.T) {
	unknown := func() *sessiontest.Builder { return sized("s", 100, 7000).Set("message.model", "unknown") }
	for name, c := range map[string]struct {
		b     *sessiontest.Builder
		flags []string
		want  int
	}{
		"within":           {unknown(), []string{"max-ratio=50%"}, 2},
		"over":             {unknown(), []string{"max-ratio=0"}, 1},
		"given":            {unknown(), []string{"max-ratio=50%", "window=200000"}, 0},
		"another budget":   {unknown(), []string{"max-prompt-tokens=80000"}, 0},
		"an earlier model": {fixture.Chat(unknown(), 1, 0), []string{"max-ratio=50%"}, 2},
		"not of the next":  {fixture.Chat(unknown(), 1, 0), []string{"max-ratio=50%", "measure=after"}, 0},
		"one that only failed": {
			sessiontest.New("s").User("Hi").Fail("429").Set("message.model", "unknown").Say("Done"),
			[]string{"max-ratio=50%"}, 0,
		},
		"before any reply": {
			sessiontest.New("s").User("Hi"),
			[]string{"max-ratio=50%", "model=house/unknown", "allow-unfinished=true"}, 2,
		},
		"only of the next": {sized("s", 100, 7000), []string{"max-ratio=50%", "model=house/unknown"}, 2},
	} {
		check.Same(t, name, exitCode(run(t, fixture.Transcripts(c.b), c.flags...)), c.want)
	}
}

func TestATornLastLineCountsIfItCouldBreakABudget(t *testing.T) {
	whole := fixture.Text(sized("s", 10_000, 7000))
	torn := fixture.Files{"a.jsonl": whole + `{"text":"` + strings.Repeat("x", 30_000-len(`{"text":"`))}
	// With the line, there are 40,000 chars, and 7,500 more tokens.
	for budget, want := range map[string]int{
		"max-result-chars=29999": 2, "max-result-chars=30000": 0, "max-ratio=49%": 2, "max-ratio=50%": 0,
		"max-prompt-tokens=14499": 2, "max-prompt-tokens=14500": 0, "max-ratio=1%": 1,
	} {
		check.Same(t, budget, exitCode(run(t, torn, "window=20000", budget)), want)
	}
	check.Same(
		t,
		"growth",
		kinds(run(t, torn, baselineOf(t, fixture.Files{"a.jsonl": whole})...).Problems),
		[]GapKind{TornEnd},
	)
}

func TestAFlawStopsOnlyTheBudgetsThatItCouldHideSomethingFrom(t *testing.T) {
	sound := fixture.Text(fixture.Chat(sessiontest.New("s"), 3, 0))
	const path, index = fixture.Sessions + "a.jsonl", fixture.Sessions + "sessions.json"
	budgets := [][]string{
		{"max-ratio=50%"}, {"max-ratio=50%", "window=200000"}, {"max-prompt-tokens=80000"},
		{"max-result-chars=9"}, {"max-result-chars=9", "measure=after"},
	}
	for name, c := range map[string]struct {
		files fixture.Files
		want  []int
	}{
		"a damaged line":  {fixture.Files{path: sound + "{\n"}, []int{2, 2, 2, 2, 2}},
		"a broken branch": {fixture.Files{path: fixture.Text(sized("s", 100, 7000).From(99))}, []int{2, 2, 2, 0, 2}},
		"joined files":    {fixture.Files{path: sound + sound}, []int{2, 2, 2, 0, 2}},
		"a torn index":    {fixture.Files{path: sound, index: `{"k": {"sess`}, []int{2, 0, 0, 0, 2}},
	} {
		for i, flags := range budgets {
			r := run(t, c.files, flags...)
			check.Same(t, fmt.Sprint(name, flags), exitCode(r), c.want[i])
			check.Same(t, fmt.Sprint(name, flags, " warns"), len(r.Warnings) > 0, c.want[i] == 0)
		}
		check.Same(t, name+", growth", kinds(run(t, c.files, baselineOf(t, c.files)...).Problems), []GapKind{Damaged})
	}
}

func TestARatioWellAboveTheBillsComesWithThem(t *testing.T) {
	// 60,000 chars are 75% of a window of 20,000 tokens.
	for tokens, want := range map[float64]*Billed{8000: {8000, 0.4}, 14_000: nil} {
		r := run(t, fixture.Transcripts(sized("s", 60_000, tokens)), "window=20000", "max-ratio=50%")
		check.Same(t, fmt.Sprint(tokens), r.Budgets[0].Sessions[0].Billed, want)
	}
}
