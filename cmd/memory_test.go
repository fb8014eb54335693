package cmd

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
)

// A limit that stayed would have a large session collect without end.
func TestTheFirstCollectionLiftsTheLimit(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	collectLate()
	// Cleanups run on a goroutine of their own, some time after a collection.
	for range 1000 {
		runtime.GC()
		if debug.SetMemoryLimit(-1) == math.MaxInt64 {
			return
		}
	}
	t.Error("the limit is still in force")
}
