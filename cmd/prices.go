package cmd

import (
	"github.com/spf13/cobra"

	"prunectl/prune/config"
)

// priceFlags is for the commands that show money. Only they read the prices in an installation.
func (a *app) priceFlags(c *cobra.Command) {
	c.PreRun = func(*cobra.Command, []string) { a.options.ReadsPrices = true }
	recordedGroup(c, ownGroup, &a.settingFlags, func() {
		a.optionFlags(c, config.PriceOption, config.RecordedOnlyOption)
	})
}
