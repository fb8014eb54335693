//go:build linux || darwin

package store

import (
	"sync"
	"syscall"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// Even with mode=ro, SQLite creates a -wal that a writer has just removed, resets the mode of an empty one, and as
// root sets the owner of both sidecars. No option turns that off, so three of its system calls are replaced through
// xSetSystemCall: https://sqlite.org/c3ref/vfs.html. In modernc.org/sqlite a C function pointer is a Go func value.

// guardedLogs holds the path of each -wal that is read in place.
var guardedLogs sync.Map

// guardLog keeps SQLite from creating a log, or opening it to write, until release is called.
func guardLog(path string) (release func()) {
	guardedLogs.Store(path, true)
	return func() { guardedLogs.Delete(path) }
}

var systemOpen func(tls *libc.TLS, path uintptr, flags, mode int32) int32

func guardedOpen(tls *libc.TLS, path uintptr, flags, mode int32) int32 {
	if _, isGuarded := guardedLogs.Load(libc.GoString(path)); isGuarded {
		flags &^= syscall.O_CREAT | syscall.O_RDWR
	}
	return systemOpen(tls, path, flags, mode)
}

func keepOwner(*libc.TLS, int32, sqlite3.Tuid_t, sqlite3.Tgid_t) int32 { return 0 }

func keepMode(*libc.TLS, int32, sqlite3.Tmode_t) int32 { return 0 }

// guardSystemCalls must come before the first connection.
var guardSystemCalls = sync.OnceFunc(func() {
	tls := libc.NewTLS()
	defer tls.Close()
	address := sqlite3.Xsqlite3_vfs_find(tls, 0)
	vfs := recast[*sqlite3.Tsqlite3_vfs](address)
	get := recast[func(tls *libc.TLS, vfs, name uintptr) uintptr](vfs.FxGetSystemCall)
	set := recast[func(tls *libc.TLS, vfs, name, call uintptr) int32](vfs.FxSetSystemCall)
	replace := func(name string, call uintptr) (old uintptr) {
		text, _ := libc.CString(name) // It fails only when memory has run out.
		defer libc.Xfree(tls, text)
		old = get(tls, address, text)
		set(tls, address, text, call)
		return old
	}
	systemOpen = recast[func(*libc.TLS, uintptr, int32, int32) int32](replace("open", recast[uintptr](guardedOpen)))
	replace("fchown", recast[uintptr](keepOwner))
	replace("fchmod", recast[uintptr](keepMode))
})

// recast converts between C's pointers and Go's. All of them here point to static data.
func recast[To, From any](pointer From) To { return *(*To)(unsafe.Pointer(&pointer)) }
