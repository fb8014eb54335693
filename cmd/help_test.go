package cmd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/pflag"

	"prunectl/cmd"
)

func TestHelpNamesEveryFlagWithinTheWidth(t *testing.T) {
	for _, c := range cmd.NewRoot().Commands() {
		help := run(t, c.Name(), "--help")
		c.Flags().VisitAll(func(flag *pflag.Flag) {
			if slices.Contains(strings.Fields(help), "--"+flag.Name) == flag.Hidden {
				t.Errorf("%s --help is wrong about --%s", c.Name(), flag.Name)
			}
		})
		for line := range strings.Lines(help) {
			if ansi.StringWidth(line) > 80 {
				t.Errorf("%s --help is too wide: %s", c.Name(), line)
			}
		}
	}
}

func TestFlagsThatHelpLeavesOutChangeNothing(t *testing.T) {
	usual := []string{"cost", "--demo", "--engine=2026.7", "--format=json"}
	if run(t, usual...) != run(t, append(usual, "--mode=off", "--ttl=1m", "--head-chars=9", "--deny=read")...) {
		t.Error("the pruning settings change the bill")
	}
	if help := run(t, "cost", "--help"); strings.Contains(help, "--head-chars") {
		t.Errorf("got:\n%s", help)
	}
}

func TestHelpLeadsWithACommandsOwnFlags(t *testing.T) {
	rest := run(t, "stats", "--help")
	for _, next := range []string{"\nFlags:\n  --top", "\nBudgets:\n  --max-ratio", "\nWhich sessions:\n  --agent",
		"config --help", "--ttl"} {
		var found bool
		if _, rest, found = strings.Cut(rest, next); !found {
			t.Fatalf("%q is missing, or out of order", next)
		}
	}
	mustContain(t, run(t, "config", "--help"), "Pruning settings:",
		"--max-chars int trim results longer than this (default 4000)")
}

func TestExamplesOnTheDemoRun(t *testing.T) {
	root := cmd.NewRoot()
	for _, c := range append(root.Commands(), root) {
		for example := range strings.Lines(c.Example) {
			if !strings.Contains(example, "--demo") || strings.Contains(example, "--interactive") {
				continue
			}
			words, quoted, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(example), `"`), `"`)
			args := strings.Fields(words)[1:]
			if quoted != "" {
				args = append(args, quoted)
			}
			if run(t, args...) == "" {
				t.Errorf("%s prints nothing", example)
			}
		}
	}
}
