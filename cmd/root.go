// Package cmd turns flags into calls on the other packages, and their errors into exit codes.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"prunectl/prune/phrase"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/render"
)

// Exit codes.
const (
	exitDone        = 0
	exitBudget      = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

var errBudgetFailed = errors.New("a budget failed")

// version is set by the release build.
var version string

// Main runs prunectl as a process, and returns its exit code.
func Main() int {
	collectLess()
	signal.Ignore(syscall.SIGPIPE)
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	app := newApp(&Streams{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv, CacheFolder: os.UserCacheDir,
	})
	app.ownsProcess = true
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		interrupt()
		// A command gets a moment to restore the terminal. One that is blocked on a pipe is left behind.
		time.Sleep(300 * time.Millisecond)
		app.finder.Close()
		os.Exit(exitInterrupted)
	}()
	return app.run(ctx, os.Args[1:])
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, streams *Streams) int {
	return newApp(streams).run(ctx, args)
}

func (a *app) run(ctx context.Context, args []string) int {
	defer a.finder.Close()
	a.completing = slices.Contains(args, cobra.ShellCompRequestCmd) ||
		slices.Contains(args, cobra.ShellCompNoDescRequestCmd)
	root := newRoot(a)
	root.SetArgs(args)
	return a.exitCode(ctx, root.ExecuteContext(ctx))
}

func (a *app) exitCode(ctx context.Context, err error) int {
	switch {
	case ctx.Err() != nil, errors.Is(err, context.Canceled):
		return exitInterrupted
	case err == nil:
		return exitDone
	case errors.Is(err, errBudgetFailed):
		return exitBudget
	}
	// A few errors are all worth reading, even if they are of one kind.
	const mostUnfolded = 5
	problems := strings.Split(strings.TrimSpace(err.Error()), "\n")
	if len(problems) > mostUnfolded {
		problems = a.folded(problems)
	}
	a.notify("error", problems...)
	if choice, ok := errors.AsType[*store.ChoiceError](err); ok {
		a.offer(choice.Candidates)
	}
	return exitBadInput
}

// offer lists the sessions that the user can pick from.
func (a *app) offer(candidates []*store.Session) {
	const mostShown = 20
	shown, others := phrase.First(candidates, mostShown)
	for _, found := range shown {
		session.Describe(found)
		if a.hidesPeers {
			found.Key = store.PrivateKey(found.Key)
		}
	}
	screen := a.screen(a.Err)
	render.Candidates(screen, store.NewestFirst(shown), others)
	_ = screen.Close() // There is nowhere left to report this.
}

// NewRoot returns the command tree, for generating manuals.
func NewRoot() *cobra.Command {
	return newRoot(newApp(&Streams{Getenv: func(string) string { return "" }}))
}

func newRoot(app *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "prunectl",
		Short: "See what an OpenClaw agent loses from its context, and where its money goes",
		Long: "Before each model request, OpenClaw trims, clears and caps old tool results and\n" +
			"replaces old images. prunectl runs the same rules over your sessions to show\n" +
			"what your agent loses, where its money goes, and what would cut the bill. It\n" +
			"changes nothing there, and uses no network.",
		Example: "  prunectl simulate --demo\n  prunectl cost --since 7d\n" +
			"  prunectl find \"some words\"\n  prunectl stats --max-ratio 50% transcripts/",
		Version: versionOfBuild(), SilenceErrors: true, SilenceUsage: true,
		Args: func(c *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if near := c.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("%s is not a command; did you mean prunectl %s?", args[0], near[0])
			}
			return fmt.Errorf("%s is not a command; for a transcript run prunectl simulate FILE, "+
				"or see prunectl --help", args[0])
		},
		PersistentPreRunE: func(c *cobra.Command, args []string) error {
			app.hidesPeers = slices.Contains([]string{"stats", "cost", "tune", "scrub"}, c.Name())
			if hasStrayFalse(c, args) {
				return errors.New("to switch clearing off, write --hard-clear=false with the equals sign")
			}
			return nil
		},
		SuggestionsMinimumDistance: 2,
		RunE:                       func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	root.SetIn(app.In)
	root.SetOut(app.Out)
	root.SetErr(app.Err)
	root.SetFlagErrorFunc(explainFlagError)
	addGroup(root, "What did my agent lose?", newSimulate(app), newFind(app), newReplay(app))
	addGroup(root, "Why is my bill high, and what should I change?", newCost(app), newTune(app))
	addGroup(root, "Are my sessions within budget, and which settings are in force?", newStats(app), newConfig(app))
	addGroup(root, "How do I share a session without its private text?", newScrub(app))
	return root
}

// addGroup lists commands under the question that they answer.
func addGroup(root *cobra.Command, question string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: question, Title: question})
	for _, c := range commands {
		c.GroupID = question
		root.AddCommand(c)
	}
}

func versionOfBuild() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return version
}
