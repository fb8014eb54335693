package cmd

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/report/tune"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/render"
	"prunectl/render/tui"
)

const formatConfig = "config"

func newTune(a *app) *cobra.Command {
	var o tune.Options
	var interactive bool
	c := &cobra.Command{
		Use:   "tune [PATH...]",
		Short: "Rank what to change, with what each saves and gives up",
		Long: "Rank what would have lowered the bill, with what each change gives up:\n" +
			"heartbeats, an idle reset, the window, cache retention and pruning. A pruning\n" +
			"setting given as a flag is held fixed. Your config is never edited.\n\n" + pathsHelp,
		Example: "  prunectl tune --demo\n  prunectl tune --demo --option heartbeat-every=4h --format config\n  prunectl tune --demo --interactive",
		RunE: func(c *cobra.Command, args []string) error {
			if err := tune.CheckTogether(o.Asked); err != nil && (interactive || a.format == formatConfig) {
				return err
			}
			if interactive {
				return runInteractive(c.Context(), a, o, args)
			}
			return runTune(c.Context(), a, o, args)
		},
	}
	c.Flags().Var(&flagFunc{kind: "name[=value]", set: func(text string) error {
		choice, err := tune.ParseChoice(text)
		o.Asked = append(o.Asked, choice)
		return err
	}}, "option", "try an option, such as idle-reset=2h, and add it to --format config; may be repeated")
	a.completeFrom(c, "option", tune.Examples())
	c.Flags().Var(&flagFunc{"share", phrase.Threshold(tune.DefaultMaxLoss), func(text string) error {
		o.MaxLoss = new(float64)
		return (*settings.Share)(o.MaxLoss).Set(text)
	}}, "max-loss", "most tool output that the recommended pruning may withhold")
	c.Flags().BoolVarP(&interactive, "interactive", "i", false, "change settings and options with the arrow keys")
	a.filterFlags(c)
	a.priceFlags(c)
	a.cacheLifeFlag(c)
	a.sharedFlags(c, formatConfig)
	return c
}

func runTune(ctx context.Context, a *app, o tune.Options, args []string) error {
	sessions, err := a.prepareMany(args, "trying settings")
	if err != nil {
		return err
	}
	var report *tune.Report
	study, err := tune.Open(ctx, sessions.Many)
	if err == nil {
		report, err = study.Report(ctx, o)
	}
	sessions.erase()
	if err != nil {
		return err
	}
	if a.format == formatConfig {
		// The fragment alone would not say that it rests on little, or changes nothing.
		a.explain("pruning", strings.Join(append([]string{report.Summary}, report.Notes...), " "))
		return cmp.Or(a.printPatch(report.Patch, report.Warnings), report.Problem)
	}
	return cmp.Or(a.print(report.Warnings, func(p *render.Page) error {
		if a.format == formatJSON {
			return render.JSON(p, report)
		}
		p.Tune(report)
		return nil
	}), report.Problem)
}

// printPatch keeps standard output to the fragment, so that it can go into a file.
func (a *app) printPatch(patch config.Patch, warnings []string) error {
	err := a.print(warnings, func(p *render.Page) error { return render.Fragment(p, patch) })
	a.notify("also run", patch.Commands...)
	a.explain("note", patch.Notes...)
	return err
}

func runInteractive(ctx context.Context, a *app, o tune.Options, args []string) error {
	// With standard output sent to a file, the screen is drawn on standard error.
	screen := a.Out
	if !isTerminal(screen) {
		screen = a.Err
	}
	if !isTerminal(a.In) || !isTerminal(screen) {
		return errors.New("--interactive needs a terminal; run prunectl tune without it for a recommendation, " +
			"or prunectl simulate with setting flags to try your own")
	}
	sessions, err := a.prepareMany(args, "reading sessions")
	if err != nil {
		return err
	}
	study, err := tune.Open(ctx, sessions.Many)
	sessions.erase()
	if err != nil {
		return err
	}
	s, err := session.Load(study.Example(), study.Configs())
	if err != nil {
		return err
	}
	defer s.Close()
	model := tui.New(study, s, o, a.terminal(screen).Color)
	patch, err := model.Run(ctx, a.In, screen)
	if err != nil || patch == nil {
		return cmp.Or(err, study.Problem())
	}
	return cmp.Or(a.printPatch(*patch, s.Warnings), study.Problem())
}
