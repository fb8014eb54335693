//go:build linux || darwin

package filestate

import "golang.org/x/sys/unix"

// Of returns the state of the file that a path leads to.
func Of(path string) (State, error) {
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	return State{
		Device: uint64(info.Dev), Inode: info.Ino, Bytes: info.Size, //nolint:unconvert // It is narrower on macOS.
		Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano(),
	}, err
}
