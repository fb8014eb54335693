package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"prunectl/render/doc"
)

// The headings of a command's help. A flag that has none is the command's own.
const (
	ownGroup      = "Flags"
	budgetGroup   = "Budgets"
	sessionGroup  = "Which sessions"
	settingsGroup = "Settings"
	pruningGroup  = "Pruning settings"
)

const groupKey = "group"

// inGroup lists the flags that add makes under a heading.
func inGroup(c *cobra.Command, heading string, add func()) {
	forNewFlags(c.Flags(), add, func(flag *pflag.Flag) { flag.Annotations = map[string][]string{groupKey: {heading}} })
}

func flagsIn(c *cobra.Command, headings ...string) *pflag.FlagSet {
	group := pflag.NewFlagSet("", pflag.ContinueOnError)
	group.SortFlags = false
	for _, heading := range headings {
		c.Flags().VisitAll(func(flag *pflag.Flag) {
			its := append(flag.Annotations[groupKey], ownGroup)[0]
			if its == heading && !flag.Hidden {
				group.AddFlag(flag)
			}
		})
	}
	return group
}

// usage leads with a command's own flags. The settings are the same everywhere
// and outnumber the rest, so only config explains each.
func (a *app) usage(c *cobra.Command) error {
	headings := []string{ownGroup, budgetGroup, sessionGroup}
	explainsSettings := c.Name() == "config"
	if explainsSettings {
		headings = append(headings, settingsGroup, pruningGroup)
	}
	if _, err := fmt.Fprintf(a.Out, "Usage:\n  %s\n\nExamples:\n%s\n", c.UseLine(), c.Example); err != nil {
		return err
	}
	screen := a.screen(a.Out)
	for _, heading := range headings {
		if group := flagsIn(c, heading); group.HasFlags() {
			screen.Line()
			screen.Line(doc.Plain.Span(heading + ":"))
			screen.Write(flagTable(group))
		}
	}
	if names := flagNames(flagsIn(c, settingsGroup, pruningGroup)); !explainsSettings && names != nil {
		screen.Line()
		const heading = "Settings, to try others than your own (prunectl config --help explains each):"
		screen.Wrapped(nil, doc.Plain.Span(heading))
		screen.Write(doc.Say("--" + strings.Join(names, " --")))
	}
	return screen.Close()
}

func flagTable(group *pflag.FlagSet) doc.Table {
	table := doc.Table{Columns: []doc.Column{{}, {Fit: doc.Wrap}}}
	group.VisitAll(func(flag *pflag.Flag) {
		value, help := pflag.UnquoteUsage(flag)
		term := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			term = "-" + flag.Shorthand + ", " + term
		}
		if flag.DefValue != "" && flag.DefValue != "false" {
			help += " (default " + flag.DefValue + ")"
		}
		table.Rows = append(table.Rows, []doc.Span{{Text: term}, {Text: help}})
	})
	return table
}

// hideFlags leaves flags that cannot change a command's answer out of its help. They stay accepted, so that one set
// of flags serves every command.
func hideFlags(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
}
