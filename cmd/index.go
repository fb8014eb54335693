package cmd

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"prunectl/prune/index"
)

func (a *app) indexFlag(c *cobra.Command) {
	inGroup(c, sessionGroup, func() {
		c.Flags().BoolVar(&a.noIndex, "no-index", false, "read every session, and keep nothing for the next run")
	})
}

// openIndex returns the index for the sessions that the arguments mean, or nil if the run does without.
func (a *app) openIndex() *index.Index {
	if a.noIndex || a.demo || a.CacheFolder == nil {
		return nil
	}
	cache, err := a.CacheFolder()
	if err != nil {
		return nil
	}
	working, _ := os.Getwd() // Without one, the scope is only wider.
	scope := slices.Concat([]string{a.finder.Installation, a.finder.Selector}, a.paths, a.settingFlags)
	if slices.ContainsFunc(a.paths, func(path string) bool { return !filepath.IsAbs(path) }) {
		scope = append(scope, working)
	}
	return index.New(filepath.Join(cache, "prunectl"), scope)
}

// foldersRead are those in which a run must change nothing.
func (a *app) foldersRead() []string {
	folders := append([]string{a.finder.Installation}, a.paths...)
	for _, found := range a.listing.Sessions {
		folders = append(folders, found.Installation)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
