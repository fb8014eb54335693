package cmd

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/report/tune"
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
		Short: "Plan how to cut the bill, with what each step gives up",
		Long: "Plan how to cut the bill: changes to heartbeats, models, the cache, pruning, the\n" +
			"window and resets, priced together. A pruning setting given as a flag is held\n" +
			"fixed. Your config is never edited.\n\n" + pathsHelp,
		Example: "  prunectl tune --demo\n  prunectl tune --demo --target 50% --format config\n" +
			"  prunectl tune --demo --option heartbeat-every=4h\n  prunectl tune --demo --interactive",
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
	c.Flags().Var(&flagFunc{kind: "share", set: func(text string) error {
		if err := (*settings.Share)(&o.Target).Set(text); err != nil || o.Target == 0 {
			return errors.New("must be a share of the bill, such as 50%")
		}
		return nil
	}}, "target", "stop the plan once it saves this much, such as 50%")
	c.Flags().Var(&flagFunc{kind: "name[=value]", set: func(text string) error {
		choice, err := tune.ParseChoice(text)
		o.Asked = append(o.Asked, choice)
		return err
	}}, "option", "plan with this option and no others; may be repeated: "+strings.Join(tune.Examples(), ", "))
	a.completeFrom(c, "option", tune.Examples())
	c.Flags().Var(&flagFunc{"share", phrase.Threshold(tune.DefaultMaxLoss), func(text string) error {
		o.MaxLoss = new(float64)
		return (*settings.Share)(o.MaxLoss).Set(text)
	}}, "max-loss", "most tool output that the recommended pruning may withhold")
	c.Flags().BoolVarP(&interactive, "interactive", "i", false, "change settings and options with the arrow keys")
	a.filterFlags(c)
	a.indexFlag(c)
	a.priceFlags(c)
	a.cacheLifeFlag(c)
	a.sharedFlags(c, formatConfig)
	refuseModelFlag(c)
	return c
}

// refuseModelFlag is for a command on past bills, where --model would be taken and change none of them.
func refuseModelFlag(c *cobra.Command) {
	flag := c.Flags().Lookup("model")
	flag.Hidden = true
	flag.Value = &flagFunc{kind: "model", set: func(string) error {
		return errors.New("cannot change what was billed; to price another model, " +
			"run prunectl tune --option model=PROVIDER/MODEL")
	}}
}

func runTune(ctx context.Context, a *app, o tune.Options, args []string) error {
	sessions, err := a.prepareMany(args, "trying settings")
	if err != nil {
		return err
	}
	var report *tune.Report
	o.Commands = sessions.commands
	study, err := tune.Open(ctx, sessions.Many)
	if err == nil {
		report, err = study.Report(ctx, o)
	}
	sessions.erase()
	if err != nil {
		return err
	}
	if a.format == formatConfig {
		a.note(render.PatchSummary(report)...)
		return cmp.Or(a.printPatch(report.Patch, report.Warnings), report.Problem)
	}
	return cmp.Or(show(a, report, report.Warnings, render.Tune, render.TuneJSON), report.Problem)
}

// printPatch keeps standard output to the fragment, so that it can go into a file.
func (a *app) printPatch(patch config.Patch, warnings []string) error {
	err := a.write(warnings, func(w io.Writer) error { return render.Fragment(w, patch) })
	a.notify("also run", patch.Commands...)
	a.note(patch.Notes...)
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
	model, err := tui.New(study, o, a.terminal(screen).Color)
	if err != nil {
		return err
	}
	defer model.Close()
	patch, err := model.Run(ctx, a.In, screen)
	if err != nil || patch == nil {
		return cmp.Or(err, study.Problem())
	}
	return cmp.Or(a.printPatch(*patch, study.Warnings()), study.Problem())
}
