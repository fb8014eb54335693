package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/stats"
	"prunectl/render"
)

const pathsHelp = "A PATH is a transcript, a folder, a database, or a session's id or key. With\n" +
	"none, every session of your installation is used, archives too."

func newStats(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "stats [PATH...]",
		Short: "Show what fills many sessions, and hold them to budgets",
		Long: "Show what fills many sessions, and hold them to budgets. No message content is\nprinted.\n\n" + pathsHelp +
			"\n\nThe exit code is 1 when a budget fails, and 2 when something could not be checked.",
		Example: "  prunectl stats --demo\n  prunectl stats --max-ratio 50% --format junit transcripts/\n" +
			"  prunectl stats --baseline old.json --max-growth 10% transcripts/",
		RunE: func(c *cobra.Command, args []string) error { return runStats(c.Context(), a, args) },
	}
	a.optionFlags(c, config.BudgetOptions...)
	a.sharedFlags(c, "markdown", "junit")
	return c
}

func runStats(ctx context.Context, a *app, args []string) error {
	configs, err := a.prepare(args)
	if err != nil {
		return err
	}
	gate, err := stats.NewGate(configs.Budgets(), a.settingFlags)
	if err != nil {
		return err
	}
	listing, err := a.findAll(args)
	if err != nil {
		return err
	}
	progress, erase := a.progress("reading sessions")
	report, err := stats.Run(ctx, stats.Options{Listing: listing, Configs: configs, Gate: gate, Progress: progress})
	erase()
	if err != nil {
		return err
	}
	err = a.print(report.Warnings, func(p *render.Page) error {
		switch a.format {
		case formatJSON:
			return render.JSON(p, report)
		case "junit":
			return p.JUnit(report)
		case "markdown":
			p.Markdown(report)
		default:
			p.Stats(report)
		}
		return nil
	})
	if err == nil {
		err = report.Incomplete()
	}
	if err == nil && report.Failed() {
		return errBudgetFailed
	}
	return err
}
