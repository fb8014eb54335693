package cmd

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"prunectl/prune/report/find"
	"prunectl/render"
)

func newFind(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "find TEXT [PATH...]",
		Short: "Find where something was said, and whether the model still sees it",
		Long: "Find where something was said, and whether the model still sees it. If not, say\n" +
			"when it was lost, and to what. Letter case, spacing and the style of quotes do\n" +
			"not count.\n\n" + pathsHelp,
		Example: "  prunectl find --demo \"never on a Friday\"\n  prunectl find ECONNRESET --since 7d",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || strings.TrimSpace(args[0]) == "" {
				return errors.New(`give the text to look for, as in prunectl find "some words"`)
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error { return runFind(c.Context(), a, args[0], args[1:]) },
	}
	a.filterFlags(c)
	a.sharedFlags(c)
	return c
}

func runFind(ctx context.Context, a *app, text string, args []string) error {
	sessions, err := a.prepareMany(args, "searching")
	if err != nil && slices.ContainsFunc(args, mayBeAWord) {
		return errors.Join(err, errors.New("if that word is part of the text, put all the words in quotes"))
	} else if err != nil {
		return err
	}
	report, err := find.Run(ctx, sessions.Many, text, sessions.commands)
	sessions.erase()
	if err != nil {
		return err
	}
	return cmp.Or(show(a, report, report.Warnings, render.Find, render.JSON), report.Problem)
}

// mayBeAWord reports whether an argument could be the rest of a text that lacks its quotes.
func mayBeAWord(arg string) bool {
	_, err := os.Lstat(arg)
	return err != nil && arg != "-" && !strings.ContainsAny(arg, `/\`)
}
