package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/settings"
	"prunectl/prune/store"
)

// flagFunc is a flag whose value goes to a function.
type flagFunc struct {
	kind, shownDefault string
	set                func(string) error
}

func (f *flagFunc) Set(text string) error { return f.set(text) }
func (f *flagFunc) String() string        { return f.shownDefault }
func (f *flagFunc) Type() string          { return f.kind }

var errEmptyValue = errors.New("needs a value; give one, or leave the flag out")

// nonEmpty is a string flag that refuses "", which in a script is a variable that was never set.
func nonEmpty(value *string) *flagFunc {
	return &flagFunc{kind: "string", set: func(text string) error {
		if text == "" {
			return errEmptyValue
		}
		*value = text
		return nil
	}}
}

// choiceFlag adds a flag that takes one of some words. The first is its default.
func (a *app) choiceFlag(c *cobra.Command, value *string, name, help string, choices ...string) {
	*value = choices[0]
	c.Flags().Var(&flagFunc{"name", choices[0], func(text string) error {
		if !slices.Contains(choices, text) {
			return errors.New("must be one of " + strings.Join(choices, ", "))
		}
		*value = text
		return nil
	}}, name, help+": "+strings.Join(choices, ", "))
	a.completeFrom(c, name, choices)
}

func (a *app) optionFlags(c *cobra.Command, options ...config.Option) {
	for _, option := range options {
		flag := c.Flags().VarPF(&flagFunc{kind: option.Type, set: func(text string) error {
			return option.Set(a.options.Flags, text, config.SourceFlag)
		}}, option.Flag, "", option.Help)
		if option.Type == config.SwitchType {
			flag.NoOptDefVal = "true"
		}
		if option.Choices != nil {
			a.completeFrom(c, option.Flag, option.Choices)
		}
	}
}

// cacheLifeFlag is for the commands that price requests.
func (a *app) cacheLifeFlag(c *cobra.Command) {
	recordedGroup(c, ownGroup, &a.settingFlags, func() { a.optionFlags(c, config.CacheLifeOption) })
}

// filterFlags adds the flags that narrow down many sessions.
func (a *app) filterFlags(c *cobra.Command) {
	flags, now := c.Flags(), time.Now()
	recordedGroup(c, sessionGroup, &a.filterFlagsGiven, func() {
		flags.Var(&flagFunc{kind: "id", set: func(text string) error {
			if text == "" {
				return errEmptyValue
			}
			a.filter.Agents = append(a.filter.Agents, text)
			return nil
		}}, "agent", "only this agent's sessions; may be repeated")
		flags.Var(&flagFunc{kind: "time", set: func(text string) (err error) {
			a.filter.Since, err = store.ParseTime(text, now)
			return err
		}}, "since", "only from this time on: 2026-11-03, 2026-11-03T14:00, or an age such as 7d")
		flags.Var(&flagFunc{kind: "time", set: func(text string) (err error) {
			a.filter.Until, err = store.ParseUntil(text, now)
			return err
		}}, "until", "only up to this time; a date includes that day")
		a.optionFlags(c, config.ExcludeOption)
	})
	a.completeFlag(c, "agent", a.completeAgents)
}

// sharedFlags adds the flags that every command has, after its own. The formats are those beyond the usual four.
func (a *app) sharedFlags(c *cobra.Command, formats ...string) {
	flags := c.Flags()
	flags.BoolVar(&a.verbose, "verbose", false, "show the whole report")
	formats = append([]string{formatText, formatMarkdown, formatHTML, formatJSON}, formats...)
	a.choiceFlag(c, &a.format, "format", "output", formats...)
	a.choiceFlag(c, &a.color, "color", "when to colour", "auto", "always", "never")
	a.sessionFlags(c)
	recordedGroup(c, settingsGroup, &a.settingFlags, func() {
		flags.Var(nonEmpty(&a.options.ConfigFile), "config", "an openclaw.json, a fragment of one, or a YAML `file`")
		a.optionFlags(c, config.SessionOptions...)
	})
	recordedGroup(c, pruningGroup, &a.settingFlags, func() { a.pruningFlags(c) })
}

// sessionFlags adds the flags that pick an installation and a session in it.
func (a *app) sessionFlags(c *cobra.Command) {
	flags := c.Flags()
	flags.SortFlags = false
	c.SetUsageFunc(a.usage)
	inGroup(c, sessionGroup, func() {
		flags.Var(nonEmpty(&a.finder.Selector), "session",
			"pick a session in a folder or database by `id`, id prefix or key")
		flags.BoolVar(&a.demo, "demo", false, "use the built-in sample")
	})
	a.completeFlag(c, "session", a.completeSessions)
	c.ValidArgsFunction = func(c *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		sessions, _ := a.completeSessions(c, nil, typed)
		return sessions, cobra.ShellCompDirectiveDefault
	}

	// These and the settings decide the figures, so a suggested command repeats them.
	recordedGroup(c, sessionGroup, &a.settingFlags, func() {
		flags.Var(nonEmpty(&a.stateDir), "state-dir", "the OpenClaw installation's `folder` (default ~/.openclaw)")
		flags.Var(nonEmpty(&a.profile), "profile", "use the installation ~/.openclaw-`NAME`")
	})
}

func (a *app) pruningFlags(c *cobra.Command) {
	defaults := settings.Defaults()
	for _, setting := range settings.All {
		value := setting.In(&defaults)
		flag := c.Flags().VarPF(&flagFunc{kind: value.Type(), set: func(text string) error {
			return a.options.Flags.SetPruning(setting, text, config.SourceFlag)
		}}, setting.Flag, "", setting.Help)
		if _, isSwitch := value.(*settings.Switch); isSwitch {
			flag.NoOptDefVal = "true"
		}
		// The mode and ttl have no one default: smart defaults and previews change them.
		if setting.Steps != nil && setting.Key != settings.KeyMode && setting.Key != settings.KeyTTL {
			flag.DefValue = value.String()
		}
		if setting.Steps != nil {
			a.completeFrom(c, setting.Flag, setting.Steps)
		}
	}
}

// recordedGroup is inGroup for flags that are noted down as they are given.
func recordedGroup(c *cobra.Command, heading string, given *[]string, add func()) {
	forNewFlags(c.Flags(), func() { inGroup(c, heading, add) }, func(flag *pflag.Flag) {
		inner := flag.Value
		flag.Value = &flagFunc{kind: inner.Type(), shownDefault: flag.DefValue, set: func(text string) error {
			*given = append(*given, "--"+flag.Name+"="+text)
			return inner.Set(text)
		}}
	})
}

// forNewFlags visits the flags that add makes.
func forNewFlags(flags *pflag.FlagSet, add func(), visit func(*pflag.Flag)) {
	earlier := flagNames(flags)
	add()
	flags.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(earlier, flag.Name) {
			visit(flag)
		}
	})
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

func explainFlagError(c *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s %w (got %q)", invalid.GetFlag().Name, invalid.Unwrap(), invalid.GetValue())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if others := commandsWith(c.Root(), unknown.GetSpecifiedName()); len(others) > 0 {
			return fmt.Errorf("%w; it belongs to prunectl %s", err, phrase.List(others))
		}
		const slips = 2
		distance := func(name string) int {
			return levenshtein.ComputeDistance(strings.ToLower(unknown.GetSpecifiedName()), name)
		}
		nearest := slices.MinFunc(flagNames(c.Flags()), func(a, b string) int { return distance(a) - distance(b) })
		if distance(nearest) <= slips && len(unknown.GetSpecifiedName()) > slips {
			return fmt.Errorf("%w; did you mean --%s?", err, nearest)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
}

func commandsWith(root *cobra.Command, flag string) (names []string) {
	for _, c := range root.Commands() {
		if c.Flags().Lookup(flag) != nil {
			names = append(names, c.Name())
		}
	}
	return names
}

// lineFlag adds a flag that takes a line number.
func lineFlag(c *cobra.Command, line *int, name, help string) {
	c.Flags().Var(&flagFunc{kind: "line", set: func(text string) error {
		if (*settings.Count)(line).Set(text) != nil || *line == 0 {
			return errors.New("must be a line number, counted from 1")
		}
		return nil
	}}, name, help)
}

func hasStrayFalse(c *cobra.Command, args []string) bool {
	return slices.Contains(args, "false") && c.Flags().Changed("hard-clear")
}

func atMostOneSession(c *cobra.Command, args []string) error {
	// A stray "false" gets a better message from the root command.
	if len(args) > 1 && !hasStrayFalse(c, args) {
		return fmt.Errorf("%s takes one session and was given %d; prunectl stats takes many", c.Name(), len(args))
	}
	return nil
}
