package cmd_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

// troubled has many days, jobs and models, a model with no price, failures, a compaction and two accidents.
func troubled(members string, days int) fixture.Files {
	var sessions []*sessiontest.Builder
	for day := range days {
		b := sessiontest.New(fmt.Sprint("run", day)).Wait(time.Duration(day) * 24 * time.Hour)
		sessions = append(sessions, b.User(fmt.Sprintf("[cron:%d job%[1]d] look", day%9)).Say("Seen"))
	}
	b := sessiontest.New("stuck").User("Go").Say("Yes").User("More").Fail("429").Fail("401").Fail("prompt is too long")
	b.Model = "claude-opus-4-1"
	for turn := range 3 {
		b.User(fmt.Sprint("Again ", turn)).Say("Yes").Bill(100_000, 0, 0, 0).Price(1.5, 0, 0, 0)
	}
	for range 8 {
		b.Ask("read", "same").Bill(100_000, 0, 0, 0).Price(1.5, 0, 0, 0).Result("read", "nothing")
	}
	unpriced := fixture.Unlisted(sessiontest.New("unpriced")).User("Hi").Say("Hi").Bill(100, 0, 0, 1)
	return fixture.Installed(members, append(sessions, b.Compact().User("On").Say("Yes"), unpriced)...)
}

func TestCostFitsAScreenAndFoldsItsDays(t *testing.T) {
	for days, period := range map[int]string{5: "2026-07-15", 20: "week of 2026-07-13", 100: "Aug 2026", 400: "2027"} {
		root := troubled("", days).Write(t)
		const compare, limit = "--compare=2026-07-16", "--max-daily=0"
		for _, flags := range [][]string{{}, {compare}, {limit}, {compare, limit}, {"--recorded-only"}} {
			out := runWith(nil, append([]string{"cost", "--state-dir", root}, flags...)...).out
			if lines := strings.Count(out, "\n"); lines > 40 || lines < 20 {
				t.Errorf("%d days with %v take %d lines:\n%s", days, flags, lines, out)
			}
		}
		mustContain(t, run(t, "cost", "--state-dir", root), "moved to claude-opus-4-1", "8 calls of read", "more jobs")
		quiet := run(t, "cost", "--state-dir", root, "--exclude=stuck")
		check.Shows(t, quiet, "\n  "+period+" ")
	}
}

func TestAFlatPlanHearsOfTokensAndLimitsFirst(t *testing.T) {
	out := unwrapped(run(t, "cost", "--state-dir", troubled(fixture.OAuth, 5).Write(t)))
	beforeDollars, _, _ := strings.Cut(out, "$")
	mustContain(t, beforeDollars, "million tokens", "hit a rate limit or quota once")
	mustContain(t, out, "your subscription does not charge")
}

func TestASessionGoesByItsLabelUnlessThatNamesAPeer(t *testing.T) {
	const records = `{"agent:main:telegram:group:-1001234567": {"sessionId": "a", "label": "Family"},
		"agent:main:signal:direct:+15551234567": {"sessionId": "b", "label": "signal +1 (555) 1234567"}}`
	chat := func(id string, pause time.Duration) string {
		return fixture.Text(sessiontest.New(id).Wait(pause).User("Hi").Say("Hi"))
	}
	root := fixture.Files{
		fixture.Sessions + "a.jsonl": chat("a", 0), fixture.Sessions + "b.jsonl": chat("b", time.Hour),
		fixture.Sessions + "sessions.json": records,
	}.Write(t)
	out := run(t, "cost", "--state-dir", root, "--by=session")
	mustContain(t, out, "a Family", "b chat on signal")
	check.Hides(t, out, "1234567")
}

func TestAlertsThatDoNotFitAreCounted(t *testing.T) {
	files := troubled("", 20)
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, `"read"`, `"`+strings.Repeat("long tool ", 80)+`"`)
	}
	args := []string{"cost", "--state-dir", files.Write(t), "--compare=2026-07-16"}
	brief := run(t, args...)
	if lines := strings.Count(brief, "\n"); lines > 40 {
		t.Errorf("%d lines:\n%s", lines, brief)
	}
	mustContain(t, brief, "alert", "which --verbose shows", "What changed")
	mustContain(t, unwrapped(run(t, append(args, "--verbose")...)), "looped through", "could not sign in")
}

func TestAnExpiredCacheComesWithItsLife(t *testing.T) {
	mustContain(t, unwrapped(run(t, "cost", "--demo")), "cache expired (it lasts about 5m)")
	mustContain(t, unwrapped(run(t, "cost", "--demo", "--cache-life=10m")), "(it lasts about 10m)")
}
