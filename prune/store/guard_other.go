//go:build !linux && !darwin

package store

// SQLite's system calls are replaced only on Linux and macOS; see guard_unix.go.

func guardLog(string) (release func()) { return func() {} }

func guardSystemCalls() {}
