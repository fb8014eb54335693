package cmd

import (
	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/replay"
	"prunectl/prune/session"
	"prunectl/render"
)

func newReplay(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "replay [SESSION]",
		Short:   "Show when pruning fired, why the cache missed, and what it cost",
		Long:    "Replay every request of a session: when pruning fired, why the cache missed, and\nwhat these settings cost or save against pruning off.\n\n" + sessionHelp,
		Example: "  prunectl replay --demo\n  prunectl replay --demo --ttl 5m --format csv",
		Args:    atMostOneSession,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withSession(args, session.EveryRequest, func(s *session.Session, _ *config.Loader) error { return runReplay(a, s) })
		},
	}
	a.optionFlags(c, config.CacheLifeOption)
	a.sharedFlags(c, "csv")
	return c
}

func runReplay(a *app, s *session.Session) error {
	report := replay.Run(s)
	if err := s.Err(); err != nil {
		return err
	}
	return a.print(report.Warnings, func(p *render.Page) error {
		switch a.format {
		case formatJSON:
			return render.JSONWithRows(p, report, "requests", report.Requests)
		case "csv":
			return p.CSV(report)
		}
		p.Replay(report)
		return nil
	})
}
