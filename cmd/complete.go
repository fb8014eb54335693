package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"prunectl/prune/store"
	"prunectl/render/doc"
)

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
		if s.Agent != "" && s.Agent == doc.Inert(s.Agent) && !slices.Contains(offers, s.Agent) {
			offers = append(offers, s.Agent)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeSessions(
	_ *cobra.Command, args []string, typed string,
) (offers []string, _ cobra.ShellCompDirective) {
	offered := map[string]bool{"": true}
	for _, s := range a.sessionsToOffer(args) {
		about := doc.Inert(strings.TrimSpace(s.Model + " " + s.LastUpdate()))
		for _, name := range []string{s.Key, s.ID} {
			isUsable := name == doc.Inert(name) && (s.Current || name == s.ID)
			if isUsable && !offered[name] && strings.HasPrefix(name, typed) {
				offers, offered[name] = append(offers, cobra.CompletionWithDesc(name, about)), true
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// completeFlag does nothing unless a shell is asking, as cobra keeps what is registered for the life of the process.
func (a *app) completeFlag(c *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if a.completing {
		// This fails only for a flag that does not exist or already has completions.
		_ = c.RegisterFlagCompletionFunc(flag, complete)
	}
}

func (a *app) completeFrom(c *cobra.Command, flag string, choices []string) {
	a.completeFlag(c, flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
