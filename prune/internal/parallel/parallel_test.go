package parallel

import (
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestEachIndexIsDoneOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 1000} {
		done := make([]int, n)
		Each(n, func(i int) { done[i]++ })
		if !slices.Equal(done, slices.Repeat([]int{1}, n)) {
			t.Errorf("of %d: %v", n, done)
		}
	}
}

func TestEachWorkerHasItsOwnStateAndGoesInOrder(t *testing.T) {
	for _, n := range []int{1, 1000} {
		var lock sync.Mutex
		var workers []*[]int
		EachWithState(n, func() func(int) {
			lock.Lock()
			defer lock.Unlock()
			done := new([]int)
			workers = append(workers, done)
			return func(i int) { *done = append(*done, i) }
		})
		total := 0
		for _, done := range workers {
			if total += len(*done); !slices.IsSorted(*done) {
				t.Errorf("out of order: %v", *done)
			}
		}
		if total != n || len(workers) != min(n, runtime.GOMAXPROCS(0)) {
			t.Errorf("%d workers did %d of %d", len(workers), total, n)
		}
	}
}
