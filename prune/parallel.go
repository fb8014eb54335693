package prune

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// OnAllCores calls do for each index below n, starting them in order, and returns when all are done.
func OnAllCores(n int, do func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	group.Wait()
}
