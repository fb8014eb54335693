package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/render"
)

const (
	formatText = "text"
	formatJSON = "json"
)

// app is what the commands share: the streams, and the flags that every command has.
type app struct {
	*Streams
	format  string
	demo    bool
	finder  *store.Finder
	options config.Options
	// settingFlags are the flags, as given, that decide the figures.
	settingFlags []string
	// completing: a shell is asking for completions.
	completing bool
}

func newApp(streams *Streams) *app {
	return &app{Streams: streams, finder: &store.Finder{Stdin: streams.In}, options: config.Options{Flags: config.NewLayer(), Getenv: streams.Getenv}}
}

func (a *app) installation() string {
	return cmp.Or(a.options.StateDir, store.DefaultInstallation(a.Getenv))
}

// prepare checks the shared flags against the arguments and reads the settings that do not depend on a session.
func (a *app) prepare(args []string) (*config.Loader, error) {
	switch {
	case a.demo && (len(args) > 0 || a.finder.Selector != ""):
		return nil, errors.New("--demo is a session of its own; leave out either it or the other session")
	case slices.Contains(args, ""):
		return nil, errors.New("an argument is empty; give a transcript, or leave it out to use the installation")
	case slices.Contains(args, "-") && isTerminal(a.In):
		return nil, errors.New("- reads standard input, which is a terminal; pipe a transcript in, or give its path")
	}
	if dir := a.options.StateDir; dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--state-dir %s is not a folder that can be read; give the one that holds openclaw.json and agents/", dir)
		}
	}
	a.finder.Installation, a.options.InstallationConfig = a.installation(), a.Getenv("OPENCLAW_CONFIG_PATH")
	return config.NewLoader(a.options)
}

// loadOne loads the session that the arguments mean.
func (a *app) loadOne(args []string, configs *config.Loader, scope session.Scope) (*session.Session, error) {
	if a.demo {
		return session.Load(store.Demo(), configs, scope)
	}
	found, err := a.finder.One(args)
	if err != nil {
		return nil, err
	}
	return session.Load(found, configs, scope)
}

func (a *app) findAll(args []string) (*store.Listing, error) {
	if a.demo {
		return &store.Listing{Sessions: []*store.Session{store.Demo()}}, nil
	}
	return a.finder.All(args)
}

// withSession loads the session that the arguments mean, and runs a command on it.
func (a *app) withSession(args []string, scope session.Scope, run func(*session.Session, *config.Loader) error) error {
	configs, err := a.prepare(args)
	if err != nil {
		return err
	}
	s, err := a.loadOne(args, configs, scope)
	if err != nil {
		return err
	}
	defer s.Close()
	if len(args) == 0 && !a.demo && a.finder.Selector == "" {
		a.notify("session", s.Found.ID+", the latest in "+a.finder.Installation)
	}
	return cmp.Or(run(s, configs), s.Err())
}

func (a *app) completeSessions(_ *cobra.Command, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	a.finder.Installation, a.finder.Selector = a.installation(), ""
	listing, err := a.finder.All(slices.DeleteFunc(args, func(arg string) bool { return arg == "-" }))
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, s := range listing.Sessions {
		about := render.Inert(strings.TrimSpace(s.Model + " " + s.LastUpdate()))
		for _, name := range []string{s.Key, s.ID} {
			if name != "" && strings.HasPrefix(name, typed) && name == render.Inert(name) && (s.Current || name == s.ID) {
				offers = append(offers, cobra.CompletionWithDesc(name, about))
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
