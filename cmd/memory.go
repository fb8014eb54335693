package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// collectLate lets the heap grow by 24 MiB, or by half, between collections.
// Most of what a session allocates is in use until its end, so Go's default
// would collect often and free little.
func collectLate() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const headroom, smallestHeap = 24 << 20, 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var pace func(liveBytes uint64)
	pace = func(liveBytes uint64) {
		debug.SetGCPercent(int(max(50, 100*headroom/max(liveBytes, smallestHeap))))
		// The next collection frees this, and so calls back.
		runtime.AddCleanup(new([32]byte), func(struct{}) {
			metrics.Read(live)
			pace(live[0].Value.Uint64())
		}, struct{}{})
	}
	pace(0)
}
