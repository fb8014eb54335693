package cmd

import (
	"github.com/spf13/cobra"

	"prunectl/prune/report"
	"prunectl/prune/report/replay"
	"prunectl/prune/session"
	"prunectl/render"
)

func newReplay(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "replay [SESSION]",
		Short:   "Tell what happened to a session's context, and what pruning saved",
		Long:    "Tell what happened to a session's context: overflows, compactions, resets, cuts\nand loops. Then replay every request, to show what these settings cost or save\nagainst pruning off.\n\n" + sessionHelp,
		Example: "  prunectl replay --demo\n  prunectl replay --demo --ttl 5m --format csv",
		Args:    atMostOneSession,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withSession(args, func(s *session.Session) error { return runReplay(a, s) })
		},
	}
	a.priceFlags(c)
	a.cacheLifeFlag(c)
	a.sharedFlags(c, formatCSV)
	return c
}

func runReplay(a *app, s *session.Session) error {
	commands := report.NewCommands(a.settingFlags, nil, nil)
	r, err := replay.Run(s, commands)
	if err != nil {
		return err
	}
	return a.print(r.Warnings, func(p *render.Page) error {
		switch a.format {
		case formatJSON:
			return render.JSONWithRows(p, r, "requests", r.Requests)
		case formatCSV:
			return p.ReplayCSV(r)
		}
		p.Replay(r)
		return nil
	})
}
