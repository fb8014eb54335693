package cmd

import (
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/report/stats"
	"prunectl/prune/settings"
	"prunectl/render"
)

const pathsHelp = "A PATH is a transcript, a folder, a database, or a session's id or key. With\n" +
	"none, every session of your installation is used, archives too."

const formatJUnit = "junit"

type statsOptions struct {
	top   int
	order string
	// listIsAskedFor: --top or --sort was given.
	listIsAskedFor bool
}

func newStats(a *app) *cobra.Command {
	o := statsOptions{top: 10}
	c := &cobra.Command{
		Use:   "stats [PATH...]",
		Short: "Show what fills many sessions, and hold them to budgets",
		Long: "Show what fills many sessions, and hold them to budgets. No message content is\nprinted.\n\n" +
			pathsHelp + "\n\nThe exit code is 1 if a budget fails, and 2 if something could not be measured\n" +
			"or a run did not finish.",
		Example: "  prunectl stats --demo\n  prunectl stats --max-ratio 50% --format junit transcripts/\n" +
			"  prunectl stats --baseline old.json --max-growth 10% transcripts/",
		RunE: func(c *cobra.Command, args []string) error {
			o.listIsAskedFor = c.Flags().Changed("top") || c.Flags().Changed("sort")
			return runStats(c.Context(), a, &o, args)
		},
	}
	c.Flags().Var(&flagFunc{"N|all", "10", func(text string) error {
		if text == "all" {
			o.top = math.MaxInt
		} else if (*settings.Count)(&o.top).Set(text) != nil || o.top == 0 {
			return errors.New("must be a number of sessions from 1, or all")
		}
		return nil
	}}, "top", "how many sessions to list")
	a.choiceFlag(c, &o.order, "sort", "which sessions come first",
		string(stats.ByRatio), string(stats.ByPeak), string(stats.ByUpdated), string(stats.ByBytes))
	inGroup(c, budgetGroup, func() { a.optionFlags(c, config.BudgetOptions...) })
	a.filterFlags(c)
	a.indexFlag(c)
	a.sharedFlags(c, formatJUnit)
	return c
}

func runStats(ctx context.Context, a *app, o *statsOptions, args []string) error {
	configs, err := a.prepare(args)
	if err != nil {
		return err
	}
	gate, err := stats.NewGate(configs.Budgets())
	if err != nil {
		return err
	}
	sessions, err := a.findMany(args, configs, "reading sessions")
	if err != nil {
		return err
	}
	report, err := stats.Run(ctx, stats.Options{
		Many: sessions.Many, Gate: gate, Commands: sessions.commands, OnlyOne: a.finder.Selector != "",
		Order: stats.Order(o.order), Top: o.top, ListIsAskedFor: o.listIsAskedFor,
	})
	sessions.erase()
	if err != nil {
		return err
	}
	if warnings := render.StatsWarnings(report); a.format == formatJUnit {
		err = a.write(warnings, func(w io.Writer) error { return render.JUnit(w, report) })
	} else {
		err = show(a, report, warnings, render.Stats, render.StatsJSON)
	}
	switch {
	case err != nil:
		return err
	case len(report.Problems) > 0:
		return errors.New(strings.Join(render.StatsProblems(report, a.verbose), "\n"))
	case report.Failed():
		return errBudgetFailed
	}
	return nil
}
