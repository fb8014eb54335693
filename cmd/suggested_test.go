//go:build unix

package cmd_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"prunectl/prune/sessiontest"
)

// Each suggestion goes through a real shell, with names that one would split or expand.
func TestSuggestedCommandsRun(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	const root, key = "it's $HOME & *\x1b", "agent:main:signal:direct:+15551234567"
	t.Chdir(t.TempDir())
	write(t, filepath.Join(root, "agents/main/sessions/7f3c9a52-demo.jsonl"), sessiontest.Demo())
	write(t, filepath.Join(root, "agents/main/sessions/sessions.json"),
		[]byte(`{"`+key+`":{"sessionId":"7f3c9a52-demo"}}`))
	write(t, filepath.Join(root, "agents/night shift/sessions/12345678.jsonl"), paying())
	write(t, "-a b.jsonl", sessiontest.Demo())

	var commands []string
	for _, scope := range [][]string{
		{"--demo"}, {"--state-dir=" + root}, {"--state-dir=" + root, "--session=" + key}, {"--state-dir=" + root, key},
		{root, "--since=2026-07-14 09:00"}, {"--", "-a b.jsonl"},
	} {
		for _, command := range [][]string{{"cost", "--cache-life=1h"}, {"find", "Friday"}, {"find", "ECONNRESET"},
			{"stats", "--max-ratio=0", "--max-result-chars=1", "--max-prompt-tokens=1"}} {
			args := slices.Concat(command, []string{"--engine=2026.9", "--placeholder=[it's gone]"}, scope)
			offered := suggestions(runWith(nil, args...).out)
			if len(offered) == 0 {
				t.Errorf("%q suggests nothing", args)
			}
			commands = append(commands, offered...)
		}
	}
	commands = append(commands, suggestions(run(t, "cost", root, "--session=12345678", "--engine=2026.9"))...)
	commands = append(commands, suggestions(run(t, "replay", "--cache-life=1h", "--engine=2026.9", "--window=64000",
		"--auth=oauth", "--", "-a b.jsonl"))...)
	mustContain(t, commands[len(commands)-2], "--at=")
	slices.Sort(commands)
	for _, command := range slices.Compact(commands) {
		mustContain(t, command, "--engine=2026.9")
		if r := finish(t, exec.Command("bash", "-c", command), func() {}); r.code != 0 {
			t.Errorf("%s: exit %d: %s", command, r.code, r.errOut)
		}
	}
}

func TestManyPathsAreNotRepeatedInASuggestion(t *testing.T) {
	args := []string{"cost"}
	for range 4 {
		args = append(args, save(t, sessiontest.Demo()))
	}
	if offered := suggestions(run(t, args...)); !slices.Contains(offered, "prunectl tune PATH...") {
		t.Errorf("got %q", offered)
	}
}
