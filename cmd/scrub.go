package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/scrub"
	"prunectl/prune/store"
)

func newScrub(a *app) *cobra.Command {
	var out string
	c := &cobra.Command{
		Use:   "scrub [SESSION | PATH... --out FOLDER]",
		Short: "Copy sessions without their private text, to commit or to share",
		Long: "Copy sessions with filler in place of all that a person or a tool wrote. Every\n" +
			"figure of every report stays the same. The copy still tells when things\n" +
			"happened, how long they were, what they cost, and with which models and tools.\n\n" +
			"One session is printed. With --out, any number are written as a small\n" +
			"installation, with their records and the settings that prunectl reads.\n\n" + sessionHelp,
		Example: "  prunectl scrub session.jsonl > safe.jsonl\n  prunectl scrub --since 7d --out safe\n" +
			"  prunectl scrub --demo",
		RunE: func(c *cobra.Command, args []string) error {
			a.collectSoon()
			switch {
			case out != "":
				return scrubMany(c.Context(), a, args, out)
			case len(args) > 1:
				return fmt.Errorf("scrub prints one session, not %d; add --out FOLDER to write many", len(args))
			case len(a.filterFlagsGiven) > 0:
				return errors.New(a.filterFlagsGiven[0] + " picks among many sessions; add --out FOLDER to write them")
			}
			return scrubOne(c.Context(), a, args)
		},
	}
	c.Flags().Var(nonEmpty(&out), "out", "write the sessions to this new or empty `folder`")
	a.filterFlags(c)
	a.sessionFlags(c)
	inGroup(c, sessionGroup, func() {
		isOpenClawConfig := func(option config.Option) bool { return option.Flag == "openclaw-config" }
		a.optionFlags(c, config.SessionOptions[slices.IndexFunc(config.SessionOptions, isOpenClawConfig)])
	})
	return c
}

func scrubOne(ctx context.Context, a *app, args []string) error {
	if _, err := a.prepare(args); err != nil {
		return err
	}
	found, err := a.findOne(args)
	if choice, ok := errors.AsType[*store.ChoiceError](err); ok && a.finder.Selector == "" {
		return errors.Join(choice, errors.New("to scrub them all, add --out FOLDER"))
	} else if err != nil {
		return err
	}
	if a.meansInstallation(args) {
		a.notify("session", found.ID+", the latest in "+a.finder.Installation)
	}
	var warnings []string
	err = a.write(nil, func(w io.Writer) (err error) {
		warnings, err = scrub.New().Session(ctx, w, found)
		return err
	})
	a.notify("warning", warnings...)
	if err == nil && (found.Current || found.Installation != "" || found.Place == store.InDatabase) {
		a.note("this is the transcript alone; --out FOLDER also keeps its record, release and settings")
	}
	return err
}

func scrubMany(ctx context.Context, a *app, args []string, out string) error {
	sessions, err := a.prepareMany(args, "reading sessions")
	if err != nil {
		return err
	}
	read := append([]string{a.finder.Installation}, args...)
	destination, err := scrub.NewDestination(out, sessions.Listing, read...)
	if err != nil {
		return err
	}
	written, err := scrub.Folder(ctx, sessions.Many, destination)
	sessions.erase()
	if err != nil {
		return err
	}
	summary := phrase.Count(written.Sessions, "session") + " to " + out
	if written.Excluded > 0 {
		summary += " (" + phrase.Int(written.Excluded) + " excluded)"
	}
	if written.Installations > 1 {
		summary += ", in a numbered folder for each config"
	}
	a.notify("scrubbed", summary)
	return nil
}
