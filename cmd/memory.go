package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// collectLate starts collecting garbage at 56 MiB, and from then on at half as
// much again as is in use. Most of what a session allocates is in use until its
// end, so Go's default would collect often and free little.
func collectLate() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const first, headroom = 56 << 20, 36 << 20
	var collectAt func(limit uint64)
	collectAt = func(limit uint64) {
		debug.SetMemoryLimit(int64(limit))
		// The next collection frees this, and so calls back.
		runtime.AddCleanup(new([32]byte), func(struct{}) {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			collectAt(max(first, live[0].Value.Uint64()*3/2+headroom))
		}, struct{}{})
	}
	collectAt(first)
	debug.SetGCPercent(-1)
}
