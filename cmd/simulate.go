package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/simulate"
	"prunectl/render"
)

const sessionHelp = "SESSION is a transcript (plain, gzip or zstd), - for standard input, a folder, a\n" +
	"database, or the id, id prefix or key of a session in your installation. With\n" +
	"none, the installation's latest live session is used."

type simulateOptions struct {
	simulate.Options
	detail string
	line   int
	find   string
}

func newSimulate(a *app) *cobra.Command {
	var o simulateOptions
	c := &cobra.Command{
		Use:   "simulate [SESSION]",
		Short: "Show what the next request would lose, and if nothing, why",
		Long:  "Show what the next request would lose, and if nothing, why.\n\n" + sessionHelp,
		Example: "  prunectl simulate --demo\n  prunectl simulate --demo --find ECONNRESET\n" +
			"  prunectl simulate --demo --soft-trim-ratio 20% --deny read",
		Args: atMostOneSession,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case o.Idle != nil && o.At != 0:
				return errors.New("--at takes the idle time from the transcript; leave out --idle")
			case o.find != "" && a.format != formatText && a.format != formatJSON, o.line != 0 && a.format == "context":
				return errors.New("--find and --line have nothing to add to this format; use --format text or json")
			}
			scope := session.NextRequest
			if o.At != 0 {
				scope = session.EveryRequest
			}
			return a.withSession(args, scope, func(s *session.Session, _ *config.Loader) error { return runSimulate(a, &o, s) })
		},
	}
	c.Flags().Var(&flagFunc{kind: "duration", set: func(text string) error {
		idle, err := prune.ParseDuration(text)
		o.Idle = &idle
		return err
	}}, "idle", "time since the last request (default: the ttl has run out)")
	lineFlag(c, &o.At, "at", "show the past request whose reply is on this line")
	a.choiceFlag(c, &o.detail, "diff", "how much of each change to show", string(render.Folded), string(render.Full), string(render.NoDiff))
	lineFlag(c, &o.line, "line", "show the message on this line whole")
	c.Flags().Var(&flagFunc{kind: "text", set: func(text string) error {
		if o.find = text; text == "" {
			return errors.New("must be the text to look for")
		}
		return nil
	}}, "find", "say whether the model still sees this text")
	a.sharedFlags(c, "context", "diff")
	return c
}

func runSimulate(a *app, o *simulateOptions, s *session.Session) error {
	o.Settings = s.Config.Settings
	report, err := simulate.Run(s, o.Options)
	if err == nil && o.line != 0 {
		err = report.ShowLine(o.line)
	}
	if err != nil {
		return err
	}
	if o.find != "" {
		report.Find(o.find)
	}
	if err := s.Err(); err != nil {
		return err
	}
	if a.format == "context" && report.Caveat != "" && report.Verdict.Pruned() {
		report.Warnings = append(report.Warnings, report.Caveat+" this is what it would send")
	}
	if a.format == "diff" && len(report.Changes) == 0 {
		a.notify("note", report.Summary)
	}
	return a.print(report.Warnings, func(p *render.Page) error {
		switch a.format {
		case formatJSON:
			return render.JSONWithRows(p, report, "changes", report.Changes)
		case "context":
			p.Context(report)
		case "diff":
			p.UnifiedDiff(report)
		default:
			p.Simulate(report, render.Detail(o.detail))
		}
		return nil
	})
}
