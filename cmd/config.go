package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/render"
)

func newConfig(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "config [SESSION]",
		Short: "Show the settings in force and where each came from",
		Long: "Show the settings in force, where each came from, and any mistake among them.\n" +
			"The release, agent, model and window are those of a session, if there is one.\n\n" + sessionHelp,
		Example: "  prunectl config\n  prunectl config --auth oauth --ttl 30m --format json",
		Args:    atMostOneSession,
		RunE:    func(_ *cobra.Command, args []string) error { return runConfig(a, args) },
	}
	a.sharedFlags(c)
	return c
}

func runConfig(a *app, args []string) error {
	configs, err := a.prepare(args)
	if err != nil {
		return err
	}
	resolved, command, err := settingsOfSession(a, configs, args)
	_, isMistake := errors.AsType[*config.Error](err)
	if named := len(args) > 0 || a.finder.Selector != ""; err != nil && !named && !isMistake {
		sessionErr := err
		resolved, err = configs.WithoutSession(a.finder.Installation)
		_, isChoice := errors.AsType[*store.ChoiceError](sessionErr)
		if err == nil && !isChoice && !errors.Is(sessionErr, store.ErrNoSessions) {
			resolved.Warnings = append(resolved.Warnings, "the latest session could not be used: "+sessionErr.Error())
		}
	}
	if err != nil {
		return err
	}
	report := resolved.Report()
	report.Command = command
	return show(a, report, report.Warnings, render.Config, render.JSON)
}

// settingsOfSession also returns the command that shows their effect on it.
func settingsOfSession(a *app, configs *config.Loader, args []string) (*config.Resolved, string, error) {
	found, err := a.findOne(args)
	if err != nil {
		return nil, "", err
	}
	resolved, err := session.Settings(found, configs)
	if err != nil {
		return nil, "", err
	}
	return resolved, a.commands().On("simulate", found), nil
}
