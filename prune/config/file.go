package config

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"prunectl/prune/transcript"
)

// A sizeLimit keeps the slowest file of its kind under a second.
type sizeLimit struct {
	bytes int
	text  string
}

// fileKind says what may stand at a path.
// Opening a pipe waits for its writer, so only one that the user names is opened.
type fileKind bool

const (
	regularFile fileKind = false
	fileOrPipe  fileKind = true
)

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
