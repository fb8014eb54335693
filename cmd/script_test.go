package cmd_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	_ "time/tzdata" // for the scripts that set TZ

	"github.com/rogpeppe/go-internal/testscript"

	"prunectl/cmd"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"prunectl": mainWithoutRealCache})
}

// mainWithoutRealCache leaves a home folder only to a script, which has one of its own.
func mainWithoutRealCache() {
	if os.Getenv("SAMPLES") == "" {
		for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(cmd.Main())
}

func TestScripts(t *testing.T) {
	samples, err := filepath.Abs("../testdata/transcripts")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "../testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SAMPLES", samples)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("TZ", "UTC")
			// The race detector otherwise waits a second as each process exits.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE COMMAND...: runs a command that must end with that code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
			// follow: runs the last command that standard output suggests, which must need no quotes.
			"follow": func(ts *testscript.TestScript, _ bool, _ []string) {
				commands := suggestions(ts.ReadFile("stdout"))
				if len(commands) == 0 {
					ts.Fatalf("no command is suggested")
				}
				ts.Check(ts.Exec("prunectl", strings.Fields(commands[len(commands)-1])[1:]...))
			},
			// says PHRASE...: standard output holds each phrase, wherever its lines wrap.
			"says": func(ts *testscript.TestScript, negated bool, phrases []string) {
				for _, phrase := range phrases {
					if strings.Contains(unwrapped(ts.ReadFile("stdout")), phrase) == negated {
						ts.Fatalf("whether the output says %q should be %v", phrase, !negated)
					}
				}
			},
			// sample NAME PATH: unpacks one of the sample transcripts.
			"sample": func(ts *testscript.TestScript, _ bool, args []string) {
				write(t, ts.MkAbs(args[1]), unzip(t, filepath.Join(samples, args[0]+".jsonl.gz")))
			},
		},
	})
}
