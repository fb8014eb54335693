package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"prunectl/render"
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
			if its := flag.Annotations[groupKey]; its == nil && heading == ownGroup || its != nil && its[0] == heading {
				group.AddFlag(flag)
			}
		})
	}
	return group
}

// usage leads with a command's own flags. The settings are the same everywhere
// and outnumber the rest, so only config explains each.
func (a *app) usage(c *cobra.Command) error {
	out := c.OutOrStderr()
	headings := []string{ownGroup, budgetGroup, sessionGroup}
	explainsSettings := c.Name() == "config"
	if explainsSettings {
		headings = append(headings, settingsGroup, pruningGroup)
	}
	if _, err := fmt.Fprintf(out, "Usage:\n  %s\n\nExamples:\n%s\n", c.UseLine(), c.Example); err != nil {
		return err
	}
	page := render.NewPage(out, a.terminal(a.Out))
	for _, heading := range headings {
		if group := flagsIn(c, heading); group.HasFlags() {
			page.Line()
			page.Line(render.Span{Text: heading + ":"})
			page.Definitions(definitions(group))
		}
	}
	if !explainsSettings {
		page.Line()
		page.Paragraph(render.Span{Text: "Settings, to try others than your own (prunectl config --help explains each):"})
		page.Paragraph(render.Span{Text: "--" + strings.Join(flagNames(flagsIn(c, settingsGroup, pruningGroup)), " --")}, render.Span{Text: "  "})
	}
	return page.Close()
}

func definitions(group *pflag.FlagSet) (all []render.Definition) {
	group.VisitAll(func(flag *pflag.Flag) {
		value, help := pflag.UnquoteUsage(flag)
		term := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			term = "-" + flag.Shorthand + ", " + term
		}
		if flag.DefValue != "" && flag.DefValue != "false" {
			help += " (default " + flag.DefValue + ")"
		}
		all = append(all, render.Definition{Term: term, Meaning: help})
	})
	return all
}
