package prune

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// OnAllCores calls do for each index below n, starting them in order, and returns when all are done.
func OnAllCores(n int, do func(i int)) { OnWorkers(n, func(int) func(int) { return do }) }

// OnWorkers is OnAllCores for work that keeps state. Each worker, numbered from 0, calls start for its own do.
func OnWorkers(n int, start func(worker int) (do func(i int))) {
	var next atomic.Int64
	var group sync.WaitGroup
	for worker := range min(runtime.GOMAXPROCS(0), n) {
		group.Go(func() {
			do := start(worker)
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	group.Wait()
}
