package session

import (
	"context"
	"runtime"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/store"
)

// Each loads the sessions on all cores and calls visit for each, concurrently
// and in no fixed order. s is nil when err is not, and is closed afterwards.
func Each(ctx context.Context, found []*store.Session, configs *config.Loader, scope Scope, visit func(i int, s *Session, err error)) error {
	cores := runtime.GOMAXPROCS(0)
	prune.OnAllCores(len(found), func(i int) {
		if ctx.Err() != nil {
			return
		}
		// Cores fall idle as the list runs out, so the last sessions may use them.
		s, err := load(found[i], configs, scope, max(1, cores+1-(len(found)-i)))
		visit(i, s, err)
		if s != nil {
			s.Close()
		}
	})
	return ctx.Err()
}
