package cmd

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"prunectl/prune/store"
)

// gcPercent is above Go's default, which would collect often and free little: most of what a session allocates is
// in use until its end.
const gcPercent = 200

func isGCTunedByUser() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

func collectLess() {
	if !isGCTunedByUser() {
		debug.SetGCPercent(gcPercent)
	}
}

// collectSoon is for scrub, where nearly all is garbage as soon as its line is written.
func (a *app) collectSoon() {
	const percent = 50
	if a.ownsProcess && !isGCTunedByUser() {
		debug.SetGCPercent(percent)
	}
}

// collectLate is for a run on one session, which makes next to no garbage. Up to about 150 MB of transcript, it
// never collects.
func collectLate() {
	const firstAtBytes = 96 << 20
	if isGCTunedByUser() {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstAtBytes)
	afterFirst := func(struct{}) {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(math.MaxInt64)
	}
	runtime.AddCleanup(new(*int), afterFirst, struct{}{})
}

func (a *app) makeRoomFor(sessions ...*store.Session) {
	// Less would not repay the millisecond that huge pages take to set up.
	const muchBytes = 16 << 20
	var bytes int64
	for _, found := range sessions {
		bytes += found.Bytes()
	}
	if a.ownsProcess && bytes >= muchBytes {
		useHugePages()
	}
}

func (a *app) makeRoomForOne(found *store.Session) {
	// Making room collects once, which would end a late start that had already begun.
	a.makeRoomFor(found)
	if a.ownsProcess {
		collectLate()
	}
}
