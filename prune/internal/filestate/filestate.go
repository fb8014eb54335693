// Package filestate tells whether a file may have changed, without opening it.
package filestate

import "time"

// State is how a file stood at one moment. Two equal states, of which the first was settled, mean equal contents.
type State struct {
	Device, Inode uint64
	Bytes         int64
	// Both times are in Unix nanoseconds. A program can set Modified back, but not Changed.
	Modified, Changed int64
}

// IsSettled reports whether any later write will show in the state.
func (s State) IsSettled() bool {
	return IsSettled(time.Unix(0, s.Modified)) && IsSettled(time.Unix(0, s.Changed))
}

// IsSettled allows for the file system's clock, under which two writes in one tick have the same time.
func IsSettled(written time.Time) bool {
	tick := 20 * time.Millisecond
	if written.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(written).Abs() > tick
}
