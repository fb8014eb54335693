package prune

import (
	"runtime"
	"sync"
)

// OnAllCores calls do for each index below n, and returns when all are done.
func OnAllCores(n int, do func(i int)) {
	var group sync.WaitGroup
	for first, cores := 0, min(runtime.GOMAXPROCS(0), n); first < cores; first++ {
		group.Go(func() {
			for i := first; i < n; i += cores {
				do(i)
			}
		})
	}
	group.Wait()
}
