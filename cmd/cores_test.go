package cmd_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"prunectl/prune/sessiontest"
)

func TestOutputDoesNotDependOnCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	folder := t.TempDir()
	for i, contents := range [][]byte{paying(), costing().Bytes(), sessiontest.Demo(), paying()} {
		write(t, fmt.Sprintf("%s/%d.jsonl", folder, i), contents)
	}
	for _, command := range [][]string{{"stats"}, {"tune"}, {"cost"}, {"find", "go"}} {
		runtime.GOMAXPROCS(1)
		args := slices.Concat(command, []string{folder, "--format=json"})
		want := run(t, args...)
		runtime.GOMAXPROCS(7)
		if got := run(t, args...); got != want {
			t.Errorf("%s differs on more cores", command)
		}
	}
}

// With one core every cut is measured as the round reaches it, as in the recorded cases.
func TestCutsMeasuredAheadGiveTheSameSizes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	b := sessiontest.New("s").User("go")
	for i := range 600 {
		b.Read("a", strings.Repeat("文", i)+strings.Repeat("😀a", 1400)+strings.Repeat("𠀀", 600-i))
	}
	path := save(t, b.Say("done").Bytes())
	for _, flag := range []string{"--engine=2026.7", "--engine=2026.9", "--head-chars=401"} {
		runtime.GOMAXPROCS(1)
		want := run(t, "simulate", path, "--format=json", "--hard-clear=false", flag)
		runtime.GOMAXPROCS(7)
		if got := run(t, "simulate", path, "--format=json", "--hard-clear=false", flag); got != want ||
			strings.Count(got, `["soft-trim"]`) != 598 {
			t.Errorf("%s: the sizes differ on more cores, or not all but the last two results were trimmed", flag)
		}
	}
}
