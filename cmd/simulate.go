package cmd

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"prunectl/prune"
	"prunectl/prune/report/simulate"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/render"
)

const sessionHelp = "SESSION is a transcript (plain, gzip or zstd), - for standard input, a folder, a\n" +
	"database, or the id, id prefix or key of a session in your installation. With\n" +
	"none, the installation's latest live session is used."

type simulateOptions struct {
	simulate.Options
	detail string
}

func newSimulate(a *app) *cobra.Command {
	var o simulateOptions
	c := &cobra.Command{
		Use:   "simulate [SESSION]",
		Short: "Show what the next request would lose, and if nothing, why",
		Long:  "Show what the next request would lose, and if nothing, why.\n\n" + sessionHelp,
		Example: "  prunectl simulate --demo\n  prunectl simulate --demo --find ECONNRESET\n" +
			"  prunectl simulate --demo --at 147 --deny read",
		Args: atMostOneSession,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case o.Idle != nil && o.At.IsSet():
				return errors.New("--at takes the idle time from the transcript; leave out --idle")
			case o.Find != "" && a.format != formatText && a.format != formatJSON, o.Line != 0 && a.format == "context":
				return errors.New("--find and --line have nothing to add to this format; use --format text or json")
			}
			return a.withSession(args, func(s *session.Session) error { return runSimulate(a, &o, s) })
		},
	}
	c.Flags().Var(&flagFunc{kind: "duration", set: func(text string) error {
		idle, err := prune.ParseDuration(text)
		o.Idle = &idle
		return err
	}}, "idle", "time since the last request (default: the ttl has run out)")
	c.Flags().Var(&flagFunc{kind: "line|time", set: func(text string) (err error) {
		o.At, err = parseAt(text)
		return err
	}}, "at", "show a past request: the one whose reply is on this line, or the last that started by this time")
	a.choiceFlag(c, &o.detail, "diff", "how much of each change to show", string(render.Folded), string(render.Full), string(render.NoDiff))
	lineFlag(c, &o.Line, "line", "show the message on this line whole")
	c.Flags().Var(&flagFunc{kind: "text", set: func(text string) error {
		o.Find = text
		if text == "" {
			return errors.New("must be the text to look for")
		}
		return nil
	}}, "find", "say whether the model still sees this text")
	a.sharedFlags(c, "context", "diff")
	return c
}

func parseAt(text string) (at simulate.At, err error) {
	if line, err := strconv.Atoi(text); err == nil && line > 0 {
		return simulate.At{Line: line}, nil
	}
	// An age would read the clock, and the same input must give the same output.
	if at.Time, err = store.ParseUntil(text, time.Time{}.Local()); err != nil || at.Time.Year() <= 1 {
		return at, errors.New("must be a line number, counted from 1, or a time such as 2026-11-03T14:00")
	}
	return at, nil
}

// textsFor says which texts a format shows.
func textsFor(format string, detail render.Detail) simulate.Texts {
	switch {
	case format == formatJSON:
		return simulate.NoTexts
	case format == "context":
		return simulate.SentContext
	case format == "diff":
		return simulate.EveryChange
	case detail == render.Full:
		return simulate.AllTexts
	case detail == render.NoDiff:
		return simulate.Headings
	}
	return simulate.LargestTexts
}

func runSimulate(a *app, o *simulateOptions, s *session.Session) error {
	o.Settings, o.Texts = s.Config.Settings, textsFor(a.format, render.Detail(o.detail))
	report, err := simulate.Run(s, o.Options)
	if err != nil {
		return err
	}
	if a.format == "context" && report.Caveat != "" && (report.Verdict.Pruned() || report.CompactsFirst) {
		report.Warnings = append(report.Warnings, report.Caveat+" this is what would be sent")
	}
	if a.format == "diff" && len(report.Changes) == 0 {
		a.explain("note", report.Summary)
	}
	return a.print(report.Warnings, func(p *render.Page) error {
		switch a.format {
		case formatJSON:
			return render.JSONWithRows(p, report, "changes", report.Changes)
		case "context":
			return render.Context(p, report)
		case "diff":
			p.UnifiedDiff(report)
		default:
			p.Simulate(report, render.Detail(o.detail))
		}
		return nil
	})
}
