package cmd

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/prune/tune"
	"prunectl/render"
	"prunectl/render/tui"
)

type tuneOptions struct {
	maxLoss     prune.Share
	interactive bool
}

func newTune(a *app) *cobra.Command {
	o := tuneOptions{maxLoss: tune.DefaultMaxLoss}
	c := &cobra.Command{
		Use:   "tune [PATH...]",
		Short: "Find the settings that suit your sessions, or turn them by hand",
		Long: "Replay sessions under thousands of settings, and recommend the cheapest that does\n" +
			"not lose too much. A setting given as a flag is held fixed. Your config is never\nedited.\n\n" + pathsHelp,
		Example: "  prunectl tune --demo\n  prunectl tune --demo --max-loss 5% --format config\n  prunectl tune --demo --interactive",
		RunE: func(c *cobra.Command, args []string) error {
			if o.interactive {
				return runInteractive(c.Context(), a, &o, args)
			}
			return runTune(c.Context(), a, &o, args)
		},
	}
	c.Flags().Var(&o.maxLoss, "max-loss", "most tool output that the recommendation may withhold")
	c.Flags().BoolVarP(&o.interactive, "interactive", "i", false, "open one session and change settings with the arrow keys")
	a.optionFlags(c, config.CacheLifeOption)
	a.sharedFlags(c, "config")
	return c
}

func runTune(ctx context.Context, a *app, o *tuneOptions, args []string) error {
	configs, err := a.prepare(args)
	if err != nil {
		return err
	}
	listing, err := a.findAll(args)
	if err != nil {
		return err
	}
	progress, erase := a.progress("trying settings")
	report, err := tune.Run(ctx, tune.Options{Listing: listing, Configs: configs, MaxLoss: float64(o.maxLoss), Progress: progress})
	erase()
	if err != nil {
		return err
	}
	if a.format == "config" {
		// The fragment alone would not say that it rests on little, or changes nothing.
		a.notify("note", append([]string{report.Summary}, report.Notes...)...)
	}
	err = a.print(report.Warnings, func(p *render.Page) error {
		switch a.format {
		case formatJSON:
			return render.JSON(p, report)
		case "config":
			return p.Fragment(report.Fragment)
		}
		p.Tune(report)
		return nil
	})
	return cmp.Or(err, store.Unreadable(report.Skipped))
}

func runInteractive(ctx context.Context, a *app, o *tuneOptions, args []string) error {
	// With standard output sent to a file, the screen is drawn on standard error.
	screen := a.Out
	if !isTerminal(screen) {
		screen = a.Err
	}
	switch {
	case !isTerminal(a.In) || !isTerminal(screen):
		return errors.New("--interactive needs a terminal; run prunectl tune without it for a recommendation, " +
			"or prunectl simulate with setting flags to try your own")
	case len(args) > 1:
		return errors.New("--interactive opens one session; give one, or leave out --interactive")
	}
	return a.withSession(args, session.EveryRequest, func(s *session.Session, configs *config.Loader) error {
		searching, stop := context.WithCancel(ctx)
		defer stop()
		model := tui.New(s, a.terminal(screen).Color, func() (*tune.Report, error) {
			listing := &store.Listing{Sessions: []*store.Session{s.Found}}
			return tune.Run(searching, tune.Options{Listing: listing, Configs: configs, MaxLoss: float64(o.maxLoss), Progress: func(int, int) {}})
		})
		if err := model.Run(ctx, a.In, screen); err != nil {
			return err
		}
		if model.Interrupted {
			return context.Canceled
		}
		return a.print(s.AllWarnings(), func(p *render.Page) error {
			return p.Fragment(config.Fragment(s.Timeline.Release, s.Config.Settings, model.Settings))
		})
	})
}
