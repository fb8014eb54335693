package cmd

import (
	"io"

	"github.com/spf13/cobra"

	"prunectl/prune/report/replay"
	"prunectl/prune/session"
	"prunectl/render"
)

func newReplay(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "replay [SESSION]",
		Short: "Tell what went wrong in a session, and what pruning does to its bill",
		Long: "Tell what happened in a session: overflows, failures, compactions and loops, and\n" +
			"what would prevent them. Then replay every request, to show what pruning does\n" +
			"to the bill.\n\n" + sessionHelp,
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
	r, err := replay.Run(s, a.commands())
	if err != nil {
		return err
	}
	if a.format == formatCSV {
		return a.write(r.Warnings, func(w io.Writer) error { return render.ReplayCSV(w, r) })
	}
	return show(a, r, r.Warnings, render.Replay, render.ReplayJSON)
}
