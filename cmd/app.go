package cmd

import (
	"errors"
	"os"
	"slices"
	"strings"

	"prunectl/prune/config"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

const (
	formatText     = "text"
	formatJSON     = "json"
	formatCSV      = "csv"
	formatMarkdown = "markdown"
	formatHTML     = "html"
)

// app is what the commands share: the streams, and the flags that every command has.
type app struct {
	*Streams
	format  string
	demo    bool
	noIndex bool
	finder  *store.Finder
	filter  store.Filter
	options config.Options
	// stateDir and profile are the flags that pick an installation.
	stateDir, profile string
	// settingFlags are the flags, as given, that decide the figures. filterFlagsGiven pick sessions.
	settingFlags, filterFlagsGiven []string
	// paths are the arguments, and listing what they led to. configs has their settings.
	paths   []string
	listing *store.Listing
	configs *config.Loader
	// hidesPeers: the command's output goes into logs, so not even an error may name a phone number.
	hidesPeers bool
	// completing: a shell is asking for completions.
	completing bool
	// ownsProcess: nothing else runs in this process, so its memory may be tuned to the command.
	ownsProcess bool
}

func newApp(streams *Streams) *app {
	return &app{
		Streams: streams, finder: &store.Finder{Stdin: streams.In},
		options: config.Options{Flags: config.NewLayer(), Getenv: streams.Getenv},
		listing: &store.Listing{},
	}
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
	case a.demo && len(args) > 0:
		return nil, errors.New("--demo has sessions of its own; leave out either it or the other session")
	case slices.Contains(args, ""):
		return nil, errors.New("an argument is empty; give a transcript, or leave it out to use the installation")
	case slices.Contains(args, "-") && isTerminal(a.In):
		return nil, errors.New("- reads standard input, which is a terminal; pipe a transcript in, or give its path")
	}
	a.paths = args
	if err := a.locate(); err != nil {
		return nil, err
	}
	if a.profile != "" && (a.stateDir != "" || a.Getenv("OPENCLAW_STATE_DIR") != "") {
		a.notify("warning", "--profile has no effect beside --state-dir or $OPENCLAW_STATE_DIR; "+
			"the installation is "+a.finder.Installation)
	}
	configs, err := config.NewLoader(a.options)
	if err == nil {
		a.configs = configs
		a.finder.StorePath = configs.SessionStore
		a.filter.Exclude = configs.Exclusions()
	}
	return configs, err
}

// findOne finds the session that the arguments mean.
func (a *app) findOne(args []string) (*store.Session, error) {
	if a.demo {
		listing, err := a.finder.Demo()
		if err != nil {
			return nil, err
		}
		return listing.Sessions[0], nil
	}
	listing, err := a.finder.Glance(args)
	if err != nil {
		return nil, err
	}
	a.listing = listing
	return a.finder.OneOf(listing, args)
}

// findAll lists the sessions that the arguments mean, less those that the filter rules out unread.
func (a *app) findAll(args []string) (*store.Listing, error) {
	if a.demo {
		listing, err := a.finder.Demo()
		if err != nil {
			return nil, err
		}
		a.filter.Exclude.Apply(listing, nil)
		return listing, a.filter.Apply(listing)
	}
	a.finder.Filter = a.filter
	return a.finder.All(args)
}

// withSession loads the session that the arguments mean, and runs a command on it.
func (a *app) withSession(args []string, run func(*session.Session) error) error {
	configs, err := a.prepare(args)
	if err != nil {
		return err
	}
	found, err := a.findOne(args)
	if err != nil {
		return err
	}
	a.hideChatNames(found)
	a.makeRoomForOne(found)
	s, err := session.Load(found, configs)
	if err != nil {
		return err
	}
	defer s.Close()
	if a.meansInstallation(args) {
		a.notify("session", s.Found.ID+", the latest in "+a.finder.Installation)
	}
	return run(s)
}

func (a *app) meansInstallation(args []string) bool {
	return len(args) == 0 && !a.demo && a.finder.Selector == ""
}

// many is the sessions that the arguments mean, with what a command on them needs.
type many struct {
	session.Many
	commands report.Commands
	// erase takes the progress off the screen.
	erase func()
}

func (a *app) prepareMany(args []string, doing string) (*many, error) {
	configs, err := a.prepare(args)
	if err != nil {
		return nil, err
	}
	return a.findMany(args, configs, doing)
}

func (a *app) findMany(args []string, configs *config.Loader, doing string) (*many, error) {
	index := a.openIndex()
	listing, err := a.findAll(args)
	if err != nil {
		return nil, err
	}
	a.listing = listing
	a.hideChatNames()
	a.makeRoomFor(listing.Sessions...)
	progress, erase := a.progress(doing)
	sessions := session.Many{Listing: listing, Configs: configs, Progress: progress}
	sessions.Index = index.Outside(a.foldersRead())
	return &many{sessions, a.commands(), erase}, nil
}

// commands writes the commands that a report suggests, once its sessions have been found.
func (a *app) commands() report.Commands {
	var installation *store.Listing
	if a.meansInstallation(a.paths) {
		installation = a.listing
	}
	return report.NewCommands(a.settingFlags, a.scope(a.paths), installation)
}

// scope is the words that name the same sessions to another command.
func (a *app) scope(args []string) (words []string) {
	const mostRepeated = 3
	if len(args) > mostRepeated {
		args = []string{"PATH..."} // What a shell made of a pattern would fill the screen.
	}
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") && arg != "-" {
			arg = "./" + arg
		}
		words = append(words, withoutPeer(arg))
	}
	if a.demo {
		words = append(words, "--demo")
	}
	if a.finder.Selector != "" {
		words = append(words, "--session="+withoutPeer(a.finder.Selector))
	}
	for _, flag := range a.filterFlagsGiven {
		if pattern, ok := strings.CutPrefix(flag, "--exclude="); ok && !strings.ContainsAny(pattern, "*?[/") {
			flag = "--exclude=" + withoutPeer(pattern)
		}
		words = append(words, flag)
	}
	return words
}

// withoutPeer hides the peer in a key. A path or an id stays as it is, even an id of digits alone.
func withoutPeer(name string) string {
	if _, err := os.Lstat(name); err == nil || !strings.ContainsAny(name, ":+@") {
		return name
	}
	return store.PrivateKey(name)
}
