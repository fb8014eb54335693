package stats

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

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
		"a damaged line":        {fixture.Files{path: sound + "{\"type\":\n" + lines[6]}, "torn or damaged"},
		"a line that is gone":   {fixture.Files{path: strings.Replace(sound, lines[3], "", 1)}, "branch breaks off"},
		"a torn archive":        {fixture.Files{path + ".reset.2026-07-02T00-00-00.000Z": sound[:len(sound)-30]}, "torn or damaged"},
		"an end of NUL bytes":   {fixture.Files{path: sound[:len(sound)-30] + "\x00\x00"}, "torn or damaged"},
		"an entry of no type":   {fixture.Files{path: sound + "{}\n"}, "line 8 has no usable"},
		"a garbled type":        {amended("type", "Message"), "line 3 has no usable"},
		"a message of no role":  {fixture.Files{path: strings.Replace(sound, `"role"`, `"rolf"`, 1)}, "line 2 has no usable"},
		"a number for a parent": {amended("parentId", 7), "line 3 has no usable"},
		"a text for a count":    {amended("message.usage.cacheRead", "9000"), "line 3 has no usable"},
		"an absurd count":       {amended("message.usage.cacheRead", 1e15), "line 3 has no usable"},
		"a bill of no model":    {amended("message.model", nil), "line 3 has no usable"},
		"only a header is left": {fixture.Files{index: `{"k": {"sessionId": "a", "totalTokens": 9}}`, path: lines[0]}, "its transcript has none"},
		"a torn index alone":    {fixture.Files{"agents/b/sessions/sessions.json": `{"agent:b:main": {"sess`}, "no transcript beside it"},
		"a torn record alone":   {fixture.Files{index: `{"k": {"sessionId": "a", "contextTokens": []}}`}, "damaged, and its transcript"},
		"a file for an agent":   {fixture.Files{"agents/b": "../../elsewhere/b"}, "where an agent's folder may have been"},
		"a start that is gone":  {fixture.Files{path: strings.Join(lines[3:], "")}, "the start is missing"},
		"two files joined":      {fixture.Files{path: sound + sound}, "starts another session"},
		"a file of no entries":  {fixture.Files{path: "garbage"}, "no line of it"},
		"a damaged archive":     {fixture.Files{path + ".gz": "\x1f\x8bgarbage"}, "a.jsonl.gz"},
		"a damaged database":    {fixture.Files{"agents/main/agent/openclaw-agent.sqlite": "S"}, "openclaw-agent.sqlite"},
		"a torn index":          {fixture.Files{index: `{"agent:main:main": {"sess`}, "sessions.json"},
		"a damaged record":      {fixture.Files{index: `{"k": {"sessionId": "z", "contextTokens": []}}`}, "record is damaged"},
		"a lost transcript":     {fixture.Files{index: `{"k": {"sessionId": "a", "totalTokens": 9}}`}, "missing or empty"},
		"an emptied transcript": {fixture.Files{index: `{"k": {"sessionId": "a", "totalTokens": 9}}`, path: ""}, "missing or empty"},
		"a broken config":       {fixture.Files{"openclaw.json": "{a:"}, "openclaw.json"},
		"an unreadable window":  {fixture.Files{"openclaw.json": `{agents: {defaults: {contextTokens: "32k?"}}}`}, "contextTokens"},
		"an unreadable cap":     {fixture.Files{"openclaw.json": `{agents: {defaults: {contextLimits: {toolResultMaxChars: -1}}}}`}, "toolResultMaxChars"},
		"an unreadable .env":    {fixture.Files{".env/folder": ""}, ".env"},
	} {
		files := fixture.Files{"openclaw.json": "{}", fixture.Sessions + "z.jsonl": sound}
		maps.Copy(files, c.files)
		r := run(t, files, "max-ratio=50%")
		check.Same(t, name, exitCode(r), 2)
		text, err := json.Marshal(r)
		check.Must(t, err)
		var written struct{ Problems []string }
		check.Must(t, json.Unmarshal(text, &written))
		check.Shows(t, fmt.Sprint(written.Problems), c.problem)
	}
}

func TestWhatTakesNothingFromTheFiguresPasses(t *testing.T) {
	sound := fixture.Text(fixture.Chat(sessiontest.New("s"), 3, 0))
	_, headless, _ := strings.Cut(sound, "\n")
	for name, files := range map[string]fixture.Files{
		"a torn last line":        {"a.jsonl": sound[:len(sound)-30]},
		"only the header is gone": {"a.jsonl": headless},
		"files beside the agents": {"openclaw.json": "{}", fixture.Sessions + "a.jsonl": sound, "agents/README": "Hello", "agents/.DS_Store": "x"},
		"other files":             {"a.jsonl": sound, "notes.txt": "Hello", "log.jsonl": `{"level":"info"}`},
	} {
		check.Same(t, name, run(t, files, "max-ratio=50%").Problems, []string{})
	}
}

func TestAFlawIsOnlyAWarningWithoutABudget(t *testing.T) {
	sound := fixture.Text(sized("s", 100, 7000))
	r := run(t, fixture.Files{"a.jsonl": sound + sound})
	check.Same(t, "exit", exitCode(r), 0)
	check.Shows(t, fmt.Sprint(r.Warnings), "starts another session")
	check.Same(t, "a stray file", exitCode(run(t, fixture.Files{"openclaw.json": "{}", fixture.Sessions + "a.jsonl": sound, "agents/notes": "x"})), 0)
}

func TestOneBadMemberLeavesTheRestReported(t *testing.T) {
	r := run(t, fixture.Files{"a.jsonl": "garbage", "b.jsonl": fixture.Text(bloated())}, "max-result-chars=100")
	check.Same(t, "sessions, unreadable, exit", [3]int{r.Totals.Sessions, r.Totals.Unreadable, exitCode(r)}, [3]int{1, 1, 2})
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
		"no request yet":              {sessiontest.New("s").User("Hello"), 0},
		"no usage at all":             {unbilled(sessiontest.New("s")), 2},
		"none on the last request":    {unbilled(billed(7000)), 2},
		"every request failed":        {sessiontest.New("s").User("Hello").Fail("invalid key"), 2},
		"none before a compaction":    {fixture.Chat(unbilled(billed(7000)).Compact(), 1, 0), 2},
		"none before a later request": {fixture.Chat(unbilled(billed(7000)), 1, 0), 0},
		"a failure of another kind":   {billed(7000).User("More").Fail("overloaded"), 0},
		"an overflow":                 {fixture.Chat(billed(7000).User("More").Fail(tooLong), 1, 0), 2},
		"an overflow over the limit":  {billed(90_000).User("More").Fail(tooLong), 1},
	} {
		files := fixture.Transcripts(c.b)
		check.Same(t, name, exitCode(run(t, files, "max-prompt-tokens=80000")), c.want)
		check.Same(t, name+", under another budget", exitCode(run(t, files, "max-ratio=50%")), 0)
	}
}

func TestAPruneThatNeverHappensPassesNoBudget(t *testing.T) {
	b := sessiontest.New("s")
	b.Provider, b.Model, b.API = "ollama", "qwen3", "ollama"
	files, flags := fixture.Transcripts(fixture.Prunable(b)), []string{"window=30000", "max-ratio=20%", "measure=after"}
	check.Same(t, "previewed", exitCode(run(t, files, flags...)), 2)
	check.Same(t, "as advised", exitCode(run(t, files, append(flags, "mode=off")...)), 1)
}

func TestAnAbsurdCountPassesNoLimitOnTokens(t *testing.T) {
	b := fixture.Chat(sized("s", 100, 7000), 1, 0).Bill(1e15, 0, 0, 0)
	check.Same(t, "exit", exitCode(run(t, fixture.Transcripts(b), "max-prompt-tokens=80000")), 2)
}

func TestASessionThatOnlyFailedPassesBesideOneThatWasBilled(t *testing.T) {
	files := fixture.Transcripts(sessiontest.New("failed").User("Hello").Fail("invalid key"), sized("s", 100, 7000))
	check.Same(t, "exit", exitCode(run(t, files, "max-prompt-tokens=80000")), 0)
}

func TestAnOverflowOnARewrittenBranchIsNoPass(t *testing.T) {
	b := sized("s", 100, 7000).User(sessiontest.Filler(900_000)).Fail(tooLong)
	files := fixture.Transcripts(b.User("Shorter").From(3).Say("Done").Bill(0, 0, 7000, 1))
	for _, budget := range []string{"max-ratio=50%", "max-prompt-tokens=80000"} {
		r := run(t, files, budget)
		check.Same(t, budget, exitCode(r), 2)
		check.Shows(t, fmt.Sprint(r.Problems), "a.jsonl (line 5)")
	}
	check.Same(t, "the next request alone", exitCode(run(t, files, "max-ratio=50%", "measure=after")), 0)
}
