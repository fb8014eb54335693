package render

import (
	"iter"
	"runtime"
	"slices"
)

// inOrder yields what prepare makes of each item, working a little ahead on other cores.
func inOrder[Item, Prepared any](items []Item, prepare func(Item) Prepared) iter.Seq[Prepared] {
	const batchSize = 32
	return func(yield func(Prepared) bool) {
		var ahead []chan []Prepared
		drain := func(keep int) bool {
			for ; len(ahead) > keep; ahead = ahead[1:] {
				for _, prepared := range <-ahead[0] {
					if !yield(prepared) {
						return false
					}
				}
			}
			return true
		}
		for batch := range slices.Chunk(items, batchSize) {
			done := make(chan []Prepared, 1)
			go func() {
				all := make([]Prepared, len(batch))
				for i, item := range batch {
					all[i] = prepare(item)
				}
				done <- all
			}()
			if ahead = append(ahead, done); !drain(2 * runtime.GOMAXPROCS(0)) {
				return
			}
		}
		drain(0)
	}
}
