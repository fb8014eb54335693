package cmd_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"prunectl/prune/sessiontest"
)

// leaveRun fills transcripts/ as a CI job would, with a main session, a sub-agent and a cron run whose ids are all new.
func leaveRun(t *testing.T, run, childChars int) {
	t.Helper()
	if err := os.RemoveAll("transcripts"); err != nil {
		t.Fatal(err)
	}
	var records []string
	for i, key := range []string{"main", "subagent:ID", "cron:ID:run:ID"} {
		id, chars := fmt.Sprintf("%04x%04x-aaaa-4bbb-8ccc-0123456789ab", run, i), 2000
		if key == "subagent:ID" {
			chars = childChars
		}
		session := sessiontest.New(id).User("Go").Read("notes", sessiontest.Filler(chars)).Say("Done")
		write(t, "transcripts/"+id+".jsonl", session.Bytes())
		key = strings.ReplaceAll(key, "ID", id)
		records = append(records, fmt.Sprintf(`"agent:main:%s": {"sessionId": %q}`, key, id))
	}
	write(t, "transcripts/sessions.json", []byte("{"+strings.Join(records, ",")+"}"))
}

func TestTheGuidesBaselineHoldsARunWithNewIDs(t *testing.T) {
	steps := matches(t, `(?m)^prunectl (stats transcripts[^>\n]*)(?:> (\S+))?$`, page(t, "guide.md"))
	save, check := steps[0], typedArguments(steps[1][1])
	t.Chdir(t.TempDir())
	leaveRun(t, 1, 2000)
	write(t, save[2], []byte(run(t, typedArguments(save[1])...)))

	leaveRun(t, 2, 2000)
	mustContain(t, run(t, check...), "PASS max-growth 10%: 3 sessions within")

	leaveRun(t, 3, 6000)
	got := runWith(nil, check...)
	if got.code != 1 {
		t.Errorf("a run that grew gave exit %d\n%s", got.code, got.errOut)
	}
	mustContain(t, got.out, "1 of 3 sessions over", "subagent:00030001 grew")
}

func TestRecipesPassAGoodRunAndFailABadOne(t *testing.T) {
	recipes := firstGroups(t, "(?s)```yaml\n(.*?)```", page(t, "ci.md"))
	t.Chdir(t.TempDir())
	for _, recipe := range recipes {
		if err := yaml.Unmarshal([]byte(recipe), new(yaml.Node)); err != nil {
			t.Errorf("%v in:\n%s", err, recipe)
		}
		if strings.Contains(recipe, "vars.") || strings.Contains(recipe, "secrets.") {
			t.Errorf("a pull request from a fork gets neither variables nor secrets:\n%s", recipe)
		}
		args := typedArguments(firstGroups(t, `prunectl (stats transcripts[^>\n]*)>`, recipe)[0])
		leaveRun(t, 1, 2000)
		mustContain(t, run(t, args...), "max-ratio")
		write(t, "transcripts/overflowed.jsonl", sessiontest.Demo())
		if got := runWith(nil, args...); got.code != 1 {
			t.Errorf("%v gave exit %d after an overflow\n%s", args, got.code, got.errOut)
		}
	}
}
