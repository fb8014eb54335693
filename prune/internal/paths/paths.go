// Package paths answers questions about paths that several packages have.
package paths

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Exists is true of a broken link and of a file out of reach too, since those must not be passed over in silence.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// Real returns the same text for every path to a file. One that leads nowhere is only made absolute.
func Real(path string) string {
	absolute, _ := filepath.Abs(path) // It fails only without a working folder, and then nothing opens.
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		return target
	}
	return absolute
}

// RealToBe is Real for a path whose last parts may not have been made yet.
func RealToBe(path string) string {
	path = Real(path)
	if parent := filepath.Dir(path); parent != path && !Exists(path) {
		return filepath.Join(RealToBe(parent), filepath.Base(path))
	}
	return path
}

// Home returns the folder that OpenClaw takes ~ for.
func Home(getenv func(string) string) string {
	user := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	return cmp.Or(ExpandHome(getenv("OPENCLAW_HOME"), user), user)
}

// ExpandHome replaces a leading ~. A config may come from Windows, so either slash may follow it.
func ExpandHome(path, home string) string {
	if home != "" && (path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
		return home + path[1:]
	}
	return path
}
