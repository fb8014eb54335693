package cmd

import (
	"os"
	"runtime/debug"
)

// collectLess tunes the garbage collector. Most of what a session allocates is
// in use until its end, so Go's default would collect often and free little.
func collectLess() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
}
