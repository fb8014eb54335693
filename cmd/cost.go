package cmd

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/report/cost"
	"prunectl/prune/store"
	"prunectl/render"
	"prunectl/render/doc"
)

type costOptions struct {
	by      string
	compare time.Time
}

func newCost(a *app) *cobra.Command {
	var o costOptions
	c := &cobra.Command{
		Use:   "cost [PATH...]",
		Short: "Show where the money goes",
		Long: "Show where the money goes: which job spends it, on what, and what looks like an\n" +
			"accident. No message content is printed.\n\n" + pathsHelp + "\n\n" +
			"With --max-daily the exit code is 1 if a day cost more, and 2 if some bill could\nnot be read or priced.",
		Example: "  prunectl cost --demo\n  prunectl cost --since 7d\n  prunectl cost --compare 2026-11-03\n" +
			"  prunectl cost --since 1d --max-daily 20",
		RunE: func(c *cobra.Command, args []string) error { return runCost(c.Context(), a, &o, args) },
	}
	views := strings.Join(render.CostViews, ", ")
	c.Flags().Var(&flagFunc{kind: "view", set: func(text string) error {
		if !slices.Contains(render.CostViews, text) {
			return errors.New("must be one of " + views)
		}
		o.by = text
		return nil
	}}, "by", "split the bill in one way, with every row: "+views)
	a.completeFrom(c, "by", render.CostViews)
	c.Flags().Var(&flagFunc{kind: "date", set: func(text string) (err error) {
		o.compare, err = store.ParseTime(text, time.Now())
		return err
	}}, "compare", "compare the days from this date on with those before")
	a.optionFlags(c, config.MaxDailyOption)
	a.filterFlags(c)
	a.indexFlag(c)
	a.priceFlags(c)
	a.cacheLifeFlag(c)
	a.sharedFlags(c, formatCSV)
	refuseModelFlag(c)
	// The bills are what they are, whatever the next request would be.
	hideFlags(flagsIn(c, pruningGroup))
	c.Flags().Lookup("model").Hidden = true
	return c
}

func runCost(ctx context.Context, a *app, o *costOptions, args []string) error {
	configs, err := a.prepare(args)
	if err != nil {
		return err
	}
	maxDaily := configs.Budgets().MaxDaily
	if maxDaily.IsSet() {
		a.widenToWholeDays()
	}
	sessions, err := a.findMany(args, configs, "adding up bills")
	if err != nil {
		return err
	}
	report, err := cost.Run(ctx, cost.Options{
		Many: sessions.Many, Compare: o.compare, MaxDaily: maxDaily, EachRequest: a.format == formatCSV,
	})
	sessions.erase()
	if err != nil {
		return err
	}
	if a.format == formatCSV {
		if o.by != "" || report.Comparison != nil {
			a.note("--by and --compare have no effect on csv, which has a row for each request; " +
				"--format json has every view")
		}
		err = a.write(report.Warnings, func(w io.Writer) error { return render.CostCSV(w, report) })
	} else {
		view := func(r *cost.Report) *doc.Document { return render.Cost(r, o.by, sessions.commands) }
		err = show(a, report, report.Warnings, view, render.CostJSON)
	}
	switch budget := report.Budget; {
	case err != nil:
		return err
	case budget != nil && !budget.IsMeasured():
		return errors.New(strings.Join(render.CostProblems(report), "\n"))
	case report.Problem == nil && budget != nil && !budget.Passed:
		return errBudgetFailed
	}
	return report.Problem
}

// widenToWholeDays moves --since and --until out to the ends of their days, in suggested commands too.
func (a *app) widenToWholeDays() {
	for i, flag := range a.filterFlagsGiven {
		switch name, _, _ := strings.Cut(flag, "="); name {
		case "--since":
			a.filter.Since, _ = store.DayOf(a.filter.Since.Local())
			a.filterFlagsGiven[i] = name + "=" + a.filter.Since.Format(time.DateOnly)
		case "--until":
			_, next := store.DayOf(a.filter.Until.Local())
			a.filter.Until = next.Add(-time.Millisecond)
			a.filterFlagsGiven[i] = name + "=" + a.filter.Until.Format(time.DateOnly)
		}
	}
}
