package cmd

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// collectLate tunes the garbage collector. Most of what a session allocates is in use until its
// end, so Go's default would collect often and free little. A run that stays small never collects.
func collectLate() {
	const firstAtBytes, laterPercent = 64 << 20, 300
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstAtBytes)
	afterFirst := func(struct{}) {
		debug.SetGCPercent(laterPercent)
		debug.SetMemoryLimit(math.MaxInt64)
	}
	runtime.AddCleanup(new(*int), afterFirst, struct{}{})
}
