// Package whatif says what a change to the settings would have done to the bills.
package whatif
