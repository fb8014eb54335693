package stats

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

// newID returns a UUID. Those of a run sort as the sessions were given.
func newID(run, session int) string {
	return fmt.Sprintf("%04x%04x-aaaa-4bbb-8ccc-0123456789ab", session, run)
}

// job is a session's key, in which ID stands for its id, and its chars. One with no key has no record.
type job struct {
	key   string
	chars int
}

func runOf(t *testing.T, run int, jobs ...job) fixture.Files {
	t.Helper()
	files, index := fixture.Files{}, map[string]map[string]string{}
	for i, j := range jobs {
		id := newID(run, i)
		files[id+".jsonl"] = fixture.Text(sized(id, j.chars, float64(j.chars)))
		if j.key != "" {
			index["agent:main:"+strings.ReplaceAll(j.key, "ID", id)] = map[string]string{"sessionId": id}
		}
	}
	text, err := json.Marshal(index)
	check.Must(t, err)
	files["sessions.json"] = string(text)
	return files
}

func TestABaselineMatchesRunsWhoseIDsAreNew(t *testing.T) {
	for _, key := range []string{"", "subagent:ID", "cron:ID:run:ID", "explicit:ID", "signal:direct:ID"} {
		flags := baselineOf(t, runOf(t, 1, job{key, 2000}, job{key, 9000}, job{"main", 500}))
		for name, c := range map[string]struct {
			sizes []int
			want  int
		}{
			"in another order":    {[]int{9000, 2000}, 0},
			"the smaller grew":    {[]int{9000, 3000}, 1},
			"one more":            {[]int{9000, 5000, 2000}, 0},
			"one more, too large": {[]int{9000, 10_000, 2000}, 1},
			"one less":            {[]int{9000}, 2},
		} {
			jobs := []job{{"main", 500}}
			for _, chars := range c.sizes {
				jobs = append(jobs, job{key, chars})
			}
			r := run(t, runOf(t, 2, jobs...), flags...)
			check.Same(t, key+", "+name, exitCode(r), c.want)
			check.Same(t, key+", "+name+", failed", r.Failed(), c.want == 1)
			check.Same(t, key+", "+name+", checked", r.Budgets[0].Checked, len(jobs))
		}
	}
}

func TestASessionThatKeptItsNameIsHeldToItself(t *testing.T) {
	for _, key := range []string{"", "subagent:ID"} {
		flags := baselineOf(t, runOf(t, 1, job{key, 2000}, job{key, 9000}))
		check.Same(t, key, exitCode(run(t, runOf(t, 1, job{key, 9000}, job{key, 2000}), flags...)), 1)
	}
}

func TestSessionsOfOneNameArePairedByTokensFirst(t *testing.T) {
	runWith := func(run, mainChars int) fixture.Files {
		return fixture.Files{
			newID(run, 0) + ".jsonl": fixture.Text(sized("main", mainChars, 20_000)),
			newID(run, 1) + ".jsonl": fixture.Text(sized("child", 2000, 8000)),
		}
	}
	check.Same(t, "exit", exitCode(run(t, runWith(2, 2010), baselineOf(t, runWith(1, 1990))...)), 0)
}

func TestAnArchiveMatchesAtAnyTime(t *testing.T) {
	archive := func(run, chars int) fixture.Files {
		name := fmt.Sprintf("%s.jsonl.deleted.2026-07-0%dT00-00-00.000Z", newID(run, 0), run)
		return fixture.Files{name: fixture.Text(sized("s", chars, 7000))}
	}
	flags := baselineOf(t, archive(1, 1000))
	check.Same(t, "as it was", exitCode(run(t, archive(2, 1000), flags...)), 0)
	check.Same(t, "grown", exitCode(run(t, archive(2, 2000), flags...)), 1)
}

func TestABaselineWithoutKeyPatternsMatchesNewIDs(t *testing.T) {
	flags := against(t, `{"schemaVersion":1,"sessions":[{"key":"agent:main:subagent:`+newID(1, 0)+`",
		"before":{"chars":1000},"after":{"chars":1000}}]}`)
	check.Same(t, "exit", exitCode(run(t, runOf(t, 2, job{"subagent:ID", 2000}), flags...)), 1)
}

func TestAnExcludedSessionIsNotMissingAndTakesNobodysPartner(t *testing.T) {
	exitOf := func(files fixture.Files, exclude string, baseline fixture.Files) int {
		filter := store.Filter{Exclude: store.Exclusions{exclude}}
		return exitCode(runOn(t, fixture.OpenFolder(t, files.Write(t), filter, baselineOf(t, baseline)...)))
	}
	two := runOf(t, 1, job{"", 2000}, job{"", 9000})
	check.Same(t, "by its new id", exitOf(runOf(t, 2, job{"", 5000}, job{"", 9000}), newID(2, 0), two), 0)
	three := runOf(t, 2, job{"", 100}, job{"", 5000}, job{"", 9000})
	check.Same(t, "beside one that grew", exitOf(three, newID(2, 0), two), 1)
	withCron := runOf(t, 1, job{"main", 2000}, job{"cron:ID", 9000})
	check.Same(t, "only in the baseline", exitOf(runOf(t, 2, job{"main", 2000}), "*:cron:*", withCron), 0)
}
