//go:build !linux && !darwin

package filestate

import (
	"os"

	"github.com/djherbis/times"
)

// Of returns the state of the file that a path leads to.
func Of(path string) (State, error) {
	info, err := os.Stat(path)
	if err != nil {
		return State{}, err
	}
	state := State{Bytes: info.Size(), Modified: info.ModTime().UnixNano()}
	all, err := times.Stat(path)
	if err == nil && all.HasChangeTime() {
		state.Changed = all.ChangeTime().UnixNano()
	}
	return state, err
}
