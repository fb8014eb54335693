// Package parallel shares work out among the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for each index below n, starting them in order, and returns when all are done.
func Each(n int, do func(i int)) { EachWithState(n, func() func(int) { return do }) }

// EachWithState is Each for work that keeps state. Each worker calls start for its own do.
func EachWithState(n int, start func() (do func(i int))) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		group.Go(func() {
			do := start()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	group.Wait()
}
