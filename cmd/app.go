package cmd

import (
	"cmp"
	"errors"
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
	filter  store.Filter
	options config.Options
	// stateDir and profile are the flags that pick an installation.
	stateDir, profile string
	// settingFlags are the flags, as given, that decide the figures.
	settingFlags []string
	// completing: a shell is asking for completions.
	completing bool
}

func newApp(streams *Streams) *app {
	return &app{Streams: streams, finder: &store.Finder{Stdin: streams.In}, options: config.Options{Flags: config.NewLayer(), Getenv: streams.Getenv}}
}

// locate picks the installation. One that a flag names also lends its config to transcripts from elsewhere.
func (a *app) locate() error {
	if err := a.finder.Locate(a.stateDir, a.profile, a.Getenv); err != nil {
		return err
	}
	if a.stateDir != "" || a.profile != "" {
		a.options.StateDir = a.finder.Installation
	}
	a.options.InstallationConfig = a.Getenv("OPENCLAW_CONFIG_PATH")
	return nil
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
	if err := a.locate(); err != nil {
		return nil, err
	}
	if a.profile != "" && (a.stateDir != "" || a.Getenv("OPENCLAW_STATE_DIR") != "") {
		a.notify("warning", "--profile has no effect beside --state-dir or $OPENCLAW_STATE_DIR; the installation is "+a.finder.Installation)
	}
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

// findAll lists the sessions that the arguments mean, less those that the filter rules out unread.
func (a *app) findAll(args []string) (*store.Listing, error) {
	if a.demo {
		listing := &store.Listing{Sessions: []*store.Session{store.Demo()}}
		return listing, a.filter.Apply(listing)
	}
	a.finder.Filter = a.filter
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

// sessionsToOffer lists sessions for a shell's completion, which has no way to show an error.
func (a *app) sessionsToOffer(args []string) []*store.Session {
	a.finder.Selector = ""
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-" })
	if a.locate() != nil {
		return nil
	}
	listing, err := a.finder.Glance(args)
	if err != nil {
		return nil
	}
	return listing.Sessions
}

func (a *app) completeAgents(_ *cobra.Command, args []string, _ string) (offers []string, _ cobra.ShellCompDirective) {
	for _, s := range a.sessionsToOffer(args) {
		if s.Agent != "" && s.Agent == render.Inert(s.Agent) && !slices.Contains(offers, s.Agent) {
			offers = append(offers, s.Agent)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeSessions(_ *cobra.Command, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	offered := map[string]bool{"": true}
	for _, s := range a.sessionsToOffer(args) {
		about := render.Inert(strings.TrimSpace(s.Model + " " + s.LastUpdate()))
		for _, name := range []string{s.Key, s.ID} {
			if !offered[name] && strings.HasPrefix(name, typed) && name == render.Inert(name) && (s.Current || name == s.ID) {
				offers, offered[name] = append(offers, cobra.CompletionWithDesc(name, about)), true
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
