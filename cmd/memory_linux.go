package cmd

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages has the kernel back the first part of the heap with huge pages, which most systems give only when
// asked. Go has no setting for that, so this claims the range, advises on it, and hands it back untouched.
func useHugePages() {
	const bytes = 40 << 20
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // Without them the run is only slower.
	runtime.GC()
}
