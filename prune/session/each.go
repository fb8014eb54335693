package session

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"prunectl/prune/config"
	"prunectl/prune/store"
)

// Each loads the sessions on all cores and calls visit for each, concurrently
// and in no fixed order. s is nil when err is not, and is closed afterwards.
func Each(ctx context.Context, found []*store.Session, configs *config.Loader, scope Scope, visit func(i int, s *Session, err error)) error {
	cores := runtime.GOMAXPROCS(0)
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(cores, len(found)) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(found) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				// Cores fall idle as the list runs out, so the last sessions may use them.
				s, err := load(found[i], configs, scope, max(1, cores+1-(len(found)-i)))
				visit(i, s, err)
				if s != nil {
					s.Close()
				}
			}
		})
	}
	group.Wait()
	return ctx.Err()
}
