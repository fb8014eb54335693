package cmd

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"prunectl/prune"
	"prunectl/prune/report/simulate"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/render"
	"prunectl/render/doc"
)

const sessionHelp = "SESSION is a transcript (plain, gzip or zstd), - for standard input, a folder, a\n" +
	"database, or the id, id prefix or key of a session in your installation. With\n" +
	"none, the installation's latest live session is used."

const (
	formatContext = "context"
	formatDiff    = "diff"
)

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
		RunE: func(c *cobra.Command, args []string) error {
			switch {
			case o.Idle != nil && o.At.IsSet():
				return errors.New("--at takes the idle time from the transcript; leave out --idle")
			case o.Find != "" && a.format == formatDiff, (o.Find != "" || o.Line != 0) && a.format == formatContext:
				return errors.New("--find and --line have nothing to add to this format; use --format text or json")
			}
			return a.withSession(args, func(s *session.Session) error { return runSimulate(c.Context(), a, &o, s) })
		},
	}
	c.Flags().Var(&flagFunc{kind: "duration", set: func(text string) error {
		idle, err := prune.ParseDuration(text)
		o.Idle = &idle
		return err
	}}, "idle", "time since the last request (default: long enough for pruning)")
	c.Flags().Var(&flagFunc{kind: "line|time", set: func(text string) (err error) {
		o.At, err = parseAt(text)
		return err
	}}, "at", "show a past request: the one whose reply is on this line, or the last that started by this time")
	a.choiceFlag(c, &o.detail, "diff", "how much of each change to show",
		string(render.Folded), string(render.Full), string(render.NoDiff))
	lineFlag(c, &o.Line, "line", "show the message on this line whole")
	c.Flags().Var(&flagFunc{kind: "text", set: func(text string) error {
		o.Find = text
		if strings.TrimSpace(text) == "" {
			return errors.New("must be the text to look for")
		}
		return nil
	}}, "find", "say whether the model still sees this text")
	a.sharedFlags(c, formatContext, formatDiff)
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

// detailFor is how much of each change a format shows. Only the default view leaves changes out.
func (a *app) detailFor(asked string) render.Detail {
	if detail := render.Detail(asked); detail != render.Folded || a.verbose || a.format != formatText {
		return detail
	}
	return render.Largest
}

// textsFor says which texts a format shows.
func textsFor(format string, detail render.Detail) simulate.Texts {
	switch {
	case format == formatJSON:
		return simulate.NoTexts
	case format == formatContext:
		return simulate.SentContext
	case format == formatDiff:
		return simulate.EveryChange
	case detail == render.Largest:
		return simulate.LargestTexts
	case detail == render.NoDiff:
		return simulate.Headings
	case format == formatHTML:
		return simulate.WholeContext
	}
	return simulate.AllTexts
}

func runSimulate(ctx context.Context, a *app, o *simulateOptions, s *session.Session) error {
	detail := a.detailFor(o.detail)
	o.Settings = s.Config.Settings
	o.Texts = textsFor(a.format, detail)
	o.Commands = a.commands()
	r, err := simulate.Run(s, o.Options)
	if err != nil {
		return err
	}
	switch a.format {
	case formatContext:
		if caveat := render.SimulateCaveat(r); caveat != "" && (r.Verdict.Pruned() || r.CompactsFirst) {
			r.Warnings = append(r.Warnings, caveat+" this is what would be sent")
		}
		return a.write(r.Warnings, func(w io.Writer) error { return render.Context(w, r) })
	case formatDiff:
		if len(r.Changes) == 0 {
			a.note(render.SimulateAnswer(r))
		}
		return a.write(r.Warnings, func(w io.Writer) error {
			screen := a.screen(w)
			render.UnifiedDiff(screen, r)
			return screen.Close()
		})
	}
	asksAboutOne := o.At.IsSet() || o.Find != "" || o.Line != 0
	if a.meansInstallation(a.paths) && r.IsNearlyEmpty() && !asksAboutOne && a.format != formatJSON {
		r.Fuller, err = simulate.FullestLive(ctx, session.Many{Listing: a.listing, Configs: a.configs}, o.Commands)
		if err != nil {
			return err
		}
	}
	view := func(r *simulate.Report) *doc.Document { return render.Simulate(r, detail) }
	return show(a, r, r.Warnings, view, render.SimulateJSON)
}
