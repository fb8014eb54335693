package config

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"prunectl/prune/transcript"
)

// A sizeLimit keeps the slowest file of its kind under a second.
type sizeLimit struct {
	bytes int
	text  string
}

// fileKind says what may stand at a path. Opening a pipe waits for its writer, so only one that the user names is opened.
type fileKind bool

const (
	regularFile fileKind = false
	fileOrPipe  fileKind = true
)

// exists counts a broken link and a file out of reach too: passing over those would drop their settings in silence.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func readText(path string, allowed fileKind, limit sizeLimit) ([]byte, error) {
	unreadable := func(err error) error {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return fileError(path, "%v; check the path and its permissions", err)
	}
	if info, err := os.Stat(path); err == nil && allowed == regularFile && !info.Mode().IsRegular() {
		return nil, fileError(path, "it is a folder, pipe or device; put a regular file in its place")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	text, err := io.ReadAll(io.LimitReader(transcript.AsUTF8(file), int64(limit.bytes)+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(text) > limit.bytes {
		return nil, fileError(path, "it is larger than the limit of %s; check that this is the right file", limit.text)
	}
	return text, nil
}

// expandHome replaces a leading ~ with OpenClaw's home folder.
func expandHome(path string, getenv func(string) string) string {
	under := func(home, path string) string {
		rest, found := strings.CutPrefix(path, "~")
		if !found || home == "" || rest != "" && !os.IsPathSeparator(rest[0]) {
			return path
		}
		return filepath.Join(home, rest)
	}
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	return under(cmp.Or(under(home, getenv("OPENCLAW_HOME")), home), path)
}
