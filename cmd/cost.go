package cmd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"prunectl/prune/report/cost"
	"prunectl/render"
)

func newCost(a *app) *cobra.Command {
	var by string
	c := &cobra.Command{
		Use:   "cost [PATH...]",
		Short: "Show where the money goes",
		Long: "Show where the money goes: what started each turn, what the tokens were, and why\n" +
			"the cache missed. Each view sums to the total. No message content is printed.\n\n" + pathsHelp,
		Example: "  prunectl cost --demo\n  prunectl cost --since 7d\n  prunectl cost --by day --format markdown",
		RunE:    func(c *cobra.Command, args []string) error { return runCost(c.Context(), a, by, args) },
	}
	views := strings.Join(cost.ViewNames, ", ")
	c.Flags().Var(&flagFunc{kind: "view", set: func(text string) error {
		if !slices.Contains(cost.ViewNames, text) {
			return errors.New("must be one of " + views)
		}
		by = text
		return nil
	}}, "by", "show one view whole: "+views)
	a.completeFrom(c, "by", cost.ViewNames)
	a.filterFlags(c)
	a.priceFlags(c)
	a.cacheLifeFlag(c)
	a.sharedFlags(c, formatCSV)
	hideFlags(flagsIn(c, pruningGroup))
	return c
}

func runCost(ctx context.Context, a *app, by string, args []string) error {
	sessions, err := a.prepareMany(args, "adding up bills")
	if err != nil {
		return err
	}
	report, err := cost.Run(ctx, cost.Options{Many: sessions.Many, Commands: sessions.commands, By: by, EachRequest: a.format == formatCSV})
	sessions.erase()
	if err != nil {
		return err
	}
	if by != "" && a.format == formatCSV {
		a.explain("note", "--by has no effect on csv, which has a row for each request; --format json has every view")
	}
	return cmp.Or(a.print(report.Warnings, func(p *render.Page) error {
		switch a.format {
		case formatJSON:
			return render.JSON(p, report)
		case formatCSV:
			return p.CostCSV(report)
		case formatMarkdown:
			p.CostMarkdown(report)
		default:
			p.Cost(report)
		}
		return nil
	}), report.Problem)
}
